import os
import sys
import unittest

from challenge.formats.errors import KitError
from challenge.games.tiles.repertoire import count_kinds
from challenge.lab.api import find_contestant, play_agent
from challenge.paths import AGENT_DIR
from tests.lab_support import GREEDY, calm, played, trace, written
from tests.support import generated

# It tells all that it is given in its reason, keeps state in the module, and then wrecks its arguments.
VANDAL = """
    import hashlib, json, os
    calls = []

    def wreck(value):
        if isinstance(value, (dict, list)):
            for inner in list(value.values() if isinstance(value, dict) else value):
                wreck(inner)
            value.clear()

    def choose_action(candidates, snapshot, memory):
        calls.append(os.environ["SAC_WALLCLOCK_SECONDS"])
        seen = hashlib.sha256(json.dumps([candidates, snapshot, calls], sort_keys=True).encode()).hexdigest()
        answer = {**candidates[len(calls) % len(candidates)], "reason": seen}
        snapshot["score_config"]["program_bonus"]["DARK"] += 0.01
        del snapshot["score_config"], snapshot["scoring_contract"]
        wreck(candidates)
        wreck(memory.pop("later", None))  # the finals' detector still reads these two after this call
        memory["later"] = [snapshot["cursor"], snapshot["weekly"]]
        wreck([value for key, value in snapshot.items() if key not in ("cursor", "weekly")])
        return answer if len(calls) % 5 else None
"""
TUNABLE = """\ufeffNOTE = "é"; LOW, HIGH = 1, 2\r
    SCALE: float = (\r
        3  # over two lines\r
    )\r
    DERIVED = SCALE * HIGH\r
    ON = True\r
    def choose_action(candidates, snapshot, memory, note=NOTE):\r
        return {**candidates[0], "reason": f"{note} {LOW} {DERIVED} {ON} {choose_action.__code__.co_firstlineno}"}\r
""".replace("\n    ", "\n")


def reasons(run):
    return [row.reason for row in trace(run) if row.action == "observe"]


class HostingTest(unittest.TestCase):
    def test_in_process_gives_the_trace_of_the_pipe_whatever_the_strategy_alters(self):
        path = written(VANDAL)
        for scenario in (calm(days=2), calm(days=2, base="finals-preview")):
            piped = played(path, scenario, pipe=True)
            self.assertEqual((piped.termination_reason, piped.fallbacks), ("survey_complete", 0))
            self.assertGreater(len(set(reasons(piped))), 20)
            for _ in range(2):
                self.assertEqual(trace(played(path, scenario)), trace(piped))

    def test_failures_end_as_through_the_pipe(self):
        endings = {"print('hi')": "agent_error", "raise SystemExit": "agent_error", "1 / 0": "survey_complete"}
        for statement, ending in endings.items():
            path = written(GREEDY.replace("return", f"if snapshot['decision_sequence'] > 5: {statement}\n    return"))
            hosted, piped = played(path, generated()), played(path, generated(), pipe=True)
            self.assertEqual((hosted.termination_reason, trace(hosted)), (ending, trace(piped)))
            self.assertEqual(hosted.fallbacks, piped.fallbacks)

    def test_a_run_gives_back_what_it_borrowed(self):
        def borrowed():
            return dict(os.environ), sys.stdout, sys.meta_path[:], sys.modules.get("decision_graph")

        before = borrowed()
        played("greedy-v1", generated())
        self.assertEqual(borrowed(), before)

    def test_only_a_wait_among_candidates_is_voluntary(self):
        waiter = played(written(GREEDY.replace("0", "None")), generated())
        self.assertEqual(
            count_kinds(waiter.episode.survey, waiter.sources)["voluntary_wait"], waiter.sources["strategy"]
        )
        greedy = played("greedy-v1", generated())
        self.assertIn("wait", [row.action for row in trace(greedy)])
        self.assertEqual(count_kinds(greedy.episode.survey, greedy.sources)["voluntary_wait"], 0)


class SettingsTest(unittest.TestCase):
    def test_what_derives_from_a_constant_follows_it(self):
        settings = {"NOTE": "plain words", "HIGH": "10", "SCALE": 0.5, "ON": "false"}
        self.assertEqual(reasons(played(written(TUNABLE), generated(), settings))[0], "plain words 1 5.0 False 7")

    def test_a_wrong_name_or_value_is_refused(self):
        for settings, cause in (
            ({"SCAL": "1"}, "are: NOTE, LOW"),
            ({"SCALE": "0,5"}, "SCALE is 3"),
            ({"LOW": "x"}, "literal"),
        ):
            with self.assertRaisesRegex(KitError, cause):
                find_contestant(written(TUNABLE), settings)

    def test_a_whole_agents_constant_is_found_in_its_file(self):
        folder = written("LIMIT = 1\nBOTH = 1\n", "main.py").parent
        written("BOTH = 1\n", "other.py", folder)
        files = find_contestant(folder, {"LIMIT": 2, "other.BOTH": 3}).files
        self.assertEqual(files, {"main.py": b"LIMIT = 1; LIMIT = 2\nBOTH = 1\n", "other.py": b"BOTH = 1; BOTH = 3\n"})
        with self.assertRaisesRegex(KitError, "write main.BOTH or other.BOTH"):
            find_contestant(folder, {"BOTH": 2})

    def test_bad_source_is_refused_with_its_line(self):
        for tail, cause in (("if\n", "line 3: not valid Python"), ("REPERTOIRE = ['nap']\n", "line 3: REPERTOIRE")):
            with self.assertRaisesRegex(KitError, cause):
                find_contestant(written(GREEDY + tail))


class Steps:
    def __init__(self):
        self.steps = []

    def observe(self, step):
        self.steps.append(step)


class Meddler:
    def __init__(self):
        self.picks = []

    def observe_decision(self, snapshot, candidates, action):
        self.picks.append((candidates[0]["tile_id"] if candidates else None, action.get("tile_id")))
        for each in (snapshot, candidates, action):
            each.clear()


class ObserversTest(unittest.TestCase):
    def test_observers_see_every_step_and_change_none(self):
        steps, meddler = Steps(), Meddler()
        report = play_agent("greedy-v1", generated().folder, [steps, meddler])
        self.assertEqual(report, play_agent("greedy-v1", generated().folder))
        self.assertEqual([step.number for step in steps.steps], list(range(len(report["actions"]) + 1)))
        self.assertEqual([step.finished for step in steps.steps[-2:]], [False, True])
        self.assertEqual(meddler.picks, [(each["tile_id"] or None,) * 2 for each in report["actions"]])

    def test_a_whole_agent_can_be_watched(self):
        meddler = Meddler()
        run = played(AGENT_DIR, calm(), observers=[meddler])
        self.assertEqual([taken or "" for _, taken in meddler.picks], [row.tile_id for row in trace(run)])

    def test_an_object_with_neither_method_is_a_type_error(self):
        with self.assertRaisesRegex(TypeError, "observe_decision"):
            play_agent("greedy-v1", generated().folder, [object()])
