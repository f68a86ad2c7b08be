"""What the agent makes of planted weather, faults, terrain, offsets and data loss."""

import dataclasses
import unittest
from math import inf, pi, sqrt
from unittest import mock

from challenge.games.fibres.cards.records import DataLoss, Sector
from tests.fibres.cards import event
from tests.fibres.ranker import STEADY, STEADY_QUALITY, agent, calm, planted, play


def fault_from(card, slot, efficiency):
    start_utc = card.slots[slot].start_utc
    return event("instrument_fault", start_utc, card.end_utc, multipliers=(1, 1, 1, efficiency))


def dimmed(efficiency):
    return STEADY._replace(instrument_efficiency=STEADY.instrument_efficiency * efficiency)


class BeliefTest(unittest.TestCase):
    def setUp(self):
        self.belief = agent.conditions.belief.Belief(1.0, [0.0, 0.0], [[3.0, 0.0], [0.0, 1.0]])

    def test_a_measured_sum_is_shared_by_the_variances(self):
        after = self.belief.measured([0, 1], 2.0, 0.0)
        self.assertEqual((after.means, after.covariances), ([1.5, 0.5], [[0.75, -0.75], [-0.75, 0.75]]))

    def test_a_bound_at_the_mean_leaves_a_half_normal(self):
        after = self.belief.bounded([1], 0.0, inf, 0.0)
        for ours, expected in zip((after.weight, *after.sum_of([1])), (0.5, sqrt(2 / pi), 1 - 2 / pi)):
            self.assertAlmostEqual(ours, expected)

    def test_a_mixture_s_variance_holds_the_distance_between_its_parts(self):
        both = agent.conditions.belief.merged([self.belief, self.belief.moved(1, 1.0, 4.0, 0.0)])
        self.assertEqual((both.weight, both.sum_of([1])), (2.0, (2.0, 5.0)))


class QualityTest(unittest.TestCase):
    def test_the_estimate_follows_the_weather_and_the_program_follows_the_band(self):
        def clouding(slot):
            return STEADY._replace(transparency=STEADY.transparency * 0.975**slot)

        run = play(card := planted(calm(), clouding))
        truth = STEADY_QUALITY * 0.975 ** (len(card.slots) - 1)
        estimate = run.strategy.conditions.quality.outlook().quality  # it knows no trend, so it lags by a few slots
        self.assertTrue(truth * 0.975 < estimate < truth / 0.975**5, estimate / truth)
        matched = [hit.band == each.program for each in run.exposures for hit in each.hits]
        self.assertEqual({each.program for each in run.exposures} >= {"DARK", "BRIGHT"}, True)
        self.assertGreater(sum(matched) / len(matched), 0.85)
        self.assertEqual(run.report["components"]["report_settlement"], 0)

    def test_a_fault_is_reported_once_and_within_two_hours(self):
        for efficiency in (0.45, 0.75):
            fault = fault_from(calm(), 15, efficiency)
            run = play(planted(calm(), lambda slot, e=efficiency: dimmed(e if slot >= 15 else 1), events=[fault]))
            self.assertEqual([row.verdict.correct for row in run.reports], [True])
            self.assertLess(run.reports[0].start_utc - fault.start_utc, 7200)

    def test_a_fault_is_still_found_after_every_target_is_finished(self):
        card = calm(8)
        bright = sorted(card.targets, key=lambda each: abs(each.feature_flux - 0.3))[:60]
        last = card.nights[-1].slot_indices[10]
        events = [fault_from(card, last, 0.4)]
        run = play(planted(card, lambda slot: dimmed(0.4 if slot >= last else 1), targets=bright, events=events))
        self.assertTrue(any("watches for a fault" in each["reason"] for each in run.responses))
        self.assertEqual(run.report["components"]["report_settlement"], 100)

    def test_the_same_drop_is_no_fault_under_announced_cloud_and_gets_one_free_report_after_an_earthquake(self):
        thin, thick = (STEADY._replace(transparency=each) for each in (0.4, 0.05))
        for kind, weather, reports in (("earthquake", dimmed(0.45), 1), ("overcast", thin, 0)):
            card = planted(
                calm(),
                lambda slot, after=weather: after if slot >= 15 else STEADY,
                lambda slot, kind=kind: [(kind, "ALL")] * (slot >= 15),
            )
            self.assertEqual(len(play(card).reports), reports)
        run = play(planted(calm(), lambda slot: thick if 8 <= slot < 24 else STEADY))
        self.assertEqual(run.report["components"]["report_settlement"], 0)

    def test_a_fault_that_hides_behind_an_earthquake_is_reported_within_the_night(self):
        card = planted(
            calm(),
            lambda slot: dimmed(1 if slot < 10 else 0.7 if slot < 11 else 0.7 * 0.59),
            lambda slot: [("earthquake", "ALL")] * (slot >= 10),
            events=[fault_from(calm(), 11, 0.59)],
        )
        self.assertEqual([row.verdict.correct for row in play(card).reports], [True])

    def test_false_reports_are_counted_so_that_none_is_fined(self):
        run = play(planted(calm(), lambda slot: dimmed(0.6 ** ((slot + 4) // 12))), 1500)  # three drops, and no fault
        self.assertEqual([row.verdict.score_delta for row in run.reports], [0, 0])

    def test_closures_are_no_fault_and_are_left_as_soon_as_they_end(self):
        run = play(card := planted(calm(), lambda slot: None if slot in (8, 20, 21, 22, 23, 24) else STEADY))
        self.assertEqual(run.reports, [])
        self.assertIn(card.slots[25].start_utc, [each.start_utc for each in run.exposures])

    def test_announced_rain_is_waited_out(self):
        run = play(
            card := planted(calm(), lambda slot: STEADY if slot > 3 else None, lambda s: [("rain", "ALL")] * (s <= 3))
        )
        self.assertEqual(run.exposures[0].start_utc, card.slots[4].start_utc)
        self.assertIn("rain", run.responses[0]["reason"])


class TerrainTest(unittest.TestCase):
    def test_little_time_is_spent_behind_a_hill_and_it_is_no_closure(self):
        def blocked_seconds(runs):
            return sum(each.hits[0].blocked_seconds for run in runs for each in run.exposures)

        breadths = 2500, 3500  # one night alone is a matter of luck
        hill = event("terrain_obstruction", calm().start_utc, calm().end_utc, Sector(100, 165, 0, 52))
        card = planted(calm(), notices=lambda slot: [("terrain_obstruction", "SE")] * (slot == 0), events=[hill])
        learning = [play(card, steps) for steps in breadths]
        with mock.patch.object(agent.conditions.sectors, "LEAST_LIKELIHOOD", 1.0):  # no reading moves an edge
            stubborn = [play(card, steps) for steps in breadths]
        self.assertLess(blocked_seconds(learning), blocked_seconds(stubborn) / 2)
        self.assertEqual([run.reports for run in learning], [[], []])

    def test_a_second_hill_under_the_same_notice_is_learned(self):
        obstacles = agent.conditions.obstacles.Obstacles()
        obstacles.hear([agent.snapshot.Notice("terrain_obstruction", "SW")])
        for _ in range(3):  # the low hill's top is known for sure, and then the high one blocks the view
            obstacles.see_light([(39.0, 225.0)] * 3, 1.0, is_shaded=False, dome_was_open=False)
            obstacles.see_light([(39.0, 245.0)] * 3, 1.0, is_shaded=False, dome_was_open=False)
        obstacles.see_dark((1.0, 0.0, 0.0), (45.0, 195.0), closed_chance=0.011)
        obstacles.see_light([(70.0, 0.0)] * 3, 1.0, is_shaded=False, dome_was_open=True)
        self.assertGreater(obstacles.blocked_chance((44.0, 196.0)), 0.9)
        self.assertLess(obstacles.blocked_chance((44.0, 225.0)), 0.1)

    def test_one_long_closure_beside_a_hill_does_not_widen_the_hill(self):
        obstacles, beside = agent.conditions.obstacles.Obstacles(), (35.0, 145.0)
        obstacles.hear([agent.snapshot.Notice("terrain_obstruction", "S")])
        for _ in range(12):
            obstacles.see_dark((1.0, 0.0, 0.0), beside, closed_chance=0.5)
        self.assertLess(obstacles.blocked_chance(beside), 0.5)

    def test_glimpses_end_the_doubt_where_all_that_is_up_is_behind_a_hill(self):
        card, sector = calm(), Sector(80, 170, 0, 47)
        hidden = [
            each._replace(required=True, feature_flux=0.2)
            for each in card.targets
            if sector.covers(*card.sky.alt_az_deg(each.position, card.sky.sidereal_deg(card.start_utc + 3600)))
        ]
        hill = event("terrain_obstruction", card.start_utc, card.end_utc, sector)
        card = planted(card, notices=lambda slot: [("terrain_obstruction", "SE")] * (slot == 0), events=[hill])
        run = play(dataclasses.replace(card, targets=hidden))
        dark = [each for each in run.exposures if not any(hit.score for hit in each.hits)]
        self.assertLess(len(dark), 25)

    def test_readings_move_an_edge(self):
        sector = agent.conditions.sectors.announced_sector("terrain_obstruction", "E")
        self.assertTrue(0.1 < sector.cover_chance(45, 90) < 0.5)
        sector.learn(45, 90, odds=100)
        sector.learn(47, 90, odds=0)
        self.assertGreater(sector.cover_chance(44, 90), 0.9)
        self.assertLess(sector.cover_chance(48, 90), 0.01)


class StressTest(unittest.TestCase):
    def test_the_pointing_offset_is_found_even_where_it_is_over_a_cell(self):
        for offset_deg in ((0.11, -0.09), (-0.75, 0.5)):
            run = play(planted(calm(), pointing_offset_deg=offset_deg))
            for found, truth in zip(run.strategy.pointing.offset_deg, offset_deg):
                self.assertAlmostEqual(found, truth, delta=0.02)
            self.assertLess(sum(len(each.misses) for each in run.exposures[-15:]), 6)

    def test_after_a_data_loss_the_ledger_is_the_engine_s_and_required_targets_are_taken_again(self):
        run = play(planted(calm(2), data_loss=DataLoss("loss", calm(2).nights[1].start_utc, 0.0, 0.8, 1.0)))
        truth = run.survey.ledger
        last = {hit.target for hit in run.exposures[-1].hits}  # no request follows it
        self.assertGreater(run.report["counts"]["invalidated_observations"], 200)
        for number in set(range(len(calm(2).targets))) - last:
            self.assertAlmostEqual(run.strategy.ledger.best_scores[number], truth.best_scores.get(number, 0), places=5)
            self.assertLess(run.strategy.ledger.best_factors[number], truth.best_factors.get(number, 0) + 0.005)
        self.assertLessEqual(run.report["counts"]["required_missing"], 1)
