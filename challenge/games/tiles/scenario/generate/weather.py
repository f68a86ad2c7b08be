"""weather.csv."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from time import gmtime

from .....formats.files import Json
from .....world.climate import Present, drift
from .....world.nights import Calendar, Weather, slot_row
from ..records import Event, clip_weather
from .draws import stream


def make_weather_rows(config: Json, calendar: Calendar, events: list[Event]) -> Iterator[list[object]]:
    for slot, weather in zip(calendar.slots, draw_weather(config, calendar, events)):
        cells = ["true", *(f"{value:.6f}" for value in weather)] if weather else ["false", "", "", "", ""]
        yield [*slot_row(slot, calendar), *cells]


def draw_weather(
    config: Json, calendar: Calendar, events: list[Event], present: Present | None = None
) -> Iterator[Weather | None]:
    """That of each slot after `present`, with its site-wide events. None is closed."""
    rng = stream(config, "weather.slots")
    skies = drift(config, calendar, lambda night: gmtime(night.start_utc).tm_yday, rng, present)
    site_wide = [event for event in events if event.scope_type == "ALL"]
    for slot, sky in zip(calendar.slots[present.slot_index + 1 if present else 0 :], skies):
        active = [event for event in site_wide if event.start_utc < slot.end_utc and event.end_utc > slot.start_utc]
        is_shut = any(event.force_close for event in active)
        yield _site_weather(rng, config, sky, active) if sky and not is_shut else None


def _site_weather(rng: Random, config: Json, sky_values: list[float], events: list[Event]) -> Weather:
    model = config["quality"]["instrument_efficiency"]
    jitters = "jitter_minimum" in model
    values = [
        *sky_values,
        rng.uniform(model["jitter_minimum"], model["jitter_maximum"]) if jitters else model["nominal"],
    ]
    for event in events:
        values = [value * multiplier for value, multiplier in zip(values, event.multipliers)]
    return clip_weather(values, config)
