"""The price of fibre time in each patch of sky.

Patches bid for the sidereal bins in which they are up, and a bin goes mostly to the highest price times clarity.
Each price moves until the time that its patch wins is the time that its targets would buy. So a patch that sets early,
or that shares its hours with many others, becomes dear by itself.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import exp, floor, fsum, log, log1p, radians
from operator import mul

from ..atlas import squares
from ..card import Card
from ..conditions.obstacles import Obstacles
from ..sky import Horizon, Vector, angle_rad
from ..targets import Target
from .hours import BIN_DEG, BINS, OpenTime

EFFORT_SECONDS = 1000.0  # of one fibre at a quality of 1: the unit that is priced
NEED_POWER = 0.88  # below 1, since even a short visit has a cost
PATCH_DEG = 8.0  # about the sky's turn in one bin
KEENNESS = 12.0  # a bin is shared as this power of the bids: the ranker's choice between near bids is luck
USEFUL_SHARE = 0.75  # of the fibres' time, while there are targets enough to fill every cell
THINNING = 0.52  # what it takes to thin the targets out by a factor of e, in exposures of each cell
LOG_PRICE_STEP = 0.3  # demand is tabulated at these steps
LEAST_PRICE, FIRST_PRICE, GREATEST_PRICE = 3e-4, 0.5, 25.0  # from time to spare to none at all
FIRST_ROUNDS, ROUNDS = 200, 25  # later nights start from the last night's prices
MAX_LOG_MOVE = 0.3  # of a price, in one round
SHARED_MOVE = 0.3  # bidding only sorts the prices, so all of them also move together, by this share of the excess


def effort_of(need_seconds: float) -> float:
    return float((need_seconds / EFFORT_SECONDS) ** NEED_POWER)


class Patch:
    def __init__(self, card: Card, targets: list[Target]) -> None:
        x, y, z = (fsum(each) for each in zip(*(target.direction for target in targets)))
        length = (x * x + y * y + z * z) ** 0.5
        self.targets = targets
        self.centre: Vector = x / length, y / length, z / length
        self.reach = max(angle_rad(self.centre, target.direction) for target in targets) + card.field_rad
        self.price = FIRST_PRICE  # in points for a unit of effort
        self.clarities = [0.0] * BINS
        self._bids: dict[int, float] = {}
        self._thinning = 0.0
        self._log_demands: dict[int, float] = {}

    def survey(self, horizons: list[Horizon], obstacles: Obstacles) -> None:
        self.clarities = [
            horizon.clarity(self.centre) * obstacles.above_terrain_chance(horizon.alt_az_deg(self.centre))
            if horizon.height(self.centre) > horizon.lowest_height
            else 0.0
            for horizon in horizons
        ]

    def quality(self, left: OpenTime) -> float:
        """The site's, on average over the hours in which this patch is up."""
        weights = list(map(mul, left.seconds, self.clarities))
        return (fsum(map(mul, weights, left.qualities)) + 1.0) / (fsum(weights) + 1.0)

    def set_demand(self, wants: Iterable[tuple[float, float]], per_cell: float) -> None:
        """`wants` has each target's gap and effort, and `per_cell` is how many unfinished ones a cell holds."""
        self._bids, self._log_demands, self._thinning = {}, {}, THINNING / per_cell
        for gap, effort in wants:
            step, beyond = _steps(gap / effort)
            self._bids[step] = self._bids.get(step, 0.0) + effort * (1 - beyond)
            self._bids[step + 1] = self._bids.get(step + 1, 0.0) + effort * beyond

    def demand(self) -> tuple[float, float]:
        """The effort that its targets would buy at its price, and by what power of the price that falls."""
        step, beyond = _steps(self.price)
        here, there = self._log_demand(step), self._log_demand(step + 1)
        return exp(here + beyond * (there - here)), (here - there) / LOG_PRICE_STEP

    def _log_demand(self, step: int) -> float:
        """A target buys as far as its regret follows the price. The last few cost more, in half-empty fields."""
        if step not in self._log_demands:
            ratios = ((effort, exp(2 * LOG_PRICE_STEP * (bid - step))) for bid, effort in self._bids.items())
            bought = (effort * ((r / (1 + r)) ** 1.5 + self._thinning * log1p(r) / 2) for effort, r in ratios)
            self._log_demands[step] = log(fsum(bought) + 1e-3)
        return self._log_demands[step]


class Market:
    def __init__(self, card: Card, targets: list[Target]) -> None:
        self.patches = [Patch(card, inside) for inside in squares(targets, radians(PATCH_DEG)).values()]
        by_number = {target.number: patch for patch in self.patches for target in patch.targets}
        self.patch_of = [by_number[target.number] for target in targets]
        self._horizons = [Horizon(card, (index + 0.5) * BIN_DEG) for index in range(BINS)]
        self._fibres = card.fibres
        self._rounds = FIRST_ROUNDS

    def survey(self, obstacles: Obstacles) -> None:
        for patch in self.patches:
            patch.survey(self._horizons, obstacles)

    def second_prices(self, left: OpenTime) -> list[float]:
        """The highest bid for a second of the whole telescope, in each sidereal bin."""
        efforts = (quality * USEFUL_SHARE * self._fibres / EFFORT_SECONDS for quality in left.qualities)
        bids = (max(patch.price * patch.clarities[index] for patch in self.patches) for index in range(BINS))
        return list(map(mul, efforts, bids))

    def clear(self, left: OpenTime) -> None:
        """Move the prices, given what is left of each sidereal bin."""
        patches = self.patches
        efforts = [seconds * quality * self._fibres / EFFORT_SECONDS for seconds, quality in zip(*left)]
        pulls = [[len(patch.targets) * each**KEENNESS for each in patch.clarities] for patch in patches]
        pulls_by_bin = list(zip(*pulls))
        yields = [list(map(mul, pull, patch.clarities)) for pull, patch in zip(pulls, patches)]
        for _ in range(self._rounds):
            bids = [patch.price**KEENNESS for patch in patches]
            totals = (fsum(map(mul, bids, pull)) for pull in pulls_by_bin)
            per_bid = [USEFUL_SHARE * effort / total if total else 0.0 for effort, total in zip(efforts, totals)]
            supplies = [bid * fsum(map(mul, per_bid, each)) + 1e-6 for bid, each in zip(bids, yields)]
            demands, slopes = zip(*(patch.demand() for patch in patches))
            slope = fsum(map(mul, demands, slopes)) / fsum(demands)
            shared = _limited(SHARED_MOVE * log(fsum(demands) / fsum(supplies)) / (slope + 0.1))
            for patch, demand, supply, own_slope in zip(patches, demands, supplies, slopes):
                move = shared + _limited(log(demand / supply) / (KEENNESS + own_slope))
                patch.price = min(GREATEST_PRICE, max(LEAST_PRICE, patch.price * exp(move)))
        self._rounds = ROUNDS


def _steps(price: float) -> tuple[int, float]:
    steps = log(price) / LOG_PRICE_STEP
    return floor(steps), steps - floor(steps)


def _limited(log_move: float) -> float:
    return max(-MAX_LOG_MOVE, min(MAX_LOG_MOVE, log_move))
