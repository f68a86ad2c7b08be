"""The website's wrapper round `choose_action`: what a strategy gets, and what becomes of its answer."""

import json
import unittest
from types import SimpleNamespace

from challenge.run.hosted import HostedPlayer
from challenge.run.play import play
from tests.support import kit, scratch, tiny
from tests.tiles.worlds import tile, world

SCENARIO = world(tile("T1", 450), tile("T2", 900), sky={"A1": None})


def host(choose_action):
    player = HostedPlayer(lambda: SimpleNamespace(choose_action=choose_action))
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
