"""The auction: what its bids say, and that the ranker hears them."""

import copy
import dataclasses
import unittest
from contextlib import ExitStack
from statistics import geometric_mean
from unittest import mock

from challenge.world.sky import position
from tests.fibres.odd_cards import odd_card, with_holes
from tests.fibres.ranker import agent, calm, hours_of, play, publication, strategy_at
from tests.support import FULL

GROUPS, GROUP_SIZE, LONERS = 20, 6, 20


def groups_and_loners():
    """Like targets in one patch of the night's sky. Each group fits into one field, and no field holds two loners."""
    middle_deg = agent.sky.sidereal_deg(agent.card.Card(publication(calm())), calm().start_utc + 4 * 3600)
    spots = [(middle_deg + 6 * (n % 8), -40 + 6 * (n // 8)) for n in range(GROUPS + LONERS)]
    places = [(ra + 0.8 * (k % 3), dec + 0.8 * (k // 3)) for ra, dec in spots[::2] for k in range(GROUP_SIZE)]
    like = calm().targets[0]._replace(feature_flux=1.0, science_weight=1.0, required=False)
    targets = [
        like._replace(target_id=f"T{n}", position=position(ra % 360, dec))
        for n, (ra, dec) in enumerate(places + spots[1::2])
    ]
    return dataclasses.replace(calm(), targets=targets)


def auctioned(card, rounds=25, share=1.0):
    """A strategy whose auction has sold this share of the night so many times."""
    strategy, view = strategy_at(card, card.start_utc + 4 * 3600)
    while strategy.search.auction.rounds < rounds:
        strategy.search.auction.run(500, lambda: hours_of(strategy.card, card.start_utc, card.end_utc, share))
    return strategy, view


def small_auction():
    """Lets a run with few steps have one."""
    stack = ExitStack()
    stack.enter_context(mock.patch.multiple(agent.pace, AUCTION_STEPS=1, LEAST_SEARCHES=1, STEPS_PER_TARGET=800))
    return stack


class BidTest(unittest.TestCase):
    def test_a_target_that_lies_alone_is_dearer_than_one_in_a_group(self):
        costs = auctioned(groups_and_loners())[0].reserves.costs
        self.assertGreater(geometric_mean(costs[-LONERS:]), 2 * geometric_mean(costs[:-LONERS]))

    def test_the_less_time_there_is_the_dearer_every_target_becomes(self):
        ample, short = (geometric_mean(auctioned(calm(), share=share)[0].reserves.costs) for share in (1.0, 0.25))
        self.assertGreater(short, 1.3 * ample)

    def test_the_bids_come_to_rest(self):
        early, late = (geometric_mean(auctioned(calm(), rounds, 0.25)[0].reserves.costs) for rounds in (20, 40))
        self.assertAlmostEqual(late / early, 1, delta=0.15)

    def test_half_of_a_group_is_charged_for_spoiling_the_other_half(self):
        company = auctioned(groups_and_loners())[0].search.auction.company
        whole, half = (
            [company.spoiled_share((first + k, 1.0) for k in range(count)) for first in range(0, 60, GROUP_SIZE)]
            for count in (GROUP_SIZE, GROUP_SIZE // 2)
        )
        self.assertLess(sum(whole), sum(half) / 2)

    def test_that_charge_comes_off_a_candidate_s_surplus(self):
        strategy, view = auctioned(calm(), rounds=4)
        with mock.patch.object(agent.search.company, "BREAKAGE", 0.0):
            free = copy.deepcopy(strategy).search.candidates(view, [], 5000)[0]
        self.assertTrue(0.75 < strategy.search.candidates(view, [], 5000)[0].priority / free.priority < 0.97)

    def test_a_target_whose_scores_were_lost_starts_from_the_market_s_cost_again(self):
        strategy, _ = auctioned(groups_and_loners(), rounds=5)
        reserves = strategy.reserves
        self.assertNotEqual(reserves.costs[0], reserves.market_cost(0))
        reserves.note_revived(strategy.targets[:1])
        self.assertEqual(reserves.costs[0], reserves.market_cost(0))


class UseTest(unittest.TestCase):
    def test_it_runs_through_a_survey_and_gains_science(self):
        with small_auction(), mock.patch.object(agent.pace, "AUCTION_RATIO", 2.0):
            run = play(calm(), 6000)
        plain = play(calm(), 2000)
        self.assertEqual((run.fallbacks, plain.strategy.search.auction.rounds), (0, 0))
        self.assertGreater(run.strategy.search.auction.rounds, 10)
        self.assertGreater(run.report["components"]["sum_best_scores"], plain.report["components"]["sum_best_scores"])

    def test_no_odd_card_draws_an_invalid_answer_or_a_fallback(self):
        rounds = 0
        for seed in range(120 if FULL else 6):
            with self.subTest(seed=seed), small_auction():
                run = play(odd_card(seed), 600, tamper=with_holes(seed))
                self.assertEqual(run.fallbacks, 0)
                rounds += run.strategy.search.auction.rounds
        self.assertGreater(rounds, 5)

    def test_a_small_budget_goes_to_the_search_alone(self):
        def last_steps(budget_seconds):
            """With a made-up clock, on which a step takes a microsecond."""
            pace = agent.pace.Pace(agent.card.Card(publication(calm(30))), 10_000)
            for turn in range(20):
                pace.plan_search(calm().start_utc + 900 * turn, {"remaining_seconds": budget_seconds})
                budget_seconds -= (pace.steps + pace.auction_steps) / 1e6
            return pace.steps, pace.auction_steps

        (steps, auction_steps), (fewer_steps, none) = last_steps(900), last_steps(20)
        self.assertTrue(auction_steps > steps > fewer_steps > none == 0)
