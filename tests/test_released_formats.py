"""What users stored with version 0.1.0 (commit 70afb4a) opens, whole, today.

That commit wrote everything in released/. Only the scenario's path in run.json was then made relative.
"""

import json
import os
import unittest
from pathlib import Path

from challenge.lab.api import compare
from challenge.lab.comparing.page import write_comparison_page
from challenge.paths import KIT_ROOT
from tests.agent_folders import command
from tests.support import kit, scratch

SAMPLES = Path(__file__).with_name("released")
SCENARIO, RUN = SAMPLES / "scenario", SAMPLES / "run"
VARYING = ("_wallclock_seconds", "cpu_seconds", "provenance", "source_sha256", "scenario")  # by the machine


def stored(path):
    return json.loads(path.read_text(encoding="utf-8"))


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
            result = kit(*words, cwd=SAMPLES, env={**os.environ, "PYTHONPATH": str(KIT_ROOT)})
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
