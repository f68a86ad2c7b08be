"""Numbers into digits: Chinese numerals, English words, and times sung as sol-fa."""

from __future__ import annotations

import re

from .script import words

NOTES = {
    name: str(digit)
    for digit, names in enumerate(
        ("休止符 休止 休符 rest", "do ド", "re レ", "mi ミ", "fa ファ", "sol so ソ", "la ラ", "si ti シ")
    )
    for name in names.split()
}
NOTE = words(rf"(高音|高い|high[ -]?)?({'|'.join(NOTES)})")
_BAR = rf"(?:(?:{NOTE.pattern})[ ・·]{{0,2}}){{1,2}}"
TUNE = words(rf"(?<![a-z]){_BAR}(?:[:/点] ?{_BAR}){{1,2}}(?![a-z])")
HUMMED = words(rf"\([^()\d]{{0,12}}?({TUNE.pattern})[^()\d]{{0,6}}\)")  # in brackets, with a word about humming

NUMERALS = {
    numeral: value
    for value, numerals in enumerate(("零〇", "一壹", "二两贰", "三叁", "四肆", "五伍", "六陆", "七柒", "八捌", "九玖"))
    for numeral in numerals
}
_RUN = f"[十百{''.join(NUMERALS)}]{{1,6}}"
_UNITS = "点|时|分|月|日|号|个|小时|钟头|天|晚|夜|度|°|周|星期|礼拜|刻|区|:|/"
COUNTED = words(rf"{_RUN}(?={_UNITS})", rf"(?<=[第点时:/月]){_RUN}", rf"{_RUN}(?=[段回番本つ]目|[到至-]{_RUN}[点度])")
# "A little", "for a while", "that moment" and "very" are written with numerals too.
IDIOM = words(
    r"(?<![十零二凌晨里上夜日号)\d从概约是在到至于-])(?<![那今明昨当]晚)一点(?![整半钟过多到至起动-]|左右|前后"
    r"|上下|开始|那|的样子|[零一二三四五十\d])",
    r"一点(?:点|儿|也|都|东西|云|问题)",
    r"(?<![十零二])一时(?![半零一二三四五十\d间にの-]|から|ごろ|頃|まで|前后|左右|整)",
    r"[这那同第每哪]一(?:时[间刻段]?|[天晚夜日点]|个)",
    r"一[晚天夜]比一[晚天夜]",
    r"(?<![点时差过零一二三四五])十分(?![钟后前间早晚遅ほ]|$|[,。])",
)
NUMERAL = re.compile(f"(?P<idiom>{IDIOM.pattern})|{COUNTED.pattern}", re.ASCII)

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
WEEKDAY = words(
    r"(?:周|星期|礼拜)([一二三四五六日](?!曜)|天(?![气顶]))", r"([月火水木金土日])曜日?", r"\(([月火水木金土日])\)"
)

ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
SMALL = (*ONES.split(), "seventeen", "eighteen", "nineteen")
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
ENGLISH = words(rf"\b(?:({'|'.join(TENS)})(?:[ -]({'|'.join(SMALL[1:10])}))?|({'|'.join(SMALL)}))\b")
ORDINAL = words(rf"\b({'|'.join(ORDINALS)})\b")
FRACTIONS = tuple(
    (words(pattern), digits)
    for pattern, digits in (
        (r"\b(?:an?|1) hundred(?: and)? (\d\d)\b", r"1\1"),
        (r"\b(?<!and )(?<!and a )(?:a )?half(?: an |[ -])hour\b", "30 minutes"),
        (r"\b(?<!and )3[ -]quarters of an hour", "45 minutes"),
        (r"\b(?<!and )(?<!and a )(?:a )?quarter(?: of an |[ -])hour\b", "15 minutes"),
        (r"\ban? (?:full |whole )?(?=hour|day\b|week\b)", "1 "),
        (r"(\d)( hours?)?[ -]and[ -](?:a|1)[ -]half", r"\1.5\2"),
        (r"(\d hours?) and (?:half an hour|a half hour)", r"\1 30 minutes"),
        (r"(\d)( hours?)?[ -]and[ -](?:a|1)[ -]quarter", r"\1.25\2"),
        (r"(\d)( hours?)?[ -]and[ -]3[ -]quarters?", r"\1.75\2"),
        (r"(?<![个\d])半个?(?:小时|钟头|钟)", "30分钟"),
        (r"(?<=[点时头差过零又])1刻钟?|(?<!\d)1刻钟", "15分"),
        (r"(?<!\d)2刻钟", "30分"),
        (r"(?<=[点时头零又])3刻钟?|(?<!\d)3刻钟", "45分"),
    )
)


def with_digits(text: str) -> str:
    """`text` is folded and in lower case. Weekdays get their English names first, since Chinese numbers them."""
    text = WEEKDAY.sub(_weekday, text).replace("廿", "二十").replace("卅", "三十").replace("拾", "十")
    text = NUMERAL.sub(_numeral, re.sub("(?<=小时|钟头)零", "又", text))
    text = ENGLISH.sub(_english, text)
    text = ORDINAL.sub(lambda found: f"#{ORDINALS.index(found[1]) + 1}", text)
    for pattern, digits in FRACTIONS:
        text = pattern.sub(digits, text)
    return text


def unsung(text: str) -> str:
    """Sol-fa as numbered notation has it: do is 1, a rest is 0, and the high do and re are 8 and 9."""

    def digit(note: re.Match[str]) -> str:
        return str(int(NOTES[note[2]]) + (7 if note[1] else 0))

    text = HUMMED.sub(r" \1 ", text)
    return TUNE.sub(lambda tune: " " + re.sub("[ ・·]", "", NOTE.sub(digit, tune[0])) + " ", text)


def _weekday(found: re.Match[str]) -> str:
    index = min(6, "一二三四五六日天".index(found[1])) if found[1] else "月火水木金土日".index(found[2] or found[3])
    return f" {WEEKDAYS[index]} "


def _english(found: re.Match[str]) -> str:
    tens = 10 * (TENS.index(found[1]) + 2) if found[1] else 0
    return str(tens + SMALL.index(found[2] or found[3] or "zero"))


def _numeral(found: re.Match[str]) -> str:
    run = found[0]
    if found["idiom"]:
        return run
    gap = " " if found.string[found.start() - 1 : found.start()].isdigit() else ""
    if "十" not in run and "百" not in run:
        digits = [NUMERALS[numeral] for numeral in run]
        is_either = (
            len(digits) == 2 and 0 < digits[0] == digits[1] - 1 and found.string[found.end() :][:1] in "个天晚小"
        )
        return gap + ("-" if is_either else "").join(map(str, digits))  # 两三个 is "two or three"
    total = digit = 0
    for numeral in run:
        if numeral in NUMERALS:
            digit = NUMERALS[numeral]
        else:
            total, digit = total + (digit or 1) * (10 if numeral == "十" else 100), 0
    return f"{gap}{total + digit}"
