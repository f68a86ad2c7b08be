"""More seeds, the judged term, stopping early, and what a verdict says."""

import json
import shutil
import unittest
from random import Random
from statistics import fmean

from challenge.formats.errors import KitError
from challenge.games import GAMES, regenerate
from challenge.lab.api import compare, find_contestant, tune
from challenge.lab.comparing.looks import plan_looks
from challenge.lab.comparing.results import Pair, summarise_pairs
from challenge.lab.comparing.statistics import UNCLEAR, paired_statistics, scenarios_to_show_small_gain
from challenge.lab.comparing.suites import SUITE_GAMES, select_cases
from challenge.lab.comparing.wording import headline, seeds_of
from tests.lab_support import ANYWHERE, GREEDY, calm, written
from tests.support import FULL, card, kit, scratch

CACHE = scratch()
WORKER = """
    EXPOSURES = 0
    PADDING = 0

    def choose_action(candidates, snapshot, memory):
        memory["count"] = memory.get("count", 0) + 1
        return 0 if memory["count"] <= EXPOSURES else None
"""


def night(seed=1):
    return calm(seed, tiles_per_region=2).folder


def command(folder, *words):
    return kit(*words, "--cache", CACHE, "--workers", "1", "--quiet", cwd=folder, env=ANYWHERE)


def summarised(differences, judge):
    """A comparison of made-up runs. Each of `differences` has those of science and of the required targets."""

    def facts(science, required):
        terms = {"sum_best_scores": 1000.0 + science, "required_penalty": required}
        return {
            **dict.fromkeys(("model", "cpu_seconds", "piped", "error", *GAMES["fibres"].tallies)),
            **{"total": sum(terms.values()), "terms": terms, "counts": {"fallbacks": 0}, "repertoire": {}},
            **{"termination_reason": "survey_complete", "trace_sha256": str(terms)},
        }

    pairs = [Pair("card", 1, None, "", [], [facts(*each), facts(0, 0)], 0) for each in differences]
    sides = [find_contestant(written(GREEDY))] * 2
    result = summarise_pairs(GAMES["fibres"], sides, pairs, False, judge)
    return {**result, "game": "fibres", "suite": "fibre-quick", "confirm": False}


class SeedsTest(unittest.TestCase):
    def test_the_first_seeds_stay_and_no_tuning_seed_ever_confirms(self):
        seeds = {(name, confirm): set() for name in GAMES for confirm in (False, True)}
        for suite, game in SUITE_GAMES.items():
            for confirm in (False, True):
                usual, cases = game.cases(suite, confirm), select_cases(suite, None, confirm, None, 1200).cases
                self.assertEqual((cases[: len(usual)], len({case.name for case in cases})), (list(usual), 1200))
                self.assertEqual(len({case.seed for case in cases}), 1200)
                seeds[game.name, confirm].update(case.seed for case in cases)
        for name in GAMES:
            self.assertEqual(seeds[name, False] & seeds[name, True], set())

    def test_a_later_seed_is_another_scenario_which_can_be_generated_again(self):
        cases = select_cases("harsh", None, True, None, 121).cases
        first, later = (regenerate(f"gone/{case.name}-0123456789ab") for case in (cases[0], cases[-1]))
        self.assertEqual([GAMES["tiles"].seed_of(each) for each in (first, later)], [12_400, 112_400])

    def test_a_cards_weathers_have_confirmation_seeds_too(self):
        tuning, confirming = (select_cases([card()], None, confirm, None, 2) for confirm in (False, True))
        self.assertEqual([case.seed for case in (*tuning.cases, *confirming.cases)], [1, 2, 50_001, 50_002])
        self.assertEqual(seeds_of(confirming.suite, True, 2), "2 confirmation weathers of card")

    def test_bad_numbers_and_terms_are_refused_before_any_run(self):
        cache = scratch() / "cache"
        for suite, options, cause in (
            ("short", {"seeds": 0}, "from 1 to 10,000"),
            ("short", {"seeds": 10**12}, "from 1 to 10,000"),
            ([night()], {"seeds": 3}, "weather"),
            ("short", {"judge": "sum_best_scores"}, r"science \(which is base_science\)"),
        ):
            with self.assertRaisesRegex(KitError, cause):
                compare("greedy-v1", None, suite, cache=cache, **options)
        self.assertFalse(cache.exists())

    @unittest.skipUnless(FULL, "generates a suite's scenarios")
    def test_a_search_and_its_confirmation_play_that_many_seeds_and_judge_alike(self):
        folder = written(WORKER).parent
        words = ("--agent", "strategy.py", "--suite", "harsh", "--seeds", "2", "--judge", "science", "--json")
        result = json.loads(command(folder, "tune", *words, "--param", "EXPOSURES=0,2").stdout)
        confirmation = result["confirmation"]
        self.assertEqual((result["scenarios"], [seed["seed"] for seed in confirmation["seeds"]]), (2, [12400, 12401]))
        self.assertEqual(confirmation["judge"], "base_science")


class JudgeTest(unittest.TestCase):
    def test_each_term_has_its_interval_and_the_judged_one_decides(self):
        differences = [(10, -50), (20, 50), (30, 0), (20, 0)]
        by_total, by_science = (summarised(differences, judge) for judge in ("total", "sum_best_scores"))
        self.assertEqual((by_total["verdict"], by_science["verdict"]), (UNCLEAR, "better"))
        self.assertEqual(by_science["interval_95"], by_total["interval_95"])
        expected = {"sum_best_scores": [7.007717, 32.992283], "required_penalty": [-64.961413, 64.961413]}
        self.assertEqual(by_total["term_intervals_95"], expected)
        self.assertEqual(by_science["judged"]["gain_percent"], 2)
        self.assertIn("fibre game on 4 tuning seeds of fibre-quick, judged by sum best", "".join(headline(by_science)))

    def test_an_unclear_verdict_says_what_could_hide_and_what_would_show_it(self):
        # A spread of 10 against a gain of 5: the tables give 34 pairs for a power of 80 % at an effect size of 0.5.
        result = summarised([(-10, 0), (0, 0), (10, 0)], "total")
        self.assertEqual((round(result["hidden_gain_percent"], 2), result["more_scenarios"]), (2.48, 31))
        self.assertRegex("".join(headline(result)), r"up to 2.48 % .* About 31 more scenarios \(34 in all\)")
        self.assertIn("0.5 % is ruled out", "".join(headline(summarised([(-1, 0), (0, 0), (1, 0)], "total"))))
        self.assertIsNone(summarised([(9, 0), (10, 0), (11, 0)], "total")["hidden_gain_percent"])

    def test_a_search_goes_by_the_judged_term(self):
        agent, options = written(WORKER), {"suite": [night()], "cache": CACHE}
        result = tune(agent, {"EXPOSURES": "0,2"}, judge="Science", **options)
        terms = compare(find_contestant(agent, result["best"]), agent, **options)["terms"]
        self.assertAlmostEqual(result["trials"][0]["mean_difference"], terms["base_science"], places=4)
        self.assertGreater(sum(terms.values()), terms["base_science"] + 1)
        self.assertLessEqual(set(terms), set(GAMES["tiles"].terms))


class IdenticalRunsTest(unittest.TestCase):
    def test_they_are_named_with_the_game_and_a_suite_of_the_other(self):
        folder = written(WORKER).parent
        words = ("compare", "--agent", "strategy.py", "--vs", "strategy.py", "--suite", night(), "--set")
        same, other = (command(folder, *words, setting).stdout for setting in ("PADDING=1", "EXPOSURES=2"))
        self.assertRegex(same, r"(?s)in the tile game .*Caveat: the runs were identical.*--suite fibre-")
        self.assertNotIn("identical", other)


class TuningFilesTest(unittest.TestCase):
    def test_the_flags_to_copy_hold_those_that_were_set_and_an_old_confirmation_goes(self):
        folder = written(WORKER).parent
        compare("greedy-v1", None, [night()], cache=CACHE, out=(old := scratch()))
        words = ("tune", "--agent", "strategy.py", "--suite", night(), "--set", "PADDING=1")
        for ending in (("--ablate", "EXPOSURES=2"), ("--param", "EXPOSURES=0,2")):
            stale = shutil.copytree(old, folder / "tune_output" / "confirmation")
            done = command(folder, *words, *ending)
            self.assertFalse(stale.exists())
        self.assertIn("Best: --set PADDING=1 --set EXPOSURES=2\n", done.stdout)


class StoppingTest(unittest.TestCase):
    def stopped(self, differences):
        for look in plan_looks(len(differences), stop_early=True):
            result = paired_statistics(differences[: look.scenarios], [0] * look.scenarios, look.confidence)
            if result["verdict"] != UNCLEAR:
                break
        return look.scenarios, result["interval_95"]

    def test_the_interval_holds_the_truth_95_times_in_100_wherever_it_stops(self):
        """Also when one card in twenty gains or loses a required target, which dwarfs the rest of the noise."""
        rng, repeats = Random(1), 2000 if FULL else 300
        for truth, rare in ((0, 0), (2, 0), (8, 0), (0, 50), (4, 50)):
            luck = [0] * 38 + [rare, -rare]
            stops = [self.stopped([rng.gauss(truth, 5) + rng.choice(luck) for _ in range(64)]) for _ in range(repeats)]
            held = fmean(low <= truth <= high for _, (low, high) in stops)
            self.assertGreater(held, 0.95 - 2.5 * (0.95 * 0.05 / repeats) ** 0.5, (truth, rare))
            if truth == 8:
                self.assertLess(fmean(count for count, _ in stops), 16)

    def test_the_looks_share_the_chance_of_a_miss(self):
        for scenarios, counts in ((5, [5]), (20, [10, 20]), (80, [10, 20, 40, 80])):
            looks = plan_looks(scenarios, stop_early=True)
            self.assertEqual([look.scenarios for look in looks], counts)
            self.assertAlmostEqual(sum(1 - look.confidence for look in looks), 0.05)

    def test_the_advised_number_of_scenarios_shows_a_small_gain_four_times_in_five(self):
        rng = Random(1)
        count = scenarios_to_show_small_gain([990, 1000, 1010], [1000] * 3)
        draws = ([rng.gauss(1005, 10) for _ in range(count)] for _ in range(400))
        shown = fmean(paired_statistics(totals, [1000] * count)["verdict"] == "better" for totals in draws)
        self.assertAlmostEqual(shown, 0.8, delta=0.06)

    @unittest.skipUnless(FULL, "plays sixteen runs")
    def test_a_clear_comparison_stops_at_its_first_look_with_a_wider_interval(self):
        folder = written(WORKER).parent
        words = ("compare", "--agent", "greedy-v1", "--vs", "strategy.py", "--json", "--suite")
        nights = [night(seed) for seed in range(1, 17)]
        early = json.loads(command(folder, *words, *nights, "--stop-early").stdout)
        fixed = json.loads(command(folder, *words, *nights[:8]).stdout)
        self.assertEqual((early["stopped_early"], early["runs_played"] <= 16, early["verdict"]), (True, True, "better"))
        self.assertEqual(early["mean_difference"], fixed["mean_difference"])
        self.assertLess(early["interval_95"][0], fixed["interval_95"][0])
        self.assertIn("stopped after 8 of 16", early["caveats"][-1])
