"""Passages about something that lasts: lamp tests, stops, closed sectors, and hills."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from . import vocabulary as v
from .jobs import shift_seconds
from .nights import DAY, HOUR
from .places import arcs_in, heights_in
from .spans import Span, replaced, spans_in, window_of
from .statements import HILL, SECTOR, STOP, TEST, Claim, Move, Statement, Withdrawal
from .times import Times

# Anything longer is taken for a misreading. The longest known stop has 12 nights, and a lamp test has 30 minutes.
MAX_SECONDS = {TEST: 6 * HOUR, STOP: 60 * DAY, SECTOR: 7 * DAY}
OPEN_END_SECONDS = {TEST: HOUR / 4, STOP: 2 * HOUR, SECTOR: 2 * HOUR}  # the least that is usual
WIND_WIDTH_DEG, POINT_WIDTH_DEG = 60.0, 45.0
MAX_HILL_DEG = 60.0


def read_pause(times: Times, kind: str, is_sure: bool) -> Iterator[Statement]:
    text = times.text
    spans = spans_in(times)
    if not spans and kind != TEST and (counted_utc := times.counted_utc()):
        yield Claim(kind, counted_utc, counted_utc + OPEN_END_SECONDS[kind], False, lacks="end")
    marks = replaced(times, spans)
    has_hours = any(span.start.clock_seconds is not None for span in spans)
    overrules = bool(v.CORRECTION.search(text))
    shift = shift_seconds(times) if len(spans) == 1 and not spans[0].is_new else None
    previous_utc = None
    for span, is_replaced in zip(spans, marks):
        if is_replaced or span.is_cancelled:
            if (
                is_sure
                and not (span.start.is_day and has_hours and not span.is_cancelled)
                and not span.start.is_next_day
            ):
                yield Withdrawal(kind, window_of(times, span.start))
        elif shift and (span.end or not span.start.is_day or v.PLANNED.search(text)):
            yield Move(kind, window_of(times, span.start), shift, is_sure=is_sure)
            if span.end and (claim := _claim(times, span, kind, None)):
                yield claim._replace(start_utc=claim.start_utc + shift, end_utc=claim.end_utc + shift, is_sure=is_sure)
        elif _tells_of_one(times, span, kind, spans) and (claim := _claim(times, span, kind, previous_utc)):
            previous_utc = claim.start_utc
            yield claim._replace(is_sure=is_sure and claim.is_sure, overrules=overrules)


def read_sector(times: Times, is_sure: bool) -> Iterator[Statement]:
    arc, heights = arcs_in(times.text)[0], heights_in(times.text)
    from_deg, to_deg = arc.ends_deg(WIND_WIDTH_DEG if v.WIND.search(times.text) else POINT_WIDTH_DEG)
    for statement in read_pause(times, SECTOR, is_sure):
        if isinstance(statement, Claim):
            yield statement._replace(from_az_deg=from_deg, to_az_deg=to_deg, top_deg=heights[0][1] if heights else 90.0)
        else:
            yield statement


def read_hills(text: str, is_sure: bool) -> Iterator[Claim]:
    """Each direction has the first height after it that is not called wrong, or else the last before it."""
    arcs = arcs_in(text)
    heights = [(at, deg) for at, deg in heights_in(text) if not v.WRONG_BEFORE.search(text[max(0, at - 4) : at])]
    for arc, following in zip(arcs, [*arcs[1:], None]):
        own = [deg for at, deg in heights if arc.first < at < (following.first if following else inf)]
        top_deg = own[0] if own else heights[-1][1] if heights and len(arcs) == 1 else inf
        if top_deg <= MAX_HILL_DEG:
            from_deg, to_deg = arc.ends_deg(POINT_WIDTH_DEG)
            yield Claim(HILL, 0.0, is_sure=is_sure, from_az_deg=from_deg, to_az_deg=to_deg, top_deg=top_deg)


def _tells_of_one(times: Times, span: Span, kind: str, spans: list[Span]) -> bool:
    """A day alone is a pause only if the pause is said of it, and not of some hours or some other day."""
    if not span.start.is_day or span.end:
        return kind != TEST or span.start.clock_seconds is not None
    if kind == TEST or any(each.end or each.start.clock_seconds is not None for each in spans):
        return False
    around = f"{span.before} {times.text[span.start.first : span.start.last]}{span.rest}"
    return len(spans) == 1 or bool(
        v.STOP.search(around)
        or v.DOME_SHUT.search(around)
        or (v.LIKEWISE.search(around) and not v.WEATHER.search(around))
    )


def _claim(times: Times, span: Span, kind: str, previous_utc: float | None) -> Claim | None:
    start, end, lacks = span.start, span.end, ""
    is_in_list = previous_utc is not None and not start.is_dated and not start.is_night
    start_utc = times.end_utc(start, previous_utc or 0) if is_in_list else times.start_utc(start)
    lengths = [each.seconds for each in times.lengths if each.first >= start.last] or [
        each.seconds for each in times.lengths
    ]
    if span.is_only_an_end:
        start_utc, end, lacks = times.issued_utc, start, "" if v.STILL.search(times.text) else "start"
    if end:
        end_utc = times.end_utc(end, start_utc)
        if (
            end.is_day
            and end.is_night
            and (
                (
                    v.RESUMES_AFTER.search(span.after)
                    and "まで" not in span.after
                    and "结束" not in span.after
                    and "为止" not in span.after
                )
                or "resum" in times.text
            )
        ):
            end_utc = times.start_utc(end)
    elif lengths and not (start.is_day and lengths[0] < DAY):
        nights = lengths[0] / DAY
        is_in_nights = nights.is_integer() and (
            start.is_day or "night" in times.text or "晚" in times.text[start.last :]
        )
        end_utc = (
            times.calendar.night(times.calendar.evening_of(start_utc) + int(nights) - 1)[1]
            if is_in_nights
            else start_utc + lengths[0]
        )
    elif start.is_day or v.ALL_NIGHT.search(times.text):
        end_utc = times.calendar.night(times.calendar.evening_of(start_utc))[1]
        is_open = v.SINCE_AFTER.search(span.after) or v.SINCE_BEFORE.search(span.before) or lengths
        lacks = "end" if start.is_day and is_open else ""
    else:
        end_utc, lacks = start_utc + OPEN_END_SECONDS[kind], "end"
    if not 0 < end_utc - start_utc <= MAX_SECONDS[kind]:
        return None
    is_vague = start.clock_seconds is None or (end is not None and end.clock_seconds is None)
    return Claim(kind, start_utc, end_utc, is_sure=True, is_vague=is_vague, lacks=lacks)
