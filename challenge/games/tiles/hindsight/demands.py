"""What requests and waiting ask of a trace, in ticks and tile numbers."""

from __future__ import annotations

from typing import NamedTuple

from ..rules.settlement import feasible_tile_count
from ..scenario.records import Request
from .exposures import Exposures


class OpenRequest(NamedTuple):
    """A request with the tiles that can complete an exposure which starts while it is open."""

    request: Request
    ticks: range
    last_slots: dict[int, int]  # by tile number: the slot of the last such start
    penalty: float  # for missing it: 0 if it would be excused, or outlasts the survey

    @property
    def possible(self) -> bool:
        return len(self.last_slots) >= self.request.required_tile_count


def open_requests(exposures: Exposures) -> list[OpenRequest]:
    ticks, found = exposures.ticks, []
    numbers = {row.tile.tile_id: number for number, row in enumerate(exposures.rows)}
    for request in exposures.scenario.requests.values():
        window = ticks.between(request.available_utc, request.deadline_utc)
        starts = {numbers[key]: exposures.rows[numbers[key]].starts_in(window) for key in request.required_visits}
        last_slots = {number: ticks.slot_of[at[-1]] for number, at in starts.items() if at}
        enforced = (
            request.deadline_utc <= exposures.scenario.slots[-1].end_utc
            and feasible_tile_count(exposures.conditions, request) >= request.required_tile_count
        )
        found.append(OpenRequest(request, window, last_slots, round(request.miss_penalty, 6) if enforced else 0.0))
    return found


def repeat_starts(exposures: Exposures, requests: list[OpenRequest]) -> dict[int, set[int]]:
    """By tile number: the starts at which a request's tag allows a repeat that completes."""
    starts: dict[int, set[int]] = {}
    for each in requests:
        for number in each.last_slots:
            starts.setdefault(number, set()).update(exposures.rows[number].starts_in(each.ticks))
    return starts


def waiting_costs(exposures: Exposures) -> list[float]:
    """By slot: the cost of idling through it, or 0 where an exposure that fails may be the cheaper way through."""
    ticks, rules = exposures.ticks, exposures.scenario.rules
    costs = [(slot.end_utc - slot.start_utc) * rules.avoidable_wait_per_second for slot in exposures.scenario.slots]
    free = [(start, end) for start, ends in exposures.interrupted.items() for end in ends]
    for span in exposures.cut_short:
        if sum(costs[slot] for slot in ticks.slots_starting_in(*span)) > rules.invalid_action:
            free.append(span)
    for span in free:
        for slot in ticks.slots_starting_in(*span):
            costs[slot] = 0.0
    return costs
