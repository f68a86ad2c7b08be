"""Passages about work on the instrument, and passages that change an earlier time."""

from __future__ import annotations

import re
from collections.abc import Iterator
from math import inf

from . import vocabulary as v
from .nights import DAY, NOON
from .spans import NEAR_CHARACTERS, Span, index_in_night, replaced_in, shift_seconds, spans_in
from .statements import JOB, AfterTest, ByClock, Claim, Move, Statement, Withdrawal
from .time_phrases import Time
from .times import HENCE, Times

LETTER = re.compile(r"[^\W\d]")
MAX_PAST_SECONDS = 7 * DAY  # an older job was long since reported, or its date was misread


def read_job(times: Times, is_sure: bool, kind: str = JOB) -> Iterator[Statement]:
    """With no `kind` the passage names no subject, and can only change what is already known."""
    text = times.text
    spans = spans_in(times, with_ends=not any(each.search(text) for each in (v.MOVED, v.LATER, v.EARLIER)))
    if kind and (relative := after_test(times, is_sure) or _by_clock(times, is_sure)):
        yield relative
    elif kind and not spans and (counted_utc := times.counted_utc()):
        yield Claim(JOB, counted_utc, is_sure=is_sure)
    elif v.IF_RAIN.search(text):
        yield from _if_it_rains(times, spans, is_sure, kind)
    elif kind or times.clocks or not (v.RAIN.search(text) or _by_clock(times, is_sure)):
        yield from _timed(times, _of_the_job(spans), is_sure, kind)


def after_test(times: Times, is_sure: bool = True) -> AfterTest | None:
    """A job that is timed by one of a night's lamp tests."""
    text = times.text
    length = next((each for each in times.lengths if each.seconds < NOON), None)
    index = index_in_night(text)
    if index is None and length and v.AFTER.search(text):
        index = -1
    if times.clocks or not times.all or not v.TEST.search(text) or index is None:
        return None
    is_before = bool(length and (v.BEFORE.match(text, length.last) or text.endswith("前", 0, length.first)))
    start, end = v.ITS_START.search(text), v.ITS_END.search(text)
    from_its_start = bool(start and not (end and end.start() < start.end())) or (is_before and not end)
    seconds = length.seconds if length else 0
    return AfterTest(times.all[0].day or 0, index, -seconds if is_before else seconds, from_its_start, is_sure)


def _by_clock(times: Times, is_sure: bool) -> ByClock | None:
    """A job whose hour is given by that of another day's."""
    spans, shift = spans_in(times, with_ends=False), shift_seconds(times)
    if shift is None and v.SAME_HOUR.search(times.text):
        shift = 0
    if shift is None or abs(shift) >= DAY or v.IF_RAIN.search(times.text):
        return None
    if (
        len(spans) == 1
        and spans[0].start.is_day
        and v.THAN_BEFORE.search(times.text)
        and v.THE_ONE_ABOVE.search(spans[0].rest)
    ):
        return ByClock(spans[0].start.day or 0, (times.issued_utc, inf), shift, is_sure)
    if len({span.start.day for span in spans}) != 2:
        return None
    compared = [span for span in spans if v.THAN_AFTER.search(span.after)] or [
        span for span in spans if v.THAN_BEFORE.search(span.before[-NEAR_CHARACTERS:])
    ]
    other = (compared[-1] if compared else min(spans, key=lambda span: span.start.day or 0)).start
    own = next(span for span in spans if span.start.day != other.day)
    if not own.start.is_day or own.is_new or not (compared or other.is_day):
        return None
    window = times.window_utc(other._replace(is_night=False) if other.is_day else other)
    return ByClock(own.start.day or 0, window, shift, is_sure)


def _of_the_job(spans: list[Span]) -> list[Span]:
    """Not the hour at which somebody rang, nor that at which the work is over, nor a day that is only mentioned."""
    is_dated, has_hour = any(each.start.is_dated for each in spans), any(not each.start.is_day for each in spans)
    return [
        span
        for span, then in zip(spans, [*spans[1:], None])
        if (span.start.day is not None or not is_dated)
        and not (span.start.is_day and span.start.is_next_day)
        and not (span.start.is_day and has_hour and not (span.is_new or span.is_cancelled or (then and then.is_new)))
        and not (span.is_resumption and span is not spans[0])
    ]


def _timed(times: Times, spans: list[Span], is_sure: bool, kind: str) -> Iterator[Statement]:
    text, shift = times.text, shift_seconds(times)
    old = replaced_in(times, spans)
    if kind and not shift and len(spans) == len(times.clocks) == 1 and (wait_seconds := _wait_seconds(times)):
        yield Claim(JOB, times.start_utc(spans[0].start) + wait_seconds, is_sure=is_sure)
        return
    if shift and spans and not any(span.is_new for span in spans) and len(old) in (0, len(spans)):
        is_sure &= not _may_be_moved_already(spans[0], text)
        yield Move(kind, times.window_utc(spans[0].start), shift, is_sure=is_sure)
        if kind and spans[0].start.clock_seconds is not None:
            yield Claim(JOB, times.start_utc(spans[0].start) + shift, is_sure=is_sure)
        return
    gone = [span for span in spans if span in old or span.is_cancelled or (len(spans) == 1 and _is_off(span, text))]
    standing = _without_errands([span for span in spans if span not in gone])
    overrules = not old and bool(v.MISTAKE.search(text) or v.BACK_ON.search(text) or any(each.is_new for each in spans))
    previous = old[0].start if old else None
    for span in standing:
        start_utc = _start_utc(times, span.start, previous)
        if old and start_utc:
            yield Move(kind, times.window_utc(old[0].start), to_utc=start_utc, is_sure=is_sure)
        elif old and span.start.is_day:
            days = (span.start.day or 0) - (old[0].start.day or 0)
            yield Move(kind, times.window_utc(old[0].start), days * DAY, is_sure=is_sure)
        if kind and start_utc and start_utc >= times.issued_utc - MAX_PAST_SECONDS:
            is_outdated = v.ONCE_PLANNED.search(span.before) and not (span.is_new or v.BACK_ON.search(text))
            yield Claim(JOB, start_utc, is_sure=is_sure and not is_outdated, overrules=overrules)
        previous = previous if old else span.start
    if is_sure:
        yield from (Withdrawal(kind, times.window_utc(span.start)) for span in gone if span not in old or not standing)


def _without_errands(spans: list[Span]) -> list[Span]:
    """Beside an hour that is said of the camera, one that is said of something else is no job."""
    clauses = [f"{span.before} {span.after}" for span in spans]
    if not any(map(v.GUIDE_CAMERA.search, clauses)):
        return spans
    return [
        span
        for span, clause in zip(spans, clauses)
        if span.is_new
        or any(each.search(clause) for each in (v.GUIDE_CAMERA, v.WORK, v.LIKEWISE, v.RESTATED))
        or not (v.ERRAND.search(clause) or len(LETTER.findall(v.FILLER.sub("", clause))) > 1)
    ]


def _may_be_moved_already(span: Span, text: str) -> bool:
    """In "at ten, an hour later than planned", ten may be the old time or the new."""
    is_old = span.is_wrong or v.PLANNED.search(span.before) or v.THAT_JOB.search(span.after)
    return bool(v.THAN_PLANNED.search(text)) and not is_old


def _wait_seconds(times: Times) -> int:
    """As in "they come at ten, and half an hour later they start on the guider"."""
    camera = v.GUIDE_CAMERA.search(times.text)
    between = [each for each in times.lengths if camera and times.clocks[0].last <= each.first < camera.start()]
    return next((each.seconds for each in between if HENCE.match(times.text, each.last)), 0)


def _is_off(span: Span, text: str) -> bool:
    """Put off with no new time, or not to be reported."""
    is_put_off = v.PUT_OFF.search(text) and not v.BACK_ON.search(text) and not v.IF.search(text)
    is_not_to_report = v.DO_NOT_REPORT.search(text) and not v.REPORT_THEN.search(v.DO_NOT_REPORT.sub("", text))
    return (
        bool(is_put_off or (is_not_to_report and not v.CORRECTION.search(text) and not v.CONSEQUENCE.search(text)))
        and not span.is_new
    )


def _start_utc(times: Times, time: Time, other: Time | None) -> float | None:
    """A day alone keeps the other time's hour, and an hour alone is near to it."""
    if not other or other.clock_seconds is None:
        return None if time.clock_seconds is None else times.start_utc(time)
    if time.is_day:
        return (
            times.start_utc(other._replace(day=time.day, is_night=time.is_night or other.is_night))
            if time.day != other.day
            else None
        )
    return times.near_utc(time, times.start_utc(other)) if time.clock_seconds is not None else None


def _if_it_rains(times: Times, spans: list[Span], is_sure: bool, kind: str) -> Iterator[Statement]:
    """A job at one time, which moves if a night has rain."""
    rain_at = next((found.start() for found in v.RAIN.finditer(times.text)), 0)
    hours = [span for span in spans if span.start.clock_seconds is not None]
    days = [span for span in spans if span.start.is_day and not span.start.is_next_day and not span.is_new]
    if not hours and not days:
        return
    dry = next((span for span in hours if v.OTHERWISE.search(span.before)), (hours or days)[0])
    wet = next((span for span in spans if span is not dry and (span in hours or span.is_new)), None)
    shift = shift_seconds(times)
    wet_utc = _start_utc(times, wet.start, dry.start) if wet and not shift else None
    nearest = min(days, key=lambda span: abs(span.start.first - rain_at), default=None)
    evening = nearest.start.day if nearest else times.calendar.evening_of(times.start_utc(dry.start))
    if kind and hours:
        yield Claim(JOB, times.start_utc(dry.start), is_sure=is_sure)
    if shift or wet_utc:
        yield Move(kind, times.window_utc(dry.start), shift or 0, wet_utc, evening, is_sure)
