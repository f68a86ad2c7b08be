"""A survey's nights and slots. Every `*_utc` field is whole Unix seconds, and intervals are half-open."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

from ..formats.errors import KitError, quote
from ..formats.timestamps import DAY_SECONDS, EPOCH, format_utc
from .sky import Sky, sun_position

MAX_NIGHTS = 3_660  # ten years
MAX_SLOTS = 400_000  # ten years of the longest nights


class Night(NamedTuple):
    night_id: str
    night_date: str
    dusk_utc: int
    dawn_utc: int
    start_utc: int
    end_utc: int
    slot_indices: range


class Slot(NamedTuple):
    slot_id: str
    night_index: int
    start_utc: int
    end_utc: int

    @property
    def midpoint_utc(self) -> float:
        return (self.start_utc + self.end_utc) / 2


class Weather(NamedTuple):
    """An observable sky's four fields, or an event's four multipliers. A closed sky is None."""

    seeing_arcsec: float
    transparency: float
    sky_quality: float
    instrument_efficiency: float


class Calendar(NamedTuple):
    nights: list[Night]
    slots: list[Slot]
    slot_seconds: int


class Twilight(NamedTuple):
    """What counts as dark at a site, and how finely its start and end are found."""

    sky: Sky
    utc_offset_hours: float
    sun_altitude_limit_deg: float
    coarse_step_seconds: float = 300
    crossing_tolerance_seconds: float = 1

    def dusk_and_dawn(self, day: date) -> tuple[int, int]:
        noon_utc = (day - EPOCH.date()).days * DAY_SECONDS + (12 - self.utc_offset_hours) * 3600
        dusk_utc = None
        early, was_dark = noon_utc, self._is_dark(noon_utc)
        while early < noon_utc + DAY_SECONDS:
            late = early + self.coarse_step_seconds
            dark = self._is_dark(late)
            if dark and not was_dark:
                dusk_utc = self._crossing(early, late, True)
            elif was_dark and not dark and dusk_utc is not None:
                return dusk_utc, self._crossing(early, late, False)
            early, was_dark = late, dark
        raise KitError(f"{day} has no dusk and dawn at this site: {self._why_no_night(noon_utc)}")

    def _why_no_night(self, noon_utc: float) -> str:
        darks = {self._is_dark(noon_utc + step) for step in range(0, DAY_SECONDS, int(self.coarse_step_seconds))}
        if len(darks) > 1:
            return "it is dark at the local noon; check utc_offset_hours, or choose other dates"
        stays, season = ("stays", "a polar night") if True in darks else ("never sinks", "a polar summer")
        return f"the Sun {stays} below {self.sun_altitude_limit_deg:g} degrees, as in {season}; choose other dates"

    def _is_dark(self, when: float) -> bool:
        return self.sky.altitude_deg(sun_position(when), when) <= self.sun_altitude_limit_deg

    def _crossing(self, early: float, late: float, dark_after: bool) -> int:
        while late - early > self.crossing_tolerance_seconds:
            middle = (early + late) / 2
            early, late = (early, middle) if self._is_dark(middle) == dark_after else (middle, late)
        return int(late)


def make_calendar(twilight: Twilight, first_day: date, days: int, slot_seconds: int) -> Calendar:
    nights: list[Night] = []
    slots: list[Slot] = []
    for index in range(days):
        day = first_day + timedelta(days=index)
        dusk_utc, dawn_utc = twilight.dusk_and_dawn(day)
        start_utc, end_utc = dusk_utc + -dusk_utc % slot_seconds, dawn_utc - dawn_utc % slot_seconds
        if end_utc <= start_utc:
            raise KitError(f"the night of {day} has no whole dark slot at this site; choose other dates")
        night_id, first = f"N{day:%Y%m%d}", len(slots)
        for number, when in enumerate(range(start_utc, end_utc, slot_seconds), 1):
            slots.append(Slot(f"{night_id}-S{number:03d}", index, when, when + slot_seconds))
        if len(slots) > MAX_SLOTS:
            raise KitError(f"more slots than the limit of {MAX_SLOTS:,}; choose fewer days")
        nights.append(Night(night_id, str(day), dusk_utc, dawn_utc, start_utc, end_utc, range(first, len(slots))))
    return Calendar(nights, slots, slot_seconds)


def find_night(nights: list[Night], name: str) -> int:
    """The index of the night with this number (from 1), id or date."""
    for index, night in enumerate(nights):
        if name.upper().lstrip("0") in (str(index + 1), night.night_id, night.night_date):
            return index
    raise KitError(f"there is no night {quote(name)}; give a number from 1 to {len(nights)}, or a date")


def night_row(night: Night) -> list[object]:
    times = map(format_utc, (night.dusk_utc, night.dawn_utc, night.start_utc, night.end_utc))
    return [night.night_id, night.night_date, *times, night.end_utc - night.start_utc, len(night.slot_indices)]


def slot_row(slot: Slot, calendar: Calendar) -> list[object]:
    night_id = calendar.nights[slot.night_index].night_id
    return [slot.slot_id, night_id, format_utc(slot.start_utc), calendar.slot_seconds]
