"""A bare fibre strategy plays inside our own agent, since the website has no wrapper for one."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import Any, Callable

from ...formats.files import Json
from ...interface.game import Decide, Wrapper
from ...paths import AGENT_DIR


def _files() -> dict[str, Path]:
    paths = sorted((*AGENT_DIR.glob("*.py"), *AGENT_DIR.glob("fibres/**/*.py")))
    return {path.relative_to(AGENT_DIR).as_posix(): path for path in paths if not path.match("my_*strategy.py")}


def _start(payload: Json, _: Callable[[], Any]) -> Decide:
    decide: Decide = import_module("minimal_agent").start(payload)
    return decide


WRAPPER = Wrapper("my_fibre_strategy.py", ("choose_pointing", "target_worth"), _files, _start)
