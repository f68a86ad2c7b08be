"""The flags that imitate the platform's real time."""

import json
import unittest

from challenge.games.fibres.episode import FibreEpisode
from challenge.interface.clocks import RealTime
from challenge.run.play import play
from tests.fibres.cards import SECOND_NIGHT, eventful, look, plain, request, wait
from tests.support import kit, scratch


class Scripted:
    """A player that waits once its answers have run out, and keeps the clock's readings."""

    def __init__(self, *answers):
        self.answers, self.wall_left = list(answers), []

    def start(self, episode):
        self.episode = episode

    def respond(self):
        self.wall_left.append(self.episode.snapshot()["wallclock"]["wall_remaining_seconds"])
        return self.answers.pop(0) if self.answers else wait(60)

    def read_cpu_seconds(self):
        return 0.0

    def finish(self, termination_reason):
        pass

    def stop(self):
        pass


class RealTimeTest(unittest.TestCase):
    def test_the_engine_checks_every_hit_against_every_issued_request_at_every_row(self):
        later = request(0, issued_utc=SECOND_NIGHT, deadline_utc=SECOND_NIGHT + 60, request_id="later")
        card = plain(requests=[request(0), request(0, request_id="S"), later])
        answers = [look(), look(), {"action": "wait", "until_utc": "2026-10-02T05:30:00Z"}, {"action": "finish"}]
        run = play(card, Scripted(*answers), real_time=RealTime(slow_engine=True))
        self.assertAlmostEqual(run.episode.clock.delay_seconds * 1e7, 2 * (1 + 2 + 5 * 2))
        self.assertEqual(FibreEpisode(card).platform_engine_seconds(), 0)

    def test_the_agent_sees_the_delay_and_the_cap_ends_the_run(self):
        player = Scripted()
        run = play(plain(), player, real_time=RealTime(turn_delay_seconds=1000, cap_seconds=3500))
        self.assertEqual([round(seconds, -2) for seconds in player.wall_left], [3500, 2500, 1500, 500])
        self.assertEqual((run.termination_reason, run.episode.clock.charged_seconds), ("global_wallclock_expired", 0))

    def test_the_flags_reach_the_clock_and_bad_ones_are_refused(self):
        words = "run", "--no-replay", "--quiet", "--out", scratch()
        card = "--scenario", eventful().folder, "--agent", "fibre-greedy-v1"
        summary = json.loads(kit(*words, *card, "--slow-engine", "--turn-delay", 400, "--real-time-cap", 1000).stdout)
        self.assertEqual(
            (summary["fair_clock"]["hard_cap_seconds"], summary["fair_clock"]["hard_cap_reached"]), (1000, True)
        )
        self.assertIn("--turn-delay must be a number above 0", kit(*words, *card, "--turn-delay=-1").stderr)
        self.assertIn("are for a card", kit(*words, "--scenario", "demo-week", "--slow-engine").stderr)
