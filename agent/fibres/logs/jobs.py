"""Passages about work on the instrument, and passages that change an earlier time."""

from __future__ import annotations

from collections.abc import Iterator

from . import vocabulary as v
from .nights import DAY, HOUR
from .spans import CLAUSE_END, Span, replaced, spans_in, window_of
from .statements import JOB, AfterTest, ByClock, Claim, Move, Statement, Withdrawal
from .times import Length, Time, Times

MAX_PAST_SECONDS = 3 * DAY  # an older job was long since reported, or its date was misread


def read_job(times: Times, is_sure: bool, kind: str = JOB) -> list[Statement]:
    """With no `kind` the passage names no subject, and can only change what is already known."""
    relative = _after_test(times, is_sure) or _by_clock(times, is_sure) if kind else None
    if relative:
        return [relative]
    text = times.text
    is_moved = v.MOVED.search(text) or v.LATER.search(text) or v.EARLIER.search(text)
    spans = spans_in(times, with_ends=not is_moved)
    if kind and not spans and (counted_utc := times.counted_utc()):
        return [Claim(JOB, counted_utc, is_sure=is_sure)]
    if v.IF.search(text) and v.RAIN.search(text) and (moved := list(_if_it_rains(times, spans, is_sure, kind))):
        return moved
    return list(_timed(times, spans, is_sure, kind))


def is_after_test(times: Times) -> bool:
    return _after_test(times, True) is not None


def shift_seconds(times: Times) -> float | None:
    """By how much the passage puts something later; negative for earlier."""
    shifts = [sign * length.seconds for length in times.lengths if (sign := _sign_of(times.text, length))]
    if shifts:
        return shifts[-1] if len(set(shifts)) == 1 else sum(shifts)
    next_days = [span for span in spans_in(times, with_ends=False) if span.start.is_next_day and span.start.is_day]
    return (
        DAY
        if any(span.is_new or v.SAME_HOUR.search(span.after) or v.LATER.search(span.after) for span in next_days)
        else None
    )


def _sign_of(text: str, length: Length) -> int:
    """From the nearest word for later or earlier, if that is near."""
    distances = [
        (max(found.start() - length.last, length.first - found.end()), sign)
        for sign, pattern in ((1, v.LATER), (-1, v.EARLIER))
        for found in pattern.finditer(text)
    ]
    distance, sign = min(distances, default=(0, 0))
    return sign if distance <= (40 if text.isascii() else 8) else 0


def _timed(times: Times, spans: list[Span], is_sure: bool, kind: str) -> Iterator[Statement]:
    text, shift = times.text, shift_seconds(times)
    spans = [span for span in spans if not (span.start.is_next_day and span.start.is_day)]
    if any(span.start.clock_seconds is not None for span in spans):  # a day alone is then only the old or the new day
        spans = [
            each
            for each, then in zip(spans, [*spans[1:], None])
            if not each.start.is_day or each.is_new or each.is_cancelled or (then and then.is_new)
        ]
    if any(span.start.is_dated for span in spans):  # an hour before any day is when somebody rang
        spans = [span for span in spans if span.start.day is not None]
    marks = replaced(times, spans)
    if len(spans) == 2 and not any(marks) and v.MOVED.search(text) and v.UNTIL.search(spans[1].before):
        marks[0] = True
    old = [span for span, mark in zip(spans, marks) if mark]
    cancelled = [span for span, mark in zip(spans, marks) if span.is_cancelled and not mark and not span.is_new]
    standing = [span for span in spans if span not in old and span not in cancelled]
    if shift and not any(span.is_new for span in standing) and not (old and standing) and spans:
        yield from _shifted(times, (standing or spans)[0].start, shift, is_sure, kind)
        return
    is_put_off = v.LATER.search(text) and len(spans) == 1 and v.PLANNED.search(text) and not v.BACK_ON.search(text)
    if is_put_off and standing and not standing[0].is_new and not v.IF.search(text):
        cancelled, standing = standing, []
    if is_sure:
        yield from (
            Withdrawal(kind, window_of(times, span.start))
            for span in (*cancelled, *(old if kind or not standing else ()))
        )
    overrules = bool(v.CORRECTION.search(text) or v.BACK_ON.search(text) or any(span.is_new for span in standing))
    previous_utc = None
    for span in standing:
        start_utc = _start_utc(times, span.start, old[0].start if old else None, previous_utc)
        if old and (not kind or span.start.is_day):
            yield (
                Move(kind, window_of(times, old[0].start), to_utc=start_utc, is_sure=is_sure)
                if start_utc
                else Move(
                    kind,
                    window_of(times, old[0].start),
                    ((span.start.day or 0) - (old[0].start.day or 0)) * DAY,
                    is_sure=is_sure,
                )
            )
        if kind and start_utc and start_utc >= times.issued_utc - MAX_PAST_SECONDS and not _is_deadline(span):
            yield Claim(JOB, start_utc, is_sure=is_sure, overrules=overrules and not old)
            previous_utc = start_utc


def _is_deadline(span: Span) -> bool:
    """When the work will be over is not when it starts."""
    return bool(v.RESUMES_AFTER.search(span.after) or v.RESUMES_BEFORE.search(span.before))


def _start_utc(times: Times, time: Time, old: Time | None, previous_utc: float | None) -> float | None:
    if time.clock_seconds is None:
        if not old or old.clock_seconds is None or not time.is_day:
            return None
        time = old._replace(day=time.day, is_night=time.is_night or old.is_night, is_dated=True)
    if time.is_dated or (time.day is None and not old):
        return times.start_utc(time)
    if old and old.clock_seconds is not None and old.first < time.first:
        return times.near_utc(time, times.start_utc(old))
    return times.near_utc(time, previous_utc) if previous_utc else times.start_utc(time)


def _shifted(times: Times, time: Time, shift: float, is_sure: bool, kind: str) -> Iterator[Statement]:
    yield Move(kind, window_of(times, time), shift, is_sure=is_sure)
    if kind and time.clock_seconds is not None:
        yield Claim(JOB, times.start_utc(time) + shift, is_sure=is_sure)


def _if_it_rains(times: Times, spans: list[Span], is_sure: bool, kind: str) -> Iterator[Statement]:
    """A job at one time, which moves if a night has rain."""
    text = times.text
    hours = [span for span in spans if span.start.clock_seconds is not None]
    rain_at = next(found.start() for found in v.RAIN.finditer(text))
    days = [span.start for span in spans if span.start.is_day and not span.start.is_next_day and not span.is_new]
    shift = shift_seconds(times)
    if not hours:
        if days and shift:
            yield Move(
                kind, window_of(times, days[0]), shift, if_rain_on=_evening(times, days, rain_at), is_sure=is_sure
            )
        return
    dry = next((span for span in hours if v.OTHERWISE.search(text[rain_at - 3 : span.start.first][-24:])), hours[0])
    wet = next((span for span in spans if span is not dry and (span in hours or span.is_new)), None)
    dry_utc = times.start_utc(dry.start)
    wet_utc = dry_utc + shift if shift else wet and _start_utc(times, wet.start, dry.start, None)
    if kind:
        yield Claim(JOB, dry_utc, is_sure=is_sure)
    if wet_utc:
        evening = _evening(times, days, rain_at) if days else times.calendar.evening_of(dry_utc)
        yield Move(kind, window_of(times, dry.start), to_utc=wet_utc, if_rain_on=evening, is_sure=is_sure)


def _evening(times: Times, days: list[Time], rain_at: int) -> int:
    return min(days, key=lambda day: abs(day.first - rain_at)).day or 0


def _after_test(times: Times, is_sure: bool) -> AfterTest | None:
    text = times.text
    if times.clocks or not v.TEST.search(text) or not (v.AFTER.search(text) or v.BEFORE.search(text)):
        return None
    nth = v.NTH.search(text)
    if not (nth or v.FIRST.search(text) or v.LAST.search(text) or times.lengths):
        return None
    index = int(nth[nth.lastindex or 0]) - 1 if nth else 0 if v.FIRST.search(text) else -1
    seconds = next((length.seconds for length in times.lengths if length.seconds < 12 * HOUR), 0)
    clause = next((each for each in CLAUSE_END.split(text) if v.BEFORE.search(each)), "")
    is_before = bool(v.TEST.search(clause) and any(text[each.first : each.last] in clause for each in times.lengths))
    evening = next((time.day for time in times.all if time.day is not None), None)
    if evening is None:
        return None
    from_its_start = bool(v.FROM_ITS_START.search(text)) or is_before
    return AfterTest(evening, index, -seconds if is_before else seconds, from_its_start, is_sure)


def _by_clock(times: Times, is_sure: bool) -> ByClock | None:
    spans = spans_in(times, with_ends=False)
    shift = shift_seconds(times) or (0 if v.SAME_HOUR.search(times.text) else None)
    days = {span.start.day for span in spans}
    if shift is None or abs(shift) >= DAY or len(days) != 2 or any(span.is_new for span in spans):
        return None
    others = [span for span in spans if v.THAN_AFTER.search(span.after)] or [
        span for span in spans if v.THAN_BEFORE.search(span.before[-24:])
    ]
    other = others[-1] if others else min(spans, key=lambda span: span.start.day or 0)
    own = next(span.start for span in spans if span.start.day != other.start.day)
    if not own.is_day or own.day is None or (not others and not other.start.is_day):
        return None
    return ByClock(
        own.day,
        window_of(times, other.start._replace(is_night=False) if other.start.is_day else other.start),
        shift,
        is_sure,
    )
