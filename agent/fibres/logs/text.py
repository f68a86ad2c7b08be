"""Taking the disguises off a line: widths, scripts, emoticons, asides, a Caesar shift and code phrases."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from math import log
from string import ascii_lowercase

from .numerals import NOTE, unsung, with_digits
from .script import SIMPLIFIED, words
from .time_words import TOKEN

SPEAKER = words(r"^ ?(?:【[^】\d]{0,24}】|\[[^\]\d]{0,24}\])[ :]*")
PUNCTUATION = str.maketrans(
    {**dict.fromkeys("–—―−‐〜~", "-"), **dict.fromkeys("「」『』“”", '"'), "’": "'", "、": ",", "∶": ":", "♪": " "}
)
BRACKETS = words(
    r"(?:(?<![a-z])m(?=\(_)|[┐ヽヾ╮╰٩σ\\])?\(([^()]{0,120})\)(?:(?<=_\))m|(?<=\^\))[/v]|[┌ノ╭╯۶وゞ✧ง]|z{2,3})?"
)
# A face with no brackets matters only inside a time. Elsewhere "orz" may be a word under a Caesar shift.
_FACE = r"(?:orz|otl|qaq|xd|[t^>=@-]_+[t^<=@-];?|\^\^;?|囧|[\u2600-\u2668\U0001f300-\U0001faff])"
BARE_FACE = words(
    rf"(?<=[\d:/点时月十]){_FACE}(?![a-z])|(?<![a-z]){_FACE}(?=[\d:/点时月十])",
    rf"(?:(?<=do)|(?<=re)|(?<=mi)|(?<=fa)|(?<=sol)|(?<=la)|(?<=si)|(?<![a-z])){_FACE}(?= ?(?:{NOTE.pattern}|:))",
)
HAS_WORDS = words(r"\d|[a-z]{2}|[一-鿿]{2}|^[月火水木金土日]$")
# What stands in brackets is an aside, unless it bears on a time or on what happens.
BEARS_ON_FACTS = words(
    r"^(?:[\d :/,.()~-]|[零一二两三四五六七八九十点时分半整月日号那当今明后昨次天晚夜里上下凌晨]"
    r"|[周星期礼拜火水木金土曜约即到至])+$",
    r"^(?:[\d :/,.-]|\b(?:mon|tue|wed|thu|fri|sat|sun|to|night|[ap]\.?m)[a-z]*\b)+$|\d:\d\d.*\d:\d\d",
    r"utc|gmt|jst|hst|时间|时区|世界时|[东西].区|当地|local|[昨前][天晚日].{0,6}[写记留書]|[写记].{0,3}[昨前]天"
    r"|written|wrote",
    r"导星|ガイダ|guider|平场|停机|取消|cancel|推迟|顺延|提前|原定|听说|确认|confirm|隔壁|下雨",
)

TIME_FILLER = words(
    r"[ぁ-ん]|当初|予定|原[本来为是]?|计划|左右|前后|\b(?:was|originally|planned|for|on|at|of|the|to)\b"
)
OTHER_WORDS = re.compile(r"[^\W\d]\W*[^\W\d]")

ENGLISH_WORDS = """
    the and for not has was are will with from that this then than after before until night tonight tomorrow work
    guider guide camera test tests lamp flat window report fault hour hours minutes data dome closed stop wind rain
    cloud clouds thin clear sky utc time east west north south off please cancelled postponed moved starts begins
    ends around about job telescope throughput counts efficiency since last local at on is to of in it by
"""
ENGLISH = frozenset(ENGLISH_WORDS.split())
SHIFTS = [str.maketrans(ascii_lowercase[shift:] + ascii_lowercase[:shift], ascii_lowercase) for shift in range(26)]
LETTER_PER_CENT = (
    "8.2 1.5 2.8 4.3 12.7 2.2 2 6.1 7 .2 .8 4 2.4 6.7 7.5 1.9 .1 6 6.3 9.1 2.8 1 2.4 .2 2 .1"  # in English
)
LOG_PER_CENT = {letter: log(float(share)) for letter, share in zip(ascii_lowercase, LETTER_PER_CENT.split())}
MIN_CIPHER_LETTERS, CIPHER_MARGIN = 12, 12.0  # with less, names and abbreviations would pass for a cipher
CIPHER = words("凯撒|恺撒|シーザー|加密|密码|密文|caesar|cipher")
LATIN_WORD = words("[a-z]+")

DEFINITION = words(r'"([^"]{2,30})" ?(?:=|means|stands for|就是|表示|代表|意思是|指的是|指|とは) ?([^;。"]{1,60})')
PARTICLES = "又要了的在会"  # a code phrase is inflected like any other

Codes = Mapping[re.Pattern[str], str]


def clean(line: str) -> str:
    """The line in lower case, simplified characters and digits, without its speaker."""
    text = unicodedata.normalize("NFKC", line).lower().translate(SIMPLIFIED).translate(PUNCTUATION)
    text = "".join(each for each in text if unicodedata.category(each) not in ("Cf", "Mn", "Cs"))
    text = SPEAKER.sub("", " ".join(text.split()))
    text = " ".join(BARE_FACE.sub("", BRACKETS.sub(_without_face, text)).split())
    text = BRACKETS.sub(_without_aside, _deciphered(unsung(text)))
    text = re.sub(r"\.{2,}[ .]*", "…", " ".join(text.split()))
    text = re.sub(r"(?<=[^ -~]) | (?=[^ -~])", "", text)
    text = re.sub(r"(?<=\d) ?: ?(?=\d\d(?![\d:/点时月]))", ":", re.sub(r"(?<=\d)ー(?=\d)", "-", text))
    return " ".join(with_digits(text).split())[: 2 * len(line) + 20]


def codes_in(text: str) -> Codes:
    """The code phrases that a clean line defines, each with its meaning."""
    return {
        re.compile(".{0,2}".join(map(re.escape, stem))): meaning
        for phrase, meaning in DEFINITION.findall(text)
        if len(stem := [each for each in phrase if each not in PARTICLES]) > 1
    }


def decoded(text: str, codes: Codes) -> str:
    for phrase, meaning in codes.items():
        if found := phrase.search(text):
            text = f"{text[: found.start()]}{meaning}{text[found.end() :]}"
    return text


def _without_face(found: re.Match[str]) -> str:
    """A face may stand inside a number, or between two."""
    if HAS_WORDS.search(found[1]) and not re.fullmatch(r"\W*(?:\w[_.^ω-]+\w|([a-z])[aow]\1)\W*|\W+\d\W+", found[1]):
        return found[0]
    before, after = found.string[: found.start()][-6:], found.string[found.end() :][:3]
    is_between = re.search(r":\d\d$|[a-z]$", before) or (re.search(r"/\d\d?$", before) and re.match(r"\d+[:点]", after))
    return " " if is_between else ""


def _without_aside(found: re.Match[str]) -> str:
    is_most_of_line = len(found[0]) > 0.8 * len(found.string)
    return found[0] if is_most_of_line or BEARS_ON_FACTS.search(found[1].strip()) or _is_time(found[1]) else " "


def _is_time(text: str) -> bool:
    """Whether it gives a day or an hour, and next to nothing else."""
    rest, count = TOKEN.subn("", with_digits(text))
    return count > 0 and not OTHER_WORDS.search(TIME_FILLER.sub("", rest))


def _deciphered(text: str) -> str:
    """The shift that gives the most English is undone, so the rule by which it was chosen does not matter."""
    latin = [word for word in LATIN_WORD.findall(text) if word != "utc"]
    counts = Counter("".join(latin))
    if sum(counts.values()) < MIN_CIPHER_LETTERS:
        return text

    def likeness(shift: dict[int, int]) -> float:
        known = sum(len(word) for word in latin if word.translate(shift) in ENGLISH)
        return known + sum(count * LOG_PER_CENT[letter.translate(shift)] for letter, count in counts.items())

    best = max(SHIFTS, key=likeness)
    if likeness(best) < likeness(SHIFTS[0]) + (0 if CIPHER.search(text) else CIPHER_MARGIN):
        return text
    return LATIN_WORD.sub(lambda word: word[0] if word[0] == "utc" else word[0].translate(best), text)
