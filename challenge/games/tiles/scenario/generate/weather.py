"""weather.csv."""

from __future__ import annotations

from collections.abc import Iterator
from math import pi, sin, sqrt
from random import Random
from time import gmtime

from .....files import Json
from .....nights import Calendar, Weather, slot_row
from ..config_shapes import SKY_FIELDS
from ..records import Event, clip_weather
from .draws import stream

SEASON_SIGNS = (1, -1, -1)  # the bad season raises the seeing and lowers the other two fields
YEAR_DAYS = 365.2425


def make_weather_rows(config: Json, calendar: Calendar, events: list[Event]) -> Iterator[list[object]]:
    rng = stream(config, "weather.slots")
    quality, closure = config["quality"], config["background_closure"]
    fields = [quality[name] for name in SKY_FIELDS]

    def step(values: list[float], means: list[float], scale: str) -> list[float]:
        """One AR(1) step of the three fields, on the scale of a "night" or a "slot"."""
        rho = quality[f"{scale}_correlation"]
        stepped = []
        for value, mean, field in zip(values, means, fields):
            moved = mean + rho * (value - mean) + rng.gauss(0, field[f"{scale}_sigma"] * sqrt(1 - rho**2))
            stepped.append(min(field["maximum"], max(field["minimum"], moved)))
        return stepped

    levels = [field["nominal"] for field in fields]
    for night in calendar.nights:
        season = sin(2 * pi * (gmtime(night.start_utc).tm_yday - quality["seasonal_phase_day"]) / YEAR_DAYS)
        means = [f["nominal"] + sign * f["seasonal_amplitude"] * season for f, sign in zip(fields, SEASON_SIGNS)]
        values = levels = step(levels, means, "night")
        closing = closure["start_probability_per_open_slot"] + closure["seasonal_probability_amplitude"] * max(
            0, season
        )
        tonight = [
            e for e in events if e.scope_type == "ALL" and e.start_utc < night.end_utc and e.end_utc > night.start_utc
        ]
        dome_open = True
        for slot in (calendar.slots[index] for index in night.slot_indices):
            values = step(values, levels, "slot")
            chance = rng.random()
            dome_open = chance >= closing if dome_open else chance < closure["reopen_probability_per_closed_slot"]
            active = [event for event in tonight if event.start_utc < slot.end_utc and event.end_utc > slot.start_utc]
            if dome_open and not any(event.force_close for event in active):
                weather = _site_weather(rng, config, values, active)
                yield [*slot_row(slot, calendar), "true", *(f"{value:.6f}" for value in weather)]
            else:
                yield [*slot_row(slot, calendar), "false", "", "", "", ""]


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
