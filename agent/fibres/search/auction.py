"""Each target's own cost, from an auction of the rest of the survey among imagined exposures.

The market knows only patches. But a target that shares a good field with others is cheap to fetch later, and one that
lies alone between such fields is dear. The auction finds this out. It is dual ascent, by multiplicative weights, on the
linear programme that covers each target once and fills each sidereal bin once.

A *round* visits every zone, in a random order:

1. The zone's targets raise their *bids*, and every bin lowers the price of its seconds, by a factor of up to e^RATE.
2. The zone is scanned at a sidereal angle, drawn from those at which its light is cheapest. A target's value is the
   regret that the field would remove, as if its cost were its bid.
3. A field that is worth the price of its seconds is *sold*. Its targets lower their bids, its bin raises its price, and
   the zone is scanned again.

So the bids come to rest where each target is sold once in a round, or is not worth its time. Nothing that is sold is
ever observed for that reason: the ranker gets only the bids, and which targets were sold together.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from math import exp, fsum
from operator import mul
from random import Random

from ..card import Card
from ..planning.hours import BIN_DEG, BINS, OpenTime
from ..planning.market import KEENNESS
from ..planning.reserves import LEAST_GAP, Reserves
from ..sky import Horizon
from ..targets import Ledger, Target
from .company import Company
from .raster import LANES, Raster
from .scan import steps_of
from .zones import Zone, Zones

FIRST_RATE, RATE, SETTLING_ROUNDS = 0.35, 0.22, 16  # the rate falls from the first to the second over so many rounds
FULL_SHARE = 0.99  # of the best multiplier, which a later exposure gets on average
QUALITY_SHARE = 0.9  # of what the season promises, since the Moon and earthquakes take some
SETUP_SECONDS = 180  # charged for each field, since a real exposure never fits as well as the best of a scan
LONGEST_SHARE = 1.3  # of the longest exposure. A field that needs more than the whole of it waits for a good night
FIRST_PRICE_SHARE = 0.6  # of the market's highest bid for a bin, which only a field with every fibre well used pays
SLACK_SECONDS = 2000.0  # added to what is left of a bin, so that one field does not swing its price
LEAST_PRICE, LEAST_BID, MOST_GAPS = 1e-6, 1e-6, 8.0  # points a second; points; and the highest bid, in gaps
MAX_SCANS = 60  # of a zone in one round, should time be nearly free
REPRICINGS = 16  # in a round
# What the work costs beside the scans, in the steps of pace.py.
STEPS_PER_VISIT, STEPS_PER_BID, STEPS_PER_OFFER = 20.0, 6.0, 40.0


class Auction:
    def __init__(
        self, card: Card, targets: list[Target], ledger: Ledger, reserves: Reserves, raster: Raster, zones: Zones
    ) -> None:
        self.rounds = 0  # that are finished
        self.company = Company(len(targets))
        self._card, self._ledger, self._reserves, self._raster, self._zones = card, ledger, reserves, raster, zones
        multiplier = FULL_SHARE * reserves.best_multiplier
        self._fulls = [target.weight * multiplier for target in targets]
        self._slopes = [full / target.need_seconds for full, target in zip(self._fulls, targets)]  # of score by light
        self._bids = [0.0] * len(targets)  # 0 until the market's cost has been taken for the first
        self._values: list[list[float]] = [[] for _ in targets]  # for each lane; up to date where the lanes are packed
        self._regrets = [0.0] * len(targets)
        self._packed: list[bytes | None] = [None] * len(targets)
        self._prices: list[float] = []  # of a second in each bin
        self._left = OpenTime([], [])
        self._unit, self._scales = 0.0, [0.0] * LANES
        self._rate = FIRST_RATE
        self._pulls: list[float] = []  # of each bin, on a zone of clarity 1
        self._queue: list[Zone] = []
        self._unused_steps = 0.0
        self._random = Random(0)  # the same draws in every run

    def run(self, steps: float, open_time: Callable[[], OpenTime]) -> None:
        """Go on for so many steps. The reserves hear of the bids at the end of each round."""
        self._unused_steps += steps
        while self._unused_steps > 0:
            if not self._queue:
                self._begin_round(open_time())
            self._unused_steps -= self._visit(self._queue.pop())
            if not self._queue:
                self.rounds += 1
                self._reserves.note_bids(self._bids)
                self._unused_steps -= len(self._bids) + BINS * len(self._card.nights)

    def note_scores(self, targets: list[Target]) -> None:
        """The ledger has changed for these."""
        for target in targets:
            self._packed[target.number] = None

    def note_revived(self, targets: list[Target]) -> None:
        for target in targets:
            self._bids[target.number] = 0.0

    def _begin_round(self, left: OpenTime) -> None:
        self._left, random = left, self._random.random
        self._rate = RATE * (FIRST_RATE / RATE) ** max(0.0, 1 - self.rounds / SETTLING_ROUNDS)
        if not self._prices:
            bids = self._reserves.market.second_prices(left)
            self._prices = [max(LEAST_PRICE, FIRST_PRICE_SHARE * bid) for bid in bids]
        usual_price = (fsum(map(mul, self._prices, left.seconds)) + LEAST_PRICE) / (fsum(left.seconds) + 1.0)
        if not self._unit / 2 < usual_price < self._unit * 2:
            self._unit, self._scales = usual_price, self._raster.scales(usual_price)
            self._packed = [None] * len(self._packed)
        self._queue = sorted(self._zones.all, key=lambda _: random())
        self._lower_prices(0.0)

    def _lower_prices(self, round_share: float) -> None:
        fall, (seconds, qualities) = self._rate * round_share, self._left
        self._prices = [
            max(LEAST_PRICE, price * exp(-fall * left / (left + SLACK_SECONDS)))
            for price, left in zip(self._prices, seconds)
        ]
        self._pulls = [
            left * (quality * self._unit / price) ** KEENNESS
            for left, quality, price in zip(seconds, qualities, self._prices)
        ]

    def _visit(self, zone: Zone) -> float:
        """Returns the steps that it took."""
        stride = 1 + len(self._zones.all) // REPRICINGS
        if len(self._queue) % stride == 0:
            self._lower_prices(min(stride, len(self._zones.all) - len(self._queue)) / len(self._zones.all))
        steps = STEPS_PER_VISIT + STEPS_PER_BID * self._raise_bids(zone)
        chances = list(accumulate(map(mul, self._pulls, zone.patch.keen_clarities)))
        for _ in range(MAX_SCANS if chances[-1] else 0):
            index = bisect(chances, self._random.random() * chances[-1], 0, BINS - 1)
            has_sold, taken = self._sell(zone, index)
            steps += taken
            if not has_sold:
                break
        return steps

    def _raise_bids(self, zone: Zone) -> int:
        """Returns how many were raised. One that is already far above its gap hardly rises: it is being given up."""
        bids, tops, bests, count = self._bids, self._reserves.tops, self._ledger.best_scores, 0
        for number in zone.own_numbers:
            if (gap := tops[number] - bests[number]) > LEAST_GAP:
                bid = bids[number] or self._first_bid(number)
                bids[number] = min(MOST_GAPS * gap, bid * exp(self._rate * gap * gap / (gap * gap + bid * bid)))
                self._packed[number], count = None, count + 1
        return count

    def _sell(self, zone: Zone, index: int) -> tuple[bool, float]:
        """Scan a zone in one bin, and sell each lane's best field that pays. Returns whether any did, and the steps."""
        card, raster = self._card, self._raster
        horizon = Horizon(card, (index + self._random.random()) * BIN_DEG)
        if (quality := QUALITY_SHARE * self._left.qualities[index] * horizon.clarity(zone.centre)) <= 0:
            return False, 0.0
        binned = zone.binned(raster, self._reserves.is_finished, horizon)
        sums = raster.sums(binned, self._packed, self._pack)
        steps, offers, has_sold = steps_of(raster, len(binned.numbers), sums), [], False
        for lane, total in enumerate(raster.grid.best_sums(sums) if sums else ()):
            if (seconds := max(card.min_seconds, raster.lights[lane] / quality)) < LONGEST_SHARE * card.max_seconds:
                offers.append((total / self._scales[lane] / (seconds + SETUP_SECONDS), lane, seconds))
        for priority, lane, seconds in sorted(offers, reverse=True):
            if priority <= self._prices[index]:
                break
            taken = self._taken(raster.cells(binned, sums, lane), lane)
            steps += STEPS_PER_OFFER
            if fsum(value for value, _ in taken) > self._prices[index] * (seconds + SETUP_SECONDS):
                self._prices[index] *= exp(self._rate * seconds / (self._left.seconds[index] + SLACK_SECONDS))
                self._lower_bids(taken)
                self.company.note_sale(taken)
                has_sold, steps = True, steps + STEPS_PER_BID * len(taken)
        return has_sold, steps

    def _taken(self, cells: list[tuple[int, int]], lane: int) -> list[tuple[float, int]]:
        """The value and the number of each cell's best target, at the present bids."""
        packed, values = self._packed, self._values
        best: dict[int, tuple[float, int]] = {}
        for cell, number in cells:
            if packed[number] is None:
                packed[number] = self._pack(number)
            if (value := values[number][lane]) > 0.0 and (cell not in best or value > best[cell][0]):
                best[cell] = value, number
        return list(best.values())

    def _lower_bids(self, taken: list[tuple[float, int]]) -> None:
        for value, number in taken:
            sold = min(1.0, value / self._regrets[number])
            self._bids[number] = max(LEAST_BID, self._bids[number] * exp(-self._rate * sold))
            self._packed[number] = None

    def _first_bid(self, number: int) -> float:
        self._bids[number] = max(LEAST_BID, self._reserves.market_cost(number))
        return self._bids[number]

    def _pack(self, number: int) -> bytes:
        """Its regret here is gap x bid / (gap + bid), which is smoother than the ranker's and so settles sooner."""
        top, best, full = self._reserves.tops[number], self._ledger.best_scores[number], self._fulls[number]
        if (gap := top - best) <= LEAST_GAP or full <= best:
            self._values[number] = [0.0] * LANES
            return self._raster.grid.empty_bin
        bid, slope = self._bids[number] or self._first_bid(number), self._slopes[number]
        regret, liking, most = gap * bid / (gap + bid), self._reserves.preferences[number], min(top, full)
        whole = liking * (regret - (top - most) * bid / (top - most + bid))
        values = self._values[number] = [
            whole
            if (score := slope * light) >= most
            else liking * (regret - (top - score) * bid / (top - score + bid))
            if score > best
            else 0.0
            for light in self._raster.lights
        ]
        self._regrets[number] = liking * regret
        return self._raster.lanes_of(values, self._scales)
