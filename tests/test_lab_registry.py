import hashlib
import unittest
from pathlib import Path

from challenge.formats.digests import digest_of
from challenge.games import GAMES
from challenge.games.tiles.baselines import BASELINES
from challenge.games.tiles.rules.settlement import settle
from challenge.games.tiles.scenario.load import load_scenario
from challenge.games.tiles.suites import SUITES, case_configs, suite_cases
from challenge.lab.store.cache import Store, generate_case
from tests.lab_support import played, trace
from tests.support import FULL, bundled, generated, scratch

# Each id's decisions on a small practice survey with coverage, and on finals-preview. Never update one: add an id.
FROZEN = {
    "greedy-v1": ("51f89f291826", "8e4b22a69df3"),
    "random-v1": ("7faee24eb859", "92e0f980810b"),
    "reference-v1": ("f4948e7d36d9", "443b1676a91b"),
    "unified-v1": ("d46d2050c6ad", "0247025d6b4b"),
    "finals-stock-v1": ("51f89f291826", "8e4b22a69df3"),
}
PUBLISHED_TOTALS = {
    101: {"greedy-v1": 73343.431273, "reference-v1": 71580.139601, "unified-v1": 71571.801704},
    202: {"greedy-v1": 74715.587528, "reference-v1": 74173.444811, "unified-v1": 75300.359558},
}


def total(run):
    return settle(run.episode.survey)["score"]["total"]


def fingerprints(name):
    runs = [
        played(name, each)
        for each in (generated(4, 8, tiles_per_region=40, coverage_weight=0.35), bundled("finals-preview"))
    ]
    return tuple(hashlib.sha256(repr([tuple(row) for row in trace(run)]).encode()).hexdigest()[:12] for run in runs)


def suite_fingerprint(names):
    return digest_of([case_configs(case) for name in names for case in suite_cases(name)])[:12]


class RegistryTest(unittest.TestCase):
    def test_every_id_is_frozen(self):
        self.assertEqual({name: fingerprints(name) for name in BASELINES}, FROZEN)

    def test_the_stock_finals_agent_gives_its_published_total(self):
        self.assertEqual(total(played("finals-stock-v1", bundled("finals-preview"))), 8214.257133)

    @unittest.skipUnless(FULL, "plays 1,600 tiles six times")
    def test_the_baselines_give_their_published_totals(self):
        for seed, totals in PUBLISHED_TOTALS.items():
            settings = {"start_date": "2026-10-05", "tiles_per_region": 200, "coverage_weight": 0.35}
            scenario = generated(seed, 10, "dev-reference", **settings)
            self.assertEqual({name: total(played(name, scenario)) for name in totals}, totals)


class SuitesTest(unittest.TestCase):
    def test_no_seed_serves_twice_and_confirmation_is_apart(self):
        tuning, confirmation = (
            [case.seed for name in SUITES for case in suite_cases(name, each)] for each in (False, True)
        )
        self.assertEqual(len({*tuning, *confirmation}), len(tuning) + len(confirmation))
        self.assertFalse({seed + 1000 for seed in tuning} & set(confirmation))  # they would share a random stream

    def test_the_suites_are_fixed(self):
        first = ("season", "short", "crowded", "shifted", "finals-short", "finals-crowded")
        self.assertEqual(suite_fingerprint(first), "aa222a190e30")
        self.assertEqual(suite_fingerprint(name for name in SUITES if name not in first), "f1186793e558")

    @unittest.skipUnless(FULL, "plays 1,600 tiles for 30 nights")
    def test_stock_scores_what_an_entrant_published_under_the_competitions_settings(self):
        folder = scratch() / "scenario"
        suite_cases("finals-competition")[0]._replace(seed=101).generate(folder)
        self.assertEqual(total(played("finals-stock-v1", load_scenario(folder))), 174742.786703)

    def test_the_first_cases_mix_the_kinds(self):
        self.assertEqual([case.kind.nights for case in suite_cases("short")[:4]], [7, 14, 30, 7])

    def test_a_scenario_is_generated_once_with_its_variations(self):
        case, cache = next(each for each in suite_cases("shifted") if "south" in each.kind.variations), scratch()
        case = case._replace(kind=case.kind._replace(nights=2))
        folder = Store(cache).scenario_folder(GAMES["tiles"], case)
        generate_case(case, folder)
        written_at = folder.stat().st_mtime_ns
        generate_case(case, folder)
        self.assertEqual(folder.stat().st_mtime_ns, written_at)
        self.assertEqual(list(filter(Path.is_dir, folder.parent.iterdir())), [folder])
        scenario = load_scenario(folder)
        self.assertLess(scenario.configs.calendar["site"]["latitude_deg"], 0)
        self.assertLessEqual(max(tile.position.dec_deg for tile in scenario.tiles.values()), 5)
