"""From a folder or a bare fibre strategy to a zip that the website takes."""

import json
import unittest
import zipfile

from challenge.lab.api import play_agent
from tests.agent_folders import GREEDY, NARROW_SEARCH, agent_folder, command
from tests.lab_support import written
from tests.support import card, scratch

SECOND_BEST = NARROW_SEARCH + "def choose_pointing(candidates, snapshot, memory):\n    return candidates[:2][-1]\n"
TILE_SCRIPT = """import json, sys
if __name__ == "__main__":
    for line in sys.stdin:
        if json.loads(line)["message_type"] == "decision_request":
            print('{"action": "wait"}')
"""


def run(agent):
    return json.loads(command("run", "--card", card(), "--agent", agent, "--out", scratch(), "--no-replay").stdout)


class Entry(unittest.TestCase):
    def pack(self, folder, *flags):
        self.out = scratch() / "agent.zip"
        return command("pack", "--agent", folder, "--out", self.out, *flags)

    def manifest(self):
        with zipfile.ZipFile(self.out) as archive:
            return json.loads(archive.read("observer.project.json"))

    def test_what_init_writes_is_tried_on_both_games(self):
        result = self.pack(agent_folder())
        self.assertEqual((result.stderr, self.manifest()["run"]), ("", ["python3", "-u", "minimal_agent.py"]))
        self.assertRegex(result.stdout, r"decisions of tiles .*\n.* decisions of fibres ")

    def test_an_agent_for_tiles_alone_packs_and_passes_with_a_warning(self):
        folder = written(TILE_SCRIPT, "agent.py").parent
        for result in (self.pack(folder), command("check", written(GREEDY, "my_strategy.py"))):
            self.assertEqual(result.returncode, 0)
            self.assertIn("the website cannot run this agent", result.stderr)
        self.assertEqual(self.manifest()["run"][-1], "agent.py")

    def test_a_broken_fibre_strategy_is_not_taken_for_a_missing_one(self):
        for source, evidence in (
            ("import os\nos._exit(5)", "status 5"),
            (NARROW_SEARCH + "1 / 0", "ZeroDivisionError"),
        ):
            result = self.pack(agent_folder({"my_fibre_strategy.py": source}))
            self.assertRegex(result.stderr, f"(?s)failed its trial on fibres.*{evidence}")
            self.assertFalse(self.out.exists())

    def test_requirements_get_a_build_step(self):
        self.pack(agent_folder({"requirements.txt": "numpy"}), "--no-trial")
        (step,) = self.manifest()["build"]
        self.assertEqual(
            step[-4:], ["--target", self.manifest()["environment"]["PYTHONPATH"], "-r", "requirements.txt"]
        )

    def test_a_project_that_only_its_own_build_makes_runnable_is_untried(self):
        manifest = {"schema_version": "observer-project-v1", "image": "gcc", "run": ["./bot"], "build": [["make"]]}
        result = self.pack(written(json.dumps(manifest), "observer.project.json").parent)
        self.assertEqual((result.returncode, self.manifest()), (0, manifest))
        self.assertIn("untried on fibres", result.stderr)

    def test_names_that_the_platform_refuses(self):
        folder = agent_folder({"Data.txt": "", "data.txt": ""})
        if len(list(folder.glob("?ata.txt"))) == 2:
            self.assertIn("differ only in case", self.pack(folder, "--no-trial").stderr)
        else:
            self.skipTest("this file system ignores case")

    def test_a_bare_strategy_plays_alike_piped_hosted_and_packed(self):
        strategy = written(SECOND_BEST, "my_fibre_strategy.py")
        piped = run(strategy)
        self.assertEqual((piped["termination_reason"], piped["fallbacks"]), ("survey_complete", 0))
        self.assertEqual(play_agent(strategy, card())["total"], piped["total"])
        self.assertEqual(self.pack(strategy.parent, "--no-trial").stderr, "")
        self.assertEqual(run(self.out)["total"], piped["total"])
        self.assertNotEqual(run(agent_folder())["total"], piped["total"])
