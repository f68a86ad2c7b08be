"""What users stored with a released version opens, whole, today.

Commit 70afb4a wrote scenario/, run/ and comparison.json in released/, and commit e7dd383 wrote the rest. Paths were
then made relative, and each export was cut to its first two records and its last.
"""

import json
import unittest
from pathlib import Path

from challenge.lab.api import compare
from challenge.lab.comparing.page import write_comparison_page
from tests.agent_folders import command
from tests.lab_support import written
from tests.support import FULL, kit, scratch

SAMPLES = Path(__file__).with_name("released")
SCENARIO, RUN = SAMPLES / "scenario", SAMPLES / "run"
CARD, CARD_RUN = SAMPLES / "card", SAMPLES / "card_run"
VARYING = ("_wallclock_seconds", "cpu_seconds", "provenance", "source_sha256", "scenario", "address")  # by the machine


def stored(path):
    return json.loads(path.read_text(encoding="utf-8"))


def records(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


class ReleasedFormats(unittest.TestCase):
    def assert_keeps(self, new, old, place=""):
        """Everything in `old` is in `new`, which may have further keys."""
        if isinstance(old, dict):
            for key, value in old.items():
                self.assertIn(key, new, place)
                if not key.endswith(VARYING):
                    self.assert_keeps(new[key], value, f"{place}/{key}")
        elif isinstance(old, list):
            self.assertEqual(len(new), len(old), place)
            for ours, theirs in zip(new, old):
                self.assert_keeps(ours, theirs, place)
        else:
            self.assertEqual(new, old, place)

    def test_the_scenario_and_the_trace_give_the_stored_report(self):
        out, ending = scratch() / "report.json", ("--termination-reason", "survey_complete")
        result = command("score", "--scenario", SCENARIO, "--decisions", RUN / "decisions.csv", "--out", out, *ending)
        self.assertEqual((result.stderr, out.read_bytes()), ("", (RUN / "score_report.json").read_bytes()))

    def test_the_run_is_inspected_and_replayed(self):
        total = stored(RUN / "score_report.json")["score"]["total"]
        for words in (("inspect", "run", "--json"), ("replay", "run", "--out", scratch())):
            result = kit(*words, cwd=SAMPLES)
            self.assertEqual((result.stderr, json.loads(result.stdout)["total"]), ("", total))

    def test_a_run_of_today_writes_all_that_was_written_then(self):
        out = scratch()
        command("run", "--scenario", SCENARIO, "--agent", "greedy-v1", "--out", out, "--no-replay")
        self.assertEqual((out / "decisions.csv").read_bytes(), (RUN / "decisions.csv").read_bytes())
        for name in ("workflow_result.json", "run.json"):
            self.assert_keeps(stored(out / name), stored(RUN / name), name)

    def test_the_comparison_has_its_page_and_comes_out_the_same(self):
        old, page = stored(SAMPLES / "comparison.json"), scratch() / "comparison.html"
        write_comparison_page(page, old, "agent-observer")
        self.assertIn(str(old["mean_difference"]), page.read_text(encoding="utf-8"))
        self.assert_keeps(compare("random-v1", suite=[SCENARIO], cache=scratch()), old)

    def test_the_card_and_its_trace_give_the_stored_report(self):
        out = scratch() / "report.json"
        result = command("score", "--scenario", CARD, "--decisions", CARD_RUN / "actions.jsonl", "--out", out)
        self.assertEqual(result.stderr, "")
        self.assert_keeps(stored(out), stored(CARD_RUN / "score_report.json"))

    def test_a_cards_run_is_inspected_and_replayed_with_its_notes_and_its_models_log(self):
        shown = kit("inspect", "card_run", cwd=SAMPLES)
        self.assertEqual(shown.stderr, "")
        self.assertIn(f"{stored(CARD_RUN / 'score_report.json')['total']:,.2f}", shown.stdout)
        self.assertRegex(shown.stdout, r"(?s)true-facts: 2 calls.*closure.*terrain.*sector.*2026-10-03T03:00:00Z")
        result = command("replay", CARD_RUN, "--scenario", CARD, "--out", page := scratch() / "page.html")
        self.assertEqual(result.stderr, "")
        for text in ("true-facts", "V4NOTE0001"):
            self.assertIn(text, page.read_text(encoding="utf-8"))

    def test_the_models_log_can_be_given_to_todays_agent(self):
        words = ("--scenario", CARD, "--replay-model", CARD_RUN, "--set", "pace.MAX_STEPS_PER_DECISION=500")
        summary = json.loads(command("run", *words, "--out", scratch(), "--no-replay", "--nights", 1).stdout)
        self.assertEqual((summary["termination_reason"], summary["fallbacks"]), ("trace_complete", 0))

    def test_an_export_of_today_has_all_that_was_exported_then(self):
        for run, scenario, name in ((RUN, SCENARIO, "export.jsonl"), (CARD_RUN, CARD, "card_export.jsonl")):
            command("export", run, "--scenario", scenario, "--out", out := scratch() / name)
            first, second, *_, last = records(out)
            self.assert_keeps([first, second, last], records(SAMPLES / name), name)

    def test_the_log_of_experiments_is_listed_and_added_to(self):
        log = scratch() / "experiments.jsonl"
        log.write_bytes((SAMPLES / log.name).read_bytes())
        kit("compare", "--agent", "greedy-v1", "--suite", SCENARIO, "--log", log)
        *old, _ = json.loads(command("log", "--log", log, "--json").stdout)["experiments"]
        self.assertEqual(old, records(SAMPLES / log.name))
        for flags in ((), ("--markdown",)):
            listed = command("log", "--log", log, *flags)
            self.assertRegex(listed.stdout + listed.stderr, r"(?s)\+116\.54 %.*-4\.56 %.*\+0\.00 %[^\n]*\n$")

    def test_the_tunings_confirmation_has_its_page(self):
        old, page = stored(SAMPLES / "tuning.json")["confirmation"], scratch() / "comparison.html"
        write_comparison_page(page, old, "agent-observer")
        self.assertIn(str(old["mean_difference"]), page.read_text(encoding="utf-8"))

    @unittest.skipUnless(FULL, "generates four scenarios, and plays twelve runs")
    def test_the_tuning_comes_out_the_same(self):
        words = ("--param", "GOOD_QUALITY=0.0:1.0", "--trials", 3, "--suite", "short", "--limit", 2, "--json")
        folder = written((SAMPLES / "patient.py").read_text(encoding="utf-8"), "patient.py").parent
        result = kit("tune", "--agent", "patient.py", *words, cwd=folder)
        self.assert_keeps(json.loads(result.stdout), stored(SAMPLES / "tuning.json"))
