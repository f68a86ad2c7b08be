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

from ..targets import Target

LIGHT_DOUBT = 0.05  # an exposure's light is as likely to be this much more than expected as less
# The chance of passing a threshold rises from 0 to 1 between these multiples of the light that it needs.
PASS_FROM, PASS_AT = 0.94, 1.09


def regret_of(gap: float, cost: float) -> float:
    return gap * cost / sqrt(gap * gap + cost * cost) if gap > 0.0 else gap


class Stake(NamedTuple):
    """Points that hang on a target's factor reaching a threshold in one exposure."""

    threshold: float
    points: float


class Worth:
    __slots__ = "_best", "_cost", "_need", "_preference", "_regret_now", "_stakes", "_top", "_weight"

    def __init__(
        self, target: Target, best: float, top: float, cost: float, stakes: Sequence[Stake], preference: float
    ) -> None:
        self._need, self._weight = target.need_seconds, target.weight
        self._best, self._top, self._cost = best, top, cost
        self._stakes, self._preference = stakes, preference
        self._regret_now = regret_of(top - best, cost)

    def surplus(self, light: float, multiplier: float) -> float:
        """`light` is an exposure's seconds times its quality."""
        share, full, best = light / self._need, self._weight * multiplier, self._best
        low, high, surplus = full * share * (1 - LIGHT_DOUBT), full * share * (1 + LIGHT_DOUBT), 0.0
        if high > best < full:  # the regret is written out each time, since this is the search's inner loop
            top, cost = self._top, self._cost
            gap = top - (high if high < full else full)
            surplus = self._regret_now - (gap * cost / sqrt(gap * gap + cost * cost) if gap > 0.0 else gap)
            if low <= best:
                surplus /= 2
            elif low < full:
                gap = top - low
                surplus += self._regret_now - (gap * cost / sqrt(gap * gap + cost * cost) if gap > 0.0 else gap)
                surplus /= 2
        return (surplus + self._stakes_met(share) if self._stakes else surplus) * self._preference

    def surpluses(self, lights: Sequence[float], multiplier: float) -> list[float]:
        """For a rough scan, so with no doubt about the light. `lights` go from the greatest down."""
        if self._stakes or self._preference != 1:
            return [self.surplus(light, multiplier) for light in lights]
        full, top, cost, now = self._weight * multiplier, self._top, self._cost, self._regret_now
        need, best = self._need, self._best
        whole = now - regret_of(top - full, cost) if full > best else 0.0
        parts = [full * light / need for light in lights if light < need]
        eased = [now - regret_of(top - score, cost) if score > best else 0.0 for score in parts]
        return [whole] * (len(lights) - len(parts)) + eased

    def eased_share(self, light: float, multiplier: float) -> float:
        """Of its regret, that the exposure would remove."""
        score = max(self._best, self._weight * multiplier * min(1.0, light / self._need))
        regret = regret_of(self._top - score, self._cost)
        return min(1.0, 1 - regret / self._regret_now) if self._regret_now > 0 else 0.0

    def gain(self, light: float, multiplier: float) -> float:
        """What the exposure is expected to add to the target's best score."""
        share = light / self._need
        scores = (self._weight * multiplier * min(1.0, share * (1 + doubt)) for doubt in (-LIGHT_DOUBT, LIGHT_DOUBT))
        low, high = (max(0.0, score - self._best) for score in scores)
        return (low + high) / 2

    def bonus(self, light: float, multiplier: float) -> float:
        """What it is worth beyond its gain, were there no later chance: its stakes, and the entrant's preference."""
        gain = self.gain(light, multiplier)
        return (gain + self._stakes_met(light / self._need)) * self._preference - gain

    def _stakes_met(self, share: float) -> float:
        met = 0.0
        for threshold, points in self._stakes:
            met += points * min(1.0, max(0.0, (share / threshold - PASS_FROM) / (PASS_AT - PASS_FROM)))
        return met
