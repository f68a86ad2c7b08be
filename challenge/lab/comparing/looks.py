"""When a comparison looks at its result: a group sequential test, with Haybittle and Peto's strict early looks.

Each look has its own chance that its interval misses the truth, and those chances add up to 5 %. So the interval of the
look at which a comparison stops holds the truth at least 95 times in 100, wherever that is.
"""

from __future__ import annotations

from typing import NamedTuple

from .statistics import CONFIDENCE

EARLY_SHARES = (8, 4, 2)  # an early look comes after an eighth, a quarter and half of the scenarios
EARLY_MISS_CHANCE = 0.002  # three such looks widen the last interval by 3 %
LEAST_SCENARIOS = 8  # fewer say too little about the noise


class Look(NamedTuple):
    scenarios: int  # played by then
    confidence: float  # of its intervals


def plan_looks(scenarios: int, stop_early: bool) -> list[Look]:
    counts = [scenarios // share for share in EARLY_SHARES if stop_early]
    early = [Look(count, 1 - EARLY_MISS_CHANCE) for count in counts if count >= LEAST_SCENARIOS]
    return [*early, Look(scenarios, CONFIDENCE + EARLY_MISS_CHANCE * len(early))]
