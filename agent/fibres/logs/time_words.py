"""The words of time in a clean line, one token each: days, hours, lengths and zones."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from .nights import DAY, HOUR, MINUTE, NOON
from .numerals import WEEKDAYS
from .script import words

EPOCH = date(1970, 1, 1).toordinal()
LIKELY_DAYS = range(-14, 75)  # from a log to a date in it; 3/4 is read as day/month only if that alone falls here
MAX_DAYS_AWAY = 800  # no survey is so long

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t|(?:t?em|o)ber)?\b\.?"
_NTH = r"(\d\d?)(?:st|nd|rd|th)?\b(?!:\d)"
_YEAR = r"(?:,? 20\d\d\b(?!:))?"
_NIGHTLY = "[晚夜宵](?![班餐饭])"
DAYS_FROM_TODAY = {
    words(r"大后[天晚]|しあさって"): 3,
    words(r"(?<![之然以前随最稍过此])后[天晚](?![气亮黑])|明后日|あさって|(?:the )?(?:day|night) after tomorrow"): 2,
    words(
        r"(?<![之以目提此先])前[天晚](?![气亮黑])|[一1]昨[日晚夜]|おととい|(?:day|night) before (?:yesterday|last)"
    ): -2,
    words(r"(?<![说证表])明(?:[天日晚夜早晨朝]|儿个?)|あした|あす|\btomorrow"): 1,
    words(r"今(?:[天日晚夜早晨朝宵]|儿个?)|本日|きょう|\btoday|\btonight|\bthis (?:evening|morning|afternoon)"): 0,
    words(r"昨(?:[天日晚夜]|儿个?)|ゆうべ|きのう|\byesterday|\blast (?:night|evening)"): -1,
}
_CLOCK_OF = r"(?:那边|方面|当地)?[的の]?(?:标准)?(?:时[间区刻]?|[钟表]|(?=\d\d?[/:月点]))"  # after a place's name
ZONE_HOURS = {
    words(rf"(?:东京|日本){_CLOCK_OF}|\bjst\b|\b(?:tokyo|japan)(?:ese)?(?: standard)? time|首尔时间|\bkst\b"): 9,
    words(
        rf"(?:北京|中国|上海|台北|台湾|香港|新加坡){_CLOCK_OF}",
        r"\b(?:beijing|china|taipei)(?: standard)? time|\bbjt\b",
    ): 8,
    words(rf"(?:夏威夷|ハワイ){_CLOCK_OF}|\bhst\b|\bhawaii time"): -10,
    **{
        words(rf"\b{name}\b"): hours
        for name, hours in dict(cet=1, cest=2, sast=2, est=-5, edt=-4, mst=-7, pst=-8, pdt=-7, clt=-4, clst=-3).items()  # noqa: C408
    },
}
_UNIT = (
    r"(?:小时|钟头|时间|分钟?|天|日间|日(?=[延顺后ず繰遅先])|周|星期|礼拜|[晚夜]上?|(?:h|hrs?|hours?|mins?"
    r"|minutes?|days?|nights?|weeks?)\b)"
)
LENGTH_PART = words(
    rf"(\d{{1,4}}(?:\.\d\d?)?)(?:(?:-| to | or )(\d\d?))?[ -]?个?(半)?多?(?:整|whole |full )?({_UNIT})(半)?"
)
UNIT_SECONDS = {
    **dict.fromkeys("分m", MINUTE),
    **dict.fromkeys("小钟时h", HOUR),
    **dict.fromkeys("天日d晚夜n", DAY),
    **dict.fromkeys("周星礼w", 7 * DAY),
}

# Tried in this order at each place. A kind's name may end in a number, to give it several patterns.
PATTERNS = {
    "date1": r"(?<!\d)(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)[日号t]?",
    "date2": r"(?<!\d)(\d\d?)月(\d\d?)(?!\d)[日号]?",
    "date3": r"(?<![\d/.])(?<!\d:)(\d\d?) ?/ ?(\d\d?)(?:/20\d\d)?(?![\d/]|:\d)[日号]?",
    "date4": rf"{_MONTH} ?{_NTH}{_YEAR}",
    "date5": rf"(?<![\d:]){_NTH} (?:of )?{_MONTH}{_YEAR}",
    "date6": r"(?<![\d:/.-])(\d\d)-(\d\d)(?= \d\d?:\d\d|[那当]?晚|\()",
    "days1": r"\bin (\d\d?) (day|week)s?(?:'? time)?|(?<![\d第])(\d\d?)个?(天|周|星期|礼拜)[以之]?后",
    "days2": r"(?<!\d)(\d\d?) (day|night|week)s? ago|(?<![\d第])(\d\d?)个?(天|周|星期|礼拜)[以之]?前",
    "next": r"第2[天晚日夜]|(?<![那这一两每上本几该\d])次[日晚夜晨]|[翌隔][日天晚夜晨朝](?!\d+个?半?[分小])"
    r"|[下后]1[晚夜]|下1天|次の[日夜晚]|翌(?=\d)"
    r"|\b(?:next|following) (?:day|night|morning|evening)",
    "length": rf"(?<![\d第.#])(?<!\d:)(?:{LENGTH_PART.pattern})(?:(?:[ 零又]| and )?(?:{LENGTH_PART.pattern}))?",
    "date7": r"(?<![\d第])(\d\d?)[日号](?=[ (的の那当晚夜凌早上下起到至か]|\d|$)"
    r"|\bthe (\d\d?)(?:st|nd|rd|th)\b(?! (?:lamp|flat|test|win))",
    "weekday": r"(下下|下|上|这|本|再来周|来周|今周|先周|\bnext|\blast|\bthis)?[个の]? ?\b(mon|tue|wed|thu|fri|sat|sun)"
    r"(?:(?:s|nes|rs|ur)?day\b|(?:s|rs)?\b(?=\)|,? \d| night))",
    "today": "|".join(each.pattern for each in DAYS_FROM_TODAY),
    "unknown_day": r"[下上]个?月|[下上]个?(?:周|星期|礼拜)|[月年][底初末]|周末|改天|来[月周]"
    r"|\b(?:next|last) (?:week|month|year)|weekend|christmas",
    "clock1": r"\b(half|quarter|\d\d?(?: minutes)?) (past) (\d\d?)\b|\b(quarter|\d\d? minutes) (to) (\d\d?)\b",
    "clock2": r"(?<![\d.])(?<!\d:)(\d\d?)(?::(\d\d)(?!\d)(?::\d\d)?(?:(z\b)|(\+\d\d:?\d\d|(?:(?<=\d:\d\d:\d\d)"
    r"|(?<=\dt\d\d:\d\d))-[01]\d:[034][05](?!:)))?)",
    "clock3": r"(?<![\d.第])(?!0点[过以之]后[,的]*\d)(\d\d?)(?:点钟?|时(?![间刻段候区]))"
    r"(?:(半)|([差过又])?(\d\d?)(?![\d:点/月]|个"
    r"|小时)(?:分钟?(前(?!后))?)?|整|正)?",
    "clock4": r"(?<![\d.:])(\d\d?)(?:[. h](\d\d))? ?(?=[ap]\.?m\b|o'clock)(?:o'clock)?|(?<![\d.:])(\d\d)h(\d\d)\b",
    "clock5": r"(?:(?<=\bat )|(?<=\bfrom )|(?<=\buntil )|(?<=day )|(?<=\bsince ))(?:(\d\d?)(?:[. ](\d\d))?"
    r"|(\d\d)(\d\d))\b"
    r"(?![:/.%°]\d|[%°]| ?(?:deg|per|km|m\b|of\b|to \d+ ?(?:deg|°|%)))|\b(\d\d)(\d\d)(?=z\b| ?utc?\b| local)",
    "zone1": r"(?:\b(?:utc|gmt|ut|zulu)(?![a-z])|(?<=\d)z\b|(?:协调|协定)?世界(?:协调|标准)?时间?"
    r"|格林[尼威]治(?:标准)?时间?)"
    r"(?: ?([+-]) ?(\d\d?)(?::?([034][05])|(\.5))?(?![\d:/]| ?utc))?",
    "zone2": r"([东西])(\d\d?)区",
    "zone3": "|".join(each.pattern for each in ZONE_HOURS),
    "local": r"(?:当地|本地|现地|台址|站上|山上|本站|站里|[们咱]这[边里儿])(?:的?时间|时|(?=[的是]?\d))"
    r"|地方时|\blocal\b|\bsite time",
    "unknown_zone": r"(?:纽约|伦敦|巴黎|柏林|悉尼|美[东西国]|[中东西]欧|欧洲|太平洋|莫斯科|印度|德里|智利|圣地亚哥"
    r"|洛杉矶|加州|[德法英]国|总部|厂家)的?时间|那边的?(?:时间|钟点)"
    r"|\b(?:new york|london|paris|sydney|eastern|pacific) time|\b(?:cst|ist|bst)\b",
    "midnight": r"\bmidnight|(?:午夜|子夜|真夜中)(?!\d|[过以之]后[,的]*\d)",
    "noon": r"\bnoon\b|\bmidday|(?:中午|正午)(?!\d)",
    "dusk": r"\bdusk|\bsunset|\bnightfall|天黑|日落|黄昏|入夜(?!后?\d)|日没|日暮",
    "dawn": r"\bdawn|\bsunrise|\bdaybreak|天亮|日出|黎明|破晓|夜明け|日の出|明け方",
    "am": r"(?<![a-z])a\.?m\b\.?|\bmorning|small hours|early hours|凌晨|早上|早晨|清晨|清早|上午|午前|未明"
    r"|早?朝(?![东南西北向])"
    r"|(?:过了(?:0点|午夜)|(?:0点|午夜)[过以之]后|(?:past|after) midnight)(?=[,的 ]*(?:at )?\d)",
    "pm": r"(?<![a-z])p\.?m\b\.?|\bafternoon|下午|傍晚|午后|夕方|中午",
    "night": rf"\b(?:over)?night\b(?! (?:assist|shift|crew|staff|log))|\bevening|[那当这同整]1?一?{_NIGHTLY}"
    r"|晚[上间]|(?<![熬过])夜(?![班宵餐])[里间晚]?|(?<=[\d日号) の])晚(?!了?\d+(?:\.\d+)?个?半?(?:分|小时|钟头))",
}
KINDS = {kind: words(pattern) for kind, pattern in PATTERNS.items()}
TOKEN = words(*(f"(?P<{kind}>{pattern})" for kind, pattern in PATTERNS.items()))
NIGHT_WORD = words(r"[晚夜宵]|night|evening|ゆうべ")
MORNING_WORD = words(r"[早晨朝]|morning")
NOT_THIS_ZONE = words(r"(?:不是|并非|而非|非|不按|别按|别当成?|\bnot(?: in)?) ?$")


class Token(NamedTuple):
    kind: str  # day, next, clock, length, zone, local, dusk, dawn, am, pm or night
    first: int  # its place in the text
    last: int
    value: int | None = 0  # a day from 1970, or seconds; None for what cannot be read
    is_date: bool = False  # it outranks a weekday beside it
    is_spoken: bool = False  # an hour that may be on a dial of twelve


def tokens_in(text: str, today: int, tonight: int) -> Iterator[Token]:
    """`tonight` is the day on which this night began or begins, which in the small hours is not `today`."""
    for match in TOKEN.finditer(text):
        kind, (first, last) = str(match.lastgroup), match.span()
        found = KINDS[kind].match(text, first)
        assert found
        if kind.startswith(("date", "days", "weekday", "today", "unknown_day")):
            is_night = NIGHT_WORD.search(found[0]) or KINDS["night"].match(
                text, last + (text[last : last + 1] in " の")
            )
            day = _day(kind, found, tonight if is_night and kind != "weekday" else today, tonight)
            yield Token("day", first, last, day, is_date=kind.startswith("date"))
        elif kind.startswith("clock"):
            yield from _clock(kind, found)
        elif kind == "length":
            yield Token(kind, first, last, sum(map(_part_seconds, LENGTH_PART.finditer(found[0]))))
        elif "zone" in kind or kind == "local":
            if not NOT_THIS_ZONE.search(text[max(0, first - 8) : first]) and not text.startswith("ではな", last):
                yield Token("local" if kind == "local" else "zone", first, last, _zone_seconds(kind, found))
        elif kind in ("midnight", "noon"):
            yield Token("clock", first, last, DAY if kind == "midnight" else NOON)
        else:
            yield Token(kind, first, last)
        if kind in ("today", "next", "days2"):  # one word may name a day and a part of it
            for part, pattern in (("night", NIGHT_WORD), ("am", MORNING_WORD)):
                if pattern.search(found[0]):
                    yield Token(part, last, last)


def _day(kind: str, found: re.Match[str], today: int, tonight: int) -> int | None:
    parts = [part for part in found.groups() if part]
    if kind == "today":
        return today + _value_of(found, DAYS_FROM_TODAY)
    if kind.startswith("days"):
        return today + (1 if kind == "days1" else -1) * int(parts[0]) * UNIT_SECONDS[parts[1][0]] // DAY
    if kind == "weekday":
        return _weekday(found[1] or "", [name[:3] for name in WEEKDAYS].index(found[2]), today, tonight)
    if kind == "date1":
        day = _date(*map(int, parts))
        return day if day and abs(day - today) <= MAX_DAYS_AWAY else None
    if kind == "date7":
        near = range(today - 7, today + 25)
        return next((day for day in near if date.fromordinal(EPOCH + day).day == int(parts[0])), None)
    if kind == "unknown_day":
        return None
    month, day = (MONTHS.index(part) + 1 if part in MONTHS else int(part) for part in parts)
    if kind == "date5":
        month, day = day, month
    meant, swapped = _nearest(month, day, today), _nearest(day, month, today) if kind == "date3" else None
    is_likely, is_swapped_likely = (each is not None and each - today in LIKELY_DAYS for each in (meant, swapped))
    return swapped if is_swapped_likely and not is_likely else meant


def _date(year: int, month: int, day: int) -> int | None:
    with suppress(ValueError):
        return date(year, month, day).toordinal() - EPOCH
    return None


def _nearest(month: int, day: int, today: int) -> int | None:
    year = date.fromordinal(EPOCH + today).year
    days = [each for years in (-1, 0, 1) if (each := _date(year + years, month, day)) is not None]
    return min(days, key=lambda each: abs(each - today), default=None)


def _weekday(which: str, weekday: int, today: int, tonight: int) -> int:
    """Chinese and Japanese count in calendar weeks from Monday; English means the nearest such day."""
    this_weekday = date.fromordinal(EPOCH + today).weekday()
    if weeks := {"下": 1, "来周": 1, "下下": 2, "再来周": 2, "上": -1, "先周": -1}.get(which):
        return today - this_weekday + 7 * weeks + weekday
    if which == "last":
        return today - 1 - (this_weekday - weekday - 1) % 7
    earliest = today + 1 if which == "next" else tonight
    return earliest + (weekday - this_weekday - (earliest - today)) % 7


def _clock(kind: str, found: re.Match[str]) -> Iterator[Token]:
    parts = [part for part in found.groups() if part]
    if kind == "clock1":
        hour, minutes = parts[2], {"half": 30, "quarter": 15}.get(parts[0]) or int(parts[0].split()[0])
        minutes *= 1 if parts[1] == "past" else -1
    elif kind == "clock3":
        hour, minutes = found[1], 30 if found[2] else int(found[4] or 0) * (-1 if found[3] == "差" or found[5] else 1)
    else:
        hour, minutes = parts[0], int(parts[1]) if len(parts) > 1 else 0
    is_valid = int(hour) <= (24 if kind != "clock2" else 29) and abs(minutes) < 60  # a night's rota may run to 29:59
    # 6:30 and 7:15 are a night's end, as written on a rota; 九点 and 9:30 in an evening are its start.
    is_spoken = not hour.startswith("0") and 1 <= int(hour) <= 12 and (kind != "clock2" or int(hour) >= 8)
    seconds = int(hour) * HOUR + minutes * MINUTE
    yield Token("clock", *found.span(), seconds if is_valid else None, is_spoken=is_spoken)
    if kind == "clock2" and (found[3] or found[4]):
        digits = (found[4] or "+0000").replace(":", "")
        seconds = int(digits[1:3]) * HOUR + int(digits[3:]) * MINUTE
        yield Token("zone", found.end(), found.end(), -seconds if digits[0] == "-" else seconds)


def _part_seconds(part: re.Match[str]) -> int:
    """Of "two or three hours" it is the middle."""
    count = (float(part[1]) + float(part[2] or part[1])) / 2 + (0.5 if part[3] or part[5] else 0)
    return round(count * UNIT_SECONDS[part[4][0]])


def _value_of(found: re.Match[str], values: dict[re.Pattern[str], int]) -> int:
    """By the pattern that was found. It is tried in its place, since it may look at the words around it."""
    matches = ((pattern.match(found.string, found.start()), value) for pattern, value in values.items())
    return next(value for match, value in matches if match and match.end() == found.end())


def _zone_seconds(kind: str, found: re.Match[str]) -> int | None:
    if kind == "zone3":
        return HOUR * _value_of(found, ZONE_HOURS)
    if kind not in ("zone1", "zone2"):
        return 0 if kind == "local" else None
    minutes = 0 if kind == "zone2" else 30 if found[4] else int(found[3] or 0)
    seconds = int(found[2] or 0) * HOUR + minutes * MINUTE
    return None if seconds > 14 * HOUR else -seconds if found[1] in ("-", "西") else seconds
