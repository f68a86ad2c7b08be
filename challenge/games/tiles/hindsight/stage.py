"""What the search may do in a stretch of nights, and what each move does to its estimate of the final score.

The estimate is the score so far plus a reserve for each pending job, a tile or a visit: the most that the job could
still make at the prices.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from math import inf
from typing import NamedTuple

from .prices import Prices
from .steering import Visit

MOVES_PER_LENGTH = 12  # at one tick; the search never gets further down the list


class Move(NamedTuple):
    """An exposure that does a job, or two. Its `gain` is their `value` less their reserves where it ends."""

    gain: float
    value: float
    jobs: int
    number: int
    request_index: int | None = None


class Drift(dict[int, float]):
    """By set of pending jobs, among `jobs`: how their reserves change from one slot to the next."""

    def __init__(self) -> None:
        self.jobs = 0
        self.changes: list[tuple[int, float]] = []

    def __missing__(self, pending: int) -> float:
        total = self[pending] = sum([change for bit, change in self.changes if bit & pending])
        return total


class Stage:
    """Jobs are bits: the tiles by number, then the visits."""

    def __init__(self, prices: Prices, visits: list[Visit], slots: range, pending: int, margin: float) -> None:
        self.prices, self.slots, self.margin = prices, slots, margin
        self.ticks = prices.ticks.of_slots(slots)
        self.reserves: dict[int, float] = {}  # by bit, at the first slot
        self.drifts = {slot: Drift() for slot in slots}
        self.firsts: dict[int, dict[int, list[Move]]] = defaultdict(dict)  # by start and end, the best first
        self.visits: dict[int, list[Move]] = defaultdict(list)  # by start: repeats for a request
        self.wanted: dict[int, int] = defaultdict(int)  # by slot: the tiles with a move in it
        self._costs = prices.time_costs()
        for number in range(len(prices.rows)):
            if pending >> number & 1:
                self._add_tile(number)
        for job, visit in enumerate(visits, len(prices.rows)):
            if pending >> job & 1:
                self._add_visit(1 << job, visit)
        for by_end in self.firsts.values():
            for moves in by_end.values():
                moves.sort(key=lambda move: -move.gain)
                del moves[MOVES_PER_LENGTH:]

    def _add_tile(self, number: int) -> None:
        prices, slot_of, bit = self.prices, self.prices.ticks.slot_of, 1 << number
        row, (starts, values) = prices.rows[number], prices.options(number)
        reward = prices.steered_reward(number) - prices.never(number)
        earliness = prices.earliness(number)
        profits = prices.profits(number, starts, values, self._costs[row.length])
        never = (earliness[-1] if earliness else 0.0) - reward
        bests, near = self._look_ahead(starts, profits, never)
        reserves = [best + reward for best in bests]
        if earliness:
            reserves = [reserve - early for reserve, early in zip(reserves, earliness[self.slots.start :])]
        self._add_reserves(bit, reserves)
        for start in near:
            end, value = start + row.length, row.value_at(start) + reward
            gain = value - reserves[slot_of[end] - self.slots.start]
            self.firsts[start].setdefault(end, []).append(Move(gain, value, bit, number))
            self.wanted[slot_of[start]] |= bit

    def _add_visit(self, bit: int, visit: Visit) -> None:
        prices, row = self.prices, self.prices.rows[visit.number]
        window = prices.requests[visit.request_index].ticks
        starts = row.starts_in(range(max(window.start, self.ticks.start), window.stop)).tolist()
        reserves, _ = self._look_ahead(starts, [visit.value - self._costs[row.length][at] for at in starts], 0.0)
        self._add_reserves(bit, reserves)
        for start in starts[: bisect_left(starts, self.ticks.stop)]:
            gain = visit.value - reserves[prices.ticks.slot_of[start + row.length] - self.slots.start]
            move = Move(gain, visit.value, bit, visit.number, visit.request_index)
            self.visits[start].append(move)
            firsts = self.firsts[start].get(start + row.length, [])
            firsts += [  # a first exposure can pay the visit too
                move._replace(gain=gain + first.gain, value=move.value + first.value, jobs=bit | first.jobs)
                for first in firsts
                if first.jobs == 1 << visit.number
            ]

    def _look_ahead(self, starts: list[int], profits: list[float], never: float) -> tuple[list[float], list[int]]:
        """The best profit from each slot on, and from the stage's end; and the starts that come near it."""
        stop = bisect_left(starts, self.ticks.stop)
        best = max(never, max(profits[stop:], default=-inf))
        bests, near, slot_of = [best] * (len(self.slots) + 1), [], self.prices.ticks.slot_of
        floor = best - self.margin
        for index in reversed([index for index in range(stop) if profits[index] >= floor]):
            if profits[index] > best:
                best = bests[slot_of[starts[index]] - self.slots.start] = profits[index]
            if profits[index] >= best - self.margin:
                near.append(starts[index])
        for index in reversed(range(len(self.slots))):
            if bests[index] < bests[index + 1]:
                bests[index] = bests[index + 1]
        return bests, near

    def _add_reserves(self, bit: int, reserves: list[float]) -> None:
        self.reserves[bit] = reserves[0]
        for slot, before, after in zip(self.slots, reserves, reserves[1:]):
            if after != before:
                self.drifts[slot].jobs |= bit
                self.drifts[slot].changes.append((bit, after - before))
