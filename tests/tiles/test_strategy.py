"""What agent/my_strategy.py does as a bare file under the practice rules."""

import os
import subprocess
import sys
import unittest
from contextlib import redirect_stderr
from importlib import import_module
from io import StringIO
from unittest import mock

from challenge.agents.importing import importing
from challenge.games import GAMES
from challenge.games.tiles.facts import run_facts
from challenge.games.tiles.rules.settlement import score_report
from challenge.games.tiles.wrapper import WRAPPER
from challenge.paths import KIT_ROOT
from challenge.run.play import play
from tests.lab_support import calm, played, trace
from tests.support import FULL, bundled, generated, hosted, load_module, scratch
from tests.tiles.skies import DAYTIME, EVENING, MORNING, exposures, field, night_of, staged
from tests.tiles.worlds import DAY, DUSK, request

OURS = KIT_ROOT / "agent" / "my_strategy.py"
GREEDY = KIT_ROOT / "challenge" / "games" / "tiles" / "baselines" / "greedy_v1.py"
# .ci/run names its other Python here.
OTHER_PYTHON = os.environ.get("AGENT_OBSERVER_OTHER_PYTHON")
ORDINARY = [0.58] * 12  # nights


def facts(run):
    return run_facts(run, score_report(run.episode.survey, run.termination_reason))


def seen_through(change, scenario):
    """A run in which `change` alters the strategy's arguments."""
    choose_action = load_module(OURS).choose_action
    return play(scenario, hosted(lambda *seen: choose_action(*change(*seen[:2]), seen[2])))


class Choices(unittest.TestCase):
    def test_it_waits_for_transit(self):
        scenario = staged(field("A", MORNING), field("B", EVENING), skies=[0.8])
        [ours], [stock] = (exposures(played(agent, scenario), "A") for agent in (OURS, GREEDY))
        self.assertGreater(stock.segments[0].airmass, 1.8)
        self.assertLess(ours.segments[0].airmass, 1.1)

    def test_it_lets_poor_nights_pass_and_takes_a_good_one(self):
        run = played(OURS, staged(field("A"), field("B", EVENING), skies=[0.4, 0.4, 0.95, *ORDINARY]))
        self.assertEqual([night_of(each) for each in exposures(run)], [2, 2])

    def test_it_takes_a_required_tiles_last_chance_under_a_poor_sky(self):
        leaving = field("A", kind="REQUIRED", until=DUSK + DAY // 2)
        run = played(OURS, staged(leaving, field("B", EVENING), skies=[0.4, 0.95, *ORDINARY]))
        self.assertEqual([(each.decision.tile_id, night_of(each)) for each in exposures(run)], [("A", 0), ("B", 1)])

    def test_no_exposure_blocks_a_required_tiles_only_window(self):
        for seconds in (1050, 1200, 1350):
            crowd = [field(f"T{n:02d}", 300 + 3 * n, seconds=seconds) for n in range(60)]
            at_dawn = field("A", 156, kind="REQUIRED")
            self.assertEqual(len(exposures(played(OURS, staged(at_dawn, *crowd, skies=[0.6])), "A")), 1, seconds)

    def test_it_meets_a_request_but_does_not_chase_an_impossible_one(self):
        tiles = field("A"), field("B", EVENING), field("SUNLIT", DAYTIME, dec=0)
        for tile_ids, expected in ((["A", "B"], [(0, "RQ1")]), (["A", "SUNLIT"], [(1, "")])):
            wanted = request("RQ1", tile_ids, needed=2, deadline=DUSK + DAY // 2)
            run = played(OURS, staged(*tiles, skies=[0.4, 0.95, *ORDINARY], requests=[wanted]))
            self.assertEqual([(night_of(each), each.decision.request_id) for each in exposures(run, "A")], expected)

    @unittest.skipUnless(FULL, "slow")
    def test_when_time_is_short_it_evens_out_the_regions(self):
        scenario = calm(days=2, start_date="2026-10-05", tiles_per_region=40, coverage_weight=0.35)
        runs = played(OURS, scenario), played(OURS, scenario, {"COVERAGE_STEP": 0})
        pulled, free = (score_report(run.episode.survey, "")["score"]["coverage_evenness"] for run in runs)
        self.assertGreater(pulled, free)

    def test_a_reason_gives_the_gain_and_what_it_was_weighed_against(self):
        [exposure] = exposures(played(OURS, staged(field("A"), field("B", EVENING), skies=[0.95, 0.6])), "A")
        self.assertRegex(exposure.decision.reason, r"^Gains \d+ at airmass 1\.0\d, quality 0\.9\d.* could expect \d+ ")


class Surroundings(unittest.TestCase):
    def assert_clean(self, run, completed_tiles):
        counts = facts(run)["counts"]
        self.assertEqual(run.termination_reason, "survey_complete")
        self.assertEqual([counts[key] for key in ("invalid_actions", "unsafe_observations", "fallbacks")], [0, 0, 0])
        self.assertGreaterEqual(counts["completed_tiles"], completed_tiles)

    def test_it_beats_the_stock_greedy_with_no_invalid_action_or_fallback(self):
        for seed in (1, 2, 3):
            scenario = generated(seed, days=7)
            ours, stock = played(OURS, scenario), played(GREEDY, scenario)
            self.assert_clean(ours, len(stock.episode.survey.banked) - 2)
            self.assertGreater(facts(ours)["total"], facts(stock)["total"])

    @unittest.skipUnless(FULL, "plays a season")
    def test_a_bare_file_does_not_charge_a_seasons_waiting_to_the_first_tiles_that_rise(self):
        self.assertGreater(facts(played(OURS, bundled("dev-reference")))["total"], 16_870)  # 16,725 if it does

    def test_an_older_wrapper_or_unknown_keys_change_nothing(self):
        def older(candidates, snapshot):
            return candidates, {k: v for k, v in snapshot.items() if k not in ("score_config", "scoring_contract")}

        def newer(candidates, snapshot):
            return [{**each, "novelty": None} for each in candidates], {**snapshot, "novelty": [1]}

        scenario = calm(days=3)
        for change in (older, newer):
            self.assertEqual(trace(seen_through(change, scenario)), trace(played(OURS, scenario)))

    def test_asked_to_explain_it_gives_each_candidates_figures(self):
        episode = GAMES["tiles"].start(staged(field("A", EVENING), field("B", EVENING + 5), skies=[0.6, 0.6]))
        with importing({**WRAPPER.files(), "my_strategy.py": OURS}, {}, {}), redirect_stderr(StringIO()):
            decide = import_module("minimal_agent").start(episode.initial_payload())
            appraisals = decide({**episode.snapshot(), "explain": True})["appraisals"]
        self.assertEqual(sorted(each["tile_id"] for each in appraisals), ["A", "B"])
        for each in appraisals:
            self.assertAlmostEqual(each["priority"] * each["seconds"], each["gain"] - each["reserve"] + each["timing"])
            self.assertGreater(each["reserve"], 200)

    def test_one_night(self):
        self.assert_clean(played(OURS, calm(days=1)), 20)

    def test_one_region_with_one_tile(self):
        self.assert_clean(played(OURS, staged(field("A"), skies=[0.6, 0.6])), 1)

    def test_a_night_that_is_closed_throughout(self):
        for skies in ([None, 0.6, 0.6], [0.6, None, 0.6], [0.95, 0.6, None]):
            self.assert_clean(played(OURS, staged(field("A", kind="REQUIRED"), field("B", EVENING), skies=skies)), 2)


class WallClock(unittest.TestCase):
    """The clock is simulated, so these do not depend on the machine."""

    def setUp(self):
        self.seconds = 0.0
        clock = mock.patch("time.monotonic", lambda: self.seconds)
        clock.start()
        self.addCleanup(clock.stop)

    @unittest.skipUnless(FULL, "slow")
    def test_with_two_seconds_a_round_trip_it_still_beats_the_stock_greedy(self):
        def round_trip(run):
            self.seconds += 2

        nights = 180 if FULL else 30
        scenario = generated(5, days=nights, base="dev-reference")
        players = (hosted(path) for path in (OURS, GREEDY))
        ours, stock = (play(scenario, player, 40 * nights, [round_trip]) for player in players)
        self.assertEqual(ours.termination_reason, "global_wallclock_expired")
        self.assertGreater(facts(ours)["total"], facts(stock)["total"])

    @unittest.skipUnless(FULL, "slow")
    def test_on_a_slow_machine_it_plans_less_and_finishes(self):
        def tick(frame, event, argument):
            self.seconds += frame.f_code.co_filename == str(OURS)

        def play_slowly(budget_seconds):
            sys.setprofile(tick)  # a second for each call that the strategy makes
            try:
                return play(scenario, hosted(OURS), budget_seconds)
            finally:
                sys.setprofile(None)

        scenario = calm(days=7, start_date="2026-10-05", tiles_per_region=4)
        hurried = play_slowly(0.7 * play_slowly(1e12).episode.clock.charged_seconds)
        self.assertEqual(hurried.termination_reason, "survey_complete")
        self.assertGreater(facts(hurried)["total"], facts(played(GREEDY, scenario))["total"])


class Determinism(unittest.TestCase):
    def trace_under(self, python, hash_seed):
        out, scenario = scratch(), generated(4, days=14 if FULL else 4, tiles_per_region=12, coverage_weight=0.35)
        command = [python, "local_runner.py", "--agent", OURS, "--scenario", scenario.folder, "--out", out, "--quiet"]
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        subprocess.run([*command, "--inherit-env"], cwd=KIT_ROOT, env=environment, check=True, capture_output=True)
        return (out / "decisions.csv").read_text()

    @unittest.skipUnless(FULL, "slow")
    def test_the_same_trace_twice(self):
        self.assertEqual(self.trace_under(sys.executable, "1"), self.trace_under(sys.executable, "2"))

    @unittest.skipUnless(OTHER_PYTHON, "set AGENT_OBSERVER_OTHER_PYTHON to another version's executable")
    def test_the_same_trace_on_another_python(self):
        self.assertEqual(self.trace_under(sys.executable, "1"), self.trace_under(OTHER_PYTHON, "1"))
