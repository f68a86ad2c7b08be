"""The table against the engine, and the bound and the plan against exhaustive search."""

import dataclasses
import functools
import unittest
from random import Random

from challenge.formats.errors import KitError
from challenge.games.tiles.hindsight.bound import upper_bound
from challenge.games.tiles.hindsight.exposures import Exposures
from challenge.games.tiles.hindsight.planner import plan
from challenge.games.tiles.hindsight.prices import Prices
from challenge.games.tiles.rules import play_decisions
from challenge.games.tiles.rules.decisions import Decision
from challenge.games.tiles.rules.settlement import settle
from challenge.games.tiles.rules.survey import Survey
from challenge.world.nights import Weather
from tests.support import FULL, bundled, generated, tiny
from tests.tiles.hindsight_worlds import best_total, tiny_world

# In each of these worlds, a bound that forgot the named part of the rules would fall below the best trace.
LOOPHOLES = {
    "coverage": 5,
    "an exposure spares the waiting of its slot": 7,
    "a tile sets before a segment's midpoint": 10,
    "a tile is left out": 14,
    "weather interrupts an exposure": 15,
    "a request is excused": 80,
    "a tagged repeat fills time": 81,
    "an exposure that is cut short costs less than waiting": 443,
    "the trace stops before a deadline": 453,
}
SEEDS = sorted({*range(300 if FULL else 16), *LOOPHOLES.values()})


@functools.cache
def solved(seed):
    world = tiny_world(seed)
    return world, best_total(world)


def total_of(scenario, decisions):
    return settle(play_decisions(scenario, decisions))["score"]["total"]


class TableTest(unittest.TestCase):
    def test_every_start_in_awkward_worlds_is_as_the_engine_plays_it(self):
        outcomes = set()
        for seed in range(40):
            with self.subTest(seed=seed):
                outcomes |= self.check_every_start(tiny_world(seed))
        self.assertLessEqual({"completed", "weather_interrupted", "geometry_or_night_interrupted"}, outcomes)

    def test_every_start_under_the_moon_is_as_the_engine_plays_it(self):
        scenario = generated(seed=2, days=1, tiles_per_region=1, start_date="2026-10-26", coverage_weight=0.35)
        fair = [Weather(1.0 + index / 40, 0.9, 1.0, 1.0) for index in range(len(scenario.slots))]
        scenario = dataclasses.replace(scenario, site_weather=fair)  # so short a survey has all its storms at once
        self.assertGreater(max(scenario.sky.moon(slot.start_utc).penalty for slot in scenario.slots), 0.3)
        self.assertIn("completed", self.check_every_start(scenario))

    def check_every_start(self, scenario):
        table, outcomes = Exposures(scenario), set()
        for number, row in enumerate(table.rows):
            values = dict(zip(row.starts, row.values))
            for start in range(table.ticks.count):
                completable, actions = self.expose(table, row.tile, start)
                outcome, end = actions[0].outcome, start + actions[0].elapsed_seconds // table.ticks.seconds
                outcomes.add(outcome)
                self.assertEqual(bool(table.completable[start] >> number & 1), completable)
                self.assertEqual(start in values, outcome == "completed")
                stopped = [at for at, tiles in table.interrupted.get(start, {}).items() if tiles >> number & 1]
                self.assertEqual(stopped, [end] if outcome == "weather_interrupted" else [])
                if outcome == "geometry_or_night_interrupted":
                    self.assertIn((start, end), table.cut_short)
                if outcome == "completed":
                    weight = 1 + scenario.rules.coverage_bonus_weight
                    best = max(action.base_science * weight + action.program_bonus for action in actions)
                    self.assertAlmostEqual(values[start], best, places=9)
        return outcomes

    def expose(self, table, tile, start):
        """Whether the tile is completable from a tick, and what observing it there does under each program."""
        actions = []
        for program in table.scenario.rules.program_bonus:
            survey = Survey(table.scenario, table.conditions)
            survey.slot_index, survey.now_utc = table.ticks.slot_of[start], table.ticks.utc[start]
            completable = survey.is_completable(tile)
            actions.append(survey.apply(Decision("D1", survey.slot.slot_id, "observe", tile.tile_id, program)))
        return completable, actions


class ExhaustiveTest(unittest.TestCase):
    def test_the_best_trace_lies_between_the_plan_and_the_bound(self):
        optimal = tight = 0
        for seed in SEEDS:
            world, best = solved(seed)
            found = plan(world, effort=2)
            total = total_of(world, found.decisions)
            with self.subTest(seed=seed):
                self.assertLessEqual(total, best + 1e-6)
                self.assertLessEqual(best, found.upper_bound)
            optimal += total > best - 1e-5
            tight += found.upper_bound < best + 1
        self.assertGreater(optimal, 0.8 * len(SEEDS))
        self.assertGreater(tight, 0.15 * len(SEEDS))  # or a huge bound would pass

    def test_any_prices_give_a_bound(self):
        for seed in SEEDS:
            (world, best), rng = solved(seed), Random(seed)
            prices = Prices(Exposures(world))
            prices.time = [rng.choice([0, 0, rng.uniform(0, 20)]) for _ in prices.time]
            prices.quota = {region: rng.uniform(0, world.rules.flexible_shortfall_per_tile) for region in prices.quota}
            prices.promptness = [{number: rng.uniform(0, 200) for number in paid} for paid in prices.promptness]
            with self.subTest(seed=seed):
                self.assertLessEqual(best, upper_bound(prices))


class PlanTest(unittest.TestCase):
    @unittest.skipUnless(FULL, "slow")
    def test_a_week_is_planned_within_two_per_cent_of_its_bound_with_no_penalised_action(self):
        scenario = bundled("demo-week")
        found = plan(scenario, effort=1)
        survey = play_decisions(scenario, found.decisions)
        total = settle(survey)["score"]["total"]
        self.assertTrue(9_000 < total <= found.upper_bound < 1.02 * total, (total, found.upper_bound))
        self.assertEqual([action for action in survey.actions if action.penalty], [])

    def test_a_closed_sky_gives_an_empty_plan_that_meets_its_bound(self):
        scenario = dataclasses.replace(tiny(), site_weather=[None] * len(tiny().slots))
        found = plan(scenario)
        self.assertEqual(found.decisions, [])
        self.assertAlmostEqual(found.upper_bound, total_of(scenario, []), places=3)

    def test_too_fine_a_grid_of_starts_is_refused(self):
        season = bundled("dev-reference")
        odd = {key: tile._replace(exptime_seconds=601) for key, tile in season.tiles.items()}
        with self.assertRaisesRegex(KitError, "too large for hindsight.* 1 s apart"):
            plan(dataclasses.replace(season, tiles=odd))

    def test_a_negative_amount_is_refused(self):
        tiles = {key: tile._replace(science_value=-1.0) for key, tile in tiny().tiles.items()}
        with self.assertRaisesRegex(KitError, "negative amount in a tile's science weights"):
            plan(dataclasses.replace(tiny(), tiles=tiles))

    @unittest.skipUnless(FULL, "plans a season")
    def test_the_published_record_of_dev_reference_is_reached_and_bounded(self):
        record, scenario = 21_119.494551, bundled("dev-reference")
        found = plan(scenario)
        self.assertGreater(total_of(scenario, found.decisions), 0.999 * record)
        self.assertTrue(record <= found.upper_bound < 1.005 * record, found.upper_bound)

    @unittest.skipUnless(FULL, "plans 400 tiles")
    def test_crowded_nights_are_planned_within_one_per_cent_of_their_bound(self):
        scenario = generated(days=7, tiles_per_region=50)
        found = plan(scenario)
        total = total_of(scenario, found.decisions)
        self.assertTrue(total <= found.upper_bound < 1.01 * total, (total, found.upper_bound))
