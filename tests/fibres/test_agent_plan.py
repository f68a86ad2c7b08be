"""The standing plan: its books, its annealing, and its use."""

import copy
import functools
import unittest
from contextlib import ExitStack
from math import fsum
from unittest import mock

from challenge.games.fibres.rules.field import Field
from tests.fibres.odd_cards import odd_card, with_holes
from tests.fibres.ranker import agent, calm, hours_of, play, publication, strategy_at
from tests.support import FULL


def planning(rate=6.0):
    """Lets a card of a night or two have a plan."""
    stack = ExitStack()
    stack.enter_context(mock.patch.object(agent.planning.planner, "LEAST_NIGHTS", 1))
    constants = {
        "LEAST_STEPS_TO_PLAN": 500,
        "STEPS_BESIDE_PLAN": 500,
        "PLAN_STEPS_PER_SKY_SECOND": rate,
    }
    stack.enter_context(mock.patch.multiple(agent.pace, WARMING_SHARE=0.2, **constants))
    return stack


@functools.cache
def annealed():
    """A strategy before its first exposure, and its plan's sum of scores when that had just been begun."""
    with planning():
        strategy, _ = strategy_at(calm(), calm().start_utc)
    left = hours_of(strategy.card, calm().start_utc, calm().end_utc)
    strategy.planner.set_open_time(left, strategy.conditions.obstacles)
    strategy.planner.improve(2e4, 0.0, 0.0)
    first_sum = fsum(strategy.planner.plan.assured)
    for warmth in (0.0, 0.5, 1.0):
        strategy.planner.improve(1.5e5, warmth, 0.0)
    return strategy, first_sum


class PlanTest(unittest.TestCase):
    def test_annealing_fills_the_open_time_and_raises_the_planned_scores(self):
        strategy, first_sum = annealed()
        plan = strategy.planner.plan
        planned_share = fsum(each.seconds for each in plan.fields.values()) / (calm().end_utc - calm().start_utc)
        self.assertTrue(0.7 < planned_share < 1.4, planned_share)
        self.assertGreater(fsum(plan.assured), 1.2 * first_sum)

    def test_each_target_is_assured_of_its_best_planned_score(self):
        plan = annealed()[0].planner.plan
        fields = plan.fields.values()
        expected = [max(field.scores.get(number, 0.0) for field in fields) for number in range(len(calm().targets))]
        self.assertEqual(plan.assured, expected)

    def test_a_planned_field_s_targets_have_a_fibre_each_on_a_later_night_too(self):
        strategy, card, fibres, targets = annealed()[0], calm(), 0, 0
        for field in strategy.planner.plan.fields.values():
            turn_deg = (field.angle - agent.sky.sidereal_deg(strategy.card, card.start_utc)) % 360 + 9 * 360
            when = card.start_utc + turn_deg * agent.planning.windows.SECONDS_PER_DEG
            theirs = Field(card.instrument, *agent.sky.Sky(strategy.card, when).alt_az_deg(field.centre))
            places = (card.sky.geometry(card.targets[number].position, when)[:2] for number in field.scores)
            fibres += len({theirs.fibre_at(*place) for place in places} - {None})
            targets += len(field.scores)
        self.assertGreater(targets, 300)
        self.assertGreater(fibres / targets, 0.98)

    def test_a_copy_goes_on_as_the_original_does(self):
        one = copy.deepcopy(annealed()[0].planner)
        other = copy.deepcopy(one)
        for planner in (one, other):
            planner.improve(2e4, 1.0, 0.5)
        self.assertEqual(one.plan.fields, other.plan.fields)
        self.assertNotEqual(one.plan.fields, annealed()[0].planner.plan.fields)


class UseTest(unittest.TestCase):
    def played(self, offers):
        """The run, and how many of its exposures were mostly a planned field."""
        strategies, shared = [], []

        def choose_pointing(candidates, snapshot, memory):
            strategy = strategies[-1]
            numbers = {strategy.targets_by_id[key].number for key in candidates[0]["assignments"].values()}
            if strategy.pace.warmth >= 1 and (fields := strategy.planner.plan.fields.values()):
                shared.append(max(len(numbers & field.scores.keys()) for field in fields) / len(numbers))
            return 0

        with planning(), mock.patch.object(agent.search.search, "PLANNED_FIELDS", offers):
            run = play(
                calm(2), budget_left=lambda each: strategies.append(each) or 900, choose_pointing=choose_pointing
            )
        return run, sum(share > 0.6 for share in shared)

    def test_offered_fields_are_taken_and_then_leave_the_plan(self):
        (run, planned), (_, by_chance) = self.played(offers=12), self.played(offers=0)
        self.assertEqual(run.fallbacks, 0)
        self.assertGreater(planned, 1.5 * by_chance)
        self.assertLess(len(run.strategy.planner.plan.fields), len(run.exposures) / 4)

    def test_no_odd_card_draws_an_invalid_answer_or_a_fallback(self):
        any_size = mock.patch.object(agent.pace, "STEPS_PER_TARGET", 800)
        any_density = mock.patch.object(agent.planning.planner, "MOST_PER_CELL", 1e9)
        for seed in range(60 if FULL else 4):
            with self.subTest(seed=seed), planning(rate=1.0), any_size, any_density:
                self.assertEqual(play(odd_card(seed), tamper=with_holes(seed)).fallbacks, 0)

    def test_a_small_budget_gets_no_plan_and_one_that_runs_low_drops_it(self):
        card = agent.card.Card(publication(calm()))

        def are_planning(*left_seconds):
            with planning(rate=1000):  # about a minute's worth
                pace, seen = agent.pace.Pace(card, 700, suits_a_plan=True), []
                for hour, seconds in enumerate(left_seconds):
                    pace.plan_search(calm().start_utc + 3600 * hour, {"remaining_seconds": seconds})
                    seen.append(pace.is_planning)
            return seen

        self.assertEqual(are_planning(900, 880, 860), [True, True, True])
        self.assertEqual(are_planning(45, 45), [False, False])
        self.assertEqual(are_planning(900, 880, 50, 900), [True, True, False, False])
