"""The hindsight command on a card, as a user runs it."""

import json
import os
import unittest

from tests.fibres.cards import eventful
from tests.support import FULL, kit, scratch


class HindsightOnACard(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.card, cls.run_dir, cls.out = eventful().folder, scratch(), scratch() / "plan"
        words = "--agent", "fibre-greedy-v1", "--nights", 1, "--out", cls.run_dir, "--quiet", "--no-replay"
        kit("run", "--scenario", cls.card, *words, check=True)
        cls.summary = json.loads(cls.hindsight("--out", cls.out, "--vs", cls.run_dir, check=True).stdout)

    @classmethod
    def hindsight(cls, *words, **options):
        return kit("hindsight", "--scenario", cls.card, "--effort", 1, *words, **options)

    def test_the_ordinary_scorer_gives_the_plan_the_printed_total(self):
        words = (
            "--scenario",
            self.card,
            "--decisions",
            self.summary["outputs"]["actions"],
            "--out",
            scratch() / "r.json",
        )
        self.assertEqual(json.loads(kit("score", *words, check=True).stdout)["total"], self.summary["total"])
        self.assertLessEqual(self.summary["total"], self.summary["upper_bound"])
        self.assertEqual(json.loads((self.out / "hindsight.json").read_text()), self.summary)
        self.assertTrue(all(map(os.path.isfile, self.summary["outputs"].values())))

    def test_the_losses_add_up_to_the_distance_from_the_run(self):
        versus, stored = self.summary["vs"], json.loads((self.run_dir / "score_report.json").read_text())
        self.assertEqual(versus["total"], stored["total"])
        self.assertEqual(len(versus["missed_required"]), stored["counts"]["required_missing"])
        self.assertGreater(versus["distance"], 0)
        self.assertAlmostEqual(sum(versus["losses"].values()), self.summary["total"] - versus["total"], places=4)

    def test_inspect_gives_a_missed_target_the_same_best_exposure(self):
        missed = self.summary["vs"]["missed_required"][0]
        text = kit("inspect", self.run_dir, "--target", missed["target_id"], check=True).stdout
        self.assertIn(f"{missed['possible_seconds']:,} s from {missed['possible_start_utc']}", text)

    def test_the_runs_trace_is_never_overwritten(self):
        result = self.hindsight("--out", self.run_dir, "--vs", self.run_dir / "actions.jsonl")
        self.assertRegex(result.stderr, "(?m)^error: .*would replace the run")

    @unittest.skipUnless(FULL, "it plans again")
    def test_a_second_plan_is_the_same(self):
        out, env = scratch(), {**os.environ, "PYTHONHASHSEED": "7"}
        self.hindsight("--out", out, "--vs", self.run_dir, env=env, check=True)
        self.assertEqual((out / "actions.jsonl").read_bytes(), (self.out / "actions.jsonl").read_bytes())
