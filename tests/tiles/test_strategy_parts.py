"""Known answers for the parts of agent/my_strategy.py."""

import copy
import dataclasses
import unittest
from math import degrees, exp, log, radians
from types import SimpleNamespace

from challenge.formats.timestamps import format_utc
from challenge.games.tiles.rules import publisher_for, start_survey
from challenge.games.tiles.scenario.config import sky_of
from challenge.games.tiles.variations import VARIATIONS
from tests.support import bundled, load_module
from tests.tiles.test_strategy import OURS
from tests.tiles.worlds import DAY, DUSK

strategy = load_module(OURS)
KITT_PEAK = strategy.Site(radians(31.9634), radians(-111.599))


def snapshot_at(slot_index, scenario):
    survey = start_survey(scenario)
    survey.slot_index, survey.now_utc = slot_index, scenario.slots[slot_index].start_utc
    return publisher_for(survey).snapshot(1)


def geometries(snapshot):
    return [listing["geometry"] for listing in snapshot["candidate_tiles"]]


class FindingTheSite(unittest.TestCase):
    def test_the_candidates_geometry_gives_the_site_within_a_hundredth_of_a_degree(self):
        for name, expected in ((None, (31.9634, -111.599)), ("tropical", (19.8207, -155.4681))):
            scenario = bundled("demo-week")
            if name:
                configs = copy.deepcopy(scenario.configs)
                VARIATIONS[name](configs)
                scenario = dataclasses.replace(scenario, configs=configs, sky=sky_of(configs))
            site = strategy.find_site(geometries(snapshot_at(20, scenario)))
            for found, true in zip(site, expected):
                self.assertAlmostEqual(degrees(found), true, delta=0.01)

    def test_one_sighting_is_not_enough(self):
        self.assertIsNone(strategy.find_site(geometries(snapshot_at(20, bundled("demo-week")))[:1]))


class Clarity(unittest.TestCase):
    def test_it_is_the_scorers_moon_factor_over_its_airmass(self):
        scenario, moon_factors = bundled("dev-reference"), []
        for slot_index in (5, 700, 720):
            snapshot = snapshot_at(slot_index, scenario)
            sky, now = strategy.Sky(KITT_PEAK, snapshot), scenario.slots[slot_index].start_utc
            for listing in snapshot["candidate_tiles"]:
                seen = listing["geometry"]
                clarity = sky.clarity(strategy.Tile(listing, KITT_PEAK.locate(seen)), sky.moment(now), now)
                self.assertAlmostEqual(clarity, seen["lunar_quality_factor"] / seen["airmass"], delta=0.003)
                moon_factors.append(seen["lunar_quality_factor"])
        self.assertLess(min(moon_factors), 0.8)

    def test_the_nights_are_the_calendars(self):
        scenario = bundled("demo-week")
        sky = strategy.Sky(KITT_PEAK, snapshot_at(0, scenario))
        for night in scenario.nights:
            self.assertEqual(sky.night(sky.night_number(night.start_utc))[1:3], (night.start_utc, night.end_utc))


class Filters(unittest.TestCase):
    def test_a_surprise_is_shared_out_by_variance(self):
        kalman = strategy.Filter(0.5, 0.0, mean_doubt=2 * strategy.NIGHT_SPREAD, swing_doubt=0.0)
        kalman.correct([1, 0, 0, 1, 1], strategy.CLIMATE_MEAN + 0.5)
        self.assertAlmostEqual(kalman.state[0] - strategy.CLIMATE_MEAN, 0.4, places=3)
        self.assertAlmostEqual(kalman.state[strategy.NIGHT_LEVEL], 0.1, places=3)
        variance = 5 * strategy.NIGHT_SPREAD**2
        self.assertAlmostEqual(kalman.log_odds, log(0.5) - (0.25 / variance + log(variance)) / 2, places=3)

    def test_a_level_fades_and_its_doubt_returns(self):
        kalman = strategy.Filter(1.0, 0.0, 0.0, 0.0)
        kalman.correct([1, 0, 0, 1, 1], strategy.CLIMATE_MEAN + 0.2)
        kalman.relax(strategy.NIGHT_LEVEL, 0.5, strategy.NIGHT_SPREAD)
        self.assertAlmostEqual(kalman.state[strategy.NIGHT_LEVEL], 0.1, places=3)
        kalman.correct([1, 0, 0, 1, 1], strategy.CLIMATE_MEAN - 0.3)
        self.assertAlmostEqual(kalman.state[strategy.NIGHT_LEVEL], -0.3, places=3)

    def test_a_dome_that_keeps_closing_is_learned_and_a_rare_closure_is_not(self):
        shut, usual = strategy.Dome(), strategy.Dome()
        for is_open in [True, False] * 6:
            shut.learn(True, is_open)
        for is_open in [*[True] * 70, False] * 3:
            usual.learn(True, is_open)
        self.assertAlmostEqual(shut.closing_risk, 0.5, delta=0.02)
        self.assertAlmostEqual(shut.open_share, 0.09, delta=0.02)
        self.assertAlmostEqual(usual.closing_risk, 0.014, delta=0.001)


class Auctions(unittest.TestCase):
    def settled(self, gains, capacities_seconds):
        tile = SimpleNamespace(seconds=100)
        offers = [strategy.Offer(tile, list(range(len(each))), each) for each in gains]
        auction, prices = strategy.Auction(offers, capacities_seconds, 0.02, 1.0), [0.0] * len(capacities_seconds)
        for _ in range(500):
            chances = auction.settle(prices, [0.0] * len(offers))
        return prices, [round(chance, 1) for chance in chances]

    def test_plentiful_time_is_free(self):
        self.assertEqual(self.settled([[100], [50]], [1000]), ([0.0], [1.0, 1.0]))

    def test_a_scarce_lot_costs_what_the_marginal_bidder_gains(self):
        [price], chances = self.settled([[100], [60], [20]], [150])
        self.assertEqual(chances, [1.0, 0.5, 0.0])
        self.assertAlmostEqual(price, 0.6, places=2)

    def test_the_better_lot_costs_its_advantage(self):
        (better, worse), chances = self.settled([[100, 70], [100, 70]], [100, 1000])
        self.assertEqual((worse, chances), (0.0, [1.0, 1.0]))
        self.assertAlmostEqual(better, 0.3, delta=0.06)


def forecast(condition, **more):
    """For all of the second night."""
    return {
        "event_id": "EV1",
        "condition": condition,
        "spatial_scope_type": "ALL",
        "predicted_start_utc": format_utc(DUSK + DAY - 7200),
        "predicted_end_utc": format_utc(DUSK + DAY * 3 // 2),
        "end_uncertainty_seconds": 900,
        "probability": 0.65,
        "severity": 1.0,
        **more,
    }


class Forecasts(unittest.TestCase):
    def outlook(self, forecasts, nights_ahead=1, survey_nights=10**6):
        weather = strategy.Weather(KITT_PEAK)
        weather.survey_nights, weather.slot_start = survey_nights, DUSK
        weather.read_forecasts(forecasts, DUSK)
        return [round(each, 2) for each in weather.outlook(DUSK + nights_ahead * DAY + 3600)]

    def test_rain_closes_the_dome_and_a_cold_wave_lowers_the_quality(self):
        self.assertEqual(self.outlook([forecast("rainy")]), [1.0, 0.2])
        self.assertEqual(self.outlook([forecast("cold_wave")]), [0.69, 1.0])

    def test_other_nights_and_local_events_are_untouched(self):
        self.assertEqual(self.outlook([forecast("rainy")], nights_ahead=2), [1.0, 1.0])
        self.assertEqual(self.outlook([forecast("rainy", spatial_scope_type="REGION_SET")]), [1.0, 1.0])

    def test_a_short_survey_expects_rain_beyond_its_short_forecast(self):
        self.assertEqual(self.outlook([], nights_ahead=2, survey_nights=3)[1], round(exp(-2.5 / 3), 2))
        self.assertEqual(self.outlook([], nights_ahead=2, survey_nights=7)[1], round(exp(-0.15 * 2.5 / 7), 2))
