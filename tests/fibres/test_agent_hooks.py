"""An entrant's strategy for the fibre game."""

import contextlib
import io
import json
import os
import sys
import unittest
from unittest import mock

from tests.fibres.cards import eventful
from tests.fibres.ranker import agent, calm, play
from tests.support import card, kit, scratch

OTHER_PYTHON = os.environ.get("AGENT_OBSERVER_OTHER_PYTHON")
MOODY = """
def target_worth(target, memory):
    return 3.0 if target["target_class"] == "QSO" else 1.0

def choose_pointing(candidates, snapshot, memory):
    print("thinking")
    memory["calls"] = memory.get("calls", 0) + 1
    if memory["calls"] in (2, 3):
        raise RuntimeError("out of sorts")
    return {**max(candidates, key=lambda each: each["gain"]), "reason": "most gain"}
"""


class HooksTest(unittest.TestCase):
    def play(self, **hooks):
        with contextlib.redirect_stderr(log := io.StringIO()):
            return play(calm(), steps=1, **hooks), log.getvalue()

    def test_a_bare_file_plays_through_the_pipe_and_its_exceptions_are_logged_and_counted(self):
        (path := scratch() / "moody.py").write_text(MOODY)
        done = kit("run", "--agent", path, "--scenario", card(), "--out", out := scratch(), "--quiet", "--no-replay")
        summary = json.loads(done.stdout)
        self.assertEqual((summary["termination_reason"], summary["fallbacks"]), ("survey_complete", 2))
        self.assertEqual((out / "agent.log").read_text().count("RuntimeError: out of sorts"), 1)

    def test_a_target_s_worth_decides_what_is_observed(self):
        run, _ = self.play(target_worth=lambda target, memory: float(target["target_class"] == "QSO"))
        plain, _ = self.play()
        self.assertGreater(run.report["by_class"]["QSO"], 1.2 * plain.report["by_class"]["QSO"])

    def test_the_duration_and_the_program_can_be_changed_and_a_slot_waited_out(self):
        def choose_pointing(candidates, snapshot, memory):
            if "wait_reason" not in memory and snapshot["last_result"] is None:
                memory["wait_reason"] = "not yet"
                return None
            return {**candidates[-1], "duration_seconds": 3000, "program": "BACKUP"}

        run, _ = self.play(choose_pointing=choose_pointing)
        self.assertEqual(run.responses[0]["reason"], "not yet")
        self.assertEqual(
            {(each.end_utc - each.start_utc, each.program) for each in run.exposures[:-1]}, {(3000, "BACKUP")}
        )
        self.assertEqual(run.fallbacks, 0)

    def test_a_changed_pointing_or_assignment_is_sent_as_it_is(self):
        def choose_pointing(candidates, snapshot, memory):
            first = candidates[0]
            first["pointing"]["alt_deg"] -= 0.01
            first["assignments"].popitem()
            sent.append((dict(first["pointing"]), dict(first["assignments"])))
            return first

        sent = []
        run, _ = self.play(choose_pointing=choose_pointing)
        self.assertEqual(
            [(each["pointing"], each["assignments"]) for each in run.responses if "pointing" in each], sent
        )
        self.assertEqual((run.fallbacks, run.strategy.pointing.offset_deg), (0, (0, 0)))

    def test_no_answer_of_its_becomes_an_invalid_one(self):
        def answers(first):
            yield from ("first", 99, True, {}, {"rank": 1}, {**first, "rank": [1]}, {**first, "program": None})
            yield from ({**first, "duration_seconds": seconds} for seconds in (59, 3601, float("nan"), "900"))
            yield from ({**first, "pointing": each} for each in (None, {"alt_deg": 91, "az_deg": 0}, {"alt_deg": 50}))
            twice = dict.fromkeys("01", next(iter(first["assignments"].values())))
            yield from ({**first, "assignments": each} for each in ([], {"0": "?"}, {"16": twice["0"]}, twice))

        def choose_pointing(candidates, snapshot, memory):
            answer = next(memory.setdefault("answers", answers(candidates[0])), 0)
            return sys.exit() if answer == 99 else answer

        run, log = self.play(choose_pointing=choose_pointing)
        self.assertEqual(run.fallbacks, 18)
        self.assertIn("choose_pointing returned 'first'", log)
        self.assertEqual(run.report["total"], self.play(choose_pointing=lambda *_: 0)[0].report["total"])

    def test_a_bad_worth_or_a_failure_of_the_ranker_is_contained(self):
        run, log = self.play(target_worth=lambda target, memory: -1)
        self.assertEqual(run.fallbacks, 1)
        self.assertIn("target_worth returned -1", log)
        for method in ("decide", "reason_for", "begin"):
            with mock.patch.object(agent.strategy.Strategy, method, side_effect=ZeroDivisionError):
                run, log = self.play(choose_pointing=lambda candidates, snapshot, memory: candidates[0])
            self.assertEqual((run.fallbacks, log.count("Traceback")), (len(calm().slots), 1))
            self.assertIn("failed in agent/fibres", log)


class RepeatTest(unittest.TestCase):
    @unittest.skipUnless(OTHER_PYTHON, "set AGENT_OBSERVER_OTHER_PYTHON to another version's executable")
    def test_another_python_takes_the_same_actions(self):
        def actions_under(python):
            kit("run", "--scenario", eventful().folder, "--python", python, "--out", out := scratch(), "--no-replay")
            return (out / "actions.jsonl").read_text()

        self.assertGreater(len(actions := actions_under(sys.executable)), 10_000)
        self.assertEqual(actions, actions_under(OTHER_PYTHON))
