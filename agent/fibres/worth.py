"""What one more exposure of a target is worth.

A target's *gap* is the best score that it can have, less its best so far. Closing the gap later has a *cost* in fibre
time, and nobody will pay more than the gap. So its *regret* is the smaller of the two, smoothed because the cost is
only a guess:

    regret  = gap x cost / sqrt(gap^2 + cost^2)
    surplus = regret now - regret after the exposure

The top score less the regret is the target's reserve. A bright target costs little, so its surplus is small: it can
ride along with any later field. Half an exposure leaves most of the regret, unless the cost makes it the last.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from .targets import Target

LIGHT_DOUBT = 0.05  # an exposure's light is as likely to be this much more than expected as less
# The chance of passing a threshold rises from 0 to 1 between these multiples of the light that it needs.
PASS_FROM, PASS_AT = 0.94, 1.09


class Stake(NamedTuple):
    """Points that hang on a target's factor reaching a threshold in one exposure."""

    threshold: float
    points: float


class Worth:
    __slots__ = "_best", "_cost", "_need", "_preference", "_regret_now", "_stakes", "_top", "_weight"

    def __init__(
        self, target: Target, best: float, top: float, cost: float, stakes: Sequence[Stake], preference: float
    ) -> None:
        self._need, self._weight, self._best, self._top, self._cost = (
            target.need_seconds,
            target.weight,
            best,
            top,
            cost,
        )
        self._stakes, self._preference = stakes, preference
        self._regret_now = self._regret(best)

    def surplus(self, light: float, multiplier: float) -> float:
        """`light` is an exposure's seconds times its quality."""
        share, full = light / self._need, self._weight * multiplier
        low, high = full * share * (1 - LIGHT_DOUBT), full * share * (1 + LIGHT_DOUBT)
        if low >= full:
            surplus = self._regret_now - self._regret(full) if full > self._best else 0.0
        elif (high := high if high < full else full) > self._best:
            worse = self._regret(low) if low > self._best else self._regret_now
            surplus = self._regret_now - (worse + self._regret(high)) / 2
        else:
            surplus = 0.0
        return (surplus + self._stakes_met(share) if self._stakes else surplus) * self._preference

    def gain(self, light: float, multiplier: float) -> float:
        """The same, as if there were no later chance."""
        share = light / self._need
        scores = (self._weight * multiplier * min(1.0, share * (1 + doubt)) for doubt in (-LIGHT_DOUBT, LIGHT_DOUBT))
        low, high = (max(0.0, score - self._best) for score in scores)
        return ((low + high) / 2 + self._stakes_met(share)) * self._preference

    def _regret(self, score: float) -> float:
        gap, cost = self._top - score, self._cost
        return gap * cost / sqrt(gap * gap + cost * cost) if gap > 0.0 else gap

    def _stakes_met(self, share: float) -> float:
        met = 0.0
        for threshold, points in self._stakes:
            met += points * min(1.0, max(0.0, (share / threshold - PASS_FROM) / (PASS_AT - PASS_FROM)))
        return met
