"""Bulletins and forecasts. They draw nothing, and they are never wrong."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .....formats.files import Json
from .....formats.timestamps import DAY_SECONDS, format_utc
from .....world.nights import Calendar, Night
from ..records import CONDITIONS, EARTHQUAKE, LAUNCH, TERRAIN, Event, Notification
from .weather import Influences

COMPASS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
FORESEEN = {**dict(zip(CONDITIONS, ("rain", "overcast", "haze", "cold_snap", "storm"))), LAUNCH: LAUNCH}
_KINDS = {**FORESEEN, EARTHQUAKE: EARTHQUAKE, TERRAIN: TERRAIN}


def notice_of(event: Event) -> Json:
    direction = "ALL"
    if event.sector:
        start_deg, end_deg = event.sector.azimuth_start_deg, event.sector.azimuth_end_deg
        middle_deg = (start_deg + (end_deg - start_deg) % 360 / 2) % 360
        direction = COMPASS[int((middle_deg + 22.5) / 45) % 8]
    return {"event_kind": _KINDS[event.event_type], "direction": direction}


def make_bulletins(calendar: Calendar, influences: Iterable[Influences], first_slot: int = 0) -> Iterator[Notification]:
    for index, (slot, (events, aftermaths)) in enumerate(zip(calendar.slots[first_slot:], influences), first_slot):
        announced = [event for event in events if event.event_type == TERRAIN and index == 0]
        announced += [event for event in events if event.event_type in FORESEEN]
        announced += [aftermath.earthquake for aftermath in aftermaths]
        distinct = {tuple(notice.values()): notice for notice in map(notice_of, announced)}
        record = {
            "record_type": "bulletin",
            "slot_id": slot.slot_id,
            "night_id": calendar.nights[slot.night_index].night_id,
            "issued_at_utc": format_utc(slot.start_utc),
            "initial": index == 0,
            "notices": list(distinct.values()),
        }
        yield Notification(slot.start_utc, record)


def make_forecasts(publication: Json, calendar: Calendar, events: list[Event]) -> Iterator[Notification]:
    for issue in calendar.nights[:: publication["forecast_interval_days"]]:
        yield make_forecast(publication, calendar, events, issue)


def make_forecast(publication: Json, calendar: Calendar, events: list[Event], issue: Night) -> Notification:
    start_utc, end_utc = issue.start_utc, issue.start_utc + publication["forecast_horizon_days"] * DAY_SECONDS
    covered = [night for night in calendar.nights if night.start_utc < end_utc and start_utc < night.end_utc]
    notices = []
    for event in events:
        if event.event_type in FORESEEN and event.overlaps(start_utc, end_utc):
            dates = [night.night_date for night in covered if event.overlaps(night.start_utc, night.end_utc)]
            if dates:
                notices.append({**notice_of(event), "nights": dates})
    record = {
        "record_type": "forecast",
        "issued_at_utc": format_utc(start_utc),
        "coverage_start_utc": format_utc(start_utc),
        "coverage_end_utc": format_utc(end_utc),
        "notices": notices,
    }
    return Notification(start_utc, record)
