"""Random draws that both games' generators make alike."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate
from random import Random


def weighted_pick(rng: Random, weights: Mapping[str, float]) -> str:
    running = list(accumulate(weights.values()))
    threshold = rng.random() * running[-1]
    return next(key for key, total in zip(weights, running) if total >= threshold)
