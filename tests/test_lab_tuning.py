import json
import shlex
import unittest
from functools import cache
from statistics import median

from challenge.formats.errors import KitError
from challenge.games.tiles.suites import suite_cases
from challenge.lab.api import tune
from challenge.lab.tuning.parameters import Choice, Range, parse_parameter
from challenge.lab.tuning.search import FIRST_STAGE, Search, Trial
from challenge.lab.tuning.worth import describe_parameters
from tests.lab_support import ANYWHERE, GREEDY, calm, written
from tests.planted import SCENARIOS, Planted, our_leaders, random_leaders, runs_needed
from tests.support import FULL, kit, scratch

CACHE = scratch()
PICKY = """
    MODE = "idle"
    EXPOSURES = 3

    def choose_action(candidates, snapshot, memory):
        memory["count"] = memory.get("count", 0) + 1
        return 0 if MODE == "work" and memory["count"] <= EXPOSURES else None
"""


def night():
    return calm(tiles_per_region=2).folder


def command(folder, *words):
    return kit(*words, cwd=folder, env=ANYWHERE)


def played(folder, *words):
    return command(folder, *words, "--cache", CACHE, "--workers", "1", "--quiet")


@cache
def searched(shape, trials):
    planted = Planted(shape, 1)
    search = planted.search()
    list(search.rounds(trials))
    return planted, search


class ParameterTest(unittest.TestCase):
    def test_the_three_kinds(self):
        for text, expected in (
            ("0.0:1.0", Range("X", 0, 1, is_whole=False)),
            ("0:1e-3", Range("X", 0, 0.001, is_whole=False)),
            (" -2 : 10", Range("X", -2, 10, is_whole=True)),
            ("a, b c,a", Choice("X", ("a", "b c"))),
            ("(1, 2),'a,b',None", Choice("X", ("(1, 2)", "'a,b'", "None"))),
        ):
            self.assertEqual(parse_parameter("X", text), expected)

    def test_what_gives_nothing_to_search_is_refused(self):
        for text in ("", "0.5", "1:0", "1:1", "0:1:2", "0:nan", "0:inf", "a:b", "a,a", "a,,b", "0:1e-320"):
            with self.assertRaisesRegex(KitError, "^X="):
                parse_parameter("X", text)


class SearchTest(unittest.TestCase):
    def test_it_needs_at_most_half_the_runs_of_random_search(self):
        ours, theirs = (
            median(runs_needed(leaders, "bowl", seed) for seed in range(7)) for leaders in (our_leaders, random_leaders)
        )
        self.assertLessEqual(ours, theirs / 2)

    def test_hopeless_trials_are_dropped_and_the_winner_has_played_everything(self):
        planted, search = searched("cliff", 30)
        broken = [trial for trial in search.trials if planted.loss(trial.point) > 1000]
        self.assertEqual({len(trial.totals) for trial in broken}, {FIRST_STAGE})
        self.assertEqual((len(search.trials), len(search.leader.totals)), (31, SCENARIOS))
        self.assertLess(planted.loss(search.leader.point), planted.loss(planted.untouched) / 4)

    def test_a_trial_is_dropped_only_if_it_is_clearly_behind(self):
        differences = {"unclear": [-50, 40, 4, 90, 90, 90], "behind": [-50, -51, -52, 90, 90, 90]}

        def play(trials, scenarios):
            return [[differences[trial.point[0]][index] for index in scenarios] for trial in trials]

        search = Search([Choice("X", ("same", *differences))], Trial(0, ("same",), [0] * 6), play)
        list(search.rounds(2))
        played = {trial.point[0]: len(trial.totals) for trial in search.trials}
        self.assertEqual(played, {"same": 6, "unclear": 6, "behind": FIRST_STAGE})

    def test_only_the_constants_that_matter_are_worth_much(self):
        _, search = searched("valley", 30)
        worth = [each["worth"] for each in describe_parameters(search, lambda parameter, value: value)]
        self.assertGreater(min(worth[:2]), 4 * max(worth[2:]))

    def test_a_small_space_is_tried_once_and_a_tie_leaves_the_agent_untouched(self):
        parameters = [Choice("A", ("x", "y")), Range("N", 0, 2, is_whole=True)]
        search = Search(parameters, Trial(0, ("x", 0), [5.0]), lambda trials, _: [[5.0] for _ in trials])
        list(search.rounds(40))
        self.assertEqual(sorted(trial.point for trial in search.trials), [(a, n) for a in "xy" for n in range(3)])
        self.assertEqual(search.leader.number, 0)


class CommandTest(unittest.TestCase):
    def test_it_finds_the_best_values_and_the_logged_command_repeats_them_from_the_cache(self):
        folder = written(PICKY, "picky one.py").parent
        words = ["--agent", "picky one.py", "--suite", night(), "--param", "MODE=idle,work", "EXPOSURES=3:4"]
        result = json.loads(played(folder, "tune", *words, "--json", "--note", "a | <b>").stdout)
        self.assertEqual(result["best"], {"MODE": "work", "EXPOSURES": 4})
        self.assertEqual(result, json.loads((folder / "tune_output" / "tuning.json").read_text()))
        self.assertEqual((result["confirmation"], result["runs_played"] + result["runs_reused"]), (None, 4))
        self.assertIn("flattered", result["caveats"][0])
        mode, exposures = result["parameters"]
        self.assertGreater(mode["worth"], exposures["worth"])

        row = command(folder, "log", "--markdown").stdout.splitlines()[-1]
        self.assertIn(r"| a \| \<b\> (picky one.py MODE=work EXPOSURES=4 against picky one.py) |", row)
        again = played(folder, *shlex.split(row.split("`")[1])[3:]).stdout
        self.assertIn("Best: --set MODE=work --set EXPOSURES=4\n", again)
        self.assertIn("Runs: 0 played", again)

    def test_the_winner_is_confirmed_on_seeds_that_the_search_never_played(self):
        tuning, confirmation = (suite_cases("harsh", each)[0].seed for each in (False, True))
        result = tune(written(PICKY), {"MODE": "idle,work"}, "harsh", limit=1, cache=CACHE)
        self.assertNotEqual(tuning, confirmation)
        self.assertEqual([each["seed"] for each in result["confirmation"]["seeds"]], [confirmation])

    def test_an_ablation_sets_one_constant_at_a_time(self):
        folder = written(PICKY).parent
        words = ["--agent", "strategy.py", "--suite", night(), "--set", "MODE=work"]
        done = played(folder, "tune", *words, "--ablate", "EXPOSURES=3", "MODE=idle", "--log", "logs/mine.jsonl")
        self.assertRegex(done.stdout, r"\nMODE=idle +-[\d,.]+ .* 0, 0, 1 .*\nEXPOSURES=3 +\+0\.0 .* 0, 1, 0 ")
        entries = json.loads(command(folder, "log", "--log", "logs/mine.jsonl", "--json").stdout)["experiments"]
        settings = [entry["agent"]["settings"] for entry in entries]
        self.assertEqual(settings, [{"MODE": "idle"}, {"MODE": "work", "EXPOSURES": "3"}])

    @unittest.skipUnless(FULL, "generates a suite's scenarios")
    def test_the_winner_is_quoted_from_the_confirmation_seeds_whose_uses_are_counted(self):
        folder = written(PICKY).parent
        words = ["--agent", "strategy.py", "--suite", "short", "--limit", "1"]
        result = json.loads(played(folder, "tune", *words, "--param", "MODE=idle,work", "--json").stdout)
        confirmation = result["confirmation"]
        self.assertEqual((confirmation["seeds"][0]["seed"], result["confirmation_uses"]), (1250, 1))
        self.assertEqual((confirmation["agent"]["settings"], confirmation["vs"]["settings"]), ({"MODE": "work"}, {}))
        played(folder, "compare", *words, "--vs", "strategy.py")
        self.assertIn("used 2 times", played(folder, "compare", *words, "--vs", "strategy.py", "--confirm").stdout)

    def test_bad_input_is_refused_before_any_run(self):
        cache, agent = scratch() / "cache", written(PICKY)
        for parameters, options, cause in (
            ({"MOOD": "a,b"}, {}, "no top-level constant MOOD"),
            ({"EXPOSURES": "1,many"}, {}, "not of that kind"),
            ({"EXPOSURES": "0:3", "my_strategy.EXPOSURES": "0:3"}, {}, "the same constant"),
            ({"EXPOSURES": "0:3"}, {"trials": 0}, "from 1 to"),
        ):
            with self.assertRaisesRegex(KitError, cause):
                tune(agent, parameters, [night()], cache=cache, **options)
        self.assertFalse(cache.exists())


class LogTest(unittest.TestCase):
    def test_a_damaged_line_costs_only_itself_and_another_file_is_not_written_to(self):
        folder = written(GREEDY).parent
        words = ("compare", "--agent", "strategy.py", "--vs", "strategy.py", "--suite", night())
        played(folder, *words)
        log = folder / "experiments.jsonl"
        log.write_bytes(log.read_bytes() + b'{"agent": 1}\n' + log.read_bytes()[:50])
        played(folder, *words)
        done = command(folder, "log")
        self.assertEqual(done.stdout.count("strategy.py against strategy.py"), 2)
        self.assertRegex(done.stderr, r"^warning: experiments.jsonl, line 2: .*\nwarning: .*, line 3: .*\n$")
        self.assertIn("not a log", played(folder, *words, "--log", "strategy.py").stderr)
        self.assertEqual((folder / "strategy.py").read_text(), GREEDY)

    def test_what_is_given_twice_wins_with_a_warning(self):
        folder = written(PICKY).parent
        words = ["--agent", "random-v1", "--agent", "strategy.py", "--vs", "strategy.py", "--suite", night(), "--json"]
        settings = ["--set", "MODE=work", "--set", "MODE=idle", "--set", "my_strategy.MODE=idle"]
        done = played(folder, "compare", *words, *settings)
        self.assertEqual(json.loads(done.stdout)["ties"], 1)
        self.assertRegex(
            done.stderr, r"--agent is given more than once.*\n.*MODE is given more.*\n.*same constant.*\n$"
        )
