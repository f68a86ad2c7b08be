"""run, score and make-scenario as a user types them."""

import json
import os
import signal
import subprocess
import sys
import unittest
from unittest import mock

from challenge.formats.errors import KitError
from challenge.games.tiles.scenario.generate.folder import generate_scenario
from challenge.games.tiles.scenario.load import load_scenario
from challenge.games.tiles.scenario.replace import replacing_scenario
from challenge.paths import KIT_ROOT
from tests.agent_folders import command
from tests.support import copy_of, kit, scratch, tiny

HEADER = "decision_id,slot_id,action,tile_id,program,request_id,reason\n"
RELEASED = KIT_ROOT / "tests" / "released"
SMALL = "--days", 2, "--tiles-per-region", 1


def script(name, *words, cwd=KIT_ROOT):
    command = [sys.executable, KIT_ROOT / name, *map(str, words)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")


class Commands(unittest.TestCase):
    def test_generate_play_and_score_from_another_folder(self):
        here = scratch() / "with spaces é"
        here.mkdir()
        made = script("make_scenario.py", "--out", "sky", "--seed", 5, "--coverage-weight", 0.35, *SMALL, cwd=here)
        summary = json.loads(made.stdout)
        self.assertEqual([summary[key] for key in ("scenario_id", "n_nights", "n_tiles")], ["sky-seed-5", 2, 8])

        run = script(
            "local_runner.py", "--scenario", "sky", "--agent", "greedy-v1", "--keep-initial-publication", cwd=here
        )
        summary, out = json.loads(run.stdout), here / "run_output"
        self.assertEqual((run.returncode, summary["termination_reason"]), (0, "survey_complete"))
        self.assertGreater(summary["coverage_bonus"], 0)
        self.assertRegex(run.stderr, r"night 2/2  tiles \d/8  score before settlement")
        self.assertEqual(summary["outputs"]["decisions"], str((out / "decisions.csv").resolve()))
        workflow = json.loads((out / "workflow_result.json").read_text())
        self.assertEqual(workflow["initial_publication"]["tile_catalog"]["tile_count"], 8)

        scored = script("score_decisions.py", "--scenario", "sky", "--decisions", "run_output/decisions.csv", cwd=here)
        self.assertEqual((json.loads(scored.stdout)["score"]["total"], scored.stderr), (summary["total"], ""))
        report = json.loads((out / "score_report.json").read_text())
        del report["input_sha256"]
        self.assertEqual({**report, "termination_reason": "survey_complete"}, workflow["score_report"])

    def test_the_agents_environment(self):
        folder = scratch()
        (folder / "main.py").write_text("import json, os\njson.dump(dict(os.environ), open('seen.json', 'w'))")
        (folder / ".env").write_text("MODEL_NAME=mine\nHOME=elsewhere\n")
        words = "run", "--agent", folder, "--scenario", tiny().folder, "--out", folder / "out", "--wallclock", 12.5
        result = kit(*words, "--no-replay", env={**os.environ, "PRIVATE": "1"})
        seen = json.loads((folder / "seen.json").read_text())
        names = "MODEL_NAME", "SAC_SCENARIO", "SAC_WALLCLOCK_SECONDS", "PARTICIPANT_PROTOCOL", "PRIVATE"
        self.assertEqual(list(map(seen.get, names)), ["mine", "test-1", "12", "participant-agent-protocol-v1", None])
        self.assertEqual(seen["HOME"], str((folder / "out" / "scratch").resolve()))
        self.assertEqual(
            (result.returncode, json.loads(result.stdout)["termination_reason"]), (2, "agent_initialization_error")
        )

    def test_the_agent_in_the_protocol_page_plays_to_the_end(self):
        folder, page = scratch(), (KIT_ROOT / "docs" / "tiles" / "protocol.md").read_text(encoding="utf-8")
        (folder / "main.py").write_text(page.split("```python")[1].split("```")[0])
        result = kit("run", "--agent", folder, "--scenario", tiny().folder, "--out", folder / "out", "--no-replay")
        self.assertEqual(json.loads(result.stdout)["termination_reason"], "survey_complete")

    def test_a_trace_of_another_scenario_is_scored_with_a_warning(self):
        trace = scratch() / "decisions.csv"
        trace.write_text(HEADER + "D1,N20260907-S001,wait,,,,\n")
        result = kit("score", "--scenario", tiny().folder, "--decisions", trace)
        self.assertEqual(
            (result.returncode, json.loads(result.stdout)["score"]["penalties"]["invalid_action"]), (0, 100)
        )
        self.assertRegex(result.stderr, "^warning: .*N20260907-S001.*another scenario")

    def test_bad_input_gets_one_line(self):
        new, trace = scratch() / "new", scratch() / "decisions.csv"
        trace.write_text(HEADER)
        for words, status, message in (
            (("run", "--scenario", "nowhere"), 1, "not a scenario.*demo-week"),
            (("run", "--agent", "nobody"), 1, "no agent nobody.*greedy-v1"),
            (("run", "--wallclock", "nan"), 1, "--wallclock must be"),
            (("run", "--pace", 9), 2, "--pace.*--help"),
            (("score", "--scenario", tiny().folder, "--decisions", new), 1, "no such file"),
            (("score", "--scenario", tiny().folder, "--decisions", trace, "--out", trace), 1, "would replace"),
            (("make-scenario", "--out", new), 1, "--seed is needed"),
            (("make-scenario", "--out", tiny().folder, "--seed", 1), 1, "--force"),
            (("make-scenario", "--out", new, "--seed", 1, "--days", 10**9), 1, "1 to 3660"),
            (("make-scenario", "--out", new, "--seed", 1, "--tiles-per-region", 9000), 1, "limit of 20,000"),
            (("make-scenario", "--out", new, "--seed", 1, "--start-date", "5/10/2026"), 1, "such as 2026-10-05"),
        ):
            with self.subTest(words):
                result = (kit if status == 2 else command)(*words)  # argparse ends the process
                self.assertEqual((result.returncode, result.stdout), (status, ""))
                self.assertRegex(result.stderr, f"^error: .*{message}.*\n$")
        self.assertFalse(new.exists())


class Force(unittest.TestCase):
    def force(self, out, **options):
        return script("make_scenario.py", "--out", out, "--seed", 9, "--force", *SMALL, **options)

    def test_it_replaces_a_scenario_whole(self):
        folder = copy_of(tiny("finals-preview"))
        self.assertEqual(self.force(folder).returncode, 0)
        scenario = load_scenario(folder)
        self.assertEqual((scenario.scenario_id, scenario.anomaly_tags), ("scenario-seed-9", frozenset()))
        self.assertEqual(list(folder.parent.iterdir()), [folder])

    def test_it_spares_the_current_folder_and_other_files(self):
        folder = copy_of(tiny())
        self.assertIn("current folder", self.force(".", cwd=folder).stderr)
        (folder / "config" / "thesis.txt").write_text("mine")
        self.assertIn("thesis.txt", self.force(folder).stderr)
        self.assertEqual(load_scenario(folder).scenario_id, "test-1")

    def test_a_failure_keeps_the_old_scenario(self):
        folder = copy_of(tiny())
        with self.assertRaises(KitError), replacing_scenario(folder) as staging:
            (staging / "half").write_text("")
            raise KitError("the disk is full")
        self.assertEqual((load_scenario(folder).scenario_id, list(folder.parent.iterdir())), ("test-1", [folder]))


@unittest.skipIf(sys.platform == "win32", "needs SIGTERM, and pipes that break")
class EarlyEnds(unittest.TestCase):
    def test_a_reader_that_leaves_gets_no_complaint(self):
        for words in (("compare", "--list"), ("inspect", RELEASED / "run", "--scenario", RELEASED / "scenario")):
            reader, writer = os.pipe()
            os.close(reader)
            result = kit(*words, capture_output=False, stdout=writer, stderr=subprocess.PIPE)
            os.close(writer)
            self.assertEqual((result.returncode, result.stderr), (141, ""))

    def test_sigterm_leaves_the_old_scenario_and_nothing_else(self):
        folder = copy_of(tiny())
        with mock.patch(
            f"{generate_scenario.__module__}.write_manifest", lambda *_: signal.raise_signal(signal.SIGTERM)
        ):
            result = command("make-scenario", "--out", folder, "--force", "--seed", 9, *SMALL)
        self.assertEqual((result.returncode, list(folder.parent.iterdir())), (130, [folder]))
        self.assertEqual(load_scenario(folder).scenario_id, "test-1")
