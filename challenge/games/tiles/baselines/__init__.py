"""The registered baselines. Each is a bare strategy file, and a template to start from."""

from __future__ import annotations

from pathlib import Path

from ....interface.game import Baseline
from ..repertoire import KINDS, VOLUNTARY_WAIT

_NEVER_WAITS = tuple(kind for kind in KINDS if kind != VOLUNTARY_WAIT)


def _baseline(module: str, summary: str, repertoire: tuple[str, ...] = _NEVER_WAITS) -> Baseline:
    return Baseline(Path(__file__).with_name(f"{module}.py"), summary, deterministic=True, repertoire=repertoire)


BASELINES = {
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
