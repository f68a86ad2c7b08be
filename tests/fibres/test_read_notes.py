"""The read-notes command."""

# ruff: noqa: RUF001 (Chinese has its own punctuation)

import json
import unittest

from challenge.games.fibres.cards.troubles import FAULTS, read_logs, told_troubles
from challenge.games.fibres.suites import Case, miniature, station_design
from tests.agent_folders import command
from tests.fibres.cards import card_of
from tests.fibres.logs import ISSUED_AT_UTC
from tests.support import scratch

REASON = "【某】11/5 22:00 动导星相机。\n【某】今晚平场灯测试：23:00–23:15。\n【某】11/6 那晚有薄云。\x1b[2J"
LOG = {"issued_at_utc": ISSUED_AT_UTC, "reason": REASON}


def saved(*records, encoding="utf-8", newline="\n"):
    path = scratch() / "notes.jsonl"
    lines = (each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in records)
    path.write_bytes("".join(line + newline for line in lines).encode(encoding))
    return path


class ReadNotes(unittest.TestCase):
    def test_it_reads_the_logs_among_other_records(self):
        others = ({"record_type": "bulletin"}, {"record_type": "report_result", "reason": "今晚停机"}, "")
        for path in (saved(LOG, *others, LOG), saved(LOG, encoding="utf-8-sig", newline="\r\n")):
            reading = json.loads(command("read-notes", path, "--utc-offset", -4, "--json").stdout)
            self.assertEqual([fault["start_utc"] for fault in reading["faults"]], ["2026-11-06T02:00:00Z"])
            spans = [(pause["start_utc"], pause["end_utc"]) for pause in reading["pauses"]]
            self.assertEqual(spans, [("2026-11-03T03:00:00Z", "2026-11-03T03:15:00Z")])
            self.assertEqual(reading["unread"][0]["line"], 3)

    def test_its_text_has_local_times_and_quotes_and_no_control_character(self):
        shown = command("read-notes", saved(LOG), "--utc-offset", -4).stdout
        self.assertIn("2026-11-05 22:00  (log 1, line 1)  【某】11/5 22:00 动导星相机。", shown)
        self.assertNotIn("\x1b", shown)

    def test_without_an_offset_it_warns(self):
        self.assertIn("--utc-offset", command("read-notes", saved(LOG)).stderr)

    def test_a_file_with_no_log_gets_a_warning(self):
        self.assertIn("holds no log", command("read-notes", saved()).stderr)

    def test_the_time_of_issue_may_have_an_offset(self):
        for when in ("2026-11-02T21:00:00-04:00", "2026-11-03 09:00:00+0800"):
            shown = command("read-notes", saved({**LOG, "issued_at_utc": when}), "--utc-offset", -4, "--json").stdout
            self.assertEqual(json.loads(shown)["faults"][0]["issued_at_utc"], ISSUED_AT_UTC)

    def test_a_card_brings_its_own_clock(self):
        card = card_of(Case("station", 2, station_design(miniature("b", 3), "b")).recipe())
        reading = json.loads(command("read-notes", card.folder, "--json").stdout)
        told = [each.record()["start_utc"] for each in told_troubles(read_logs(card.folder)) if each.kind in FAULTS]
        self.assertEqual([fault["start_utc"] for fault in reading["faults"]], told)

    def test_a_bad_file_gets_its_line_and_cause(self):
        cases = {
            "line 2: not valid JSON": saved(LOG, "{"),
            "line 1: reason must be": saved({**LOG, "reason": 5}),
            "line 2: issued_at_utc must be": saved(LOG, {**LOG, "issued_at_utc": "2026-13-01T00:00:00Z"}),
            "line 1: a log needs": saved({"text": "今晚停机"}),
            "UTF-8": saved(LOG, encoding="gbk"),
            "no such file": scratch() / "missing.jsonl",
            "tile game": "demo-week",
        }
        for cause, path in cases.items():
            with self.subTest(cause):
                result = command("read-notes", path)
                self.assertEqual((result.returncode, result.stdout), (1, ""))
                self.assertIn(cause, result.stderr)
        self.assertIn("--utc-offset must be", command("read-notes", saved(LOG), "--utc-offset", "nan").stderr)
