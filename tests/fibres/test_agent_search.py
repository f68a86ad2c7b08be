"""The agent's geometry against the engine's, and its search against brute force."""

import dataclasses
import itertools
import unittest
from math import cos, degrees, fsum, radians
from random import Random

from challenge.games.fibres.cards.records import Instrument
from challenge.games.fibres.rules.field import Field
from tests.fibres.ranker import agent, calm, play, publication, strategy_at


class LanesTest(unittest.TestCase):
    def test_every_pointing_s_sum_is_that_of_plain_loops(self):
        random, lanes = Random(1), 3
        for side, per_cell, per_glass, pointings in (
            (1, 5, 5, 4),
            (3, 4, 4, 7),
            (4, 3, 2, 5),
            (5, 1, 1, 5),
            (7, 2, 2, 3),
        ):
            grid = agent.search.lanes.LaneGrid(side, per_cell, per_glass, pointings, lanes)
            values = [
                [random.randrange(600) * (random.random() < 0.3) for _ in range(lanes)] for _ in range(grid.side**2)
            ]
            sums = grid.field_sums([grid.pack(each) for each in values])
            for lane in range(lanes):
                expected = {
                    (row, column): sum(
                        max(
                            values[(row + y * per_cell + up) * grid.side + column + x * per_cell + right][lane]
                            for up, right in itertools.product(range(per_glass), repeat=2)
                        )
                        for y, x in itertools.product(range(side), repeat=2)
                    )
                    for row, column in itertools.product(range(pointings), repeat=2)
                }
                self.assertEqual(grid.best_sums(sums)[lane], max(expected.values()))
                self.assertEqual(grid.place_of(sums, lane), max(expected, key=expected.get))

    def test_two_targets_in_a_bin_give_each_lane_its_greater(self):
        grid = agent.search.lanes.LaneGrid(2, 2, 2, 2, 3)
        self.assertEqual(grid.greater(grid.pack([1, 500, 7]), grid.pack([300, 2, 7])), grid.pack([300, 500, 7]))


class GeometryTest(unittest.TestCase):
    def test_a_zone_s_bins_are_those_of_altitude_and_azimuth(self):
        card, random, counted = agent.card.Card(publication(calm())), Random(4), 0
        targets, raster = (
            agent.targets.read_targets(card, publication(calm())["targets"]),
            agent.search.raster.Raster(card),
        )
        side, bin_deg = raster.grid.side, degrees(raster.zone_side_rad) / raster.pointings_per_zone**0.5
        for _ in range(150):
            centre, sky = random.choice(targets).direction, agent.sky.Horizon(card, random.uniform(-70, 90))
            near = agent.atlas.Atlas(targets, 1.5 * side * radians(bin_deg)).near(centre)
            alt_deg, az_deg = sky.alt_az_deg(centre)
            bins = dict(zip(*raster.binned(raster.chart(centre, near), centre, sky)))
            for target in near if 25 < alt_deg < 70 else ():
                alt, az = sky.alt_az_deg(target.direction)
                across = ((az - az_deg + 180) % 360 - 180) * cos(radians(alt_deg))
                row, column = side / 2 + (alt - alt_deg) / bin_deg, side / 2 + across / bin_deg
                margin = min(row, column, side - row, side - column, (alt - 30) / bin_deg)
                if abs(margin) > 0.5:
                    self.assertEqual(target.number in bins, margin > 0)
                if margin > 0.5:
                    found_row, found_column = divmod(bins[target.number], side)
                    self.assertLess(max(abs(found_row + 0.5 - row), abs(found_column + 0.5 - column)), 0.9)
                    counted += 1
        self.assertGreater(counted, 1000)

    def test_each_target_is_placed_on_the_fibre_that_the_engine_gives_it(self):
        random, placed_count = Random(2), 0
        for fibres, area, gap in ((16, 0.4, 0.0), (1, 1.0, 0.0), (9, 0.7, 0.2), (100, 0.06, 0.02)):
            card = dataclasses.replace(calm(), instrument=Instrument(fibres, area, gap, 60, 3600))
            ours = agent.card.Card(publication(card))
            targets = agent.targets.read_targets(ours, publication(card)["targets"])
            for _ in range(10):
                when = random.uniform(card.start_utc, card.end_utc)
                places = [card.sky.geometry(each.position, when)[:2] for each in card.targets]
                aim = tuple(each + random.uniform(-0.3, 0.3) for each in random.choice([p for p in places if p[0] > 5]))
                theirs = [Field(card.instrument, *aim).fibre_at(*place) for place in places]
                placed = agent.search.field.place(
                    ours, agent.search.field.project(ours, agent.sky.Sky(ours, when), aim, targets, 0.0)
                )
                self.assertEqual({each.fibre for each in placed}, set(theirs) - {None})
                self.assertEqual([each.fibre for each in placed], [theirs[each.target.number] for each in placed])
                placed_count += len(placed)
        self.assertGreater(placed_count, 200)

    def test_clarity_and_setting_are_the_engine_s(self):
        card, random = calm(), Random(3)
        ours = agent.card.Card(publication(card))
        for target in random.sample(agent.targets.read_targets(ours, publication(card)["targets"]), 60):
            when, position = (
                random.uniform(card.start_utc, card.start_utc + 30 * 86400),
                card.targets[target.number].position,
            )
            sky, truth = agent.sky.Sky(ours, when), card.sky.geometry(position, when)
            left = sky.seconds_until_set(target.direction)
            self.assertEqual(left > 0, truth.altitude_deg > 30)
            if left:
                self.assertAlmostEqual(card.sky.altitude_deg(position, when + left), 30, places=4)
                self.assertGreater(card.sky.altitude_deg(position, when + left / 2), 30)
                expected = truth.lunar_quality_factor / truth.airmass**0.6
                self.assertAlmostEqual(sky.clarity(target.direction), expected, delta=0.002)

    def test_nothing_that_is_assigned_is_missed_whatever_the_instrument(self):
        for instrument in (Instrument(1, 1.0, 0.0, 600, 3600), Instrument(25, 0.2, 0.1, 1200, 5400)):
            run = play(dataclasses.replace(calm(), instrument=instrument))
            self.assertGreater(len(run.exposures), 8)
            self.assertEqual([miss for each in run.exposures for miss in each.misses], [])
            self.assertEqual(run.fallbacks, 0)


class SearchTest(unittest.TestCase):
    def test_a_hook_is_offered_four_distinct_fields_however_few_the_steps(self):
        offers = []
        play(calm(), 300, choose_pointing=lambda candidates, *_: offers.append(candidates) or candidates[0])
        for candidates in offers[:12]:  # later the sky is nearly finished
            self.assertEqual(len(candidates), 4)
            for one, other in itertools.combinations([set(each["assignments"].values()) for each in candidates], 2):
                self.assertLess(len(one & other), 0.7 * max(len(one), len(other)))

    def test_a_poor_offer_from_a_zone_that_is_half_risen_is_not_held_against_it_later(self):
        strategy, view = strategy_at(calm(), calm().start_utc + 4 * 3600)
        zones = agent.search.zones.Zones(strategy.card, strategy.targets, strategy.market.patch_of, 0.05)
        risen, *others = (each for each in zones.ranked(view.sky, view.promise) if zones.is_high(each, view.sky))
        risen.remember(0.0, is_high=False)
        for zone in others:
            zone.remember(1.0, is_high=True)
        ranked = zones.ranked(view.sky, view.promise)
        self.assertIs(next(each for each in ranked if zones.is_high(each, view.sky)), risen)

    def test_it_comes_near_the_best_of_a_fine_grid_of_pointings_and_durations(self):
        middle = calm().targets[0].position
        near = [each for each in calm().targets if abs(each.position.dec_deg - middle.dec_deg) < 1.5]
        card = dataclasses.replace(calm(), targets=[t for t in near if abs(t.position.ra_deg - middle.ra_deg) < 1.7])
        now_utc = max(
            range(card.start_utc, card.end_utc - 3600, 3600), key=lambda t: -abs(card.sky.altitude_deg(middle, t) - 55)
        )
        strategy, view = strategy_at(card, now_utc)
        alt_deg, az_deg = card.sky.geometry(middle, now_utc)[:2]
        field_view = view.of_field(view.sky.axes(alt_deg, az_deg)[0])
        surpluses = {
            seconds: [
                strategy.reserves.worth(n).surplus(*field_view.over(seconds)[::2]) for n in range(len(card.targets))
            ]
            for seconds in (round(60 * 1.15**step) for step in range(30))
        }
        places = [card.sky.geometry(each.position, now_utc)[:2] for each in card.targets]
        best, step_deg = 0.0, degrees(strategy.card.pitch_rad) / 5
        for up, right in itertools.product(range(-8, 9), repeat=2):
            field, cells = (
                Field(card.instrument, alt_deg + up * step_deg, az_deg + right * step_deg / cos(radians(alt_deg))),
                {},
            )
            for number, place in enumerate(places):
                cells.setdefault(field.fibre_at(*place), []).append(number)
            cells.pop(None, None)
            for seconds, values in surpluses.items():
                best = max(
                    best,
                    agent.exposure.priority_of(fsum(max(values[n] for n in cell) for cell in cells.values()), seconds),
                )
        strategy.search.candidates(view, [], 1)  # the first search sets the lanes' unit
        found = strategy.search.candidates(view, [], 40_000)
        self.assertGreater(len(card.targets), 25)
        self.assertTrue(0.9 < found[0].priority / best < 1.1, found[0].priority / best)
        self.assertEqual(found, sorted(found, key=lambda each: -each.priority))
