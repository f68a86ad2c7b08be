"""Putting words of time together: each hour gets its half of the day, its day and its zone."""

from __future__ import annotations

from typing import NamedTuple

from .nights import HOUR, NOON
from .script import words
from .time_words import Token

EVENING_HOUR = 8  # a lower hour of a night is before dawn, unless it is said as "tonight at seven"

BESIDE = words(r"(?:[ ,()的の…]|\b(?:on|at|the|of|in|utc)\b){0,12}")
ON = words(r" ?(?:[ap]\.?m\.? |utc |local (?:time )?)?on (?:the )?(?:(?:night|evening|morning) of (?:the )?)?")
OF = words(r" of (?:the )?")
AFTER_HOUR = words(r" ?\(?| in the | at | that ")
UNTIL = words(r"(?:[到至]|\buntil|\btill) ?$")
RANGE = words(r" ?(?:-|to|until|till) ?")


class Time(NamedTuple):
    """One time as it is written. It has an hour, an edge of the night, or only a day."""

    first: int  # its place in the text
    last: int
    day: int | None = None
    is_dated: bool = False  # it names the day itself, and does not share an earlier time's
    is_night: bool = False  # the day is that of the evening
    clock_seconds: int | None = None
    is_spoken: bool = False  # on a dial of twelve, with no word for its half
    edge: str = ""  # dusk or dawn
    zone_seconds: int | None = None
    is_next_day: bool = False  # "the day after"

    @property
    def is_day(self) -> bool:
        return self.clock_seconds is None and not self.edge

    @property
    def may_be_pm(self) -> bool:
        return self.is_spoken and self.is_night


def times_in(text: str, tokens: list[Token], tonight: int, local_seconds: int) -> list[Time]:
    phrases = _phrases(text, [token for token in tokens if token.kind not in ("zone", "local", "length")], tonight)
    return _zoned(text, _dated(text, phrases), tokens, local_seconds)


def _phrases(text: str, tokens: list[Token], tonight: int) -> list[Time]:
    """Days and hours, each with the part of the day that is said of it."""
    phrases: list[Time] = []
    is_night, half, day = False, "", tonight
    for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None]):
        latest = phrases[-1] if phrases and phrases[-1].is_dated else None  # a day that has no hour yet
        if token.kind in ("day", "next"):
            if latest and _is_same_day(text, latest, token):
                is_better = token.is_date or latest.is_next_day
                phrases[-1] = latest._replace(last=token.last, day=token.value if is_better else latest.day)
                continue
            part = before.kind if before and OF.fullmatch(text, before.last, token.first) else ""
            is_night, half, is_next = part == "night", "", token.kind == "next"
            value = day + 1 if is_next else token.value
            edge = "dawn" if part == "am" else ""
            phrases.append(Time(token.first, token.last, value, True, is_night, edge=edge, is_next_day=is_next))
            day = day if value is None else value
        elif token.kind in ("dusk", "dawn"):
            phrases.append(Time(token.first, token.last, is_night=is_night, edge=token.kind))
        elif token.kind == "clock":
            if after and _ends_hour(text, token, after):
                half, token = after.kind, token._replace(last=after.last)
            is_prompted = bool(before and before.kind == "night" and BESIDE.fullmatch(text, before.last, token.first))
            phrases.append(_hour(token, half, is_night or half == "night", is_prompted))
            half = ""
        elif not (before and _ends_hour(text, before, token)) and not (
            after and OF.fullmatch(text, token.last, after.first)
        ):
            is_night, half = is_night or token.kind == "night", token.kind
            if latest:
                last = token.last if BESIDE.fullmatch(text, latest.last, token.first) else latest.last
                phrases[-1] = latest._replace(last=last, is_night=is_night, edge="dawn" if half == "am" else "")
    return phrases


def _is_same_day(text: str, day: Time, token: Token) -> bool:
    """As in "3 May (Friday)"."""
    between = text[day.last : token.first]
    is_list = "," in between and (day.is_next_day or not text[day.first : day.last].strip().endswith("day"))
    is_second_date = token.is_date and any(map(str.isdigit, text[day.first : day.last]))
    return token.kind == "day" and not is_list and not is_second_date and bool(BESIDE.fullmatch(between))


def _ends_hour(text: str, hour: Token, part: Token) -> bool:
    """As in "10 pm" and "two in the morning"."""
    is_part = hour.kind == "clock" and part.kind in ("am", "pm", "night") and part.first < part.last
    return is_part and text[part.first].isascii() and bool(AFTER_HOUR.fullmatch(text, hour.last, part.first))


def _hour(token: Token, half: str, is_night: bool, is_prompted: bool) -> Time:
    seconds = token.value or 0
    is_halved = half in ("am", "pm")
    if is_halved and HOUR / 2 <= seconds < 13 * HOUR:
        seconds = seconds % NOON + (NOON if half == "pm" else 0)
    is_spoken = (
        token.is_spoken and not is_halved and (is_prompted or not 5 * HOUR < seconds < (EVENING_HOUR - 0.2) * HOUR)
    )
    return Time(token.first, token.last, is_night=is_night, clock_seconds=seconds, is_spoken=is_spoken)


def _dated(text: str, phrases: list[Time]) -> list[Time]:
    """An hour takes the day that it is "on", or else the day before it, or else the first after it."""
    days = [index for index, phrase in enumerate(phrases) if phrase.is_dated]
    times, used = {}, set()
    for index, hour in enumerate(phrases):
        if hour.is_dated:
            continue
        earlier, later = [each for each in days if each < index][-1:], [each for each in days if each > index][:1]
        if later and _is_on(text, phrases[index : later[0] + 1]):
            earlier = []
        elif later and not earlier and later[0] + 1 < len(phrases) and not phrases[later[0] + 1].is_dated:
            later = []  # that day has an hour of its own
        for day_index in (earlier or later)[:1]:
            day = phrases[day_index]
            is_end = bool(earlier) and day_index not in used and UNTIL.search(text[day.last : hour.first])
            is_dated = day_index not in used and not is_end
            hour = hour._replace(
                day=day.day,
                is_dated=is_dated or day.day is None,
                is_night=hour.is_night or (day.is_night and not earlier),
            )
            if is_dated and earlier and len(text[day.last : hour.first].strip(" ()utc,的の")) <= 3:
                hour = hour._replace(first=day.first)
            if day_index == index + 1 and ON.fullmatch(text, hour.last, day.first):
                hour = hour._replace(last=day.last)
            used.update([day_index] if is_dated else [])
        times[index] = hour
    return [times.get(index, phrase) for index, phrase in enumerate(phrases) if index not in used]


def _is_on(text: str, phrases: list[Time]) -> bool:
    """Whether they are an hour, or a range of two, and the day that follows with "on"."""
    gaps = [text[one.last : other.first] for one, other in zip(phrases, phrases[1:])]
    return bool(ON.fullmatch(gaps[-1])) and (len(gaps) == 1 or (len(gaps) == 2 and bool(RANGE.fullmatch(gaps[0]))))


def _zoned(text: str, times: list[Time], tokens: list[Token], local_seconds: int) -> list[Time]:
    """A zone holds for the hours after it. Right after an hour, or after the last, it holds for those before it."""
    for zone in (token for token in tokens if token.kind in ("zone", "local") and token.value is not None):
        later = [token for token in tokens if token.first >= zone.last and token.kind in ("day", "clock")]
        earlier = [time for time in times if time.last <= zone.first and not time.is_day]
        if zone.kind == "local" and not earlier and any(time.zone_seconds is not None for time in times):
            continue  # as in "Tokyo time, which you must turn into local time: ten"
        opens_next = later and later[0].first - zone.last <= 1 and text[zone.last] not in "-,到至"
        is_suffix = earlier and AFTER_HOUR.fullmatch(text, earlier[-1].last, zone.first) and not opens_next
        if is_suffix or all(token.kind != "clock" for token in later):
            ends = [time for time in times if not time.is_dated and 0 <= time.first - zone.last <= len(" until ")]
            zoned = [time for time in (*earlier, *ends) if time.zone_seconds is None]
            zoned += earlier[-1:] if is_suffix and zone.kind == "zone" else []
        else:
            zoned = [time for time in times if time.last > zone.last]
        nearest = min(
            zoned, key=lambda time: min(abs(time.first - zone.last), abs(zone.first - time.last)), default=None
        )
        zoned = [time for time in zoned if time == nearest or not (time.is_night and time.is_dated)]  # nights are local
        seconds = local_seconds if zone.kind == "local" else zone.value
        times = [time._replace(zone_seconds=seconds) if time in zoned else time for time in times]
    return times
