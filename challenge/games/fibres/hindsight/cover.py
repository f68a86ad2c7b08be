"""The step that makes the bound true: it tries every exposure, and raises prices wherever one gains too much."""

from __future__ import annotations

from itertools import islice

from .ladder import Ladder, rent_at
from .patches import Patch
from .squares import Group, Squares, turns

FIRST_PATIENCE = 40  # alarms, which take about as long as it takes to lay out a patch's squares again
CLEARANCE = 0.995  # a gain is cut to this share of its limit, so that rounding raises no more alarms


class Cover:
    def __init__(self, ladder: Ladder, prices: list[float], fibres: int, level: float) -> None:
        self._ladder, self._fibres, self._level = ladder, fibres, level
        self.prices, self._yields = list(prices), ladder.yields(prices, ladder.points)

    def clear(self, patch: Patch, example: Group) -> None:
        """No exposure in the patch then gains more than `level` times its rent. That lasts, since no price falls."""
        met: dict[int, Group] = {}
        left, patience = turns(patch), FIRST_PATIENCE
        while left:  # the squares go stale as prices rise, and their fees may be poor
            squares = Squares(patch, self._yields, self._fibres, self._level, lambda rung: met.get(rung, example))
            if not squares.rungs:
                return
            count = 0
            while left and count < patience:
                for rung, group in islice(squares.alarms(left[-1]), patience - count):
                    count += 1
                    if group != met.get(rung):
                        met[rung] = group
                        self._charge(rung, group)
                if count < patience:
                    left.pop()
            patience *= 2

    def _charge(self, rung: int, group: Group) -> None:
        yields, prices = self._yields[rung], self.prices
        if (whole := sum(sorted([yields[index] for index in group])[-self._fibres :])) > self._level:
            takers = [index for index in group if yields[index]]
            for index in takers:
                prices[index] += yields[index] * rent_at(rung) * (1 - CLEARANCE * self._level / whole)
            for each, row in self._yields.items():
                points, rent = self._ladder.points[each], rent_at(each)
                for index in takers:
                    if row[index]:
                        row[index] = max(0.0, points[index] - prices[index]) / rent
