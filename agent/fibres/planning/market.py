"""The shadow price of fibre time in each patch of sky, found by tatonnement: prices move until supply meets demand.

Patches bid for the sidereal bins in which they are up. So a patch that sets early, or that shares its hours with many
others, becomes dear by itself. Supply and demand are amounts of *effort*: the light of one fibre, in EFFORT_SECONDS.

    p_j    the price of patch j, in points for a unit of effort      n_j   its number of targets
    c_jb   its clarity in bin b, or 0 if it is not up                K     KEENNESS
    E_b    the effort left in bin b: USEFUL_SHARE x fibres x open seconds x quality / EFFORT_SECONDS

A bin goes mostly to the highest bid, p_j c_jb. Patch j wins the share w_jb of it, and so has the supply S_j:

    w_jb = n_j (p_j c_jb)^K / sum over patches k of n_k (p_k c_kb)^K
    S_j  = sum over bins b of w_jb c_jb E_b

A target i has a gap g_i and needs the effort e_i, so to finish it later costs p_j e_i. Its regret (see `worth.py`) is
g_i p_j e_i / sqrt(g_i^2 + (p_j e_i)^2). What it buys is the slope of that regret against the price, which is the first
term below. The second stands for the fibres that idle in half-empty fields once the patch has been thinned out.

    r_i = (g_i / (p_j e_i))^2
    D_j = sum over its targets i of e_i [(r_i / (1 + r_i))^1.5 + THINNING / m_j x ln(1 + r_i) / 2]

Here m_j is the number of unfinished targets in a fibre's cell. With s_j = -d ln D_j / d ln p_j, a round is one step of
Newton's method for each patch, and a smaller one for all patches together, with their sums D and S and their mean s:

    ln p_j += ln(D_j / S_j) / (K + s_j) + SHARED_MOVE x ln(D / S) / (s + LEAST_SLOPE)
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
THINNING = 0.52  # the idle exposures of each cell that it takes to thin a patch's targets out by a factor of e
LOG_RUNG = 0.3  # demand is tabulated on a ladder of prices, whose logarithms are this far apart
LEAST_PRICE, FIRST_PRICE, GREATEST_PRICE = 3e-4, 0.5, 25.0  # from time to spare to none at all
FIRST_ROUNDS, ROUNDS = 200, 25  # later nights start from the last night's prices
MAX_LOG_MOVE = 0.3  # of a price, in one round
SHARED_MOVE = 0.3  # bidding only sorts the prices, so all of them also move together, by this share of the excess
LEAST_DEMAND, LEAST_SUPPLY = 1e-3, 1e-6  # so that both have a logarithm, and a patch that is never up is dear
LEAST_SLOPE = 0.1  # keeps the shared move finite where every target buys at any price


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
        self.keen_clarities = [0.0] * BINS  # to the power of KEENNESS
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
        self.keen_clarities = [each**KEENNESS for each in self.clarities]

    def quality(self, left: OpenTime) -> float:
        """The site's, on average over the hours in which this patch is up."""
        weights = list(map(mul, left.seconds, self.clarities))
        return (fsum(map(mul, weights, left.qualities)) + 1.0) / (fsum(weights) + 1.0)

    def set_demand(self, wants: Iterable[tuple[float, float]], per_cell: float) -> None:
        """`wants` has each target's gap and effort, and `per_cell` is how many unfinished ones a cell holds."""
        self._bids, self._log_demands, self._thinning = {}, {}, THINNING / per_cell
        for gap, effort in wants:
            rung, beyond = _rung_of(gap / effort)
            self._bids[rung] = self._bids.get(rung, 0.0) + effort * (1 - beyond)
            self._bids[rung + 1] = self._bids.get(rung + 1, 0.0) + effort * beyond

    def demand(self) -> tuple[float, float]:
        """The effort that its targets would buy at its price, and by what power of the price that falls."""
        rung, beyond = _rung_of(self.price)
        here, there = self._log_demand(rung), self._log_demand(rung + 1)
        return exp(here + beyond * (there - here)), (here - there) / LOG_RUNG

    def _log_demand(self, rung: int) -> float:
        """The logarithm of D_j at one rung's price. The targets are grouped by the rung of their gap / effort."""
        if rung not in self._log_demands:
            ratios = ((effort, exp(2 * LOG_RUNG * (bid - rung))) for bid, effort in self._bids.items())
            bought = (effort * ((r / (1 + r)) ** 1.5 + self._thinning * log1p(r) / 2) for effort, r in ratios)
            self._log_demands[rung] = log(fsum(bought) + LEAST_DEMAND)
        return self._log_demands[rung]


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
        # A pull is n_j c_jb^K, and a bid is p_j^K.
        pulls = [[len(patch.targets) * each for each in patch.keen_clarities] for patch in patches]
        pulls_by_bin = list(zip(*pulls))
        yields = [list(map(mul, pull, patch.clarities)) for pull, patch in zip(pulls, patches)]
        for _ in range(self._rounds):
            bids = [patch.price**KEENNESS for patch in patches]
            totals = (fsum(map(mul, bids, pull)) for pull in pulls_by_bin)
            per_bid = [USEFUL_SHARE * effort / total if total else 0.0 for effort, total in zip(efforts, totals)]
            supplies = [bid * fsum(map(mul, per_bid, each)) + LEAST_SUPPLY for bid, each in zip(bids, yields)]
            demands, slopes = zip(*(patch.demand() for patch in patches))
            slope = fsum(map(mul, demands, slopes)) / fsum(demands)
            shared = _limited(SHARED_MOVE * log(fsum(demands) / fsum(supplies)) / (slope + LEAST_SLOPE))
            for patch, demand, supply, own_slope in zip(patches, demands, supplies, slopes):
                move = shared + _limited(log(demand / supply) / (KEENNESS + own_slope))
                patch.price = min(GREATEST_PRICE, max(LEAST_PRICE, patch.price * exp(move)))
        self._rounds = ROUNDS


def _rung_of(price: float) -> tuple[int, float]:
    """The rung below a price, and how far the price is towards the next."""
    rungs = log(price) / LOG_RUNG
    return floor(rungs), rungs - floor(rungs)


def _limited(log_move: float) -> float:
    return max(-MAX_LOG_MOVE, min(MAX_LOG_MOVE, log_move))
