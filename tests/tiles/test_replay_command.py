"""Writing the pages. test_replay_page.py opens them."""

import json
import re
import shutil
import unittest
from pathlib import Path

from challenge.games.tiles.episode import TileEpisode
from challenge.games.tiles.page.replay import write_replay
from challenge.games.tiles.rules import play_decisions
from challenge.games.tiles.rules.decisions import Decision, row_id
from challenge.interface.game import Run, Shown
from challenge.paths import PACKAGE_DIR
from tests.lab_support import played, written
from tests.support import FULL, bundled, generated, kit, scratch, tiny


def data_of(page):
    text = page.read_text(encoding="utf-8")
    return json.loads(re.search(r'<script id="data" type="application/json">(.*?)</script>', text)[1])


class CommandTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.out = scratch() / "greedy"
        cls.summary = json.loads(cls.play("greedy-v1", cls.out).stdout)

    @staticmethod
    def play(agent, out, *flags):
        return kit("run", "--agent", agent, "--scenario", tiny().folder, "--out", out, "--quiet", *flags, check=True)

    def test_a_run_names_its_page_and_the_command_makes_the_same_one(self):
        page = self.out / "decision_replay.html"
        self.assertEqual(self.summary["outputs"]["replay"], str(page.resolve()))
        trace = shutil.copy(self.out / "decisions.csv", scratch() / "mine.csv")
        done = kit("replay", "--scenario", tiny().folder, "--decisions", trace, check=True)
        again = trace.with_name(page.name).resolve()
        self.assertEqual(json.loads(done.stdout), {"replay": str(again), "total": self.summary["total"]})
        live, later = data_of(page), data_of(again)
        live["run"].update(name="mine.csv", termination_reason="")
        self.assertEqual(live, later)

    def test_no_replay_leaves_no_page_not_even_an_earlier_one(self):
        out = shutil.copytree(self.out, scratch() / "out")
        self.assertNotIn("replay", json.loads(self.play("greedy-v1", out, "--no-replay").stdout)["outputs"])
        self.assertFalse((out / "decision_replay.html").exists())

    def test_a_page_that_cannot_be_written_costs_only_a_warning(self):
        out = scratch()
        blocker = f"import os\nos.mkdir({str(out / 'decision_replay.html')!r})\ndef choose_action(*_): return 0\n"
        done = self.play(written(blocker), out)
        self.assertIn("warning: no replay", done.stderr)
        self.assertEqual(json.loads(done.stdout)["total"], self.summary["total"])

    def test_two_runs_are_named_by_what_tells_them_apart(self):
        ours, theirs = (shutil.copytree(self.out, scratch() / side / "seed") for side in ("agent", "vs"))
        page = scratch() / "new" / "both.html"
        kit("replay", ours, "--vs", theirs / "decisions.csv", "--out", page, check=True)
        self.assertEqual(
            [data_of(page)[side]["name"] for side in ("run", "other")],
            ["greedy-v1 (agent/seed)", "greedy-v1 (vs/seed)"],
        )

    def test_hindsight_shows_its_plan_beside_the_run(self):
        words = "--scenario", tiny().folder, "--out", scratch(), "--vs", self.out, "--effort", 1
        summary = json.loads(kit("hindsight", *words, check=True).stdout)
        data = data_of(Path(summary["outputs"]["replay"]))
        totals = [data[side]["score"]["total"] for side in ("run", "other")]
        self.assertEqual(totals, [self.summary["total"], summary["total"]])

    def test_bad_input_gets_one_line_and_loses_nothing(self):
        trace = self.out / "decisions.csv"
        before, lone = trace.read_bytes(), shutil.copy(trace, scratch())
        stranger = shutil.copytree(self.out, scratch() / "stranger")
        (stranger / "score_report.json").write_text('{"score": {"total": 1.5}}')
        for words, cause in (
            ((self.out, "--out", trace), "would replace"),
            ((self.out / "nowhere",), "does not exist"),
            ((lone,), "add --scenario"),
            ((self.out / "agent.log", "--scenario", tiny().folder), "agent.log, line 1"),
            ((self.out, "--vs", stranger), "the --scenario that the run was played on"),
        ):
            with self.subTest(cause):
                done = kit("replay", *words)
                self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (1, "", 1), done.stderr)
                self.assertIn(cause, done.stderr)
        self.assertEqual(trace.read_bytes(), before)

    def test_every_asset_is_part_of_a_page(self):
        templates = "".join(path.read_text(encoding="utf-8") for path in PACKAGE_DIR.glob("**/assets/*.html"))
        sources = {path.name for pattern in ("*.css", "*.js") for path in PACKAGE_DIR.glob(f"**/assets/{pattern}")}
        self.assertEqual(set(re.findall(r'"(\w+\.(?:css|js))"', templates)), sources)


class SizeTest(unittest.TestCase):
    def megabytes(self, survey):
        page = scratch() / "page.html"
        write_replay(page, Shown(Run(TileEpisode(survey)), "test"))
        return page.stat().st_size / 1e6

    def test_a_season_with_a_long_new_reason_for_every_slot_fits_in_3_mb(self):
        season = bundled("dev-reference")
        waits = (Decision(row_id(n), s.slot_id, "wait", reason=f"{n} " * 500) for n, s in enumerate(season.slots))
        self.assertLess(self.megabytes(play_decisions(season, waits)), 3)

    @unittest.skipUnless(FULL, "plays 1,600 tiles for 30 nights")
    def test_a_crowded_month_fits_in_10_mb(self):
        self.assertLess(
            self.megabytes(played("greedy-v1", generated(days=30, tiles_per_region=200)).episode.survey), 10
        )
