"""The suites and the frozen baselines."""

import unittest
from unittest import mock

from challenge.formats.digests import digest_of
from challenge.games import GAMES, open_scenario
from challenge.games.fibres.baselines.greedy_v1 import Greedy
from challenge.games.fibres.cards.designs import changed, spec_of
from challenge.games.fibres.cards.generate.footprint import draw_footprint
from challenge.games.fibres.cards.generate.streams import stream
from challenge.games.fibres.cards.spec import check_spec
from challenge.games.fibres.episode import FibreEpisode
from challenge.games.fibres.suites import SUITES, Suite, suite_cases
from challenge.lab.api import compare
from tests.fibres.cards import EVENTFUL, card_of, eventful
from tests.support import FULL, scratch

SIZES = {"fibre-short": 16, "fibre-month": 8, "fibre-season": 4, "fibre-shifted": 12}


def greedy_play(card, decisions=None):
    episode = FibreEpisode(card)
    greedy = Greedy(episode.initial_payload())
    while not episode.ending and episode.answers != decisions:
        episode.commit(greedy.decide(episode.snapshot()))
    return episode


class SuiteTest(unittest.TestCase):
    def test_the_suites_are_frozen_and_no_seed_serves_twice(self):
        cases = [case for name in SIZES for confirm in (False, True) for case in suite_cases(name, confirm)]
        self.assertEqual(len({case.seed for case in cases}), 2 * sum(SIZES.values()))
        self.assertEqual({name: GAMES["fibres"].suites[name].size for name in SIZES}, SIZES)
        self.assertEqual(digest_of([case.recipe() for case in cases])[:12], "789521783a4a")

    def test_every_suite_has_the_four_instruments_terrain_faults_and_stress(self):
        for name in SIZES:
            specs = [case.recipe() for case in suite_cases(name)]
            self.assertLessEqual({9, 16, 25, 100}, {spec.fiber["field"]["n_fibers"] for spec in specs})
            self.assertEqual({spec.card["stress"] for spec in specs}, {False, True})
            for spec in specs:
                check_spec(spec)
                self.assertTrue(
                    spec.weather["terrain_obstruction"]["sector_count"][0] and spec.weather["instrument_fault"]["count"]
                )
                self.assertTrue(draw_footprint(spec.catalog["footprint"], stream(spec.seed, "catalog")))

    def test_the_shifted_suite_confirms_on_variations_that_it_does_not_tune_on(self):
        tuning, confirming = (
            {word for case in suite_cases("fibre-shifted", confirm) for word in case.name.split("-")[4:]}
            for confirm in (False, True)
        )
        self.assertEqual((tuning & confirming, len(confirming)), (set(), 9))

    @unittest.skipUnless(FULL, "starts four processes")
    def test_a_seed_whose_footprint_fails_is_skipped_and_named(self):
        colliding = changed(EVENTFUL, {"footprint": {"component_centers": [[0, -30], [1, -30]]}})
        with mock.patch.dict(
            SUITES, {"fibre-short": Suite("", 1, 2, lambda: [("bad", colliding), ("good", EVENTFUL)])}
        ):
            result = compare("fibre-idle-v1", "fibre-idle-v1", "fibre-short", cache=scratch())
        self.assertEqual([seed["name"] for seed in result["seeds"]], ["fibre-short-2-good"])
        self.assertIn("fibre-short-1-bad is skipped: this seed's footprint fails", " ".join(result["caveats"]))


class GreedyTest(unittest.TestCase):
    def test_it_is_frozen(self):
        """Never update these figures: add an id."""
        episode = greedy_play(eventful())
        self.assertEqual((digest_of(episode.trace())[:12], episode.total()), ("0ea61fb0beef", 498.427513))
        if FULL:
            self.assertEqual(greedy_play(open_scenario("v4-demo")).total(), 1702.889744)

    def test_it_answers_validly_and_hits_on_every_kind_of_card(self):
        """The shifted kinds, but smaller and on a seed of this test's own."""
        smaller = {"nights": 6, "targets": {"total_count": 400}, "card": {"observation_requests": {"count": 1}}}
        cases = [*suite_cases("fibre-shifted", True)[: None if FULL else 4], *suite_cases("fibre-shifted") * FULL]
        for case in cases:
            episode = greedy_play(card_of(spec_of(case.name, 7, changed(case.design, smaller))), 100 if FULL else 20)
            self.assertTrue(episode.survey.ledger.exposures, case.name)
            if not case.design["card"]["stress"]:
                self.assertEqual(
                    [miss for each in episode.survey.ledger.exposures for miss in each.misses], [], case.name
                )
