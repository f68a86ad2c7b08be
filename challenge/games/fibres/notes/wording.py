"""The many ways in which staff write a time."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone
from random import Random

QUARTER_HOUR, HOUR, DAY = 900, 3600, 86_400
BEIJING_OFFSET_SECONDS = 8 * HOUR
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
FULL_WIDTH = {code: code + 0xFEE0 for code in range(ord("0"), ord(":") + 1)}
TRADITIONAL = str.maketrans("点时周后号两", "點時週後號兩")


def _clock(seconds: int, offset_seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds + offset_seconds, timezone.utc)


def word_time(rng: Random, language: str, moment_utc: int, issued_utc: int, offset_seconds: int) -> str:
    """A moment in some night, to the minute, as a note issued at an earlier dusk might give it."""
    local, utc = _clock(moment_utc, offset_seconds), _clock(moment_utc, 0)
    evening = local - timedelta(hours=12)  # has the date on which the night began
    nights_ahead = (evening.date() - _clock(issued_utc - 12 * HOUR, offset_seconds).date()).days
    if language == "en":
        return rng.choice(_english(local, utc, evening, nights_ahead))
    words = rng.choice(_chinese(local, utc, _clock(moment_utc, BEIJING_OFFSET_SECONDS), evening, nights_ahead))
    return rng.choice((words, words, words.translate(FULL_WIDTH), words.translate(TRADITIONAL)))


def _english(local: datetime, utc: datetime, evening: datetime, nights_ahead: int) -> list[str]:
    minutes = f":{local:%M}" if local.minute else ""
    hour = f"{local.hour % 12 or 12}{minutes} {'am' if local.hour < 12 else 'pm'}"
    ways = [
        f"{local:%Y-%m-%d %H:%M}",
        f"{utc:%Y-%m-%d %H:%M} UTC",
        f"{MONTHS[local.month - 1][:3]} {local.day} at {hour}",
        f"{utc.day} {MONTHS[utc.month - 1]} {utc:%H:%M} UTC",
        f"the night of {MONTHS[evening.month - 1]} {evening.day} at {local:%H:%M} local",
    ]
    if nights_ahead < 7:
        night = {0: "tonight", 1: "tomorrow night"}.get(nights_ahead, f"{WEEKDAYS[evening.weekday()]} night")
        ways += [f"{night} at {hour}", f"{night} at {local:%H:%M}", f"{night} at {utc:%H:%M} UTC"]
    return ways


def _chinese(local: datetime, utc: datetime, beijing: datetime, evening: datetime, nights_ahead: int) -> list[str]:
    minutes = {0: "", 15: "一刻", 30: "半", 45: "三刻"}.get(local.minute, f"{local.minute}分")
    hour = f"{'两' if local.hour % 12 == 2 else _numeral(local.hour % 12 if local.hour != 12 else 12)}点{minutes}"
    part = "凌晨" if local.hour < 12 else "晚上"
    ways = [
        f"{local.month}月{local.day}日{local:%H:%M}",
        f"{_numeral(local.month)}月{_numeral(local.day)}号{part}{hour}",
        f"世界时{utc.month}月{utc.day}日{utc.hour}时{utc:%M}分",
        f"北京时间{beijing.month}月{beijing.day}日{beijing:%H:%M}",
    ]
    if nights_ahead < 7:
        night = {0: "今晚", 1: "明晚", 2: "后天夜里"}.get(nights_ahead, f"周{'一二三四五六日'[evening.weekday()]}夜里")
        ways += [f"{night}{'凌晨' if local.hour < 12 else ''}{hour}", f"{night}{local:%H:%M}"]
    return ways


def _numeral(number: int) -> str:
    """From 0 to 39."""
    tens, units = divmod(number, 10)
    return ("", "十", "二十", "三十")[tens] + ("零一二三四五六七八九"[units] if units or not tens else "")


def word_length(language: str, seconds: int) -> str:
    hours, minutes = divmod(seconds // 60, 60)
    if hours < 2 or minutes not in (0, 30):
        return f"{seconds // 60}{' minutes' if language == 'en' else '分钟'}"
    return f"{seconds / HOUR:g} hours" if language == "en" else f"{hours}个{'半' if minutes else ''}小时"
