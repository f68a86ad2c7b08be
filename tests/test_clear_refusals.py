"""Mistakes that a command names at once, and harmless spellings that it takes."""

import csv
import errno
import json
import os
import subprocess
import sys
import tempfile
import unittest
from datetime import date
from importlib.util import find_spec
from unittest import mock

from challenge.agents.manifest import python_manifest
from challenge.formats.errors import KitError
from challenge.formats.timestamps import parse_utc
from challenge.games.fibres.cards.designs import changed, spec_of
from challenge.games.fibres.cards.generate.draft import draw_card
from challenge.games.fibres.cards.load import load_card
from challenge.lab.api import Env, compare
from challenge.world.nights import Twilight
from challenge.world.sky import LunarModel, Sky
from tests.agent_folders import GREEDY, NARROW_SEARCH, command
from tests.fibres.cards import EVENTFUL, copy_of
from tests.lab_support import ANYWHERE, written
from tests.support import card, kit, scratch, tiny
from tests.test_released_formats import CARD, CARD_RUN, RUN, SCENARIO
from tests.test_run_agent_forms import folder_of
from tests.test_run_bad_agents import eventually

WAITER = 'import sys\nsys.stdin.readline()\nfor _ in sys.stdin:\n    print(\'{"action": "wait"}\', flush=True)\n'


def run(agent, scenario=None, out=None):
    words = ("--scenario", scenario or tiny().folder, "--out", out or scratch(), "--no-replay", "--quiet")
    return command("run", "--agent", agent, *words, "--nights", 1)


class Agents(unittest.TestCase):
    def with_manifest(self, **changes):
        manifest = {key: value for key, value in {**python_manifest("a.py"), **changes}.items() if value is not None}
        return folder_of({"observer.project.json": json.dumps(manifest), "a.py": WAITER, "src/a.py": WAITER})

    def test_a_manifest_that_the_platform_refuses_is_not_checked_or_packed_and_runs_with_a_warning(self):
        for change, cause in (
            *(({"working_directory": each}, "write 'src'") for each in ("./src", "src/")),
            ({"working_directory": ""}, "write '.'"),
            ({"image": "registry.example/python:3"}, "an image from 'registry.example'"),
            ({"run": ["-u", "a.py"]}, "starts with -"),
        ):
            folder = self.with_manifest(**change)
            for refused in (command("check", folder), command("pack", "--agent", folder, "--out", scratch() / "a.zip")):
                self.assertEqual((refused.returncode, refused.stderr.count("\n")), (1, 1), refused.stderr)
                self.assertRegex(refused.stderr, f"^error: .*observer.project.json: the platform refuses .*{cause}")
            self.assertRegex(run(folder).stderr, f"^warning: .*{cause}")

    def test_a_manifest_that_the_platform_takes_is_taken(self):
        for change in ({"schema_version": None, "protocol": "jsonl"}, {"image": "ghcr.io/a/b:1"}, {"image": "a/b:1"}):
            result = run(self.with_manifest(**change))
            self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_hook_in_the_other_games_file_is_pointed_out(self):
        pointing = "def choose_pointing(*_):\n    return 0\n"
        for files, warning in (
            ({"my_strategy.py": GREEDY + pointing}, "defines choose_pointing, .*move it to my_fibre_strategy.py"),
            ({"my_strategy.py": GREEDY, "my_fibre_strategy.py": GREEDY}, "choose_action, .*move it to my_strategy.py"),
            ({"my_strategy.py": GREEDY + pointing, "my_fibre_strategy.py": "from my_strategy import *"}, "^$"),
        ):
            self.assertRegex(run(folder_of(files)).stderr, warning)

    def test_the_pace_of_a_short_check_is_not_passed_off_as_a_seasons(self):
        shown = command("check", "fibre-idle-v1", "--scenario", card()).stdout
        self.assertRegex(shown, r"several times that\n +to measure it, add --scenario v4-b")


class Folders(unittest.TestCase):
    def test_a_second_command_is_refused_while_a_run_writes_to_the_folder(self):
        out, gate = scratch(), scratch() / "gate"
        agent = written(f"import os, time\nwhile not os.path.exists({str(gate)!r}):\n    time.sleep(0.01)\n{WAITER}")
        words = ["run", "--agent", agent, "--scenario", tiny().folder, "--out", out, "--no-replay", "--quiet"]
        with subprocess.Popen(
            [sys.executable, "-m", "challenge", *words], env=ANYWHERE, stdout=subprocess.PIPE
        ) as first:
            try:
                self.assertTrue(eventually((out / "agent.log").exists))
                second = run("greedy-v1", out=out)
                with self.assertRaisesRegex(KitError, "another command is writing"):
                    compare("greedy-v1", suite=[tiny().folder], out=out, cache=scratch())
            finally:
                gate.touch()
            self.assertEqual(json.load(first.stdout)["termination_reason"], "survey_complete")
        self.assertEqual((second.returncode, second.stdout), (1, ""))
        self.assertIn(f"another command is writing to {out}", second.stderr)
        self.assertEqual(run("greedy-v1", out=out).returncode, 0)

    def test_a_full_disk_names_the_temporary_folder(self):
        with mock.patch("pathlib.Path.write_bytes", side_effect=OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))):
            self.assertIn(tempfile.gettempdir(), command("check", "greedy-v1", "--scenario", SCENARIO).stderr)

    def test_runs_of_different_games_are_not_shown_together(self):
        for one, scenario, other, game in ((RUN, SCENARIO, CARD_RUN, "fibres"), (CARD_RUN, CARD, RUN, "tiles")):
            result = command("replay", one, "--scenario", scenario, "--vs", other, "--out", scratch())
            self.assertIn(f"{other} is a run of {game}, and", result.stderr)


class Cards(unittest.TestCase):
    def renamed(self, *names):
        folder = copy_of(load_card(card()))
        with (folder / "public/targets.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        with (folder / "public/targets.csv").open("w", encoding="utf-8", newline="") as file:
            named = ([names[index % len(names)].format(index), *row[1:]] for index, row in enumerate(rows))
            csv.writer(file).writerows([header, *named])
        return folder

    def test_targets_may_have_their_catalogue_names(self):
        names = ("NGC {}", "J0123+{}", "目标{}", 'M {}, "</script>"')
        folder, out = self.renamed(*names), scratch()
        words = ("--agent", written(NARROW_SEARCH, "my_fibre_strategy.py"), "--scenario", folder, "--out", out)
        self.assertEqual(command("run", *words, "--quiet").stderr, "")
        with (out / "observations.csv").open(encoding="utf-8", newline="") as file:
            observed = {row["target_id"] for row in csv.DictReader(file)}
        self.assertLessEqual(observed, set(load_card(folder).target_indices))
        self.assertEqual({name[0] for name in observed}, set("NJ目M"))
        self.assertNotIn('</script>\\"', (out / "decision_replay.html").read_text(encoding="utf-8"))
        self.assertIn(min(observed), kit("inspect", out, "--target", min(observed)).stdout)

    def test_a_name_that_a_spreadsheet_would_run_is_refused(self):
        for name in ("=A{}", "+{}", "-{}", "@{}", "a\n{}", "x" * 64 + "{}"):
            with self.assertRaisesRegex(KitError, r"targets.csv, line \d: target_id is .* must be a name"):
                load_card(self.renamed(name))

    def test_a_time_may_end_in_any_usual_spelling_of_its_zone(self):
        endings = ("02:45:00Z", "02:45:00+0000", "02:45:00+00", "02:45:00.000Z", "10:45:00+08:00", "01:15:00-0130")
        self.assertEqual({parse_utc(f"2026-09-08T{each}") for each in endings}, {1788835500})

    def test_settings_that_give_no_playable_card_are_refused_with_the_cause(self):
        brief = {"exposure": {"min_duration_seconds": 1, "max_duration_seconds": 1}, "nights": 10}
        with self.assertRaisesRegex(KitError, "allow longer exposures"):
            draw_card(spec_of("brief", 1, changed(EVENTFUL, brief)))

    def test_a_site_with_no_night_or_no_day_is_named_as_such(self):
        for latitude_deg, cause in ((-89, "never sinks below .* polar summer"), (89, "stays below .* polar night")):
            twilight = Twilight(Sky(latitude_deg, 0.0, LunarModel(*[1.0] * len(LunarModel._fields))), 0.0, -18.0)
            with self.assertRaisesRegex(KitError, cause):
                twilight.dusk_and_dawn(date(2026, 12, 20))


class Number:
    """As NumPy's scalars are: no int, but convertible to one."""

    def __init__(self, value):
        self.tolist = lambda: value


class Actions(unittest.TestCase):
    def check_taken(self, whole, real):
        env = Env(card())
        target_id = env.reset()[1]["targets"]["rows"][0][0]
        look = {"pointing": {"alt_deg": real(60.0), "az_deg": real(10.0)}, "assignments": {whole(3): target_id}}
        *_, info = env.step({"action": "observe", **look, "duration_seconds": whole(300), "program": "DARK"})
        self.assertEqual((info["error"], env.snapshot()["last_result"]["action"]), ("", "observe"))

    def test_numbers_of_other_types_are_numbers(self):
        self.check_taken(Number, Number)

    @unittest.skipUnless(find_spec("numpy"), "needs NumPy")
    def test_numpys_are(self):
        import numpy

        self.check_taken(numpy.int64, numpy.float32)
