"""What each target can win in an exposure, on a ladder of the rents that the exposure may pay."""

from __future__ import annotations

from collections.abc import Iterable
from math import floor, log
from typing import NamedTuple

RUNG_RATIO = 1.08  # of one rung's rent to the last. At 1.12 the bound is about 1 % higher, and a third quicker.

# By rung, then by target: what it wins above its price, for each unit of rent.
# A 0 follows, which `itemgetter` picks too, so as to give a tuple even for one target.
Yields = dict[int, list[float]]


class Worth(NamedTuple):
    """A target's points rise in step with its light as far as `most_light`, and jump where it wins its prize."""

    slope: float
    most_light: float
    prize: float
    prize_light: float

    def at(self, light: float) -> float:
        return self.slope * min(light, self.most_light) + self.prize * (light >= self.prize_light)

    @property
    def most(self) -> float:
        return self.at(self.most_light)


def rent_at(rung: int) -> float:
    return RUNG_RATIO**rung


def rung_of(rent: float) -> float:
    return log(rent, RUNG_RATIO)


class Ladder:
    """For any rent, a target wins no more than the straight line between its `points` on the two nearest rungs.

    That is because each bend and jump is granted on the rung below it. Under the ladder the line runs to 0.
    """

    def __init__(self, worths: list[Worth], costs: list[float]) -> None:
        """`costs` are the least rents that bring each target a unit of light."""
        bends = [
            (floor(rung_of(light * cost)), index, worth.at(light))
            for index, (worth, cost) in enumerate(zip(worths, costs))
            for light in (worth.most_light, worth.prize_light)
            if 0 < light <= worth.most_light
        ]
        lines = [(worth.slope / cost, worth.slope * worth.most_light) for worth, cost in zip(worths, costs)]
        prizes = [(i, worth.prize, worth.prize_light * costs[i]) for i, worth in enumerate(worths) if worth.prize]
        self.points: dict[int, list[float]] = {}  # by rung, then by target
        for rung in range(min(bends)[0], max(bends)[0] + 1):
            rent = rent_at(rung)
            self.points[rung] = row = [slope * rent if slope * rent < top else top for slope, top in lines]
            for index, prize, least_rent in prizes:
                row[index] += prize * (rent >= least_rent)
        for rung, index, points in bends:
            self.points[rung][index] = max(self.points[rung][index], points)

    def yields(self, prices: list[float], rungs: Iterable[int]) -> Yields:
        found = {}
        for rung in rungs:
            unit = 1 / rent_at(rung)
            found[rung] = [
                (won - price) * unit if won > price else 0.0 for won, price in zip(self.points[rung], prices)
            ]
            found[rung].append(0.0)
        return found
