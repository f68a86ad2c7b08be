"""Strategy ids. An id never changes its behaviour: a revision gets a new one."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ..errors import KitError
from ..run.agents import Agent, find_agent

BASELINES_DIR = Path(__file__).with_name("baselines")


class Entry(NamedTuple):
    path: Path
    summary: str


REGISTRY = {
    "greedy-v1": Entry(BASELINES_DIR / "greedy_v1.py", "The stock greedy: always rank 1, never waits."),
    "finals-stock-v1": Entry(
        BASELINES_DIR / "greedy_v1.py", "The organisers' finals agent: the stock greedy under their anomaly detector."
    ),
}


def resolve_agent(name: str) -> Agent:
    """The agent that a strategy id or a path means."""
    if name in REGISTRY:
        return Agent(REGISTRY[name].path, is_strategy=True)
    if not Path(name).exists():
        raise KitError(
            f"there is no agent {name}; give a script, a folder, a strategy file or one of {', '.join(REGISTRY)}"
        )
    return find_agent(Path(name))
