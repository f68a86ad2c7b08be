"""Turning a time, as a staff note writes it in English or Chinese, into Unix seconds.

Models are poor at calendars and time zones, so they only quote, and this module does the arithmetic. A quote has up to
three parts: a zone, a day and an hour. What cannot be read gives None, never a guess.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

HOUR, DAY, NOON = 3600, 86_400, 43_200
EPOCH = date(1970, 1, 1)
SMALL_HOURS = 6  # until this hour, "tonight" is still the night that began yesterday
MAX_DAYS_AHEAD = 90  # a date without a year or month is looked for this far ahead
MAX_DAYS_BEHIND = 7

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
CHINESE_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2}
SIMPLIFIED = str.maketrans(
    "點時週後號兩個鐘禮當協調標準現黃開結這內間頂", "点时周后号两个钟礼当协调标准现黄开结这内间顶"
)
UNIT_SECONDS = {"m": 60, "分": 60, "h": HOUR, "小": HOUR, "钟": HOUR, "d": DAY, "天": DAY}
DAYS_FROM_TODAY = {"大后[天晚]": 3, "after tomorrow|后[天晚]": 2, "tomorrow|明[天日晚夜早晨]": 1, "today|tonight|今": 0}

MONTH = rf"\b({'|'.join(MONTHS)})[a-z]*\b\.?"
ORDINAL = r"(?<![\d:])(\d\d?)(?:st|nd|rd|th)?\b(?!:)"
YEAR = r"(?:,? 20\d\d\b)?"
ZONE = r"(?:utc|gmt|(?<=:\d\d:\d\d)(?=[+-]\d))(?: ?([+-])(\d\d?)(?::(\d\d))?)?|(?<=\d)z\b|\but\b|世界时"
LENGTH = r"(\d+(?:\.\d+)?) ?个?(半?) ?(minutes?|mins?|分钟|hours?|hrs?|h\b|小时|钟头|days?|天)"
NIGHT = r"night|evening|晚|夜|宿"
DUSK = r"dusk|sunset|nightfall|天黑|日落|黄昏|入夜"
DAWN = r"dawn|sunrise|daybreak|天亮|日出|黎明|破晓"


class Calendar(NamedTuple):
    utc_offset_seconds: int
    nights: Sequence[tuple[int, int]]  # when observing starts and ends

    def night_of(self, day: int) -> tuple[int, int] | None:
        """The night that begins on a local day. Days are counted from 1970."""
        noon_utc = day * DAY + NOON - self.utc_offset_seconds
        return next((night for night in self.nights if noon_utc <= night[0] < noon_utc + DAY), None)


def plain(text: str) -> str:
    """Lower case, ordinary widths and simplified characters."""
    return unicodedata.normalize("NFKC", text).lower().translate(SIMPLIFIED)


def with_digits(text: str) -> str:
    """Plain text with its numbers in digits. Weekdays go first, since Chinese numbers them too."""
    text = re.sub(
        r"(?:周|星期|礼拜)([一二三四五六日天])",
        lambda match: f" {WEEKDAYS[min(6, '一二三四五六日天'.index(match[1]))]} ",
        plain(text),
    )
    text = re.sub(r"half an hour|(?<!个)半个?小时", "30 minutes", text)
    text = re.sub(r"\ban? (?=hour|day)", "1 ", text).replace("一刻", "15分").replace("三刻", "45分")
    text = re.sub(rf"\b({'|'.join(NUMBER_WORDS)})\b", lambda match: str(NUMBER_WORDS.index(match[1]) + 1), text)
    return re.sub(f"[十{''.join(CHINESE_DIGITS)}]+", lambda match: str(_chinese_number(match[0])), text)


def _chinese_number(numeral: str) -> int:
    tens, ten, units = numeral.partition("十")
    if ten:
        return 10 * CHINESE_DIGITS.get(tens, 1) + CHINESE_DIGITS.get(units, 0)
    return int("".join(str(CHINESE_DIGITS[digit]) for digit in numeral))


def time_of(
    quote: str, calendar: Calendar, issued_utc: int, *, in_utc: bool, start_utc: int | None = None
) -> int | None:
    """The moment that `quote` means, in a note issued at `issued_utc`.

    `in_utc` holds unless the quote names its own zone. Give `start_utc` when the quote is the end of something:
    a length then counts from there, an hour without a day is the next after it, and a night lasts until its dawn.
    """
    text, offset_seconds = _take_zone(with_digits(quote), calendar, in_utc)
    after_utc = issued_utc if start_utc is None else start_utc
    text, day = _take_day(text, calendar, issued_utc, offset_seconds)
    clock_seconds = _clock_seconds(text, is_local=offset_seconds == calendar.utc_offset_seconds)
    if clock_seconds is None:
        if day is None and (length := re.search(LENGTH, text)):
            return after_utc + round((float(length[1]) + (0.5 if length[2] else 0)) * UNIT_SECONDS[length[3][0]])
        if day is None and re.search(r"\bnow\b|现在|即刻|马上", text):
            return issued_utc
        return _edge_of_night(text, day, calendar, after_utc, is_end=start_utc is not None)
    if day is None:
        earliest_utc = issued_utc if start_utc is None else start_utc + 1
    elif re.search(NIGHT, text):
        earliest_utc = day * DAY + NOON - calendar.utc_offset_seconds
    else:
        return day * DAY + clock_seconds - offset_seconds
    return earliest_utc + (clock_seconds - offset_seconds - earliest_utc) % DAY


def _take_zone(text: str, calendar: Calendar, in_utc: bool) -> tuple[str, int]:
    """The text without its zone, and the zone's offset."""
    if zone := re.search(ZONE, text):
        offset_seconds = int(zone[2] or 0) * HOUR + int(zone[3] or 0) * 60
        return text.replace(zone[0], " "), -offset_seconds if zone[1] == "-" else offset_seconds
    if re.search("beijing|北京", text):
        return text, 8 * HOUR
    return text, 0 if in_utc and not re.search("local|当地|本地", text) else calendar.utc_offset_seconds


def _take_day(text: str, calendar: Calendar, issued_utc: int, offset_seconds: int) -> tuple[str, int | None]:
    """The text without its date, and the day that it names."""
    if re.search(NIGHT, text):
        today = (issued_utc + calendar.utc_offset_seconds - SMALL_HOURS * HOUR) // DAY
    else:
        today = (issued_utc + offset_seconds) // DAY
    if found := re.search(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[日号t]?", text):
        with suppress(ValueError):
            return text.replace(found[0], " "), (date(*map(int, found.groups())) - EPOCH).days
        return "", None
    if written := _month_and_day(text):
        words, readings = written
        near = (EPOCH + timedelta(today + days) for days in range(-MAX_DAYS_BEHIND, MAX_DAYS_AHEAD))
        days = [(each - EPOCH).days for each in near if {(each.month, each.day), (0, each.day)} & readings]
        return (text.replace(words, " "), min(days, key=lambda day: abs(day - today))) if days else ("", None)
    if found := re.search(rf"(下下|下|next)?个? ?\b({'|'.join(WEEKDAYS)})(?:s|rs|(?:s|nes|rs|ur)?day)?\b", text):
        weekday, this_weekday = WEEKDAYS.index(found[2]), (today + EPOCH.weekday()) % 7
        if found[1] == "next":
            return text, today + 1 + (weekday - this_weekday - 1) % 7
        if found[1]:  # each 下 is one calendar week on
            return text, today - this_weekday + 7 * len(found[1]) + weekday
        return text, today + (weekday - this_weekday) % 7
    if found := re.search(r"\bin (\d\d?) days|(\d\d?) ?天以?后", text):
        return text.replace(found[0], " "), today + int(found[1] or found[2])
    return text, next((today + days for words, days in DAYS_FROM_TODAY.items() if re.search(words, text)), None)


def _month_and_day(text: str) -> tuple[str, set[tuple[int, int]]] | None:
    """A date without a year, and the (month, day) pairs that it can mean. Month 0 is any."""
    if found := re.search(r"(\d\d?) ?月 ?(\d\d?) ?[日号]?", text):
        return found[0], {(int(found[1]), int(found[2]))}
    if found := re.search(rf"{MONTH} {ORDINAL}{YEAR}", text):
        return found[0], {(MONTHS.index(found[1]) + 1, int(found[2]))}
    if found := re.search(rf"{ORDINAL} (?:of )?{MONTH}{YEAR}", text):
        return found[0], {(MONTHS.index(found[2]) + 1, int(found[1]))}
    if found := re.search(r"(\d\d?)/(\d\d?)", text):  # in either order; the nearer date is meant
        return found[0], {(int(found[1]), int(found[2])), (int(found[2]), int(found[1]))}
    if found := re.search(r"(\d\d?) ?(?:[日号]|(?:st|nd|rd|th)\b)", text):
        return found[0], {(0, int(found[1]))}
    return None


def _clock_seconds(text: str, *, is_local: bool) -> int | None:
    """The time of day. Midnight at a day's end is 24 hours."""
    if found := re.search(r"(half|quarter) (past|to) (\d\d?)", text):
        hour_text, minutes = found[3], (30 if found[1] == "half" else 15) * (1 if found[2] == "past" else -1)
    elif found := (
        re.search(r"(?<!\d)(\d\d?) ?[:点时] ?(\d\d?|半)?", text)
        or re.search(r"(?<![\d.])(\d\d?)(?:\.(\d\d))? ?(?:[ap]\.?m\b|o'clock|in the|at night)", text)
        or re.search(r"\b(\d\d)(\d\d)\b(?! ?min)", text)
        or re.search(r"\b(?:at|from|until) (\d\d?)(?:\.(\d\d))?\b", text)
    ):
        hour_text, minutes = found[1], 30 if found[2] == "半" else int(found[2] or 0)
    else:
        return DAY if re.search("midnight|午夜|子夜", text) else NOON if re.search(r"\bnoon|中午|正午", text) else None
    hours = int(hour_text)
    if hours > 24 or minutes >= 60:
        return None
    if hours <= 12 and not hour_text.startswith("0"):
        if re.search(r"(?<![a-z])a\.?m\b|morning|凌晨|早|上午|清晨", text):
            hours %= 12
        elif re.search(r"(?<![a-z])p\.?m\b|afternoon|下午|傍晚", text):
            hours = hours % 12 + 12
        elif is_local and hours >= SMALL_HOURS and re.search(NIGHT, text):
            hours += 12
    return hours * HOUR + minutes * 60


def _edge_of_night(text: str, day: int | None, calendar: Calendar, after_utc: int, *, is_end: bool) -> int | None:
    """Dusk or dawn, for a quote without an hour."""
    names_dawn, names_dusk, names_night = (re.search(words, text) for words in (DAWN, DUSK, NIGHT))
    edge = 1 if names_dawn or (is_end and not names_dusk) else 0
    if day is None:
        if not (names_dawn or names_dusk or names_night):
            return None
        ends = [night[edge] for night in calendar.nights if night[edge] >= after_utc + is_end]
        count = re.search(r"(\d+) ?个?(?:whole )?(?:nights|晚|夜)", text)
        return ends[min(len(ends), max(1, int(count[1])) if count else 1) - 1] if ends else None
    night = calendar.night_of(day - 1 if names_dawn and not names_night else day)
    has_unread_hour = re.search(r"\d", text)
    return night[edge] if night and not has_unread_hour else None
