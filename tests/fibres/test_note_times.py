"""Times as notes write them: known answers, and everything that the generator can write."""

# ruff: noqa: RUF001 (Chinese has its own punctuation)

import unittest
from random import Random

from challenge.agents.importing import wrapper_imports
from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.notes.wording import DAY, HOUR, word_length, word_time
from challenge.games.fibres.wrapper import WRAPPER

with wrapper_imports(WRAPPER):
    from fibres.logs.note_times import Calendar, time_of
    from fibres.logs.notes import altitude_of

# Monday 28 December 2026 at 20:30 local time, four hours behind UTC. Each night lasts until 04:30.
ISSUED_UTC = parse_utc("2026-12-29T00:30:00Z")


def calendar(offset_seconds=-4 * HOUR, dusk_utc=ISSUED_UTC):
    return Calendar(offset_seconds, [(dusk_utc + day * DAY, dusk_utc + day * DAY + 8 * HOUR) for day in range(30)])


def local(quote, issued_utc=ISSUED_UTC, in_utc=False, **options):
    moment = time_of(quote, calendar(), issued_utc, in_utc=in_utc, **options)
    return moment and format_utc(moment - 4 * HOUR)[5:16].replace("T", " ")


class NoteTimesTest(unittest.TestCase):
    def test_starts(self):
        cases = {
            "12-28 20:30": ("now", "tonight", "at dusk", "今晚", "现在"),
            "12-28 22:30": (
                "22:30",
                "half past ten tonight",
                "10.30pm",
                "今晚十点半",
                "in two hours",
                "两小时后",
                "0230Z",
            ),
            "12-29 00:00": ("midnight", "tonight at 12", "今晚十二点", "今天午夜", "04:00 UTC", "tomorrow 12 am"),
            "12-29 02:00": (
                "tonight at 2",
                "2 a.m.",
                "tomorrow at 2 in the morning",
                "今晚凌晨兩點",
                "明天凌晨２：００",
            ),
            "12-30 04:30": ("dawn on Wednesday", "周三天亮", "Tuesday night at dawn"),
            "12-31 21:45": (
                "Thursday night, quarter to ten",
                "礼拜四晚上九点三刻",
                "in 3 days at 21:45",
                "大后天 21:45",
            ),
            "01-02 23:00": (
                *("Jan 2 at 11 pm", "January 2nd, 2027 23:00", "the 2nd of January 23:00", "1/2 23:00", "2/1 23:00"),
                *("2027-01-03T03:00:00Z", "2027年1月2日23时", "一月二号晚上十一点", "2号23点", "星期六 23:00"),
                *(
                    "Jan 3 11:00 UTC+8",
                    "2027-01-03T11:00:00+08:00",
                    "北京时间1月3日11点",
                    "Sat 2300",
                    "the night of Jan 2 at 03:00 UTC",
                ),
            ),
            "01-04 22:00": ("next Monday 22:00", "下周一22:00"),
            None: ("", "soon", "改天", "2027-02-30 22:00", "Nov 31 22:00", "Jan 2 25:00", "22:61", "June 3 at 22:00"),
        }
        for expected, quotes in cases.items():
            for quote in quotes:
                with self.subTest(quote):
                    self.assertEqual(local(quote), expected)

    def test_ends(self):
        cases = {
            "12-30 23:30": ("for 1.5 hours", "一个半小时", "90 min", "23:30"),
            "12-31 01:00": ("1 am", "凌晨一点", "three hours", "3h"),
            "12-31 04:30": ("until dawn", "all night", "整晚", "Wednesday night", "到天亮"),
            "01-01 04:30": ("two nights", "两个晚上"),
        }
        for expected, quotes in cases.items():
            for quote in quotes:
                with self.subTest(quote):
                    self.assertEqual(local(quote, start_utc=parse_utc("2026-12-31T02:00:00Z")), expected)

    def test_a_quote_s_own_zone_comes_first(self):
        self.assertEqual(local("Dec 30 03:00", in_utc=True), "12-29 23:00")
        self.assertEqual(local("Dec 30 03:00 local", in_utc=True), "12-30 03:00")

    def test_after_midnight_it_is_still_tonight(self):
        self.assertEqual(local("tonight at 3", issued_utc=ISSUED_UTC + 5 * HOUR), "12-29 03:00")

    def test_whatever_the_generator_writes_is_read_back(self):
        rng = Random(1)
        for _ in range(1500):
            offset_seconds = rng.choice((-10 * HOUR, -4 * HOUR, 0, 19_800, 12 * HOUR))
            issued_utc = ISSUED_UTC - 4 * HOUR - offset_seconds + rng.randrange(800) * DAY
            nights, language = calendar(offset_seconds, issued_utc), rng.choice(("en", "zh"))
            moment_utc, seconds = rng.randrange(*rng.choice(nights.nights[:9]), 900), rng.randint(1, 200) * 900
            quote = word_time(rng, language, moment_utc, issued_utc, offset_seconds)
            self.assertEqual(time_of(quote, nights, issued_utc, in_utc=False), moment_utc, quote)
            end_utc = time_of(word_length(language, seconds), nights, issued_utc, in_utc=False, start_utc=moment_utc)
            self.assertEqual(end_utc, moment_utc + seconds)

    def test_no_jumble_of_words_raises(self):
        rng = Random(2)
        words = "0 7 12 31 99 2026 9999 十 零 两 月 日 点 半 周 下 天 后 晚 小时 : - / . dawn nights may pm utc + fri"
        for _ in range(1500):
            quote = rng.choice(("", " ")).join(rng.choices(words.split(), k=rng.randint(1, 8)))
            moment = time_of(quote, calendar(), ISSUED_UTC, in_utc=False, start_utc=rng.choice((None, ISSUED_UTC)))
            self.assertIsInstance(moment, (int, type(None)))

    def test_heights(self):
        quotes = ("42°", "高度角四十二度", "zenith distance 48 degrees", "天頂距４８°", "high", "120°")
        self.assertEqual([altitude_of(quote) for quote in quotes], [42, 42, 42, 42, None, None])
