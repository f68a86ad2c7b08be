"""night_calendar.csv and slots.csv."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

from .....errors import KitError
from .....files import Json
from .....sky import Sky, sun_position
from .....timestamps import DAY_SECONDS, EPOCH, format_utc
from .. import limits
from ..records import Night, Slot


class Calendar(NamedTuple):
    nights: list[Night]
    slots: list[Slot]
    slot_seconds: int


def make_calendar(config: Json, sky: Sky) -> Calendar:
    slot_seconds = config["survey"]["slot_seconds"]
    nights: list[Night] = []
    slots: list[Slot] = []
    for index in range(config["survey"]["days"]):
        day = date.fromisoformat(config["survey"]["start_date"]) + timedelta(days=index)
        dusk_utc, dawn_utc = _dusk_and_dawn(config, sky, day)
        start_utc, end_utc = dusk_utc + -dusk_utc % slot_seconds, dawn_utc - dawn_utc % slot_seconds
        if end_utc <= start_utc:
            raise KitError(f"the night of {day} has no whole dark slot at this site; choose other dates")
        night_id, first = f"N{day:%Y%m%d}", len(slots)
        for number, when in enumerate(range(start_utc, end_utc, slot_seconds), 1):
            slots.append(Slot(f"{night_id}-S{number:03d}", index, when, when + slot_seconds))
        if len(slots) > limits.MAX_SLOTS:
            raise KitError(f"more slots than the limit of {limits.MAX_SLOTS:,}; choose fewer days")
        nights.append(Night(night_id, str(day), dusk_utc, dawn_utc, start_utc, end_utc, range(first, len(slots))))
    return Calendar(nights, slots, slot_seconds)


def _dusk_and_dawn(config: Json, sky: Sky, day: date) -> tuple[int, int]:
    site, solver = config["site"], config["solver"]
    noon_utc = (day - EPOCH.date()).days * DAY_SECONDS + (12 - site["utc_offset_hours"]) * 3600

    def is_dark(when: float) -> bool:
        return bool(sky.altitude_deg(sun_position(when), when) <= site["sun_altitude_limit_deg"])

    def bisect(early: float, late: float, dark_after: bool) -> int:
        while late - early > solver["crossing_tolerance_seconds"]:
            middle = (early + late) / 2
            early, late = (early, middle) if is_dark(middle) == dark_after else (middle, late)
        return int(late)

    dusk_utc = None
    early, was_dark = noon_utc, is_dark(noon_utc)
    while early < noon_utc + DAY_SECONDS:
        late = early + solver["coarse_step_seconds"]
        dark = is_dark(late)
        if dark and not was_dark:
            dusk_utc = bisect(early, late, True)
        elif was_dark and not dark and dusk_utc is not None:
            return dusk_utc, bisect(early, late, False)
        early, was_dark = late, dark
    raise KitError(f"{day} has no dusk and dawn at this site; choose other dates, or check utc_offset_hours")


def slot_row(slot: Slot, calendar: Calendar) -> list[object]:
    night_id = calendar.nights[slot.night_index].night_id
    return [slot.slot_id, night_id, format_utc(slot.start_utc), calendar.slot_seconds]
