"""The ways in which the staff write a time, a length and a direction, in each language."""

# ruff: noqa: RUF001 (Chinese has its own punctuation)

from __future__ import annotations

from datetime import date, datetime, timedelta, timezone
from random import Random

from ...cards.records import Sector
from ..wording import HOUR, MONTHS, WEEKDAYS

SOLFA = ("休止", "do", "re", "mi", "fa", "sol", "la", "si", "高音do", "高音re")  # by digit
MORNING_HOUR = 7  # in a log that is written before it, "tomorrow" could mean two days
COMPASS = {
    "zh": ("北", "东北", "东", "东南", "南", "西南", "西", "西北"),
    "ja": ("北", "北東", "東", "南東", "南", "南西", "西", "北西"),
    "en": ("N", "NE", "E", "SE", "S", "SW", "W", "NW"),
}
ZONES: dict[str, dict[int, tuple[str, ...]]] = {  # by the hours from UTC
    "zh": {0: ("UTC", "世界时"), 8: ("北京时间", "UTC+8"), 9: ("东京时间", "日本时间 UTC+9")},
    "ja": {0: ("UTC", "世界時"), 9: ("日本時間", "JST")},
    "en": {0: ("UTC",), 9: ("Tokyo time", "UTC+9")},
}
_NEAR_NIGHTS: dict[str, tuple[tuple[str, ...], ...]] = {
    "zh": (("今晚", "今天夜里"), ("明晚", "明天晚上", "明天夜里"), ("后天晚上", "后天夜里"), ("大后天晚上",)),
    "ja": (("今夜", "今晩"), ("明日の夜", "明晩"), ("明後日の夜",)),
    "en": (("tonight",), ("tomorrow night",)),
}
_TO = {"zh": ("到", "–", "至", "~", " 到 "), "ja": ("〜", "から"), "en": ("-", " to ")}


def numeral(number: int) -> str:
    """From 0 to 99."""
    tens, units = divmod(number, 10)
    digits = "零一二三四五六七八九"
    return (digits[tens] * (tens > 1) + "十" if tens else "") + (digits[units] if units or not tens else "")


def compass_point(sector: Sector) -> int:
    """Of its middle, from 0 for north to 7 for north-west."""
    middle_deg = sector.azimuth_start_deg + (sector.azimuth_end_deg - sector.azimuth_start_deg) % 360 / 2
    return round(middle_deg / 45) % 8


class Speech:
    """One sentence's words. Times are local unless marked."""

    def __init__(self, rng: Random, language: str, issued_utc: int, offset_seconds: int) -> None:
        self._rng, self._language, self._offset_seconds = rng, language, offset_seconds
        self._issued = self.local(issued_utc)
        self._clock_style = rng.random()  # a speaker keeps to one through a sentence

    def local(self, when_utc: int, zone_hours: int | None = None) -> datetime:
        offset_seconds = self._offset_seconds if zone_hours is None else zone_hours * HOUR
        return datetime.fromtimestamp(when_utc + offset_seconds, timezone.utc)

    def _pick(self, **ways: tuple[str, ...]) -> str:
        return self._rng.choice(ways[self._language])

    def clock(self, when_utc: int, zone_hours: int | None = None) -> str:
        time, style = self.local(when_utc, zone_hours), self._clock_style
        hour, minute = time.hour, time.minute
        if style < 0.55 or self._language == "en":
            return f"{hour:02d}:{minute:02d}" if style < 0.15 else f"{hour}:{minute:02d}"
        if self._language == "ja":
            return f"{hour}時" + {0: "", 30: self._rng.choice(("半", "30分"))}.get(minute, f"{minute}分")
        if style < 0.72:
            return f"{hour}点" + {0: "", 30: "半"}.get(minute, f"{minute:02d}分")
        if style < 0.9:
            quarter = {15: "一刻", 45: "三刻"}.get(minute) if style < 0.76 else None
            minutes = quarter or {0: "整", 30: "半"}.get(minute, f"{'零' * (minute < 10)}{numeral(minute)}分")
            return f"{'两' if hour == 2 and style < 0.8 else numeral(hour)}点{minutes}"
        sung = " ".join(SOLFA[int(sign)] if sign.isdigit() else sign for sign in f"{hour}:{minute:02d}")
        return f"♪{sung}♪" if style < 0.96 else f"（唱：{sung}）"

    def _day(self, day: date) -> str:
        short, weekday = f"{day.month}/{day.day}", day.weekday()
        in_full = f"{day.month}月{day.day}日"
        return self._pick(
            zh=(short, short, *[f"{short}（周{'一二三四五六日'[weekday]}）"] * 2, in_full, f"{in_full[:-1]}号"),
            ja=(short, f"{short}（{'月火水木金土日'[weekday]}）", in_full),
            en=(short, short, f"{MONTHS[day.month - 1][:3]} {day.day}"),
        )

    def calendar_date(self, when_utc: int) -> str:
        return self._day(self.local(when_utc).date())

    def _evening(self, when_utc: int) -> date:
        return self.local(when_utc - 12 * HOUR).date()

    def dated_night(self, when_utc: int) -> str:
        day = self._day(self._evening(when_utc))
        return self._pick(
            zh=(f"{day} 那晚", f"{day} 当晚", f"{day} 晚上", f"{day} 那一夜"),
            ja=(f"{day}の夜", f"{day}の晩"),
            en=(f"the night of {day}", f"the {day} night"),
        )

    def _nights_from(self, today: date, evening: date) -> list[str]:
        """The names of an evening that need no date. A week starts on Monday."""
        ahead, weekday, near = (evening - today).days, evening.weekday(), _NEAR_NIGHTS[self._language]
        if ahead < 0 or self._issued.hour < MORNING_HOUR:
            return []
        if ahead < len(near):
            return list(near[ahead])
        weeks = (today.weekday() + ahead) // 7
        if weeks > 1 or (self._language == "en" and ahead > 6):
            return []
        names = {
            "zh": f"{'这下'[weeks]}周{'一二三四五六日'[weekday]}晚上",
            "ja": f"{'今来'[weeks]}週{'月火水木金土日'[weekday]}曜の夜",
            "en": f"{('this', 'next')[weeks]} {WEEKDAYS[weekday]} night",
        }
        return [names[self._language]]

    def night(self, when_utc: int) -> str:
        names = self._nights_from(self._issued.date(), self._evening(when_utc))
        return self._rng.choice(names) if names and self._rng.random() < 0.3 else self.dated_night(when_utc)

    def night_from_yesterday(self, when_utc: int) -> str:
        """As it was written on the day before the log's."""
        names = self._nights_from(self._issued.date() - timedelta(days=1), self._evening(when_utc))
        return self._rng.choice(names) if names else self.dated_night(when_utc)

    def dated(self, when_utc: int) -> str:
        day, joint = self.calendar_date(when_utc), self._pick(zh=(" ",), ja=("の", " "), en=(" ", " at "))
        return day + joint + self.clock(when_utc)

    def moment(self, when_utc: int) -> str:
        if self._rng.random() < 0.7:
            return self.dated(when_utc)
        return f"{self.night(when_utc)}{self._pick(zh=(' ',), ja=('、', 'の'), en=(' at ',))}{self.clock(when_utc)}"

    def elsewhere(self, when_utc: int, end_utc: int | None = None) -> str:
        """In UTC or in another zone, which it names."""
        zone_hours = self._rng.choice((0, *ZONES[self._language]))
        name, there = self._rng.choice(ZONES[self._language][zone_hours]), self.local(when_utc, zone_hours)
        day, clock = f"{there.month}/{there.day}", self.clock(when_utc, zone_hours)
        if end_utc:
            clock += self._to() + self.clock(end_utc, zone_hours)
        return self._pick(
            zh=(f"{name} {day} {clock}", f"{day}（{name}）{clock}", f"{day} {clock}（{name}）"),
            ja=(f"{name}で{day} {clock}", f"{day} {clock}（{name}）"),
            en=(f"{day} {clock} {name}",),
        )

    def _to(self) -> str:
        return self._rng.choice(_TO[self._language])

    def windows(self, windows: list[tuple[int, int]]) -> str:
        """Clock times only."""
        to, comma = self._to(), self._pick(zh=("、", "，", "；"), ja=("、",), en=(", ",))
        return comma.join(f"{self.clock(start_utc)}{to}{self.clock(end_utc)}" for start_utc, end_utc in windows)

    def span(self, start_utc: int, end_utc: int) -> str:
        """Of less than a day."""
        way = self._rng.random()
        if way < 0.2:
            return self.elsewhere(start_utc, end_utc)
        if way < 0.45:
            return f"{self.dated(start_utc)}{self._to()}{self.dated(end_utc)}"
        return f"{self.moment(start_utc)}{self._to()}{self.clock(end_utc)}"

    def ago(self, when_utc: int) -> str:
        """In the log's night or the one before. A bare time is the latest such time."""
        age = self._issued - self.local(when_utc)
        if age < timedelta(hours=3):
            word = self._pick(zh=("刚才 ", "", "方才 "), ja=("さっき", ""), en=("",))
        else:
            bare = "" if age < timedelta(days=1) else "昨晚 "
            word = self._pick(zh=("昨晚 ", "昨天夜里 ", "昨夜 ", bare), ja=("昨夜", "ゆうべ"), en=("last night ",))
        return word + self.clock(when_utc)

    def length(self, seconds: int) -> str:
        hours, minutes = divmod(seconds // 60, 60)
        total, count = seconds // 60, "两" if hours == 2 else numeral(hours)
        if not hours:
            words = {15: "一刻钟", 30: "半小时"}.get(minutes, f"{numeral(minutes)}分钟")
            english = {15: "a quarter of an hour", 30: "half an hour"}.get(minutes, f"{total} min")
            return self._pick(zh=(words, f"{total} 分钟"), ja=(f"{total}分",), en=(english, f"{total} minutes"))
        named = ("one", "two", "three")[hours - 1] if hours <= 3 else str(hours)
        unit = "hour" if hours == 1 else "hours"
        chinese, japanese, english = {
            0: (f"{count}个小时", f"{hours}時間", f"{named} {unit}"),
            30: (f"{count}个半小时", f"{hours}時間半", f"{named} and a half hours"),
        }.get(minutes, (f"{count}小时{numeral(minutes)}分", f"{hours}時間{minutes}分", f"{hours} h {minutes} min"))
        return self._pick(
            zh=(chinese, chinese, f"{total} 分钟"), ja=(japanese, f"{total}分"), en=(english, f"{total} minutes")
        )

    def ordinal(self, number: int) -> str:
        english = ("first", "second", "third", "fourth")[number - 1] if number <= 4 else f"no. {number}"
        return self._pick(zh=(f"第{numeral(number)}", f"第 {number} "), ja=(f"{number}回目",), en=(english,))

    def direction(self, sector: Sector) -> str:
        return COMPASS[self._language][compass_point(sector)]

    def compass_range(self, sector: Sector) -> str:
        """Clockwise, from the point before its middle to the one after."""
        names, point = COMPASS[self._language], compass_point(sector)
        return names[point - 1] + self._pick(zh=("到", "至"), ja=("から",), en=("-", " to ")) + names[(point + 1) % 8]
