"""The rules that read duty logs: known answers, what the generators write, and text that must not harm them."""

# ruff: noqa: RUF001 (Chinese has its own punctuation)

import unittest
from pathlib import Path
from random import Random

from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.notes.marking import mark, samples
from challenge.games.fibres.notes.reading import read_logs
from challenge.games.fibres.notes.wording import DAY, HOUR, word_length, word_time
from tests.fibres.logs import ISSUED_AT_UTC, read, short, sure_facts
from tests.support import FULL

CASES = [
    (text.strip().replace(" // ", "\n"), sorted(filter(None, map(str.strip, facts.split(";")))))
    for line in Path(__file__).with_name("log_cases.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
    for text, _, facts in [line.partition("=>")]
]


def job(words):
    return sure_facts(f"{words} 动导星相机。")


def drop(words):
    return sure_facts(f"{words} 吞吐量掉了一半，没回来，提单。")


class Times(unittest.TestCase):
    """The log is of Monday 2 November at 21:00, four hours behind UTC."""

    def check(self, reader, cases):
        for expected, phrases in cases.items():
            for words in phrases:
                with self.subTest(words):
                    self.assertEqual(reader(words), [expected] if expected else [])

    def test_a_mark_of_utc_or_another_zone_is_heeded(self):
        cases = {
            "F 11-05 18:00": (
                *("11/5 22:00 UTC", "11/5（UTC）22:00", "按 UTC 是 11/5 22:00", "2026-11-05T22:00:00Z", "Nov 5 2200Z"),
                *("世界时11月5日22时", "the night of Nov 5 at 22:00 UTC", "11/5 18:00 local, not UTC"),
            ),
            "F 11-05 10:00": ("2026-11-05T22:00+08:00", "11月5日22点（东八区）", "北京时间11月5日22点"),
            "F 11-05 09:00": ("Nov 5 22:00 JST", "东京时间 11/5 22:00"),
            "F 11-05 12:30": ("11/5 22:00 UTC+0530", "11/5 22:00 (UTC+5:30)"),
            "F 11-06 07:00": ("11/5 22:00 UTC-13",),
            "F 11-05 22:00": ("11/5 22:00", "2026-11-05T22:00-04:00"),
        }
        self.check(job, cases)

    def test_the_ways_to_give_a_time_ahead(self):
        cases = {
            "F 11-02 22:30": ("22:30", "half past ten tonight", "10.30pm", "今晚十点半", "tonight at ten thirty"),
            "F 11-02 22:50": ("今晚十一点差十分",),
            "F 11-02 22:15": ("22:(^_^)15", "２２：１５", "♪re re : do sol♪"),
            "F 11-02 23:00": ("in two hours", "两小时后"),
            "F 11-03 00:00": ("midnight", "tonight at 12", "今晚十二点", "今天午夜", "04:00 UTC", "tomorrow 12 am"),
            "F 11-03 02:00": (
                "tonight at 2",
                "2 a.m.",
                "tomorrow at 2 in the morning",
                "今晚凌晨兩點",
                "11/2 那晚 2:00",
            ),
            "F 11-05 21:45": (
                "Thursday night, quarter to ten",
                "礼拜四晚上九点三刻",
                "in 3 days at 21:45",
                "大后天 21:45",
            ),
            "F 11-07 23:00": ("Nov 7 at 11 pm", "November 7th, 2026 23:00", "23:00 on the 7th of November", "7号23点"),
            "F 11-09 22:00": ("next Monday 22:00", "下周一22:00", "来週月曜の22時"),
            "F 11-16 21:00": ("in two weeks at 21:00",),
            "F 01-02 23:00": ("1/2 23:00", "2027年1月2日23时"),
        }
        self.check(job, cases)

    def test_what_cannot_be_read_gives_no_time(self):
        phrases = ("soon", "改天 22:00", "2027-02-30 22:00", "Nov 31 22:00", "11/5 35:00", "11/5 22:61", "下个月 22:00")
        self.check(job, {"": (*phrases, "纽约时间 11/5 22:00", "11/5 22:00 UTC+27")})

    def test_a_drop_lies_in_the_past(self):
        cases = {
            "F 11-02 02:40": ("昨晚 2:40", "last night at 02:40", "2:40"),
            "F 11-01 20:00": ("yesterday 20:00", "昨晚八点"),
            "F 11-02 19:00": ("2 hours ago", "两小时前"),
            "F 10-30 22:00": ("上周五晚上十点", "last Friday 10 pm"),
            "F 11-02 20:15": ("20点15起",),
            "F 11-02 21:00": ("刚才",),
        }
        self.check(drop, cases)

    def test_lengths(self):
        cases = {
            "P 11-05 20:00 22:30": ("两三个小时", "two and a half hours", "2時間半"),
            "P 11-05 20:00 20:45": ("forty-five minutes", "三刻钟"),
            "P 11-05 20:00 21:30": ("an hour and a half", "1小时30分钟", "一个半小时", "90 min"),
            "P 11-05 20:00 20:15": ("a quarter of an hour", "一刻钟"),
            "P 11-05 20:00 11-07 06:00": ("two nights", "两个晚上"),
            "P 11-05 20:00 11-06 06:00": ("until dawn", "all night", "到天亮"),
        }
        self.check(lambda words: sure_facts(f"11/5 20:00 起停机，{words}。"), cases)

    def test_after_midnight_it_is_still_tonight(self):
        reading = read_logs([{"issued_at_utc": "2026-11-03T05:00:00Z", "reason": "今晚三点动导星相机"}], -4)
        self.assertEqual([short(fact) for fact in reading["faults"]], ["F 11-03 03:00"])

    def test_whatever_staff_notes_write_is_read_back(self):
        rng = Random(1)
        for _ in range(1500 if FULL else 150):
            offset_seconds = rng.choice((-10 * HOUR, -4 * HOUR, 0, 19_800, 12 * HOUR))
            issued_utc = parse_utc(ISSUED_AT_UTC) - 4 * HOUR - offset_seconds + rng.randrange(800) * DAY
            start_utc = issued_utc + rng.randrange(9) * DAY + rng.randrange(0, 8 * HOUR, 900)
            language, seconds = rng.choice(("en", "zh")), rng.randint(1, 200) * 900
            start, length = (
                word_time(rng, language, start_utc, issued_utc, offset_seconds),
                word_length(language, seconds),
            )
            reason = f"We close {start}, for {length}." if language == "en" else f"{start}起停机，持续{length}。"
            reading = read_logs([{"issued_at_utc": format_utc(issued_utc), "reason": reason}], offset_seconds / HOUR)
            spans = [(parse_utc(each["start_utc"]), parse_utc(each["end_utc"])) for each in reading["pauses"]]
            self.assertEqual(spans, [(start_utc, start_utc + seconds)], reason)


class Lines(unittest.TestCase):
    def test_known_answers(self):
        self.assertGreater(len(CASES), 300)
        for text, facts in CASES:
            with self.subTest(text):
                self.assertEqual(sure_facts("\n".join(f"【某】{line}" for line in text.split("\n"))), facts)

    def test_a_later_log_has_the_last_word(self):
        told, cancelled = "11/8 22:00 动导星相机。", "11/8 22:00 那次导星相机取消了。"
        postponed = "导星相机原定 11/8 22:00，推迟一小时。"
        self.assertEqual(sure_facts(told, cancelled), [])
        self.assertEqual(sure_facts(told, cancelled, told), ["F 11-08 22:00"])
        self.assertEqual(sure_facts(told, postponed, postponed), ["F 11-08 23:00"])
        self.assertEqual(sure_facts(told, postponed, postponed.replace("一小时", "两小时")), ["F 11-09 00:00"])
        self.assertEqual(sure_facts("We swap the guider tomorrow at 22:00.", 'Forget "tomorrow at 22:00".'), [])

    def test_a_job_waits_for_the_test_that_a_later_log_gives(self):
        facts = sure_facts("11/8 那晚第一段平场灯测试结束后半小时动导星相机。", "11/8 那晚平场灯测试：21:00–21:15。")
        self.assertEqual(facts, ["F 11-08 21:45", "P 11-08 21:00 21:15"])

    def test_a_fact_names_every_line_that_told_of_it(self):
        reading = read("今晚晴。\n11/8 22:00 动导星相机。", "导星相机原定 11/8 22:00，推迟一小时。")
        [fault] = reading["faults"]
        self.assertEqual(fault["quote"], "导星相机原定 11/8 22:00，推迟一小时。")
        self.assertEqual(fault["lines"], [{"request_id": "2", "line": 1}, {"request_id": "1", "line": 2}])
        self.assertEqual(reading["unread"], [{"request_id": "1", "line": 1, "quote": "今晚晴。"}])

    def test_a_doubt_or_a_missing_end_gives_an_unsure_fact(self):
        reading = read("……导星相机，好像是 11/5 23:30……吧？\n11/6 22:00 起停机。")
        self.assertEqual([short(fact) for fact in reading["unsure"]], ["F 11-05 23:30", "P 11-06 22:00 11-07 00:00"])
        self.assertEqual(reading["faults"] + reading["pauses"], [])

    def test_a_vague_stop_keeps_to_the_card_s_nights(self):
        dusk_utc = parse_utc(ISSUED_AT_UTC)
        nights = [(dusk_utc + day * DAY, dusk_utc + day * DAY + 7 * HOUR) for day in range(20)]
        [stop] = read_logs(
            [{"issued_at_utc": ISSUED_AT_UTC, "reason": "11/5 晚上起停机，11/17 早上恢复。"}], -4, nights
        )["pauses"]
        self.assertEqual((short(stop), stop["is_vague"]), ("P 11-05 21:00 11-17 04:00", True))

    def test_neither_a_long_log_nor_a_short_one_loses_facts(self):
        self.assertEqual(len(sure_facts("\n".join(f"11/{day} 22:00 动导星相机。" for day in range(3, 31)))), 28)
        self.assertEqual(
            len(sure_facts("".join(f"11/{day} 22:00 动导星相机。{'请注意。' * 30}" for day in range(3, 31)))), 28
        )
        self.assertEqual(sure_facts("今晚停机"), ["P 11-02 18:00 11-03 06:00"])

    def test_the_logs_of_station_cards_are_read_whole(self):
        marks = []
        for sample in samples(60 if FULL else 6, reworded=False):
            reading = read_logs(sample.logs, sample.utc_offset_hours, sample.nights)
            marks.append(mark(sample, reading["faults"] + reading["pauses"]))
        true, found, right = map(sum, zip(*marks))
        self.assertGreater(true, 20)
        self.assertGreaterEqual(right, 0.98 * max(true, found))


class OddText(unittest.TestCase):
    def test_no_jumble_of_lines_raises(self):
        rng, texts = Random(2), [text for text, _ in CASES]
        odd = (
            "\0",
            "\ud800",
            "\r",
            "٣",
            "²",
            "9999-99-99",
            "0000-00-00",
            "9999-12-31 23:59",
            "0/0",
            "(",
            ")",
            '"',
            "ﷺ",
            "第0段",
            "高音si",
        )
        for _ in range(3000 if FULL else 120):
            logs = []
            for _ in range(2):
                pieces = []
                for text in rng.choices(texts, k=rng.randint(1, 6)):
                    first = rng.randrange(len(text)) * (rng.random() < 0.6)
                    pieces += [
                        text[first : first + rng.choice((3, 8, 20, 200))],
                        rng.choice(("", "\n", "，", rng.choice(odd), str(rng.randrange(120)))),
                    ]
                logs.append("".join(pieces))
            with self.subTest(logs):
                for fact in (reading := read(*logs))["pauses"] + reading["sectors"]:
                    self.assertLess(fact["start_utc"], fact["end_utc"])

    def test_a_log_is_cut_off_at_its_limit_whatever_it_repeats(self):
        job_line = "11/5 22:00 动导星相机。"
        for piece in ("1", "十", "1:", "(", "re ", "明晚", "1小时", "orz", "推迟", "_")[:: 1 if FULL else 5]:
            with self.subTest(piece):
                reason = f"{job_line}\n{piece * 1_000_000}\n{job_line.replace('11/5', '11/7')}"
                self.assertEqual(sure_facts(reason), ["F 11-05 22:00"])
