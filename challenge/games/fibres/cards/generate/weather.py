"""The site's weather, slot by slot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from datetime import date
from math import sin, sqrt, tau
from typing import NamedTuple

from .....files import Json
from .....nights import Calendar, Weather
from ..config_shapes import WEATHER_FIELDS
from ..records import Event
from .events import Aftermath
from .streams import stream

YEAR_DAYS = 365.2425
_SEASON_SIGNS = (1, -1, -1)  # of WEATHER_FIELDS: the season that makes the seeing larger makes the others smaller


class Influences(NamedTuple):
    """What acts on one slot."""

    events: list[Event]
    aftermaths: list[Aftermath]


def influences_of(calendar: Calendar, events: list[Event], aftermaths: Iterable[Aftermath]) -> list[Influences]:
    """By slot, each in the order given."""
    by_night: list[list[Aftermath]] = [[] for _ in calendar.nights]
    for aftermath in aftermaths:
        by_night[aftermath.night_index].append(aftermath)
    influences = []
    for night, after in zip(calendar.nights, by_night):
        tonight = [event for event in events if event.overlaps(night.start_utc, night.end_utc)]
        for index in night.slot_indices:
            slot = calendar.slots[index]
            now = [event for event in tonight if event.overlaps(slot.start_utc, slot.end_utc)]
            influences.append(Influences(now, [each for each in after if each.earthquake.start_utc <= slot.start_utc]))
    return influences


def _clip(value: float, bounds: Json) -> float:
    return float(max(bounds["minimum"], min(bounds["maximum"], value)))


def draw_weather(config: Json, calendar: Calendar, influences: list[Influences]) -> Iterator[Weather | None]:
    """Each slot's truth: the drifting sky times the whole sky's events, earthquakes and faults. None is closed."""
    rng, quality, closure = stream(config["seed"], "weather.slots"), config["quality"], config["background_closure"]
    fields, efficiency = [quality[name] for name in WEATHER_FIELDS], quality["instrument_efficiency"]

    def step(values: list[float], means: list[float], scale: str) -> list[float]:
        rho = quality[f"{scale}_correlation"]
        return [
            _clip(mean + rho * (value - mean) + rng.gauss(0, field[f"{scale}_sigma"] * sqrt(1 - rho * rho)), field)
            for value, mean, field in zip(values, means, fields)
        ]

    levels = [field["nominal"] for field in fields]
    for night in calendar.nights:
        day = date.fromisoformat(night.night_date).timetuple().tm_yday
        season = sin(tau * (day - quality["seasonal_phase_day"]) / YEAR_DAYS)
        means = [
            field["nominal"] + sign * field["seasonal_amplitude"] * season for field, sign in zip(fields, _SEASON_SIGNS)
        ]
        values = levels = step(levels, means, "night")
        closing = closure["start_probability_per_open_slot"] + closure["seasonal_probability_amplitude"] * max(
            0, season
        )
        is_open = True
        for index in night.slot_indices:
            values, chance = step(values, levels, "slot"), rng.random()
            is_open = chance >= closing if is_open else chance < closure["reopen_probability_per_closed_slot"]
            whole_sky = [event for event in influences[index].events if not event.sector]
            if not is_open or any(event.force_close for event in whole_sky):
                yield None
                continue
            row = [*values, rng.uniform(efficiency["jitter_minimum"], efficiency["jitter_maximum"])]
            for factors in [e.multipliers for e in whole_sky] + [a.multipliers for a in influences[index].aftermaths]:
                row = [value * factor for value, factor in zip(row, factors)]
            yield Weather(*map(_clip, row, (*fields, efficiency)))
