"""The website's wrapper round `choose_action`: what a strategy gets, and what becomes of its answer."""

import json
import unittest
from importlib import import_module
from types import SimpleNamespace

from challenge.run.play import play
from tests.support import hosted, kit, scratch, tiny
from tests.tiles.worlds import tile, world
from tests.tiles.wrappers import full_agent

SCENARIO = world(tile("T1", 450), tile("T2", 900), sky={"A1": None})


def host(choose_action):
    player = hosted(choose_action)
    return play(SCENARIO, player), player.log.getvalue()


def first_decision(answer):
    run, _ = host(lambda candidates, snapshot, memory: None if memory else memory.update(asked=True) or answer)
    decision = run.episode.survey.actions[0].decision
    return decision.action, decision.tile_id, run.fallbacks


class Answers(unittest.TestCase):
    def test_none_waits(self):
        self.assertEqual(first_decision(None), ("wait", "", 0))

    def test_an_index_an_id_or_a_listed_triple_observes(self):
        for answer in (
            1,
            "T2",
            {"tile_id": "T2", "program": "DARK"},
            {"tile_id": "T2", "program": "DARK", "request_id": ""},
        ):
            self.assertEqual(first_decision(answer), ("observe", "T2", 0), answer)

    def test_anything_else_falls_back_to_rank_1(self):
        unlisted = {"tile_id": "T2", "program": "BRIGHT"}, {"tile_id": "T2", "program": "DARK", "request_id": "R"}
        for answer in (True, 2, -1, 1.0, "T9", "wait", ["T2"], {}, *unlisted):
            self.assertEqual(first_decision(answer), ("observe", "T1", 1), answer)

    def test_a_request_id_of_none_falls_back_and_the_log_says_why(self):
        run, log = host(lambda candidates, snapshot, memory: {**candidates[-1], "request_id": None})
        self.assertEqual((run.episode.survey.actions[0].decision.tile_id, run.fallbacks), ("T1", 3))
        self.assertIn(b"its request_id is None", log)

    def test_a_wait_carries_the_reason_left_in_memory_once(self):
        def choose_action(candidates, snapshot, memory):
            if snapshot["decision_sequence"] == 1:
                memory["wait_reason"] = "too low"

        reasons = [each.decision.reason for each in host(choose_action)[0].episode.survey.actions[:3]]
        self.assertEqual(reasons, ["too low", "no candidate", "the strategy chose to wait"])

    def test_a_reason_is_cut_at_240_characters(self):
        run, _ = host(lambda candidates, snapshot, memory: {**candidates[0], "reason": "x" * 300})
        self.assertEqual(run.episode.survey.actions[0].decision.reason, "x" * 240)

    def test_every_exception_is_counted_and_the_first_is_logged(self):
        run, log = host(lambda candidates, snapshot, memory: 1 / 0)
        self.assertEqual((run.termination_reason, run.fallbacks), ("survey_complete", 3))
        self.assertEqual(log.count(b"ZeroDivisionError"), 1)


class Arguments(unittest.TestCase):
    def test_a_strategy_gets_the_websites_keys_and_one_memory_and_only_with_candidates(self):
        calls = []
        host(lambda *arguments: calls.append(arguments))
        self.assertEqual([each[1]["cursor"]["slot_id"] for each in calls], ["A0", "A2", "A3", "B0", "B1", "B2", "B3"])
        candidates, snapshot, memory = calls[0]
        self.assertIs(calls[-1][2], memory)
        self.assertEqual(
            " ".join(sorted(snapshot)),
            "active_requests candidate_tiles current_site_weather cursor decision_sequence night_start progress"
            " schema_version score_config scoring_contract weekly",
        )
        self.assertEqual(
            candidates[1],
            {
                "rank": 2,
                "tile_id": "T2",
                "program": "DARK",
                "request_id": "",
                "region_id": "R0",
                "scheduling_class": "FLEXIBLE",
                "nominal_exptime_seconds": 900,
                "combined_quality": 0.8,
                "estimated_science_score": 100,
                "terminal_penalty_avoidance": 0,
                "request_policy_value": 0,
                "estimated_total_gain": 100,
                "estimated_gain_per_second": 0.111111111,
            },
        )


class FullAgent(unittest.TestCase):
    def test_any_strategy_gets_the_publication_and_each_snapshot_that_it_missed(self):
        snapshots = []
        scenario = world(tile("T1"), sky={"A0": None, "A1": None, "B0": None})
        full_agent(scenario, choose_action=lambda candidates, snapshot, memory: snapshots.append(snapshot))
        missed = [[each["cursor"]["slot_id"] for each in snapshot["missed_snapshots"]] for snapshot in snapshots]
        self.assertEqual(missed, [["A0", "A1"], [], ["B0"], [], []])
        self.assertTrue(snapshots[0]["missed_snapshots"][0]["weekly"])
        self.assertEqual(snapshots[0]["publication"]["calendar"]["night_count"], 2)

    def test_it_is_also_told_of_the_decisions_that_a_model_took(self):
        def choose(candidates, snapshot):
            return {**candidates[0], "reason": "mine"} if snapshot["decision_sequence"] == 1 else None

        snapshots, model = [], SimpleNamespace(choose=choose, record=dict)
        full_agent(SCENARIO, choose_action=lambda candidates, snapshot, memory: snapshots.append(snapshot), model=model)
        self.assertEqual([each["decision_sequence"] for each in snapshots[0]["missed_snapshots"]], [1])

    def test_an_exception_in_any_step_of_the_detector_is_counted_and_logged_once(self):
        scenario = world(tile("T1"), tile("T2"), base="finals-preview")
        for step, fallbacks in (("__init__", 1), ("reports", 8), ("prepare", 8), ("review", 8)):

            def broken(publication, step=step):
                ours = import_module("anomalies").Detector
                return type("Broken", (ours,), {step: lambda *arguments: 1 / 0})(publication)

            run = full_agent(scenario, choose_action=lambda *arguments: 0, detector=broken)
            self.assertEqual((run.termination_reason, run.fallbacks), ("survey_complete", fallbacks), step)
            self.assertEqual((len(run.episode.survey.banked), run.log.count("ZeroDivisionError")), (2, 1), step)


class ThroughThePipe(unittest.TestCase):
    def run_strategy(self, source):
        folder = scratch()
        (folder / "my_strategy.py").write_text(source)
        words = "--scenario", tiny().folder, "--out", folder / "out", "--no-replay"
        result = kit("run", "--agent", folder / "my_strategy.py", *words)
        return result, json.loads(result.stdout), (folder / "out" / "agent.log").read_text()

    def test_a_file_that_does_not_load_plays_as_the_greedy_and_says_so(self):
        result, summary, log = self.run_strategy("def choose_action(:\n")
        _, greedy, _ = self.run_strategy("def choose_action(candidates, snapshot, memory):\n    return 0\n")
        self.assertEqual((result.returncode, summary["total"], greedy["fallbacks"]), (0, greedy["total"], 0))
        self.assertIn(f"the strategy failed {summary['fallbacks']} times", result.stderr)
        self.assertIn("SyntaxError", log)

    def test_a_print_ends_the_run_as_on_the_website(self):
        result, summary, _ = self.run_strategy("def choose_action(*arguments):\n    print('thinking')\n")
        self.assertEqual((result.returncode, summary["termination_reason"]), (2, "agent_error"))
        self.assertIn("thinking", result.stderr)
