"""From a timeline of shots to the actions that carry it out."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from math import ceil, floor
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..cards.records import Card, DataLoss

_BLANK = {"action": "observe", "pointing": {"alt_deg": 90.0, "az_deg": 0.0}, "assignments": {}}


class Booking(NamedTuple):
    """An action at its time."""

    start_utc: int
    seconds: int
    action: Json
    points: float = 0.0  # that a data loss would take with it


def actions_for(card: Card, exposures: list[Booking]) -> Iterator[Json]:
    """With a report at the start of each fault, the waits between, and blanks for a data loss to strike."""
    bookings = exposures + _reports(card)
    if card.data_loss:
        bookings += _blanks(card, card.data_loss, exposures, sorted(each[:2] for each in bookings))
    now_utc, in_a_row = card.start_utc, 0
    for start_utc, seconds, action, _ in sorted(bookings, key=lambda each: each[:2]):
        if start_utc > now_utc:
            yield {"action": "wait", "until_utc": format_utc(start_utc)}
            in_a_row = 0
        in_a_row = 0 if seconds else in_a_row + 1
        if in_a_row <= card.scoring["reporting"]["max_consecutive_reports"]:
            yield action
        now_utc = start_utc + seconds
    if now_utc < card.end_utc:
        yield {"action": "wait", "until_utc": format_utc(card.end_utc)}


def _reports(card: Card) -> list[Booking]:
    return [
        Booking(when, 0, {"action": "report", "reason": "a fault starts now"})
        for fault in card.faults
        if (when := max(fault.start_utc, card.start_utc)) < min(fault.end_utc, card.end_utc)
    ]


def _blanks(card: Card, loss: DataLoss, exposures: list[Booking], busy: list[tuple[int, int]]) -> list[Booking]:
    """A loss voids a range of exposures by their count, so empty ones in idle time can take it.

    They fill idle times that follow each other, from the one and in the number that saves the most points.
    """
    seconds = card.instrument.min_duration_seconds
    before = [each for each in exposures if each.start_utc < loss.trigger_utc]
    points = [0.0, *accumulate(each.points for each in before)]
    idle: list[tuple[int, int]] = []  # a blank's start, and the count of exposures before it
    firsts, count, now_utc = [], 0, card.start_utc
    for start_utc, length in [*(each for each in busy if each[0] < loss.trigger_utc), (loss.trigger_utc, 0)]:
        if starts := range(now_utc, min(start_utc, card.end_utc) - seconds, seconds):
            firsts.append(len(idle))
            idle += [(each, count) for each in starts]
        count, now_utc = count + (length > 0), start_utc + length

    def points_lost(first: int, number: int) -> float:
        def real_before(index: int) -> int:
            low, high = 0, number  # of the blanks before that index
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if idle[first + middle][1] + middle < index else (low, middle)
            return index - low

        total = len(before) + number
        start, stop = floor(loss.window_start_fraction * total), floor(loss.window_end_fraction * total)
        return points[real_before(stop)] - points[real_before(start)]

    numbers = sorted({0, *(ceil(len(before) * 0.01 * 1.04**step) for step in range(150))})  # up to 3.5 times as many
    choices = ((first, number) for first in firsts for number in numbers if first + number <= len(idle))
    first, number = min(choices, key=lambda each: (points_lost(*each), each[1]), default=(0, 0))
    blank = {**_BLANK, "duration_seconds": seconds, "reason": "a blank, for the data loss to void"}
    return [Booking(start_utc, seconds, blank) for start_utc, _ in idle[first : first + number]]
