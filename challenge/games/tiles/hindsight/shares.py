"""Dividing each slot's cost of waiting among the tiles that would cause it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import exp

from .demands import waiting_costs
from .exposures import Exposures

MAX_SHARING_TILES = 200  # with more, waiting is about a per cent of the score, and not worth the time to divide
STEP = 0.2  # for each point of temperature: the most that a step adds to the log of a share
MAX_STEP = 2.0  # while it is hot; more would starve a share before the tiles have settled
MAX_COVER = 3.0  # the first steps book some slots dozens of times, which says little about the last


class WaitingShares:
    """A tile pays its share of a slot if it is still pending after it. A slot's shares never exceed its cost.

    Whatever might cover the slot's first tick gets their total back: a first exposure, or a tile that can be repeated.
    """

    def __init__(self, exposures: Exposures, repeat_starts: dict[int, set[int]]) -> None:
        self.ticks = ticks = exposures.ticks
        self.costs = waiting_costs(exposures)
        self.totals = [0.0] * len(self.costs)
        self.slots: dict[int, list[int]] = {}  # by tile number: where it has a share
        self.repeat_slots: dict[int, list[int]] = {}  # and where a repeat of it could cover the first tick
        if len(exposures.rows) <= MAX_SHARING_TILES:
            causes = [(slot, exposures.completable[ticks.slot_starts[slot]]) for slot, c in enumerate(self.costs) if c]
            for number in range(len(exposures.rows)):
                self.slots[number] = [slot for slot, tiles in causes if tiles >> number & 1]
            for number, starts in repeat_starts.items():
                length = exposures.rows[number].length
                covered = {slot for start in starts for slot in ticks.slots_starting_in(start, start + length)}
                self.repeat_slots[number] = sorted(covered)
        self.shares = {number: [1.0] * len(slots) for number, slots in self.slots.items()}
        self.count = sum(map(len, self.slots.values()))
        self._unshared = [1.0] * len(self.costs)
        self._normalise()

    def steps(self, number: int) -> list[float] | None:
        """By slot: how a tile's receipts change if it starts in this slot, and not the one before."""
        if number not in self.slots:
            return None
        steps = [0.0] * (len(self.costs) + 1)
        for slot, share in zip(self.slots[number], self.shares[number]):
            steps[slot + 1] = -share
        for slot in self.repeat_slots.get(number, ()):
            steps[0] += self.totals[slot]
            steps[slot] -= self.totals[slot]
        return steps

    def move(
        self, choices: Mapping[int, tuple[Sequence[int], Sequence[float]]], booked: list[float], temperature: float
    ) -> None:
        """Shift each slot's cost towards the tiles that stay pending, and away from all if it is covered anyway."""
        if not self.slots:
            return
        step, slot_of = min(MAX_STEP, STEP * temperature), self.ticks.slot_of
        covered = [booked[start] for start in self.ticks.slot_starts[:-1]]
        for number, slots in self.slots.items():
            starts, chances = choices.get(number, ((), ()))
            total = sum(chances)
            changes = [total] + [0.0] * len(self.costs)
            for start, chance in zip(starts, chances):
                changes[slot_of[start]] -= chance
            later = list(accumulate(changes))  # by slot: the chance of starting after it
            self.shares[number] = [share * exp(step * later[slot]) for slot, share in zip(slots, self.shares[number])]
            for slot in self.repeat_slots.get(number, ()):
                covered[slot] += total - later[slot - 1] if slot else 0.0
        self._unshared = [rest * exp(step * min(cover, MAX_COVER)) for rest, cover in zip(self._unshared, covered)]
        self._normalise()

    def _normalise(self) -> None:
        sums = self._unshared.copy()
        for number, slots in self.slots.items():
            for slot, share in zip(slots, self.shares[number]):
                sums[slot] += share
        scales = [cost / total if cost else 0.0 for cost, total in zip(self.costs, sums)]
        for number, slots in self.slots.items():
            self.shares[number] = [share * scales[slot] for slot, share in zip(slots, self.shares[number])]
        self._unshared = [rest * scale for rest, scale in zip(self._unshared, scales)]
        self.totals = [cost - rest for cost, rest in zip(self.costs, self._unshared)]
