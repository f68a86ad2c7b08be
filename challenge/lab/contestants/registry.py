"""Strategy ids. An id never changes its behaviour: a revision gets a new one."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ...errors import KitError
from ...games.tiles.repertoire import KINDS, VOLUNTARY_WAIT
from ...run.agents import Agent, find_agent

BASELINES_DIR = Path(__file__).with_name("baselines")
_NEVER_WAITS = tuple(kind for kind in KINDS if kind != VOLUNTARY_WAIT)


class Entry(NamedTuple):
    path: Path
    summary: str
    deterministic: bool = True
    repertoire: tuple[str, ...] | None = None  # None declares nothing


def _baseline(module: str, summary: str, repertoire: tuple[str, ...] = _NEVER_WAITS) -> Entry:
    return Entry(BASELINES_DIR / f"{module}.py", summary, deterministic=True, repertoire=repertoire)


REGISTRY = {
    "greedy-v1": _baseline("greedy_v1", "The stock greedy: always rank 1, never waits."),
    "random-v1": _baseline("random_v1", "A uniform pick among the candidates and waiting: a floor.", KINDS),
    "reference-v1": _baseline(
        "reference_v1",
        "The organisers' example: the greedy, with REQUIRED rescue and a coverage term that often loses.",
    ),
    "unified-v1": _baseline(
        "unified_v1", "The greedy plus published urgency and coverage terms; no steady gain over it."
    ),
    "finals-stock-v1": _baseline(
        "greedy_v1", "The organisers' finals agent: the stock greedy under their anomaly detector."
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
