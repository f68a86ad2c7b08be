"""A bare fibre strategy plays inside our own agent, since the website has no wrapper for one."""

from __future__ import annotations

from pathlib import Path

from ...interface.game import Wrapper
from ...paths import AGENT_DIR


def _files() -> dict[str, Path]:
    paths = sorted((*AGENT_DIR.glob("*.py"), *AGENT_DIR.glob("fibres/**/*.py")))
    return {path.relative_to(AGENT_DIR).as_posix(): path for path in paths if not path.match("my_*strategy.py")}


WRAPPER = Wrapper("my_fibre_strategy.py", ("choose_pointing", "target_worth"), _files)
