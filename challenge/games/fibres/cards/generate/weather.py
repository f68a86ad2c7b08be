"""The site's weather, slot by slot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from .....formats.files import Json
from .....world.climate import Present, clip, drift
from .....world.nights import Calendar, Night, Weather
from ..records import Event
from .events import Aftermath
from .streams import stream


class Influences(NamedTuple):
    """What acts on one slot."""

    events: list[Event]
    aftermaths: list[Aftermath]


def influences_of(
    calendar: Calendar, events: list[Event], aftermaths: Iterable[Aftermath], first_slot: int = 0
) -> Iterator[Influences]:
    """By slot, each in the order given."""
    by_night: list[list[Aftermath]] = [[] for _ in calendar.nights]
    for aftermath in aftermaths:
        by_night[aftermath.night_index].append(aftermath)
    for night, after in zip(calendar.nights, by_night):
        if night.slot_indices.stop > first_slot:
            tonight = [event for event in events if event.overlaps(night.start_utc, night.end_utc)]
            for slot in calendar.slots[max(first_slot, night.slot_indices.start) : night.slot_indices.stop]:
                now = [event for event in tonight if event.overlaps(slot.start_utc, slot.end_utc)]
                yield Influences(now, [each for each in after if each.earthquake.start_utc <= slot.start_utc])


def draw_weather(
    config: Json, calendar: Calendar, influences: Iterable[Influences], present: Present | None = None
) -> Iterator[Weather | None]:
    """The truth of each slot after `present`: the sky times its events, earthquakes and faults. None is closed."""
    rng, quality = stream(config["seed"], "weather.slots"), config["quality"]
    bounds, efficiency = [quality[name] for name in Weather._fields], quality["instrument_efficiency"]
    for sky, (events, aftermaths) in zip(drift(config, calendar, _day_of_year, rng, present), influences):
        whole_sky = [event for event in events if not event.sector]
        if not sky or any(event.force_close for event in whole_sky):
            yield None
            continue
        row = [*sky, rng.uniform(efficiency["jitter_minimum"], efficiency["jitter_maximum"])]
        for factors in [event.multipliers for event in whole_sky] + [each.multipliers for each in aftermaths]:
            row = [value * factor for value, factor in zip(row, factors)]
        yield Weather(*map(clip, row, bounds))


def _day_of_year(night: Night) -> int:
    return date.fromisoformat(night.night_date).timetuple().tm_yday
