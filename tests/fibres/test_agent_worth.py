"""Surpluses, prices, duties and pace."""

import unittest
from math import exp, fsum, radians

from tests.fibres.ranker import agent, calm, hours_of, play, publication


def target(number=0, ra_deg=0.0, dec_deg=0.0, need_seconds=1000.0):
    direction = agent.sky.vector_at(radians(ra_deg), radians(dec_deg))
    return agent.targets.Target(number, f"T{number}", direction, need_seconds, 1.0, False)


class WorthTest(unittest.TestCase):
    def worth(self, cost, best=0.0, stakes=(), preference=1.0):
        return agent.planning.worth.Worth(target(), best, 1.2, cost, stakes, preference)

    def test_a_full_exposure_saves_the_smoothed_least_of_gap_and_cost(self):
        self.assertAlmostEqual(self.worth(cost=0.5).surplus(2000, 1.2), 1.2 * 0.5 / 1.3)
        self.assertAlmostEqual(self.worth(cost=0.5, preference=2.0).surplus(2000, 1.2), 2 * 1.2 * 0.5 / 1.3)

    def test_half_an_exposure_is_worth_half_only_if_it_is_the_last(self):
        self.assertAlmostEqual(self.worth(cost=1e6).surplus(500, 1.2), 0.6)
        self.assertAlmostEqual(self.worth(cost=0.01).surplus(500, 1.2), 0.0, places=5)
        self.assertAlmostEqual(self.worth(cost=0.01).gain(500, 1.2), 0.6)

    def test_exposures_do_not_add_up_but_a_stake_is_still_won(self):
        self.assertEqual(self.worth(cost=1.0, best=0.9).surplus(600, 1.2), 0.0)
        staked = self.worth(cost=1.0, best=0.9, stakes=[agent.planning.worth.Stake(0.5, 20.0)])
        self.assertEqual((staked.surplus(450, 1.2), staked.surplus(600, 1.2)), (0.0, 20.0))


class MarketTest(unittest.TestCase):
    def setUp(self):
        self.card = agent.card.Card(publication(calm()))
        self.start_utc, self.end_utc = calm().start_utc, calm().end_utc

    def test_the_sidereal_bins_hold_all_of_the_open_time(self):
        seconds = hours_of(self.card, self.start_utc + 1000, self.end_utc, 0.5).seconds
        self.assertAlmostEqual(fsum(seconds), (self.end_utc - self.start_utc - 1000) / 2, places=3)

    def prices(self, nights):
        """Of two like patches, one that sets an hour after dusk and one that is up for most of the night."""
        dusk_deg = agent.sky.sidereal_deg(self.card, self.start_utc)
        market = agent.planning.market.Market(self.card, [target(0, dusk_deg - 52, -25), target(1, dusk_deg + 70, -25)])
        market.survey(agent.conditions.obstacles.Obstacles())
        for patch in market.patches:
            patch.set_demand([(1.2, 1.0)] * 300, per_cell=2.0)
        market.clear(hours_of(self.card, self.start_utc, self.end_utc, nights))
        return [patch.price for patch in market.patch_of]

    def test_a_patch_that_sets_early_is_dearer_and_time_makes_both_cheaper(self):
        (early, late), (early_later, late_later) = self.prices(1), self.prices(3)
        self.assertGreater(early, 1.5 * late)
        self.assertLess(early_later, early)
        self.assertLess(late_later, late)


class SeasonTest(unittest.TestCase):
    def test_the_nights_to_come_follow_the_climate_until_the_readings_say_otherwise(self):
        card = agent.card.Card(publication(calm(30)))  # October, when the published climate is at its worst
        season = agent.conditions.season.Season(card)
        usual = season.qualities()
        self.assertGreater(usual[0], usual[-1])
        self.assertAlmostEqual(usual[-1], 0.8 * 0.95 / 0.68 * exp(-0.33), delta=0.01)
        for night in card.nights[:10]:
            for _ in range(32):
                season.note_slot(night.start_utc, 1.2, open_chance=1.0)
        self.assertTrue(1.2 * usual[-1] < season.qualities()[-1] < 1.2)


class PaceTest(unittest.TestCase):
    def play_on(self, budget_seconds):
        """With a made-up clock, which charges for each pointing that is searched."""
        return play(calm(2), 6000, lambda strategy: budget_seconds - strategy.search.pointings_searched / 100)

    def test_the_clock_changes_nothing_until_it_would_run_out_and_then_the_survey_is_still_finished(self):
        free = self.play_on(1e6)
        needed_seconds = free.strategy.search.pointings_searched / 100
        self.assertEqual(self.play_on(3 * needed_seconds).responses, free.responses)
        hurried = self.play_on(needed_seconds / 3)
        self.assertLess(hurried.strategy.search.pointings_searched / 100, needed_seconds / 3)
        self.assertGreater(hurried.exposures[-1].end_utc, calm(2).end_utc - 900)
        self.assertGreater(hurried.report["total"], 0.9 * free.report["total"])
