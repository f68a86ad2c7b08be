"""A passage's times as spans, each with the words around it and the part that it plays in a correction."""

from __future__ import annotations

import re
from typing import NamedTuple

from . import vocabulary as v
from .nights import DAY
from .time_phrases import Time
from .times import Length, Times

CLAUSE_END = re.compile(r"[,。;!?]|:|\. ")
HEADING = re.compile(r"[^,。;:]{1,16}(?=:)")  # as in "Cancelled: the work at ten"
DENIED_AFTER = re.compile(".{0,4}ではな|有误|不对|是错")
NEAR_CHARACTERS = 24  # a word that says what a time is for stands within so many of it


class Span(NamedTuple):
    start: Time
    end: Time | None
    before: str  # the words of its clause before it
    after: str  # and after it
    rest: str  # all words after it, up to the clause of the next span; for a lone span, the passage's heading too

    @property
    def is_new(self) -> bool:
        return bool(v.NEW_BEFORE.search(self.before[-NEAR_CHARACTERS:]) or v.NEW_AFTER.search(self.after))

    @property
    def is_wrong(self) -> bool:
        return bool(v.WRONG_BEFORE.search(self.before) or v.WRONG_AFTER.search(self.after)) and not self.is_new

    @property
    def is_cancelled(self) -> bool:
        clauses = CLAUSE_END.split(f"{self.before} {self.rest}")
        is_off = any(
            v.CANCELLED.search(each) and not v.IF.search(each) and not v.QUESTION.search(each) for each in clauses
        )
        return is_off and not self.is_new

    @property
    def is_resumption(self) -> bool:
        return not self.end and bool(v.RESUMES_BEFORE.search(self.before) or v.RESUMES_AFTER.search(self.after))


def spans_in(times: Times, *, with_ends: bool = True) -> list[Span]:
    text, spans, index = times.text, [], 0
    named = [time for time in times.all if not _is_denied_day(times, time)]
    edges = [0, *(edge for time in named for edge in (time.first, time.last)), len(text)]
    gaps = [text[first:last] for first, last in zip(edges[::2], edges[1::2])]  # one before each time, one after all
    while index < len(named):
        has_end = with_ends and index + 1 < len(named) and _joins(*gaps[index : index + 3])
        following = index + 1 + has_end
        clauses = CLAUSE_END.split(gaps[following])
        rest = gaps[following] if following == len(named) else ",".join(clauses[:-1] or clauses)
        before = CLAUSE_END.split(gaps[index].rstrip(": "))[-1]
        if len(named) == 1 + has_end and (heading := HEADING.match(gaps[0])):
            rest = f"{rest},{heading[0]}"
        spans.append(Span(named[index], named[index + 1] if has_end else None, before, clauses[0], rest))
        index = following
    return spans


def replaced_in(times: Times, spans: list[Span]) -> list[Span]:
    """Those that the passage gives only to put them right."""
    wrong = [
        span
        for span, then in zip(spans, [*spans[1:], None])
        if span.is_wrong
        or (len(spans) == 2 and any(each is not span and v.IS_RIGHT.search(each.after) for each in spans))
        or (then and not span.is_new and not then.is_wrong and (then.is_new or v.WRONG_AFTER.search(span.rest)))
        or (then and _is_answered(times, span, then))
    ]
    if wrong or len(spans) != 2 or any(span.is_cancelled for span in spans):
        return wrong
    is_change = any(each.search(times.text) for each in (v.CORRECTION, v.LATER, v.EARLIER))
    planned = [span for span in spans if v.PLANNED.search(span.before)]
    if is_change and len(planned) == 1:
        return planned
    asked = [span for span in spans if times.text.startswith("?", span.start.last)]
    if v.MISTAKE.search(times.text) and len(asked) == 1:
        return asked
    is_moved = v.MOVED.search(times.text) and v.UNTIL.search(spans[1].before)
    return spans[:1] if is_moved or (v.MISTAKE.search(times.text) and not spans[0].start.is_day) else []


def shift_seconds(times: Times) -> float | None:
    """By how much the passage puts something later; negative for earlier."""
    shifts = [sign * length.seconds for length in times.lengths if (sign := _sign_of(times.text, length))]
    if shifts:
        return shifts[0] if len(set(shifts)) == 1 else sum(shifts)
    next_days = [span for span in spans_in(times, with_ends=False) if span.start.is_next_day and span.start.is_day]
    is_put_off = any(span.is_new or v.SAME_HOUR.search(span.after) or v.LATER.search(span.after) for span in next_days)
    return DAY if is_put_off else None


def index_in_night(text: str) -> int | None:
    """Which of a night's lamp tests it names: from 0, or -1 for the last."""
    if (nth := v.NTH.search(text)) and nth.lastindex:
        return int(nth[nth.lastindex]) - 1
    return 0 if v.FIRST.search(text) else -1 if v.LAST.search(text) else None


def _sign_of(text: str, length: Length) -> int:
    """From the nearest word for later or earlier, if that is near."""
    if v.NO_SHIFT_AFTER.match(text, length.last) or v.NO_SHIFT_BEFORE.search(text[: length.first][-NEAR_CHARACTERS:]):
        return 0
    distances = [
        (max(found.start() - length.last, length.first - found.end()), sign)
        for sign, pattern in ((1, v.LATER), (-1, v.EARLIER))
        for found in pattern.finditer(text)
        if not any(map(str.isdigit, text[found.end() : length.first]))
    ]
    distance, sign = min(distances, default=(0, 0))
    return sign if distance <= (2 * NEAR_CHARACTERS if text.isascii() else NEAR_CHARACTERS // 3) else 0


def _is_answered(times: Times, span: Span, then: Span) -> bool:
    """As in "At eight? The guider is at ten."."""
    is_asked = span.start.last <= times.text.rfind("?") < then.start.first
    return is_asked and not span.start.is_day and not then.start.is_day and not then.is_wrong


def _is_denied_day(times: Times, time: Time) -> bool:
    """As in "from Friday, and not from the day after, until Monday"."""
    before = CLAUSE_END.split(times.text[: time.first])[-1]
    is_denied = v.WRONG_BEFORE.search(before[-NEAR_CHARACTERS:]) or DENIED_AFTER.match(times.text, time.last)
    return time.is_day and bool(is_denied) and (time.is_next_day or times.all[0] != time != times.all[-1])


def _joins(before: str, between: str, after: str) -> bool:
    """Whether two times are a start and its end."""
    if v.RESUMES_BEFORE.search(between) or v.RESUMES_AFTER.search(after):
        return True
    if v.SINCE_AFTER.search(between) and after.startswith("才"):  # "from Monday, and only on Friday can it move"
        return True
    is_between = before.endswith("between ") and between.strip() == "and"
    return bool(is_between or v.UNTIL.search(between)) and not v.NEW_BEFORE.search(between.replace("→", ""))
