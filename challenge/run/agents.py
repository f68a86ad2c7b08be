"""Finding the agent that a path means, and wrapping a bare strategy file as the website does."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from ..errors import KitError
from ..paths import AGENT_DIR

ENTRY_NAMES = ("minimal_agent.py", "agent.py", "main.py")
STRATEGY_NAME = "my_strategy.py"
WEBSITE_DETECTOR = Path(__file__).with_name("website_detector.py")
# The website's wrapper: our own files, but the organisers' detector.
WRAPPER_FILES = {
    **{
        name: AGENT_DIR / name
        for name in ("minimal_agent.py", "protocol.py", "decision_graph.py", "model_factory.py", "scoring_preview.py")
    },
    "anomalies.py": WEBSITE_DETECTOR,
}

_DEFINES_CHOOSE_ACTION = re.compile(rb"^(\xef\xbb\xbf)?(def |from .* import .*)?\bchoose_action\b", re.MULTILINE)
_READS_REQUESTS = re.compile(rb"\bsys\.stdin\b|\bimport .*\bstdin\b|\binput\(\)")


class Agent(NamedTuple):
    path: Path  # an entry script, or a bare strategy file
    is_strategy: bool


def find_agent(path: Path) -> Agent:
    """The agent at `path`: an entry script, a folder that holds one, or a bare strategy file."""
    if path.is_dir():
        for name in ENTRY_NAMES:
            if (path / name).is_file():
                return Agent((path / name).resolve(), is_strategy=False)
        raise KitError(f"{path} has none of {', '.join(ENTRY_NAMES)}; name the agent's script or strategy file itself")
    if not path.is_file():
        raise KitError(f"there is no agent at {path}; give a script, a folder or a strategy file")
    source = path.read_bytes()
    looks_bare = _DEFINES_CHOOSE_ACTION.search(source) and not _READS_REQUESTS.search(source)
    return Agent(path.resolve(), path.name == STRATEGY_NAME or (path.name not in ENTRY_NAMES and bool(looks_bare)))


def entry_script(agent: Agent, scratch: Path) -> Path:
    """The script to start. A bare strategy is copied into the website's wrapper, under `scratch`."""
    if not agent.is_strategy:
        return agent.path
    package = scratch / "website"
    package.mkdir(exist_ok=True)
    for name, source in {**WRAPPER_FILES, STRATEGY_NAME: agent.path}.items():
        shutil.copyfile(source, package / name)
    return package / ENTRY_NAMES[0]
