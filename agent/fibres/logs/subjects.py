"""What a piece of clean text is about."""

from __future__ import annotations

import re

from . import vocabulary as v
from .jobs import after_test
from .pauses import cancelled_test
from .places import arcs_in, heights_in
from .spans import CLAUSE_END, spans_in
from .statements import DROP, HILL, JOB, SECTOR, STOP, TEST
from .time_words import KINDS
from .times import Times

WEATHER, HEARSAY, CHATTER = "weather", "hearsay", "chatter"  # these give no fact

CHANGES = (v.CORRECTION, v.CANCELLED, v.LATER, v.EARLIER, v.NEW_BEFORE, v.WRONG_BEFORE, v.WRONG_AFTER, v.OTHERWISE)
ON_THE_SKY = (v.TELESCOPE, v.GUIDE_CAMERA, v.INSTRUMENT, v.TEST, v.LIGHT, v.WEATHER, v.WIND, v.HILL, v.QUAKE)
MAX_BARE_CHARACTERS = 4  # beside its times and changes, in what says nothing else; an English word counts as one


def subject_of(times: Times) -> str:
    """Or "" if it is not known. The more a subject overrides others, the earlier it is tried."""
    text = times.text
    is_rumour = v.RUMOUR.search(v.PASSED_ON.sub("", text) if _orders_report(text) else text)
    if v.ELSEWHERE.search(text) or (is_rumour and not v.CONFIRMED.search(text) and not v.CANCELLED.search(text)):
        return HEARSAY
    names_job = bool(v.GUIDE_CAMERA.search(text) or (v.INSTRUMENT.search(text) and v.WORK.search(text)))
    is_ahead = any(time.is_dated and times.start_utc(time) > times.issued_utc for time in times.clocks)
    if _is_of_no_account(times, is_ahead):
        return CHATTER
    is_announced = is_ahead or v.WILL.search(text) or (names_job and not v.HAPPENED.search(text))
    if v.LAMP_TEST.search(text) and len(times.clocks) > 1 and not v.QUAKE.search(text):
        return TEST
    stays_low = v.LIGHT.search(text) and v.NOT_RECOVERED.search(text)
    if (v.FALL.search(text) or stays_low or v.QUAKE.search(text)) and not is_announced:
        return DROP
    if (names_job or v.ENGINEERS.search(text)) and after_test(times):
        return JOB
    if v.TEST.search(text) and cancelled_test(times):
        return TEST
    if v.LAMP_TEST.search(text) and not (names_job and len(times.clocks) == 1):
        return TEST
    if arcs_in(text) and (v.LAUNCH.search(text) or (v.WIND.search(text) and v.SECTOR_SHUT.search(text))):
        return SECTOR
    if _is_stop(times, names_job):
        is_one_side = arcs_in(text) and not any(each.search(text) for each in (v.UPKEEP, v.STOP, v.WEATHER))
        return SECTOR if is_one_side else STOP
    if names_job:
        is_paperwork = v.PAPERWORK.search(text) and not (v.CONSEQUENCE.search(text) or v.REPORT_THEN.search(text))
        return CHATTER if (is_paperwork or v.FALSE_ALARM.search(text)) and not v.WORK.search(text) else JOB
    will_fall = (
        v.FALL.search(text) and not v.WEATHER.search(text) and (v.WILL.search(text) or not v.HAPPENED.search(text))
    )
    if is_ahead and (v.REPORT_THEN.search(text) or will_fall):
        return JOB
    if v.HARDWARE.search(text) and not is_ahead:
        return DROP
    is_weather = bool(v.WEATHER.search(text) or v.WIND.search(text))
    if arcs_in(text) and heights_in(text) and not times.clocks and (v.HILL.search(text) or not is_weather):
        return HILL
    if is_weather or v.ROOF_SHUT.search(text):
        return "" if v.IF_RAIN.search(text) and is_change(text) else WEATHER
    return CHATTER if v.ALERT.search(text) else ""


def _orders_report(text: str) -> bool:
    return bool(v.REPORT_THEN.search(text)) and not v.DO_NOT_REPORT.search(text)


def is_change(text: str) -> bool:
    return any(each.search(text) for each in CHANGES)


def spare_characters(times: Times) -> int:
    """How much it says beside its times and how they change."""
    text = times.text
    for first, last in (*(each[:2] for each in times.all), *(each[:2] for each in times.lengths)):
        text = f"{text[:first]}{' ' * (last - first)}{text[last:]}"
    for pattern in (*CHANGES, v.FILLER, KINDS["zone1"], KINDS["zone3"]):
        text = pattern.sub(" ", text)
    return len(re.findall(r"[a-z]+|[^\W\da-z]", text))


def is_bare(times: Times) -> bool:
    return spare_characters(times) <= MAX_BARE_CHARACTERS


def _is_of_no_account(times: Times, is_ahead: bool) -> bool:
    """The house's own troubles, work that leaves observing alone, or a job that has been dealt with."""
    text = times.text
    if v.AMENITY.search(text) and not any(each.search(text) for each in ON_THE_SKY):
        return True
    if not times.clocks or is_change(text) or v.WEATHER.search(text):
        return False
    if v.GUIDE_CAMERA.search(text) and v.REPAIRED.search(text) and not is_ahead:
        return True
    return any(v.UNAFFECTED.search(each) and not v.OTHER_HOURS.search(each) for each in CLAUSE_END.split(text))


def _is_stop(times: Times, names_job: bool) -> bool:
    """A job has a start and no end, and weather shuts the dome without being a stop."""
    text = times.text
    is_upkeep = v.UPKEEP.search(text)
    if (v.FOUL_WEATHER.search(text) or v.WIND.search(text)) and not is_upkeep:
        return False
    is_to_report = v.CALL.search(v.DO_NOT_REPORT.sub("", text)) or v.REPORT_THEN.search(text)
    if names_job and (is_to_report or v.CONSEQUENCE.search(text)) and len(times.clocks) < 2:
        return False
    if v.STOP.search(text) or v.DOME_SHUT.search(text):
        return True
    if names_job and not is_to_report and v.REPLACED.search(text) and _has_hours_from_and_to(times):
        return True
    if not is_upkeep or (names_job and len(times.clocks) < 2):
        return False
    is_whole_night = times.all and not times.clocks and is_bare(times)  # "maintenance tonight"
    return bool(v.IDLE.search(text) or v.ROOF_SHUT.search(text) or is_whole_night)


def _has_hours_from_and_to(times: Times) -> bool:
    is_moved = any(each.search(times.text) for each in (v.MOVED, v.LATER, v.EARLIER))
    return not is_moved and any(span.end and not span.end.is_day and not span.start.is_day for span in spans_in(times))
