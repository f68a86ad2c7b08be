"""Our own option, `station`: troubles like those of the competition's later cards, and duty logs that tell of them.

They are laid over a card that is already drawn, so its sky is the same with any of them on or off.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .....formats.files import Json
from .....formats.timestamps import DAY_SECONDS, parse_utc
from .....world.nights import Calendar, Slot, Weather
from .....world.sky import Sky
from ...notes.duty.telling import Happenings, plan_logs
from ...notes.duty.writing import Writer
from .. import records
from ..records import UNCHANGED, Event, Request, Target
from ..spec import Spec
from ..troubles import ALERT, CLOUD, DROP, FAULTS, HILL, JOB, LAMP_TEST, LAUNCH, PAUSES, STOP, WIND, Trouble
from .alerts import draw_alerts
from .streams import stream
from .troubles import HOUR, draw_troubles

LOG_DEADLINE_SECONDS = 2 * DAY_SECONDS
LOG_TARGETS = 3  # a log names some only because a request must
_EVENT_TYPES = {JOB: records.FAULT, DROP: records.FAULT, WIND: "cold_wave", CLOUD: "cloudy"}
_SECTOR_KINDS = {records.TERRAIN: HILL, records.LAUNCH: LAUNCH}


class Station(NamedTuple):
    troubles: list[Trouble]  # in time order
    weather: list[Weather | None]  # by slot, with the troubles
    events: list[Event]  # those troubles that the events' table holds
    announced: list[Event]  # what the bulletins say of the troubles
    requests: list[Request]  # the alerts and the logs
    logs: list[Json]  # each with what its lines tell


def draw_station(
    spec: Spec, targets: list[Target], sky: Sky, calendar: Calendar, events: list[Event], weather: list[Weather | None]
) -> Station:
    settings = spec.card["station"]
    is_twin, log = settings.get("twin", False), settings["log"]
    drawn = draw_troubles(settings, spec.seed, calendar, events, "station")
    alerts = list(draw_alerts(spec, targets, sky, calendar, drawn)) if "alerts" in settings else []
    troubles = [*_numbered([*drawn, *(wind for _, wind in alerts if wind)]), *_sectors(events)]
    offset_seconds = round(spec.weather["site"]["utc_offset_hours"] * HOUR)
    writer = Writer(stream(spec.seed, "station.words"), log, offset_seconds)
    requests = [alert._replace(reason=writer.alert(alert, targets[alert.targets[0]].position)) for alert, _ in alerts]
    troubles += [Trouble(alert.request_id, ALERT, alert.issued_utc, alert.deadline_utc) for alert in requests]

    logs: list[Json] = []
    if log["facts"] != "none":
        told = troubles if log["facts"] == "true" else list(_false_troubles(spec, calendar, events, troubles))
        quakes_utc = [event.start_utc for event in events if event.event_type == records.EARTHQUAKE]
        happenings = Happenings(calendar.nights, offset_seconds, told, quakes_utc)
        plans = plan_logs(stream(spec.seed, "station.log"), settings, happenings)
        logs = writer.logs(plans, without=FAULTS if is_twin else ())
    requests += _carriers(spec, logs, len(targets), calendar.slots[-1].end_utc)

    if is_twin:
        troubles = [_as_closure(each) if each.kind in PAUSES else each for each in troubles if each.kind not in FAULTS]
    troubles.sort(key=lambda trouble: trouble.start_utc)
    return Station(
        troubles,
        list(_troubled(settings, calendar, weather, troubles)),
        [_event(each) for each in troubles if each.kind in _EVENT_TYPES],
        [_event(each) for each in troubles if each.is_announced and each.kind not in _SECTOR_KINDS.values()],
        requests,
        logs,
    )


def _numbered(troubles: list[Trouble]) -> Iterator[Trouble]:
    counts: Counter[str] = Counter()
    for trouble in sorted(troubles, key=lambda trouble: trouble.start_utc):
        counts[trouble.kind] += 1
        yield trouble._replace(trouble_id=f"V4{trouble.kind.partition('_')[0].upper()}{counts[trouble.kind]:04d}")


def _sectors(events: list[Event]) -> Iterator[Trouble]:
    for event in events:
        if kind := _SECTOR_KINDS.get(event.event_type):
            yield Trouble(event.event_id, kind, event.start_utc, event.end_utc, event.sector, is_announced=True)


def _false_troubles(spec: Spec, calendar: Calendar, events: list[Event], true: list[Trouble]) -> Iterator[Trouble]:
    """Those of another world, but for any that come near to being true. Hills and launches change sides."""
    for story in draw_troubles(spec.card["station"], spec.seed, calendar, [], "false"):
        if story.kind in FAULTS:
            is_true = any(each.kind in FAULTS and abs(each.start_utc - story.start_utc) <= HOUR for each in true)
        else:
            kinds = PAUSES if story.kind in PAUSES else (story.kind,)
            is_true = any(each.kind in kinds and each.overlaps(story.start_utc, story.end_utc) for each in true)
        if not is_true:
            yield story
    for trouble in _sectors(events):
        if sector := trouble.sector:
            turned = records.Sector((sector[0] + 180) % 360, (sector[1] + 180) % 360, *sector[2:])
            yield trouble._replace(trouble_id="", sector=turned)


def _carriers(spec: Spec, logs: list[Json], target_count: int, end_utc: int) -> Iterator[Request]:
    rng = stream(spec.seed, "station.carriers")
    threshold = float(spec.scoring["observation_requests"]["completion_factor_threshold"])
    for log in logs:
        issued_utc = parse_utc(log["issued_at_utc"])
        named = tuple(rng.sample(range(target_count), min(LOG_TARGETS, target_count)))
        deadline_utc = min(end_utc, issued_utc + LOG_DEADLINE_SECONDS)
        yield Request(log["request_id"], issued_utc, deadline_utc, named, 1, threshold, 0.0, log["reason"])


def _as_closure(pause: Trouble) -> Trouble:
    return pause._replace(light=0.0, is_announced=True)


def _event(trouble: Trouble) -> Event:
    """A pause is an event only for a twin's bulletins, which call it rain."""
    event_type = _EVENT_TYPES.get(trouble.kind, "rainy")
    event = Event(trouble.trouble_id, event_type, trouble.start_utc, trouble.end_utc, trouble.sector)
    if trouble.kind in FAULTS:
        return event._replace(multipliers=UNCHANGED._replace(instrument_efficiency=trouble.light))
    if trouble.kind == CLOUD:
        return event._replace(multipliers=UNCHANGED._replace(transparency=trouble.light))
    return event._replace(force_close=True)


def _troubled(
    settings: Json, calendar: Calendar, weather: list[Weather | None], troubles: list[Trouble]
) -> Iterator[Weather | None]:
    """The truth holds each fault as if it were never repaired."""
    site_wide = [trouble for trouble in troubles if trouble.kind in (*FAULTS, *PAUSES, CLOUD)]
    for night in calendar.nights:
        tonight = [trouble for trouble in site_wide if trouble.overlaps(night.start_utc, night.end_utc)]
        for index in night.slot_indices:
            slot, sky = calendar.slots[index], weather[index]
            now = {trouble.kind: trouble for trouble in tonight if trouble.overlaps(slot.start_utc, slot.end_utc)}
            is_shut = STOP in now or (LAMP_TEST in now and not now[LAMP_TEST].light)
            yield None if is_shut or not sky else _dimmed(settings, slot, sky, now)


def _dimmed(settings: Json, slot: Slot, sky: Weather, now: dict[str, Trouble]) -> Weather:
    lights = {kind: trouble.light for kind, trouble in now.items()}
    if JOB in now and LAMP_TEST not in now:  # or a repair would lift the test's darkness too
        jobs = settings["jobs"]
        if slot.start_utc < now[JOB].start_utc + jobs["first_seconds"]:
            lights[JOB] = jobs["first_efficiency"]
    efficiency = sky.instrument_efficiency * lights.get(JOB, 1) * lights.get(DROP, 1) * lights.get(LAMP_TEST, 1)
    return sky._replace(transparency=sky.transparency * lights.get(CLOUD, 1), instrument_efficiency=efficiency)
