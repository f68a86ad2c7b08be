"""The agent under an engine that is slow between turns. The clock is made up, so nothing here is timed."""

import unittest

from challenge.formats.timestamps import parse_utc
from tests.fibres.ranker import calm, play


class SlowEngine:
    """A `tamper` for `play`. A turn takes a fixed time, and a time for each hit so far and each request."""

    def __init__(self, cap_seconds, turn_seconds=0.0, check_seconds=0.0):
        self.left_seconds, self._turn_seconds, self._check_seconds = cap_seconds, turn_seconds, check_seconds
        self._hits, self._now_utc, self._requests = 0, None, 0

    def __call__(self, payload):
        if "now_utc" not in payload:
            return payload
        now_utc, is_first = parse_utc(payload["now_utc"]), self._now_utc is None
        rows, self._now_utc = 1 if is_first else max(1, -((self._now_utc - now_utc) // 3600)), now_utc
        self._hits += (payload["last_result"] or {}).get("hit_count", 0)
        logs = [{"record_type": "observation_request"}] * 400 * is_first
        self._requests += len(logs)
        self.left_seconds -= self._turn_seconds + rows * self._hits * self._requests * self._check_seconds
        clock = {"remaining_seconds": 900, "cpu_seconds": 0, "wall_remaining_seconds": self.left_seconds}
        return {**payload, "wallclock": clock, "new_messages": [*payload["new_messages"], *logs]}


class RealTimeTest(unittest.TestCase):
    def test_exposures_are_lengthened_just_enough_to_fit_the_cap(self):
        for costs in ({"turn_seconds": 0.25}, {"check_seconds": 1e-6}):
            free = play(calm(3), 300, tamper=(roomy := SlowEngine(1e4, **costs)))
            needed_seconds = 1e4 - roomy.left_seconds
            pressed = play(calm(3), 300, tamper=(tight := SlowEngine(needed_seconds / 2, **costs)))
            self.assertTrue(0 < tight.left_seconds < needed_seconds / 8, (tight.left_seconds, needed_seconds))
            kept, whole = (run.report["components"]["sum_best_scores"] for run in (pressed, free))
            self.assertGreater(kept, 0.7 * whole)

    def test_hits_are_rationed_when_the_longest_exposures_would_not_fit_either(self):
        def longest(candidates, snapshot, memory):
            return {**candidates[0], "duration_seconds": 3600}

        play(calm(3), 300, tamper=(roomy := SlowEngine(1e4, check_seconds=1e-6)), choose_pointing=longest)
        pressed = play(calm(3), 300, tamper=(tight := SlowEngine(0.8 * (1e4 - roomy.left_seconds), 0.0, 1e-6)))
        self.assertGreater(tight.left_seconds, 0)
        self.assertGreater(pressed.report["counts"]["targets_observed"], 150)

    def test_a_cap_that_is_not_near_changes_nothing(self):
        self.assertEqual(play(calm(), 300, tamper=SlowEngine(1800, 0.25)).responses, play(calm(), 300).responses)
