"""The hindsight command, as a user runs it."""

import json
import os
import unittest

from tests.support import generated, kit, scratch, tiny


class HindsightCommandTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.scenario, cls.run_dir, cls.out = tiny().folder, scratch(), scratch() / "plan"
        kit("run", "--scenario", cls.scenario, "--agent", "greedy-v1", "--out", cls.run_dir, "--quiet", check=True)
        cls.result = cls.hindsight("--out", cls.out, "--vs", cls.run_dir, check=True)
        cls.summary = json.loads(cls.result.stdout)

    @classmethod
    def hindsight(cls, *words, **options):
        return kit("hindsight", "--scenario", cls.scenario, "--effort", 1, *words, **options)

    def assert_refused(self, result, cause):
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertRegex(result.stderr, f"(?m)^error: .*{cause}")
        self.assertNotIn("Traceback", result.stderr)

    def test_the_ordinary_scorer_gives_the_plan_the_printed_total(self):
        words = "--scenario", self.scenario, "--decisions", self.out / "decisions.csv", "--out", scratch() / "r.json"
        self.assertEqual(json.loads(kit("score", *words, check=True).stdout)["score"]["total"], self.summary["total"])
        self.assertLessEqual(self.summary["total"], self.summary["upper_bound"])
        self.assertEqual(json.loads((self.out / "hindsight.json").read_text()), self.summary)
        self.assertIn("scoring every start", self.result.stderr)

    def test_the_losses_add_up_to_the_distance_from_the_run(self):
        versus, stored = self.summary["vs"], json.loads((self.run_dir / "score_report.json").read_text())
        self.assertEqual(versus["total"], stored["score"]["total"])
        self.assertGreater(versus["distance"], 0)
        self.assertAlmostEqual(sum(versus["losses"].values()), self.summary["total"] - versus["total"], places=4)

    def test_inspect_reads_the_folder_as_a_run(self):
        self.assertIn(f"{self.summary['total']:,.2f}", kit("inspect", self.out, check=True).stdout)

    def test_a_quiet_second_plan_is_the_same(self):
        out = scratch()
        result = self.hindsight("--out", out, "--quiet", env={**os.environ, "PYTHONHASHSEED": "7"}, check=True)
        self.assertEqual(result.stderr, "")
        self.assertEqual((out / "decisions.csv").read_bytes(), (self.out / "decisions.csv").read_bytes())

    def test_the_finals_are_refused(self):
        out = scratch() / "plan"
        self.assert_refused(kit("hindsight", "--scenario", "finals-preview", "--out", out), "has the finals rules")
        self.assertFalse(out.exists())

    def test_the_run_is_never_overwritten(self):
        before = (self.run_dir / "decisions.csv").read_bytes()
        self.assert_refused(self.hindsight("--out", self.run_dir, "--vs", self.run_dir), "would replace the run")
        self.assertEqual((self.run_dir / "decisions.csv").read_bytes(), before)

    def test_bad_flags_are_refused(self):
        other = generated(seed=2, tiles_per_region=1).folder
        for words, cause in (
            (("--effort", 0), "from 1 to 100"),
            (("--vs", scratch()), "has no decisions.csv"),
            (("--vs", self.run_dir, "--scenario", other), "the --scenario that the run was played on"),
        ):
            with self.subTest(cause):
                self.assert_refused(self.hindsight("--out", scratch(), *words), cause)
