"""The rent of each sky's light, as a Fisher market sets it: each target spends a budget where light is cheapest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from math import floor, fsum
from operator import mul

from ....world.sky import Position

CELL_DEG = 1.5  # targets this near buy as one
MARKET_ROUNDS, MOMENTUM = 25, 0.8  # enough to move a rent a few times over
MOST_EXCESS = 20.0  # a sky that is paid more or less than so many times its rent is moved no faster
LEAST_RENT = 1e-4  # as a share of the greatest, which keeps its powers within a float


class Rents:
    def __init__(self, sky_lights: list[float], spots: list[Position], shares: list[Sequence[float]]) -> None:
        """`shares` are by target and then by sky; some must be above 0."""
        is_used = list(map(any, zip(*shares)))
        self._lights = list(compress(sky_lights, is_used))
        self._is_used, self._shares = is_used, shares
        cells: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        for index, (ra_deg, dec_deg, _, _) in enumerate(spots):
            if any(shares[index]):
                cells[floor(ra_deg / CELL_DEG), floor(dec_deg / CELL_DEG)].append(index)
        self._cells = list(cells.values())
        self._cell_shares = [
            list(compress(map(max, zip(*(shares[index] for index in cell))), is_used)) for cell in self._cells
        ]
        self.rents = [1.0] * len(self._lights)  # for a unit of the zenith's light, in each sky that is of use

    @property
    def total(self) -> float:
        return fsum(map(mul, self.rents, self._lights))

    def costs(self) -> list[float]:
        """By target, the least rent that brings it a unit of light."""
        inverses = [1 / rent for rent in self.rents]
        return [1 / (max(map(mul, compress(each, self._is_used), inverses)) or 1.0) for each in self._shares]

    def settle(self, budgets: list[float], softness: float) -> None:
        """A budget is spread over the skies in proportion to (share / rent) ** (1 / softness)."""
        power, money = 1 / softness, [fsum(budgets[index] for index in cell) for cell in self._cells]
        by_cell = [[(share / top) ** power for share in each] for each in self._cell_shares for top in [max(each)]]
        by_sky, rents, moves = list(zip(*by_cell)), self.rents, [1.0] * len(self.rents)
        for _ in range(MARKET_ROUNDS):
            top, whole = max(rents), fsum(map(mul, rents, self._lights)) / fsum(money)
            appeals = [(top / rent) ** power for rent in rents]
            bids = [whole * budget / sum(map(mul, each, appeals)) for budget, each in zip(money, by_cell)]
            paid = [appeal * sum(map(mul, each, bids)) for appeal, each in zip(appeals, by_sky)]
            excesses = (
                max(1 / MOST_EXCESS, each / (rent * light)) for each, rent, light in zip(paid, rents, self._lights)
            )
            moves = [move**MOMENTUM * min(MOST_EXCESS, each) ** (softness / 2) for move, each in zip(moves, excesses)]
            rents = list(map(mul, rents, moves))
            least = LEAST_RENT * max(rents)
            rents = [max(least, rent) for rent in rents]
        scale = fsum(money) / fsum(map(mul, rents, self._lights))
        self.rents = [scale * rent for rent in rents]
