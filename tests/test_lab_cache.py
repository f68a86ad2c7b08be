"""What is cached is used again only if it is whole, and if nothing but the agent and the scenario decided it."""

import json
import os
import shutil
import unittest
import warnings
from unittest import mock

from challenge.formats import digests
from challenge.games import GAMES
from challenge.games.fibres.cards.bundled import bundled_folder
from challenge.lab.api import AgentWarning, compare, find_contestant
from challenge.lab.store.cache import Store, generate_case
from challenge.lab.store.digests import run_key
from tests.lab_support import calm, written
from tests.support import FULL, card, scratch

# It waits out a card. While the file TROUBLE exists it first does what that says.
AGENT = """
    import json, os, sys, time
    if os.path.exists({trouble!r}):
        exec(open({trouble!r}).read())
    for line in sys.stdin:
        if (message := json.loads(line))["message_type"] == "decision_request":
            envelope = {{key: message[key] for key in ("protocol_version", "decision_sequence")}}
            print(json.dumps({{**envelope, "message_type": "decision_response", "action": "finish"}}), flush=True)
"""
FAILED_CALL = {"model_log": "call", "failed": True, "stage": "read", "now_utc": "", "cause": "HTTP 503", "detail": ""}


def compared(agent, vs, folder, cache):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", AgentWarning)
        return compare(agent, vs, [folder], cache=cache)


class Runs(unittest.TestCase):
    def setUp(self):
        self.cache, self.trouble = scratch(), scratch() / "trouble"
        self.agent = written(AGENT.format(trouble=str(self.trouble)), "agent.py")

    def play(self, folder):
        return compared(self.agent, "fibre-idle-v1", folder, self.cache)

    @unittest.skipUnless(FULL, "waits for a clock")
    def test_one_whose_real_time_ran_out_is_played_again(self):
        config = shutil.copytree(card(), scratch() / "card") / "config" / "v4_scenario.json"
        settings = json.loads(config.read_text())
        settings["limits"]["global_wallclock_seconds"] = 1
        config.write_text(json.dumps(settings))
        self.trouble.write_text("time.sleep(100)")
        spoiled = self.play(config.parents[1])
        self.assertIn("global_wallclock_expired", spoiled["seeds"][0]["flags"]["agent"])
        self.trouble.unlink()
        self.play(config.parents[1])
        self.assertEqual(sum("agent.py" in log.read_text() for log in self.cache.glob("runs/*/agent.log")), 2)

    def test_one_whose_model_failed_has_a_caveat_and_is_played_again(self):
        self.trouble.write_text(f"open(os.environ['MODEL_LOG'], 'w').write({json.dumps(FAILED_CALL)!r} + '\\n')")
        self.assertIn("1 of 1 calls failed", " ".join(self.play(card())["caveats"]))
        self.trouble.unlink()
        self.assertEqual([self.play(card())["runs_played"] for _ in range(2)], [1, 0])

    def test_a_damaged_one_is_played_again(self):
        def played():
            return compared("greedy-v1", "greedy-v1", calm(tiles_per_region=1).folder, self.cache)["runs_played"]

        self.assertEqual([played(), played()], [1, 0])
        for name, damage in (("run.json", lambda path: path.write_text("")), ("decisions.csv", os.unlink)):
            damage(max(self.cache.glob(f"runs/*/{name}")))
            self.assertEqual([played(), played()], [1, 0], name)


class Keys(unittest.TestCase):
    def test_an_edit_of_any_source_of_the_kit_changes_the_key_of_runs_and_of_scenarios(self):
        copy = scratch()
        agent, case, store = find_contestant("greedy-v1"), GAMES["tiles"].cases("short", False)[0], Store(scratch())
        ungenerated = mock.patch("challenge.games.fibres.cards.bundled.generate_sealed")
        with mock.patch.object(digests, "PACKAGE_DIR", copy), ungenerated:
            seen = set()
            for name in ("games/fibres/game.py", "agents/constants.py", "formats/files.py", "new/room.py"):
                written("# edited", name, copy)
                seen |= {run_key(agent, "", False), store.scenario_folder(GAMES["tiles"], case), bundled_folder("v4-a")}
        self.assertEqual(len(seen), 4 * 3)

    def test_an_edited_scenario_is_left_alone_and_generated_again(self):
        game, store = GAMES["tiles"], Store(scratch())
        case = game.cases("harsh", False)[0]

        def suites():
            if not (folder := store.scenario_folder(game, case)).exists():
                generate_case(case, folder)
            return folder / game.marker

        with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(scratch())):
            for find in (suites, lambda: bundled_folder("v4-demo") / GAMES["fibres"].marker):
                path = find()
                self.assertEqual(find(), path)
                path.write_bytes((original := path.read_bytes()) + b" ")
                self.assertEqual((find().read_bytes(), path.read_bytes()), (original, original + b" "))
