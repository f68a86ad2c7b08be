"""Functions and objects as agents, and the warnings that a notebook gets."""

import unittest

from challenge.formats.errors import KitError
from challenge.lab.api import AgentWarning, compare, play_agent
from tests.lab_support import calm
from tests.support import scratch


def night(seed=1):
    return calm(seed, tiles_per_region=2).folder


def total(agent):
    return play_agent(agent, night())["score"]["total"]


class Twice:
    def __init__(self):
        self.left = 2

    def choose_action(self, candidates, snapshot, memory):
        self.left -= 1
        return 0 if self.left >= 0 else None


class LiveTest(unittest.TestCase):
    def test_a_function_an_object_and_a_class_play_as_a_file_does(self):
        self.assertEqual(total(lambda candidates, snapshot, memory: 0), total("greedy-v1"))
        mine = Twice()
        self.assertEqual({total(mine), total(Twice().choose_action)}, {total(Twice)})
        self.assertLess(mine.left, 0)
        with self.assertRaisesRegex(TypeError, "is no agent"):
            total(object())

    def test_in_a_comparison_each_run_has_its_own_copy_and_none_is_reused(self):
        cache, answer = scratch(), [0]
        result = compare(Twice(), Twice, [night(1), night(2)], cache=cache)
        self.assertEqual((result["ties"], result["agent"]["completed_tiles"]), (2, 4))

        def mine(candidates, snapshot, memory):
            return answer[0]

        first = compare(mine, "greedy-v1", [night()], cache=cache)
        answer[0] = None
        second = compare(mine, "greedy-v1", [night()], cache=cache)
        self.assertEqual([(each["ties"], each["runs_played"]) for each in (first, second)], [(1, 2), (0, 1)])
        with self.assertRaisesRegex(KitError, "cannot be piped"):
            compare(mine, suite=[night()], cache=cache, pipe=True)

    def test_a_failure_keeps_its_score_and_warns_with_the_cause(self):
        def raising(candidates, snapshot, memory):
            return snapshot["no such key"]

        with self.assertWarnsRegex(AgentWarning, r"(?s)raising: \d+ fallbacks.*KeyError: 'no such key'") as caught:
            self.assertEqual(total(raising), total("greedy-v1"))
        self.assertEqual(caught.filename, __file__)
        with self.assertWarnsRegex(AgentWarning, "printed to stdout.*hello"):
            total(lambda *_: print("hello"))
        with self.assertWarnsRegex(AgentWarning, r"(?s)raising: on scenario, .*KeyError"):
            compare(raising, Twice, [night()], cache=scratch())
