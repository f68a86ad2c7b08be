"""The relaxation: every rule that ties tiles together becomes a price, and each tile then chooses alone.

Any prices give a valid bound. Good ones come from letting tiles spread their choice by a softmax, raising the price
of whatever is overbooked, and lowering the temperature. docs/tiles/hindsight.md names the terms.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from itertools import accumulate, compress
from math import exp, log
from operator import add, sub
from typing import NamedTuple

from .demands import OpenRequest, open_requests, repeat_starts
from .exposures import Exposures
from .shares import WaitingShares

SHORTLIST_SIZE = 60  # starts a tile; with fewer the prices fit the sample and not the table
SHORTLIST_DEPTH = 8  # in temperatures: a worse start has under a thousandth of the best one's weight
MOMENTUM = 0.5  # at 0.7 the prices of time still swing when a short run ends
TIME_STEP = 1.5  # temperatures an exposure; 2.5 overshoots on crowded nights
STEP = 2  # temperatures, for requests and quotas: enough to reach a penalty's size while it is hot
UPTAKE_MEMORY_STEPS = 10


class Choice(NamedTuple):
    """How a tile spreads its first exposure over its shortlist. The rest of 1 is the chance that it has none."""

    starts: list[int]
    chances: list[float]


class Shortlist(NamedTuple):
    starts: list[int]
    values: list[float]
    thinning: int  # how many starts each one stands for


class Prices:
    def __init__(self, exposures: Exposures) -> None:
        self.exposures, self.ticks, self.rows = exposures, exposures.ticks, exposures.rows
        self.rules = exposures.scenario.rules
        self.requests = open_requests(exposures)
        self.repeat_starts = repeat_starts(exposures, self.requests)
        self.time = [0.0] * self.ticks.count
        self.shares = WaitingShares(exposures, self.repeat_starts)
        self.promptness = [dict.fromkeys(each.last_slots, 0.0) for each in self.requests]  # by request and tile
        self.uptake = [1.0] * len(self.requests)  # how often each request was lately worth its tiles' promptness
        within_reach = Counter(row.tile.region_id for row in self.rows if row.starts and not row.tile.required)
        self.quota = {  # where no tile is to spare, each one avoids the whole penalty
            region: self.rules.flexible_shortfall_per_tile * (within_reach[region] <= self.rules.flexible_quota)
            for region in exposures.scenario.region_ids
        }
        # The rest only steers the search. The bound reads none of it.
        self.coverage = dict.fromkeys(self.quota, 0.0)  # by region: what one more tile adds to the coverage bonus
        self.savings: dict[int, list[tuple[range, float]]] = {}  # by tile number: starts that spare a repeat its price
        self.now = 0  # the tick before which nothing can start any more
        self.done: dict[int, int] = {}  # by tile number: the start of a first exposure that is already fixed
        self._velocity = [0.0] * self.ticks.count
        self._shortlists: dict[int, Shortlist] = {}
        self._draws = 0

    def never(self, number: int) -> float:
        """What a tile is worth if it is never completed."""
        return -self.rules.required_miss if self.rows[number].tile.required else 0.0

    def reward(self, number: int) -> float:
        """What a tile gets for being completed at all."""
        tile = self.rows[number].tile
        return 0.0 if tile.required else self.quota[tile.region_id]

    def steered_reward(self, number: int) -> float:
        return self.reward(number) + self.coverage[self.rows[number].tile.region_id]

    def earliness(self, number: int) -> list[float] | None:
        """By slot: what a tile gets for starting then, from waiting and requests. None if it is 0 throughout."""
        prompt = [
            (each.last_slots[number], prices[number])
            for each, prices in zip(self.requests, self.promptness)
            if prices.get(number)
        ]
        steps = self.shares.steps(number)
        if steps is None and not prompt:
            return None
        steps = steps or [0.0] * len(self.ticks.slot_starts)
        for last_slot, price in prompt:
            steps[0] += price
            steps[last_slot + 1] -= price
        return list(accumulate(steps))

    def time_costs(self) -> dict[int, list[float]]:
        """By length and start: the price of an exposure's ticks, less the waiting that it spares."""
        net = self.time.copy()
        for start, spared in zip(self.ticks.slot_starts, self.shares.totals):
            net[start] -= spared
        so_far = [0.0, *accumulate(net)]
        return {length: list(map(sub, so_far[length:], so_far)) for length in {row.length for row in self.rows}}

    def options(self, number: int, stride: int = 1) -> tuple[list[int], list[float]]:
        """A tile's remaining starts, or a sample of them, and their values."""
        row = self.rows[number]
        first = bisect_left(row.starts, self.now)
        if len(row.starts) - first < stride * SHORTLIST_SIZE:
            stride = 1
        kept = slice(first + (self._draws + number) % stride, None, stride)
        starts, values = row.starts[kept].tolist(), row.values[kept].tolist()
        for window, saving in self.savings.get(number, ()):
            for index in range(bisect_left(starts, window.start), bisect_left(starts, window.stop)):
                values[index] += saving
        return starts, values

    def profits(self, number: int, starts: list[int], values: list[float], costs: list[float]) -> list[float]:
        """What a tile keeps of these values at the prices, before its `reward`."""
        profits = map(sub, values, map(costs.__getitem__, starts))
        if earliness := self.earliness(number):
            profits = map(add, profits, map(earliness.__getitem__, map(self.ticks.slot_of.__getitem__, starts)))
        return list(profits)

    def draw_shortlists(self, temperature: float, stride: int) -> None:
        """Sample the starts that each tile might choose, so that a step need not read the whole table."""
        costs = self.time_costs()
        self._draws += 1
        self._shortlists = {}
        for number, row in enumerate(self.rows):
            starts, values = ([], []) if number in self.done else self.options(number, stride)
            if not starts:
                continue
            profits = self.profits(number, starts, values, costs[row.length])
            best = max(profits)
            floor = best - SHORTLIST_DEPTH * temperature
            near = list(compress(range(len(starts)), map(floor.__le__, profits)))
            if len(near) < SHORTLIST_SIZE:
                near = sorted(range(len(starts)), key=profits.__getitem__)[-SHORTLIST_SIZE:]
            thinning = -(-len(near) // SHORTLIST_SIZE) | 1  # odd, so as not to keep in step with the slots
            kept = sorted({*near[self._draws % thinning :: thinning], profits.index(best)})
            self._shortlists[number] = Shortlist(
                [starts[i] for i in kept], [values[i] for i in kept], thinning * stride
            )

    def step(self, temperature: float) -> dict[int, Choice]:
        """Let every tile choose, and move each price against what came of it."""
        costs = self.time_costs()
        choices = {number: Choice([start], [1.0]) for number, start in self.done.items()}
        changes = [0.0] * (self.ticks.count + 1)
        for number, (starts, values, thinning) in self._shortlists.items():
            length = self.rows[number].length
            profits = self.profits(number, starts, values, costs[length])
            never = self.never(number) - self.steered_reward(number) - temperature * log(thinning)
            best = max(never, max(profits))
            weights = [exp((profit - best) / temperature) for profit in profits]
            total = sum(weights) + exp((never - best) / temperature)
            chances = [weight / total for weight in weights]
            for start, chance in zip(starts, chances):
                changes[start] += chance
                changes[start + length] -= chance
            choices[number] = Choice(starts, chances)
        booked = list(accumulate(changes))
        self._move_time(booked, temperature)
        self.shares.move(choices, booked, temperature)
        self._move_quotas(choices, temperature)
        return choices

    def _move_time(self, booked: list[float], temperature: float) -> None:
        time, velocity = self.time, self._velocity
        step = TIME_STEP * temperature * len(self.rows) / sum(row.length for row in self.rows)
        for tick in range(self.now, self.ticks.count):
            if time[tick] or booked[tick] > 1:
                push = 2 * (booked[tick] - 1) / (booked[tick] + 1)  # log(booked) near 1, and never wild
                velocity[tick] = MOMENTUM * velocity[tick] + step * push
                time[tick] += velocity[tick]
                if time[tick] <= 0:
                    time[tick] = velocity[tick] = 0.0

    def chance_by(self, choice: Choice | None, last_slot: int) -> float:
        """The chance that a first exposure starts in this slot or an earlier one."""
        return sum(choice.chances[: bisect_left(choice.starts, self.ticks.slot_starts[last_slot + 1])]) if choice else 0

    def move_promptness(self, choices: dict[int, Choice], temperature: float) -> None:
        for index, (each, prices) in enumerate(zip(self.requests, self.promptness)):
            if each.possible:
                wanted = cheapest_tiles(each, prices)
                worth = each.request.completion_reward + each.penalty >= sum(prices[n] for n in wanted)
                self.uptake[index] += (worth - self.uptake[index]) / UPTAKE_MEMORY_STEPS
                for number, last_slot in each.last_slots.items():
                    push = (worth and number in wanted) - self.chance_by(choices.get(number), last_slot)
                    prices[number] = max(0.0, prices[number] + STEP * temperature * push)

    def _move_quotas(self, choices: dict[int, Choice], temperature: float) -> None:
        counts = dict.fromkeys(self.quota, 0.0)
        for number, choice in choices.items():
            if not self.rows[number].tile.required:
                counts[self.rows[number].tile.region_id] += sum(choice.chances)
        for region, count in counts.items():
            push = max(-1.0, min(1.0, self.rules.flexible_quota - count))
            price = self.quota[region] + STEP * temperature * push
            self.quota[region] = max(0.0, min(self.rules.flexible_shortfall_per_tile, price))


def cheapest_tiles(each: OpenRequest, prices: dict[int, float]) -> list[int]:
    """The tiles that meet a request at the least price."""
    return sorted(prices, key=prices.__getitem__)[: each.request.required_tile_count]
