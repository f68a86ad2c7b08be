"""From what the model quotes to statements. The rules' own code reads the quotes, and does the arithmetic."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from .jobs import MAX_PAST_SECONDS
from .nights import HOUR, Calendar
from .pauses import claim_of, read_hills, with_sector
from .places import arcs_in
from .spans import spans_in
from .statements import (
    DROP,
    HILL,
    JOB,
    SECTOR,
    STOP,
    TEST,
    AfterTest,
    ByClock,
    Claim,
    Line,
    Move,
    Statement,
    Withdrawal,
)
from .text import clean
from .time_phrases import Time
from .times import NOW, WRITTEN_EARLIER, Times

KINDS, CANCELLED = (JOB, DROP, TEST, STOP, SECTOR, HILL), "cancelled"
AFTER_TEST, SAME_CLOCK, IF_RAIN = DEPENDENCIES = ("after_test", "same_clock", "if_rain")
QUOTES = ("start", "end", "replaces", "later_by", "earlier_by", "on", "place")
MAX_ITEMS = 80  # the longest known log has 40 lines
NEAR_LINES = 2  # a fact's words may stand so far from its line
OTHER_NAMES = {
    "closure": STOP,
    "shutdown": STOP,
    "lamp_test": TEST,
    "fault": JOB,
    "terrain": HILL,
    "canceled": CANCELLED,
}


class Unusable(Exception):
    """Its text says why a fact is dropped."""


class Answer:
    """One fact as the model gave it. What is missing, null or unknown in it counts as empty."""

    def __init__(self, item: object, lines: Sequence[Line], to_read: Sequence[Line], calendar: Calendar) -> None:
        if not isinstance(item, Mapping):
            raise Unusable("it is not a JSON object")
        self._fields = {name: str(value).strip() for name, value in item.items() if isinstance(value, (str, int))}
        self._calendar = calendar
        kind = self._fields.get("kind", "").lower()
        self.kind = OTHER_NAMES.get(kind, kind)
        line = next((each for each in to_read if str(each.number) == self._fields.get("line")), None)
        if not line:
            raise Unusable("it names no line that was asked about")
        if self.kind not in (*KINDS, CANCELLED):
            raise Unusable("its kind is unknown")
        self.line = line
        self._quotes = {name: clean(self._fields.get(name, "")[:400]) for name in QUOTES}
        source = " ".join(each.text for each in lines if abs(each.number - line.number) <= NEAR_LINES)
        quoted = " ".join(words for name, words in self._quotes.items() if (name, self._depends) != ("on", AFTER_TEST))
        if _numbers(quoted) - _numbers(source):
            raise Unusable("its words are not in the log")

    def statements(self) -> list[Statement]:
        statements = list(self._statements())
        if not statements:
            raise Unusable("its time or place cannot be read")
        earliest_utc = self.line.issued_utc - MAX_PAST_SECONDS
        if any(isinstance(each, Claim) and each.kind != HILL and each.start_utc < earliest_utc for each in statements):
            raise Unusable("it lies long before its log")
        return statements

    @property
    def _depends(self) -> str:
        return self._fields.get("depends", "").lower()

    def _statements(self) -> Iterator[Statement]:
        start, end, place = (self._quotes[name] for name in ("start", "end", "place"))
        times = self._times(f"{start} until {end}" if end and self.kind in (TEST, STOP, SECTOR) else start)
        if self.kind == HILL:
            yield from read_hills(place, True)
        elif self.kind == CANCELLED:
            yield from (Withdrawal("", times.window_utc(time)) for time in (times.clocks or times.all)[:1])
        elif self.kind == DROP:
            is_now = not start or NOW.search(start)
            began_utc = (
                times.past_utc(times.clocks[0])
                if times.clocks
                else times.counted_utc() or (is_now and times.issued_utc)
            )
            yield from [Claim(DROP, began_utc)] if began_utc and began_utc <= times.issued_utc else ()
        elif self.kind == JOB and times.all:
            yield from self._job(times, (times.clocks or times.all)[0])
        elif self.kind != SECTOR or arcs_in(place):
            yield from self._withdrawal()
            previous_utc = None
            for span in spans_in(times):
                if claim := claim_of(times, span, self.kind, previous_utc):
                    previous_utc = claim.start_utc
                    yield with_sector(claim, place) if self.kind == SECTOR else claim

    def _job(self, times: Times, start: Time) -> Iterator[Statement]:
        shift = self._seconds("later_by") - self._seconds("earlier_by")
        other = self._times(self._quotes["on"])
        if self._depends == AFTER_TEST:
            number = min(_numbers(self._quotes["on"]), default=0)  # with none it is the last
            yield AfterTest(start.day or 0, number - 1, shift, False, True)
        elif self._depends == SAME_CLOCK:
            yield from (
                ByClock(start.day or 0, other.window_utc(day._replace(is_night=False)), shift, True)
                for day in other.all[:1]
            )
        elif self._depends == IF_RAIN and start.clock_seconds is not None:
            evening = other.all[0].day if other.all else self._calendar.evening_of(times.start_utc(start))
            yield Claim(JOB, times.start_utc(start))
            yield Move(JOB, times.window_utc(start), shift or 24 * HOUR, if_rain_on=evening)
        else:
            yield from [Move(JOB, times.window_utc(start), shift)] if shift else self._withdrawal()
            yield from [Claim(JOB, times.start_utc(start) + shift)] if start.clock_seconds is not None else ()

    def _withdrawal(self) -> Iterator[Withdrawal]:
        old = self._times(self._quotes["replaces"])
        return (Withdrawal(self.kind, old.window_utc(time)) for time in (old.clocks or old.all)[:1])

    def _seconds(self, name: str) -> int:
        lengths = self._times(self._quotes[name]).lengths
        if self._quotes[name] and not lengths and self._depends != IF_RAIN:
            raise Unusable("its length cannot be read")
        return sum(length.seconds for length in lengths)

    def _times(self, quote: str) -> Times:
        """The line's zone and the day on which it was written hold for a quote that leaves them out."""
        text, issued_utc = self.line.text, self.line.issued_utc
        earlier = WRITTEN_EARLIER.search(text)
        times = Times(
            f"{earlier[0]}, {quote}" if earlier and earlier[0] not in quote else quote, self._calendar, issued_utc
        )
        zones = {time.zone_seconds for time in Times(text, self._calendar, issued_utc).clocks}
        if len(zones) == 1 and all(time.zone_seconds is None for time in times.all):
            times.put_in_zone(*zones)
        return times


def _numbers(text: str) -> set[int]:
    return set(map(int, re.findall("[0-9]{1,6}", text)))
