"""Our own option, `staff_notes`: long closures that no bulletin announces, and requests that carry notes."""

from __future__ import annotations

from collections.abc import Iterator
from math import ceil
from random import Random
from typing import NamedTuple

from .....formats.errors import KitError
from .....formats.files import Json
from .....world.nights import Calendar, Slot, Weather
from ...notes.writing import Happening, write_notes
from ..records import FAULT, LAUNCH, TERRAIN, Event, Request
from ..spec import Spec
from .notices import notice_of
from .streams import stream

CLOSURE_SLOTS = (12, 48)  # from three hours to a night and a half; an ordinary closure of the dome lasts three slots
KINDS = {FAULT: "instrument_work", LAUNCH: "sector", TERRAIN: "terrain"}


class StaffNotes(NamedTuple):
    weather: list[Weather | None]  # with the closures
    requests: list[Request]  # one for each note
    truths: list[Json]  # each note with its true facts


def draw_staff_notes(spec: Spec, calendar: Calendar, events: list[Event], weather: list[Weather | None]) -> StaffNotes:
    """The notes tell of those closures, and of the card's faults, launches and terrain."""
    rng = stream(spec.seed, "staff_notes")
    closures = list(_draw_closures(rng, spec.card["staff_notes"]["closure_count"], calendar.slots))
    happenings = [*closures, *(_happening(event) for event in events if event.event_type in KINDS)]
    nights = [(night.start_utc, night.end_utc) for night in calendar.nights]
    notes = write_notes(rng, nights, round(spec.weather["site"]["utc_offset_hours"] * 3600), happenings)

    # A note rides on a request that pays nothing, and names one target only because a request must.
    threshold, dawn_after = spec.scoring["observation_requests"]["completion_factor_threshold"], dict(nights)
    requests = [
        Request(f"V4NOTE{number:04d}", note.issued_utc, dawn_after[note.issued_utc], (0,), 1, threshold, 0.0, note.text)
        for number, note in enumerate(notes, 1)
    ]
    return StaffNotes(
        [
            None if any(closure.start_utc <= slot.start_utc < closure.end_utc for closure in closures) else sky
            for slot, sky in zip(calendar.slots, weather)
        ],
        requests,
        [{"request_id": request.request_id, **note.record()} for request, note in zip(requests, notes)],
    )


def _draw_closures(rng: Random, count: int, slots: list[Slot]) -> Iterator[Happening]:
    """One in each equal part of the survey, so that they never overlap. None takes more than half of its part."""
    if 2 * count > len(slots):
        raise KitError(f"{count} closures do not fit into {len(slots)} slots; ask for fewer, or for more days")
    for number in range(count):
        part = len(slots) // count
        length = min(rng.randint(*CLOSURE_SLOTS), part // 2)
        first = number * part + rng.randint(0, part - length)
        yield Happening("closure", slots[first].start_utc, slots[first + length - 1].end_utc)


def _happening(event: Event) -> Happening:
    kind = KINDS[event.event_type]
    if not event.sector:
        return Happening(kind, event.start_utc, event.start_utc)
    top_deg = min(89, ceil(event.sector.max_altitude_deg))  # so that its zenith distance is not 0
    return Happening(kind, event.start_utc, event.end_utc, notice_of(event)["direction"], top_deg)
