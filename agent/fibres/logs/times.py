"""The times that a clean text names, in Unix seconds. This is the only arithmetic of times, for rules and model alike.

A time is local unless it is marked. A date with an hour is a calendar date, and a date with "that night" names the
evening. What cannot be read gives no time, never a guess.
"""

from __future__ import annotations

from typing import NamedTuple

from .nights import DAY, HOUR, NOON, Calendar
from .script import words
from .statements import Window
from .time_phrases import Time, times_in
from .time_words import tokens_in

SMALL_HOURS = 6  # until this hour, "tonight" is still the night that began yesterday
SAME_SECONDS = 450  # starts as near as this are one start: staff round to five minutes, and slots last fifteen
MAX_TIMES = 40  # in one passage; more are no remark, but a table or noise

WRITTEN_EARLIER = words(
    r"([昨前])[天晚日夜](?:晚上|夜里|白天|下午)?[^,。;\d]{0,4}?(?:写|记[的下]|留[的下]|書[いか]|发的|的(?:留言|便条|纸条|记录))",
    r"[写记]于([昨前])[天晚日]|(昨)[日夜]のメモ",
    r"(?:written|wrote(?: this)?|noted|drafted|dated) (yesterday|last night)|(yesterday)'s (?:note|entry)",
)
TOLD_EARLIER = words(  # it dates an earlier remark, and not the thing that was told of
    r"(?:[昨前][天晚]|上周)(?:[说讲提]|通知)(?:过的?|到的|的)|昨日お?(?:伝え|知らせ)|(?:mentioned|announced) yesterday"
)
AGO = words(r" ago|[以之]?前(?!后)")
HENCE = words(r"[以之]?后| from now")
NOW = words(r"\b(?:just |right )?now\b|刚才|刚刚|现在|此刻|即刻|马上|さっき|先ほど|たった今")


class Length(NamedTuple):
    first: int  # its place in the text
    last: int
    seconds: int


class Times:
    """What one text names, in a log that was issued at `issued_utc`."""

    def __init__(self, text: str, calendar: Calendar, issued_utc: float) -> None:
        self.text, self.calendar, self.issued_utc = text, calendar, issued_utc
        written_utc = issued_utc
        if earlier := WRITTEN_EARLIER.search(text):
            written_utc -= (2 if "前" in earlier.groups() else 1) * DAY
            text = text.replace(earlier[0], " " * len(earlier[0]))
        text = TOLD_EARLIER.sub(lambda found: " " * len(found[0]), text)
        self._tonight = calendar.day_of(written_utc - SMALL_HOURS * HOUR)
        tokens = list(tokens_in(text, calendar.day_of(written_utc), self._tonight))
        zones = [token.value for token in tokens if token.kind == "zone"]
        self.is_unreadable = (
            sum(token.kind != "night" for token in tokens) > 3 * MAX_TIMES
            or any(token.value is None for token in tokens if token.kind == "clock")
            or set(zones) == {None}
        )
        times = [] if self.is_unreadable else times_in(text, tokens, self._tonight, calendar.offset_seconds)
        self.is_unreadable |= any(time.is_dated and time.day is None and not time.is_day for time in times)
        self.all = [time for time in times if not self.is_unreadable and (time.day is not None or not time.is_day)]
        self.clocks = [time for time in self.all if time.clock_seconds is not None]
        self.lengths = [Length(each.first, each.last, each.value or 0) for each in tokens if each.kind == "length"][
            :MAX_TIMES
        ]

    @property
    def are_named(self) -> bool:
        return bool(self.all) or self.is_unreadable

    def put_in_zone(self, zone_seconds: int | None) -> None:
        self.all = [time._replace(zone_seconds=zone_seconds) for time in self.all]
        self.clocks = [time for time in self.all if time.clock_seconds is not None]

    def start_utc(self, time: Time) -> float:
        """Of something that is announced. A day alone means its dusk."""
        if time.clock_seconds is None:
            is_dawn = time.edge == "dawn"
            evening = self._tonight if time.day is None else time.day - (is_dawn and not time.is_night)
            return self.calendar.night(evening)[is_dawn]
        if time.day is None:
            return self._next_utc(time, self.issued_utc)
        if time.is_night:
            return self._next_utc(time, self.calendar.midnight_utc(time.day) + NOON)
        return time.day * DAY + time.clock_seconds - self._zone_seconds(time)

    def end_utc(self, time: Time, start_utc: float) -> float:
        """Of what began at `start_utc`. An hour without a day is the next, and a night lasts until its dawn."""
        if time.is_dated:
            return self.start_utc(time._replace(edge="dawn") if time.is_day else time)
        if time.clock_seconds is None:
            evening = self.calendar.evening_of(start_utc)
            edges = (self.calendar.night(evening + days)[time.edge == "dawn"] for days in range(3))
            return next((edge for edge in edges if edge > start_utc), start_utc)
        dial = (time.clock_seconds, time.clock_seconds + NOON * time.may_be_pm)
        return min(self._next_utc(time._replace(clock_seconds=each, is_spoken=False), start_utc + 1) for each in dial)

    def near_utc(self, time: Time, other_utc: float) -> float:
        """Of what takes another time's place. An hour without a day is the nearest."""
        is_whole = time.is_dated or time.clock_seconds is None
        return self.start_utc(time) if is_whole else self._next_utc(time, other_utc - NOON)

    def past_utc(self, time: Time) -> float:
        """Of an hour that has been: the latest such, unless an earlier day is named."""
        latest_utc = self._next_utc(time, self.issued_utc - DAY + 1)
        is_before_dawn = self._tonight < self.calendar.day_of(self.issued_utc)
        if time.day is None or (is_before_dawn and time.is_night and time.day == self._tonight - 1):
            return latest_utc  # at three in the morning, "last night" may be the evening that has just passed
        return min(latest_utc, self.start_utc(time))

    def window_utc(self, time: Time) -> Window:
        """In which whatever a time refers to starts. A day lasts from midnight, and a night from noon."""
        if time.clock_seconds is not None:
            return self.start_utc(time) - SAME_SECONDS, self.start_utc(time) + SAME_SECONDS
        start_utc = self.calendar.midnight_utc(self._tonight if time.day is None else time.day) + NOON * time.is_night
        return start_utc, start_utc + DAY

    def counted_utc(self) -> float | None:
        """A time that is counted from the log's own: "in two hours", "两小时前"."""
        for length in () if self.is_unreadable else self.lengths:
            if AGO.match(self.text, length.last):
                return self.issued_utc - length.seconds
            if HENCE.match(self.text, length.last) or self.text.endswith("in ", 0, length.first):
                return self.issued_utc + length.seconds
        return None

    def _zone_seconds(self, time: Time) -> int:
        return self.calendar.offset_seconds if time.zone_seconds is None else time.zone_seconds

    def _next_utc(self, time: Time, earliest_utc: float) -> float:
        seconds = time.clock_seconds or 0
        if time.may_be_pm and self._zone_seconds(time) == self.calendar.offset_seconds and seconds > 5.5 * HOUR:
            seconds += NOON
        return earliest_utc + (seconds - self._zone_seconds(time) - earliest_utc) % DAY
