"""The times that a clean line names, in Unix seconds. This is the only arithmetic of times, for rules and model alike.

A time is local unless it is marked. A date with an hour is a calendar date, and a date with "that night" names the
evening. What cannot be read gives no time, never a guess.
"""

from __future__ import annotations

from typing import NamedTuple

from .nights import DAY, HOUR, NOON, Calendar
from .script import words
from .time_words import Token, tokens_in

SMALL_HOURS = 6  # until this hour, "tonight" is still the night that began yesterday
HOURS = ("clock", "dusk", "dawn")

BESIDE = words(r"(?:[ ,()的の…]|\b(?:on|at|the|of|in)\b){0,12}")
ON = words(r" ?(?:[ap]\.?m\.? |utc |local (?:time )?)?(?:on (?:the )?(?:(?:night|evening|morning) of (?:the )?)?)")
NIGHT_OF = words(r" of (?:the )?")
AFTER_HOUR = words(r" ?\(?| in the | at | that ")
ENDS_IN_UNTIL = words(r"(?:[到至]|\buntil|\btill) ?$")
WRITTEN_EARLIER = words(
    r"([昨前])[天晚日夜](?:晚上|夜里|白天|下午)?[^,。;\d]{0,4}?(?:写|记[的下]|留[的下]|書[いか]|发的|的(?:留言|便条|纸条|记录)|のメモ)",
    r"[写记]于([昨前])[天晚日]",
    r"(?:written|wrote(?: this)?|noted|drafted|dated) (yesterday|last night)|(yesterday)'s (?:note|entry)",
)
AGO = words(r" ago|[以之]?前(?!后)")
HENCE = words(r"[以之]?后| from now")
NOW = words(r"\b(?:just |right )?now\b|刚才|刚刚|现在|此刻|即刻|马上|さっき|先ほど|たった今")


class Time(NamedTuple):
    """One time as it is written. It has an hour, an edge of the night, or only a day."""

    first: int  # its place in the text
    last: int
    day: int | None = None  # named here, or earlier in the text
    is_dated: bool = False  # it names the day itself
    is_night: bool = False  # the day is that of the evening
    clock_seconds: int | None = None
    is_spoken: bool = False  # on a dial of twelve, with no word for its half
    may_be_pm: bool = False
    edge: str = ""  # dusk or dawn
    zone_seconds: int | None = None
    is_next_day: bool = False  # "the day after", with no hour

    @property
    def is_day(self) -> bool:
        return self.clock_seconds is None and not self.edge


class Length(NamedTuple):
    first: int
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
        self.tonight = calendar.day_of(written_utc - SMALL_HOURS * HOUR)
        tokens = list(tokens_in(text, calendar.day_of(written_utc), self.tonight))
        self.is_unreadable = any(token.value is None for token in tokens if token.kind in ("clock", "zone"))
        self.lengths = [Length(each.first, each.last, each.value or 0) for each in tokens if each.kind == "length"]
        times = _zoned(text, _assembled(text, tokens, self.tonight), tokens, calendar.offset_seconds)
        self.is_unreadable |= any(time.is_dated and time.day is None and not time.is_day for time in times)
        self.all = [] if self.is_unreadable else [time for time in times if time.day is not None or not time.is_day]
        self.clocks = [time for time in self.all if time.clock_seconds is not None]

    def start_utc(self, time: Time) -> float:
        """Of something that is announced. A day alone means its dusk."""
        calendar = self.calendar
        if time.clock_seconds is None:
            if time.day is None:
                return calendar.night(self.tonight)[time.edge == "dawn"]
            if time.edge == "dawn":
                return calendar.night(time.day - (not time.is_night))[1]
            return calendar.night(time.day)[0]
        if time.day is None:
            return self._next_utc(time, self.issued_utc, self._evening_seconds(time))
        if time.is_night:
            return self._next_utc(time, calendar.midnight_utc(time.day) + NOON, self._evening_seconds(time))
        return time.day * DAY + time.clock_seconds - self._zone_seconds(time)

    def end_utc(self, time: Time, start_utc: float) -> float:
        """Of what began at `start_utc`. An hour without a day is the next, and a night lasts until its dawn."""
        if time.is_day:
            return self.calendar.night((time.day or 0) - (not time.is_night))[1]
        if time.is_dated:
            return self.start_utc(time)
        if time.clock_seconds is None:
            evening = self.calendar.evening_of(start_utc)
            edges = (self.calendar.night(evening + days)[time.edge == "dawn"] for days in range(3))
            return next((edge for edge in edges if edge > start_utc), start_utc)
        dial = (0, NOON) if time.may_be_pm else (0,)
        return min(self._next_utc(time, start_utc + 1, time.clock_seconds + half) for half in dial)

    def near_utc(self, time: Time, other_utc: float) -> float:
        """Of what takes another time's place. An hour without a day is the nearest."""
        if time.is_dated or time.clock_seconds is None:
            return self.start_utc(time)
        return self._next_utc(time, other_utc - NOON, self._evening_seconds(time))

    def past_utc(self, time: Time) -> float:
        """Of what has happened: the latest such hour, unless an earlier day is named."""
        if time.day is not None and (time.clock_seconds is None or time.day < self.calendar.day_of(self.issued_utc)):
            named_utc = self.start_utc(time)
            if named_utc <= self.issued_utc and not (
                time.is_night and time.day == self.tonight - 1 and time.clock_seconds is not None
            ):
                return named_utc
        if time.clock_seconds is None:
            return self.start_utc(time) - DAY * (self.start_utc(time) > self.issued_utc)
        latest_utc = self._next_utc(time, self.issued_utc - DAY + 1, self._evening_seconds(time))
        if (
            time.is_night
            and time.day == self.tonight - 1
            and latest_utc >= self.calendar.night(self.tonight)[0]
            and self.tonight == self.calendar.day_of(self.issued_utc)
        ):
            return self.start_utc(time)  # last night's hour has already come round again tonight
        return latest_utc

    def day_span_utc(self, time: Time) -> tuple[float, float]:
        """The 24 hours that a day alone names: from noon for a night, and otherwise from midnight."""
        start_utc = self.calendar.midnight_utc(time.day or 0) + (NOON if time.is_night else 0)
        return start_utc, start_utc + DAY

    def counted_utc(self) -> float | None:
        """A time that is counted from the log's own: "in two hours", "两小时前"."""
        for length in self.lengths:
            if AGO.match(self.text, length.last):
                return self.issued_utc - length.seconds
            if HENCE.match(self.text, length.last) or self.text.endswith("in ", 0, length.first):
                return self.issued_utc + length.seconds
        return None

    def _zone_seconds(self, time: Time) -> int:
        return self.calendar.offset_seconds if time.zone_seconds is None else time.zone_seconds

    def _evening_seconds(self, time: Time) -> int:
        seconds = time.clock_seconds or 0
        is_local = self._zone_seconds(time) == self.calendar.offset_seconds
        return seconds + NOON if time.may_be_pm and is_local and seconds >= SMALL_HOURS * HOUR - HOUR / 4 else seconds

    def _next_utc(self, time: Time, earliest_utc: float, clock_seconds: int) -> float:
        return earliest_utc + (clock_seconds - self._zone_seconds(time) - earliest_utc) % DAY


def moment_utc(times: Times) -> float | None:
    """The one moment that a short quote names."""
    if times.all:
        return times.start_utc((times.clocks or times.all)[0])
    if times.is_unreadable:
        return None
    return times.counted_utc() or (times.issued_utc if NOW.search(times.text) else None)


def _assembled(text: str, tokens: list[Token], tonight: int) -> list[Time]:
    """Gives each hour its day: the one before it, or else the one after it."""
    times: list[Time] = []
    day: Time | None = None  # the latest
    is_used, is_night, half, rank = True, False, "", 0
    tokens = [token for token in tokens if token.kind not in ("zone", "local")]
    for index, token in enumerate(tokens):
        before, after = tokens[index - 1] if index else None, tokens[index + 1] if index + 1 < len(tokens) else None
        if token.kind in ("day", "next"):
            if (
                day
                and not is_used
                and token.kind == "day"
                and not (day.is_next_day and "," in text[day.last : token.first])
                and BESIDE.fullmatch(text, day.last, token.first)
                and rank != token.rank
            ):
                day = day._replace(last=token.last, day=token.value if token.rank > rank else day.day)
                continue
            if day and not is_used:
                times.append(_alone(day, half))
            has_part = before and before.kind in ("night", "am") and NIGHT_OF.fullmatch(text, before.last, token.first)
            is_night = bool(before and has_part and before.kind == "night")
            half, value = "am" if has_part and not is_night else "", token.value
            if token.kind == "next":
                value = (day.day if day and day.day is not None else tonight) + 1
            day = Time(token.first, token.last, value, True, is_night, is_next_day=token.kind == "next")
            is_used, rank = False, token.rank
        elif token.kind in ("night", "am", "pm"):
            if (
                before
                and before.kind == "clock"
                and AFTER_HOUR.fullmatch(text, before.last, token.first)
                and text[token.first : token.last].isascii()
            ):
                continue  # it went with that hour
            if after and after.kind == "day" and NIGHT_OF.fullmatch(text, token.last, after.first):
                continue
            is_night, half = is_night or token.kind == "night", "" if token.kind == "night" else token.kind
            if day and not is_used:
                is_beside = BESIDE.fullmatch(text, day.last, token.first)
                day = day._replace(is_night=is_night, last=token.last if is_beside else day.last)
        elif token.kind in HOURS:
            if (
                after
                and after.kind in ("am", "pm", "night")
                and AFTER_HOUR.fullmatch(text, token.last, after.first)
                and text[after.first : after.last].isascii()
            ):
                half, token = after.kind, token._replace(last=after.last)
            time = _hour(token, half, is_night or half == "night")
            if (
                day
                and not is_used
                and times
                and not times[-1].is_dated
                and ON.fullmatch(text, times[-1].last, day.first)
            ):
                times[-1], is_used = _on_day(times[-1], day), True
            if day and not is_used and ENDS_IN_UNTIL.search(text[day.last : token.first]):
                times.append(day)
                is_used = True
            if day:
                first = (
                    day.first
                    if not is_used and len(text[day.last : token.first].strip(" ()utc,的の")) <= 3
                    else time.first
                )
                time = time._replace(first=first, day=day.day, is_dated=not is_used)
                if day.day is None:
                    time = time._replace(is_dated=True)
            times.append(time)
            is_used, half = True, ""
    if day and not is_used:
        times.append(_alone(day, half))
    return _dated_from_behind(text, times)


def _alone(day: Time, half: str) -> Time:
    """A day without an hour. Its morning is a dawn."""
    return day._replace(edge="dawn") if half == "am" else day


def _hour(token: Token, half: str, is_night: bool) -> Time:
    if token.kind != "clock":
        return Time(token.first, token.last, is_night=is_night, edge=token.kind)
    seconds = token.value or 0
    if half in ("am", "pm") and HOUR / 2 <= seconds < 13 * HOUR:
        hours_of_dial = seconds - NOON if seconds >= NOON else seconds
        seconds = hours_of_dial + (NOON if half == "pm" else 0)
    may_be_pm = token.is_spoken and is_night and half not in ("am", "pm")
    return Time(
        token.first,
        token.last,
        is_night=is_night,
        clock_seconds=seconds,
        may_be_pm=may_be_pm,
        is_spoken=token.is_spoken and half not in ("am", "pm"),
    )


def _on_day(time: Time, day: Time) -> Time:
    is_night = time.is_night or day.is_night
    return time._replace(day=day.day, is_dated=True, is_night=is_night, may_be_pm=time.is_spoken and is_night)


def _dated_from_behind(text: str, times: list[Time]) -> list[Time]:
    """For "at 21:30 on 3 May", and for hours that come before the only day."""
    kept: list[Time] = []
    for time in times:
        hours = [] if not time.is_dated or time.clock_seconds is not None or time.is_next_day else kept
        if hours and not hours[-1].is_dated and ON.fullmatch(text, hours[-1].last, time.first):
            kept[-1] = _on_day(kept[-1], time)._replace(last=time.last)
            kept = [
                _on_day(each, time)._replace(is_dated=not index) if each.day is None and not each.is_dated else each
                for index, each in enumerate(kept)
            ]
            if (
                len(kept) > 1
                and kept[-2].day == time.day
                and BESIDE.fullmatch(
                    text[kept[-2].last : kept[-1].first].replace("to", "").replace("until", "").replace("-", "")
                )
            ):
                kept[-1] = kept[-1]._replace(is_dated=False)
        elif (
            hours
            and time.is_day
            and all(each.day is None for each in hours)
            and not any(each.is_dated for each in hours)
        ):
            kept = [_on_day(each, time)._replace(is_dated=not index) for index, each in enumerate(kept)]
        else:
            kept.append(time)
    return kept


def _zoned(text: str, times: list[Time], tokens: list[Token], local_seconds: int) -> list[Time]:
    """A zone holds for the hours after it. Right after an hour, or after the last, it holds for those before it."""
    times = list(times)
    hours = [token for token in tokens if token.kind == "clock"]
    for zone in (token for token in tokens if token.kind in ("zone", "local")):
        seconds = local_seconds if zone.kind == "local" else zone.value
        earlier = [index for index, time in enumerate(times) if time.last <= zone.first and not time.is_day]
        is_last = not any(hour.first >= zone.last for hour in hours)
        opens_next = any(
            0 <= each.first - zone.last <= 1 for each in tokens if each.kind in ("day", "clock")
        ) and not text.startswith(("-", ","), zone.last)
        is_suffix = earlier and AFTER_HOUR.fullmatch(text, times[earlier[-1]].last, zone.first) and not opens_next
        for index, time in enumerate(times):
            if (index in earlier and time.zone_seconds is None) if is_last or is_suffix else time.last > zone.last:
                times[index] = time._replace(zone_seconds=seconds)
            elif is_suffix and earlier[-1] + 1 == index and not time.is_dated and time.first - zone.last <= 7:
                times[index] = time._replace(zone_seconds=seconds)  # the end of the same range
    return times
