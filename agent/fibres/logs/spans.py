"""A passage's times as spans, each with the words around it and the part that it plays in a correction."""

from __future__ import annotations

import re
from copy import copy
from typing import NamedTuple

from . import vocabulary as v
from .statements import Window
from .times import Time, Times

SAME_SECONDS = 450  # starts as near as this are one start: staff round to five minutes, and slots last fifteen
CLAUSE_END = re.compile(r"[,。;!?]|:(?!\d)|\. ")


class Span(NamedTuple):
    start: Time
    end: Time | None
    before: str  # the words of its clause before it
    after: str  # and after it
    rest: str  # all words after it, up to the clause of the next span

    @property
    def is_wrong(self) -> bool:
        return bool(v.WRONG_BEFORE.search(self.before) or v.WRONG_AFTER.search(self.after)) and not self.is_new

    @property
    def is_new(self) -> bool:
        return bool(v.NEW_BEFORE.search(self.before[-24:]) or v.NEW_AFTER.search(self.after))

    @property
    def is_cancelled(self) -> bool:
        clauses = CLAUSE_END.split(f"{self.before} {self.rest}")
        return any(
            v.CANCELLED.search(each) and not v.IF.search(each) and not v.QUESTION.search(each) for each in clauses
        )

    @property
    def is_only_an_end(self) -> bool:
        is_end = (
            v.UNTIL.search(self.before) or v.RESUMES_BEFORE.search(self.before) or v.RESUMES_AFTER.search(self.after)
        )
        return bool(is_end) and not self.end and not self.is_new and not self.before.endswith("-")


def spans_in(times: Times, *, with_ends: bool = True) -> list[Span]:
    text, spans, index = times.text, [], 0
    times = copy(times)
    times.all = [each for each in times.all if not _is_denied_day(times, each)]
    edges = [0, *(edge for time in times.all for edge in (time.first, time.last)), len(text)]
    gaps = [text[first:last] for first, last in zip(edges[::2], edges[1::2])]  # one before each time, and one after all
    while index < len(times.all):
        has_end = with_ends and index + 1 < len(times.all) and _joins(*gaps[index : index + 3])
        following = index + 1 + has_end
        clauses = CLAUSE_END.split(gaps[following])
        is_last = following == len(times.all)
        rest = (
            gaps[following]
            if is_last or len(clauses) == 1
            else gaps[following][: len(gaps[following]) - len(clauses[-1])]
        )
        before = CLAUSE_END.split(gaps[index])[-1]
        spans.append(Span(times.all[index], times.all[index + 1] if has_end else None, before, clauses[0], rest))
        index = following
    return spans


def _is_denied_day(times: Times, time: Time) -> bool:
    """As in "from Friday, and not from the day after, until Monday"."""
    before = CLAUSE_END.split(times.text[: time.first])[-1]
    is_denied = v.WRONG_BEFORE.search(before[-12:]) or re.match(".{0,4}ではな", times.text[time.last :])
    return time.is_day and bool(is_denied) and (time.is_next_day or times.all[0] != time != times.all[-1])


def _joins(before: str, between: str, after: str) -> bool:
    """Whether two times are a start and its end."""
    if v.NEW_BEFORE.search(between.replace("→", "")) or v.WRONG_BEFORE.search(CLAUSE_END.split(between)[-1]):
        return False
    is_between = before.endswith("between ") and between.strip() == "and"
    return bool(
        is_between or v.UNTIL.search(between) or v.RESUMES_BEFORE.search(between) or v.RESUMES_AFTER.search(after)
    )


def replaced(times: Times, spans: list[Span]) -> list[bool]:
    """For each span, whether the passage gives it only to put it right."""
    marks = [span.is_wrong for span in spans]
    for index, span in enumerate(spans[:-1]):
        if not span.is_new and not marks[index + 1] and (spans[index + 1].is_new or v.WRONG_AFTER.search(span.rest)):
            marks[index] = True
    is_change = v.CORRECTION.search(times.text) or v.LATER.search(times.text) or v.EARLIER.search(times.text)
    if len(spans) == 2 and not any(marks) and is_change and not any(span.is_cancelled for span in spans):
        planned = [bool(v.PLANNED.search(span.before) or re.search("[说写记讲]的?是?$", span.before)) for span in spans]
        if planned.count(True) == 1:
            return planned
    return marks


def window_of(times: Times, time: Time) -> Window:
    """In which whatever a time refers to starts."""
    if time.clock_seconds is None:
        return times.day_span_utc(time)
    start_utc = times.start_utc(time)
    return start_utc - SAME_SECONDS, start_utc + SAME_SECONDS
