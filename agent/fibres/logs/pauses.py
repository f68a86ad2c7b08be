"""Passages about something that lasts: lamp tests, stops, closed sectors, and hills."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from . import vocabulary as v
from .nights import DAY, HOUR
from .places import arcs_in, heights_in
from .spans import CLAUSE_END, Span, index_in_night, replaced_in, shift_seconds, spans_in
from .statements import END, HILL, SECTOR, START, STOP, TEST, Claim, Move, Statement, Withdrawal
from .times import Times

# Anything longer is taken for a misreading. The longest known stop has 12 nights, and a lamp test has 30 minutes.
MAX_SECONDS = {TEST: 6 * HOUR, STOP: 60 * DAY, SECTOR: 7 * DAY}
OPEN_END_SECONDS = {TEST: HOUR / 4, STOP: 2 * HOUR, SECTOR: 2 * HOUR}  # the least that is usual
WIND_WIDTH_DEG, POINT_WIDTH_DEG = 60.0, 45.0  # of what is named by one point of the compass
MAX_HILL_DEG = 60.0


def read_pause(times: Times, kind: str, is_sure: bool) -> Iterator[Statement]:
    if kind == TEST and (withdrawal := cancelled_test(times)):
        yield withdrawal
        return
    spans = spans_in(times)
    old = replaced_in(times, spans)
    overrules = bool(v.CORRECTION.search(times.text))
    is_one_time = len(spans) == 1 and not spans[0].is_new and not v.MISTAKE.search(times.text)
    shift = shift_seconds(times) if is_one_time else None
    is_put_off = is_one_time and not shift and v.PUT_OFF.search(times.text) and v.NO_NEW_TIME.search(times.text)
    previous_utc = None
    for span in spans:
        claim = claim_of(times, span, kind, previous_utc) if _tells_of_one(times, span, kind, spans) else None
        if span in old or span.is_cancelled or is_put_off:
            if is_sure and (span.is_cancelled or not span.start.is_day or len(spans) == 1):
                yield Withdrawal(kind, times.window_utc(span.start))
        elif shift:
            yield Move(kind, times.window_utc(span.start), shift, is_sure=is_sure)
            if claim and span.end:
                yield claim._replace(start_utc=claim.start_utc + shift, end_utc=claim.end_utc + shift, is_sure=is_sure)
        elif claim:
            previous_utc = claim.start_utc
            yield claim._replace(is_sure=is_sure, overrules=overrules)


def cancelled_test(times: Times) -> Withdrawal | None:
    """One of a night's lamp tests is called off by its place among them."""
    if times.clocks or len(times.all) != 1 or v.GUIDE_CAMERA.search(times.text) or v.IF.search(times.text):
        return None
    indices = (index_in_night(each) for each in CLAUSE_END.split(times.text) if v.CANCELLED.search(each))
    index = next(indices, None)
    return None if index is None else Withdrawal(TEST, times.window_utc(times.all[0]._replace(is_night=True)), index)


def read_sector(times: Times, is_sure: bool) -> Iterator[Statement]:
    for statement in read_pause(times, SECTOR, is_sure):
        yield with_sector(statement, times.text) if isinstance(statement, Claim) else statement


def with_sector(claim: Claim, text: str) -> Claim:
    """`text` names a direction."""
    from_deg, to_deg = arcs_in(text)[0].ends_deg(POINT_WIDTH_DEG if v.LAUNCH.search(text) else WIND_WIDTH_DEG)
    top_deg = next((deg for _, deg in heights_in(text)), 90.0)
    return claim._replace(from_az_deg=from_deg, to_az_deg=to_deg, top_deg=top_deg)


def read_hills(text: str, is_sure: bool) -> Iterator[Claim]:
    """Each direction has the first height after it that is not called wrong. One alone may come after its height."""
    arcs = arcs_in(text)
    heights = [(at, deg) for at, deg in heights_in(text) if not v.WRONG_BEFORE.search(text[max(0, at - 4) : at])]
    for arc, following in zip(arcs, [*arcs[1:], None]):
        own = [deg for at, deg in heights if arc.first < at < (following.first if following else inf)]
        top_deg = own[0] if own else heights[-1][1] if heights and len(arcs) == 1 else inf
        if top_deg <= MAX_HILL_DEG:
            from_deg, to_deg = arc.ends_deg(POINT_WIDTH_DEG)
            yield Claim(HILL, 0.0, is_sure=is_sure, from_az_deg=from_deg, to_az_deg=to_deg, top_deg=top_deg)


def claim_of(times: Times, span: Span, kind: str, previous_utc: float | None = None) -> Claim | None:
    """`previous_utc` is the start of the span before it in a list."""
    start, end, lacks = span.start, span.end, ""
    is_in_list = previous_utc and not start.is_dated and not start.is_night
    start_utc = times.end_utc(start, previous_utc) if previous_utc and is_in_list else times.start_utc(start)
    if not end and not span.is_new and (span.is_resumption or v.UNTIL.search(span.before.rstrip("-"))):
        start_utc, end, lacks = times.issued_utc, start, "" if v.STILL.search(times.text) else START
    if not end:
        end_utc, lacks = _untold_end_utc(times, span, kind, start_utc)
    elif end.is_day and end.is_night and v.REOPENS.search(times.text):
        end_utc = times.start_utc(end)
    else:
        end_utc = times.end_utc(end, start_utc)
    is_vague = start.clock_seconds is None or (end is not None and end.clock_seconds is None)
    is_sane = 0 < end_utc - start_utc <= MAX_SECONDS[kind]
    return Claim(kind, start_utc, end_utc, is_vague=is_vague, lacks=lacks) if is_sane else None


def _untold_end_utc(times: Times, span: Span, kind: str, start_utc: float) -> tuple[float, str]:
    """It comes from a length, or is the night's. With END it is only a guess."""
    start, calendar = span.start, times.calendar
    length = next((each for each in times.lengths if each.first >= start.last), next(iter(times.lengths), None))
    if length and (length.seconds >= DAY or not start.is_day):
        nights, rest = divmod(length.seconds, DAY)
        if rest or not (start.is_day or v.NIGHTS.search(times.text, length.first, length.last)):
            return start_utc + length.seconds, ""
        return calendar.night(calendar.evening_of(start_utc) + nights - 1)[1], ""
    if not start.is_day and not v.ALL_NIGHT.search(times.text):
        return start_utc + OPEN_END_SECONDS[kind], END
    is_open = start.is_day and (length or v.SINCE_AFTER.search(span.after) or v.SINCE_BEFORE.search(span.before))
    return calendar.night(calendar.evening_of(start_utc))[1], END if is_open else ""


def _tells_of_one(times: Times, span: Span, kind: str, spans: list[Span]) -> bool:
    """A day alone is a pause only if the pause is said of it, and not of some hours or some other day."""
    if kind == TEST or not span.start.is_day or span.end:
        return kind != TEST or span.start.clock_seconds is not None
    if len(spans) == 1 or any(each.end or not each.start.is_day for each in spans):
        return len(spans) == 1
    around = f"{span.before} {times.text[span.start.first : span.start.last]}{span.rest}"
    is_likewise = v.LIKEWISE.search(around) and not v.WEATHER.search(around)
    return bool(v.STOP.search(around) or v.DOME_SHUT.search(around) or v.UPKEEP.search(around) or is_likewise)
