"""A beam search through the survey, tick by tick, under the real cost of waiting."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from math import inf
from operator import and_, or_
from typing import NamedTuple, Optional

from .prices import Prices
from .stage import Move, Stage
from .steering import Visit

MARGINS_BEHIND = 3  # a state that is further behind the best at its tick does not catch up
FIRST, REPEAT, FAILING = range(3)  # what an exposure is for; the last two fill time, unless they pay a visit


class Step(NamedTuple):
    start: int
    number: int
    kind: int
    request_index: int | None


Trail = Optional[tuple["Trail", int, int, int, Optional[int]]]  # the earlier trail, then a Step's fields
State = tuple[float, float, Trail]  # the estimate of the final score, the score so far, and how it was reached
Arrival = tuple[int, float, float, Trail]  # the pending jobs, then a State with the reserves of a later slot


def steps_of(trail: Trail) -> list[Step]:
    steps = []
    while trail:
        steps.append(Step(*trail[1:]))
        trail = trail[0]
    return steps[::-1]


class Beam(dict[int, State]):
    """The best states at one tick, by set of pending jobs."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.floor = -inf  # no state at or below this estimate can stay

    def offer(self, pending: int, state: State) -> None:
        rival = self.get(pending)
        if rival is None or state[0] > rival[0]:
            self[pending] = state
            if len(self) >= 2 * self.width:
                kept = self.best()
                self.clear()
                self.update(kept)
                self.floor = kept[-1][1][0]

    def best(self) -> list[tuple[int, State]]:
        return sorted(self.items(), key=lambda item: item[1][0], reverse=True)[: self.width]


class Search:
    def __init__(self, prices: Prices, visits: list[Visit], width: int, margin: float) -> None:
        self.prices, self.visits, self.margin = prices, visits, margin
        self.exposures, self.ticks = prices.exposures, prices.ticks
        self.beams: dict[int, Beam] = defaultdict(lambda: Beam(width))
        self.beams[0].offer((1 << len(prices.rows) + len(visits)) - 1, (0.0, 0.0, None))
        self.best_ending: tuple[float, Trail] = (-inf, None)
        self._repeats: dict[int, dict[int, int]] = defaultdict(dict)  # the tiles, by start and end
        for number, starts in prices.repeat_starts.items():
            for start in starts:
                end = start + prices.rows[number].length
                self._repeats[start][end] = self._repeats[start].get(end, 0) | 1 << number
        self._visit_bits: list[list[tuple[int, float]]] = [[] for _ in prices.requests]
        for job, visit in enumerate(visits, len(prices.rows)):
            self._visit_bits[visit.request_index].append((1 << job, visit.value))

    def leader(self, tick: int) -> list[Step]:
        """The exposures of the most promising state at a night's start."""
        return steps_of(self.beams[tick].best()[0][1][2])

    def advance(self, slots: range, on_slot: Callable[[int], None]) -> None:
        """Carry the beam through whole nights, with reserves from the prices as they now stand."""
        stage = self._begin_stage(slots)
        for slot in slots:
            on_slot(slot)
            for tick in self.ticks.of_slots(range(slot, slot + 1)):
                if beam := self.beams.pop(tick, None):
                    self._consider_ending(tick, beam)
                    self._expand(stage, tick, beam)
            del stage.drifts[slot]
        self._consider_ending(stage.ticks.stop, self.beams[stage.ticks.stop])

    def _begin_stage(self, slots: range) -> Stage:
        beam = self.beams[self.ticks.slot_starts[slots.start]]
        anywhere, everywhere = reduce(or_, beam), reduce(and_, beam)
        stage = Stage(self.prices, self.visits, slots, anywhere, self.margin)
        reserves = [(bit, reserve) for bit, reserve in stage.reserves.items() if not bit & everywhere]
        for pending, (_, score, trail) in beam.items():
            beam[pending] = score + sum(reserve for bit, reserve in reserves if bit & pending), score, trail
        return stage

    def _consider_ending(self, tick: int, beam: Beam) -> None:
        """A trace may stop here. It then owes only the requests whose deadline has passed."""
        pending, (_, score, trail) = max(beam.items(), key=lambda item: item[1][1])
        if score > self.best_ending[0]:
            for each, bits in zip(self.prices.requests, self._visit_bits):
                paid = [value for bit, value in bits if not bit & pending]
                if bits and len(paid) == len(bits):
                    score -= each.penalty
                else:
                    score -= sum(paid) + (each.penalty if each.ticks.stop <= tick else 0.0)
            if score > self.best_ending[0]:
                self.best_ending = score, trail

    def _expand(self, stage: Stage, tick: int, beam: Beam) -> None:
        """Offer each state's every move to the beam where it ends."""
        slot_of = self.ticks.slot_of
        slot = slot_of[tick]
        firsts = stage.firsts.get(tick, {})
        repeats, failing = self._repeats.get(tick, {}), self.exposures.interrupted.get(tick, {})
        states = beam.best()
        lowest = states[0][1][0] - MARGINS_BEHIND * self.margin
        arrivals = [[(pending, *state) for pending, state in states if state[0] >= lowest]]  # by slots crossed
        for index in range(slot, slot_of[max(self.ticks.slot_starts[slot + 1], *firsts, *repeats, *failing, tick)]):
            drift, jobs = stage.drifts[index], stage.drifts[index].jobs
            arrivals.append([(left, at + drift[left & jobs], score, trail) for left, at, score, trail in arrivals[-1]])
        self._idle(tick, arrivals[1])
        worth_filling = self.exposures.completable[tick] | stage.wanted[slot] | stage.wanted[slot + 1]
        for kind, fillers in ((REPEAT, repeats), (FAILING, failing)):
            for end, tiles in fillers.items():
                self._fill(tick, end, arrivals[slot_of[end] - slot], kind, tiles, worth_filling)
        for end, moves in firsts.items():
            self._observe(tick, end, arrivals[slot_of[end] - slot], moves)
        for visit in stage.visits.get(tick, ()):
            end = tick + self.prices.rows[visit.number].length
            self._revisit(tick, end, arrivals[slot_of[end] - slot], visit)

    def _idle(self, tick: int, arrivals: list[Arrival]) -> None:
        end = self.ticks.slot_starts[self.ticks.slot_of[tick] + 1]
        beam, completable = self.beams[end], self.exposures.completable[tick]
        cost = (end - tick) * self.ticks.seconds * self.prices.rules.avoidable_wait_per_second
        for pending, estimate, score, trail in arrivals:
            paid = cost if pending & completable else 0.0
            if estimate - paid > beam.floor:
                beam.offer(pending, (estimate - paid, score - paid, trail))

    def _fill(self, tick: int, end: int, arrivals: list[Arrival], kind: int, tiles: int, worth_filling: int) -> None:
        """Spend time for nothing, where that spares the cost of waiting or reaches a start inside a slot."""
        beam = self.beams[end]
        for pending, estimate, score, trail in arrivals:
            usable = tiles & (~pending if kind == REPEAT else pending)
            if usable and pending & worth_filling and estimate > beam.floor:
                beam.offer(pending, (estimate, score, (trail, tick, usable.bit_length() - 1, kind, None)))

    def _observe(self, tick: int, end: int, arrivals: list[Arrival], moves: list[Move]) -> None:
        beam = self.beams[end]
        for pending, estimate, score, trail in arrivals:
            for gain, value, jobs, number, request_index in moves:
                if estimate + gain <= beam.floor:
                    break
                if jobs & pending == jobs:
                    step = trail, tick, number, FIRST, request_index
                    beam.offer(pending ^ jobs, (estimate + gain, score + value, step))

    def _revisit(self, tick: int, end: int, arrivals: list[Arrival], visit: Move) -> None:
        beam, (gain, value, job, number, request_index) = self.beams[end], visit
        for pending, estimate, score, trail in arrivals:
            if job & pending and not pending >> number & 1 and estimate + gain > beam.floor:
                step = trail, tick, number, REPEAT, request_index
                beam.offer(pending ^ job, (estimate + gain, score + value, step))
