"""The drifting sky and the dome's closures, which both games draw alike: from a survey's start, or from its present."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from math import sin, sqrt, tau
from random import Random
from typing import Callable, NamedTuple

from ..formats.files import Json
from .nights import Calendar, Night, Weather

SKY_FIELDS = Weather._fields[:-1]  # the instrument's efficiency does not drift
YEAR_DAYS = 365.2425
_SEASON_SIGNS = (1, -1, -1)  # the bad season raises the seeing and lowers the other two fields


class Present(NamedTuple):
    """The last slot that has begun."""

    slot_index: int
    sky: list[float] | None  # the latest that was open, without its events; None if there has been none
    is_dome_open: bool


def present_of(
    weather: Sequence[Weather | None], slot_index: int, factors_at: Callable[[int], Iterable[Weather]], is_shut: bool
) -> Present:
    """`factors_at` gives the multipliers of a slot's site-wide events, and `is_shut` says if one closes the site."""
    is_dome_open = is_shut or weather[slot_index] is not None
    for index in range(slot_index, -1, -1):
        if seen := weather[index]:
            sky = list(seen[: len(SKY_FIELDS)])
            for factors in factors_at(index):
                sky = [value / (factor or 1.0) for value, factor in zip(sky, factors)]
            return Present(slot_index, sky, is_dome_open)
    return Present(slot_index, None, is_dome_open)


def drift(
    config: Json, calendar: Calendar, day_of_year: Callable[[Night], int], rng: Random, present: Present | None = None
) -> Iterator[list[float] | None]:
    """The sky of each slot after `present`, before any event; None while the dome is closed."""
    quality, closure = config["quality"], config["background_closure"]
    fields = [quality[name] for name in SKY_FIELDS]

    def step(values: list[float], means: list[float], scale: str) -> list[float]:
        """One AR(1) step of the three fields, on the scale of a "night" or a "slot"."""
        rho = quality[f"{scale}_correlation"]
        return [
            clip(mean + rho * (value - mean) + rng.gauss(0, field[f"{scale}_sigma"] * sqrt(1 - rho * rho)), field)
            for value, mean, field in zip(values, means, fields)
        ]

    last_index, sky, is_open = present or (-1, None, True)
    values = levels = sky or [field["nominal"] for field in fields]
    for night in calendar.nights[calendar.slots[max(0, last_index)].night_index :]:
        season = sin(tau * (day_of_year(night) - quality["seasonal_phase_day"]) / YEAR_DAYS)
        if night.slot_indices.start > last_index:
            means = [f["nominal"] + sign * f["seasonal_amplitude"] * season for f, sign in zip(fields, _SEASON_SIGNS)]
            values = levels = step(levels, means, "night")
            is_open = True
        seasonal = closure["seasonal_probability_amplitude"] * max(0, season)
        closing = closure["start_probability_per_open_slot"] + seasonal
        for _ in range(max(night.slot_indices.start, last_index + 1), night.slot_indices.stop):
            values, chance = step(values, levels, "slot"), rng.random()
            is_open = chance >= closing if is_open else chance < closure["reopen_probability_per_closed_slot"]
            yield values if is_open else None


def clip(value: float, bounds: Json) -> float:
    return float(max(bounds["minimum"], min(bounds["maximum"], value)))
