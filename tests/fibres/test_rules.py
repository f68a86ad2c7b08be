"""Each rule of the fibre game, on a case small enough to work out by hand."""

import unittest
from math import cos, exp, radians, sin

from challenge.formats.errors import AgentError
from challenge.formats.timestamps import format_utc
from challenge.games.fibres.cards.records import DataLoss, Instrument, Notification, Sector
from challenge.games.fibres.rules import messages, tables
from challenge.games.fibres.rules.field import Field, lowest_altitude_deg
from challenge.games.fibres.rules.settlement import score_report, settle
from challenge.games.fibres.rules.survey import Survey
from challenge.interface.clocks import CpuClock
from challenge.world.nights import Weather
from challenge.world.sky import separation_deg, sun_position
from tests.fibres.cards import DAWN, END, REPORT, SECOND_NIGHT, START, event, look, plain, request, star, wait

CLEAR = Weather(1, 1, 1, 1)
AROUND_NORTH = Sector(350, 10, 0, 70)


def played(card, *actions):
    survey = Survey(card)
    for action in actions:
        survey.apply(action)
    return survey


def hit(card, *actions):
    (only,) = played(card, *actions).ledger.exposures[-1].hits
    return only


def snapshot(survey):
    return messages.snapshot(survey, CpuClock(900))


def until(when):
    return {"action": "wait", "until_utc": format_utc(when)}


def logged(survey, record_type):
    return [record for record in survey.mailbox.log if record["record_type"] == record_type]


class FieldTest(unittest.TestCase):
    def test_rows_rise_with_altitude_and_columns_with_azimuth(self):
        field = Field(Instrument(16, 1.0, 0.0, 60, 3600), 60, 359.5)  # a degree of azimuth is half a degree here
        for altitude, azimuth, fibre in ((58.5, 356.5, 0), (58.5, 2.5, 3), (60.5, 0.5, 10), (61.5, 356.5, 12)):
            self.assertEqual(field.fibre_at(altitude, azimuth), fibre)
        for altitude, azimuth in ((62.1, 359.5), (60, 3.7), (-60, 179.5)):  # above, beside, and straight behind
            self.assertIsNone(field.fibre_at(altitude, azimuth))

    def test_the_projection_has_no_arctangent(self):
        field = Field(Instrument(1, 400.0, 0.0, 60, 3600), 45, 0)  # degrees(tan 9.9°) = 9.9997; of 9.95°, 10.05
        self.assertEqual([field.fibre_at(54.9, 0), field.fibre_at(54.95, 0)], [0, None])

    def test_a_gap_is_not_glass(self):
        field = Field(Instrument(9, 1.0, 0.2, 60, 3600), 45, 0)  # glass reaches 0.5, and starts again at 0.7
        self.assertEqual(
            [field.fibre_at(45 + y, 0) for y in (0.49, 0.51, 0.69, 0.71, 1.69, 1.75)], [4, None, None, 7, 7, None]
        )

    def test_only_the_fibre_that_was_named_counts_and_a_miss_costs_nothing(self):
        survey = played(plain(star(), star()), look(assignments={"10": "T1", " 09 ": "T0"}))
        self.assertEqual(
            snapshot(survey)["last_result"],
            {
                "action": "observe",
                "observe_index": 0,
                "assigned_count": 2,
                "hit_count": 1,
                "hits": [{"target_id": "T0", "score": 1.0}],
            },
        )

    def test_the_offset_moves_the_field_and_is_not_divided_by_the_cosine(self):
        self.assertEqual(hit(plain(pointing_offset_deg=(1.0, 0.0)), look(assignments={"5": "T0"})).fibre, 5)
        self.assertEqual(hit(plain(pointing_offset_deg=(0.0, -2.0)), look(assignments={"10": "T0"})).fibre, 10)

    def test_a_true_centre_beyond_the_zenith_hits_nothing(self):
        instrument = Instrument(1, 4.0, 0.0, 60, 3600)
        self.assertEqual([Field(instrument, alt, 0).fibre_at(89.9, 0) for alt in (90, 90.01)], [0, None])

    def test_the_lowest_altitude_may_be_at_lower_culmination(self):
        sky = plain().sky
        target = star(ra_deg=(sky.sidereal_deg(START + 1800) + 180) % 360, dec_deg=59.95).position
        self.assertGreater(min(sky.altitude_deg(target, START), sky.altitude_deg(target, DAWN)), 30)
        self.assertAlmostEqual(lowest_altitude_deg(sky, target, START, DAWN), 60 + 59.95 - 90)
        self.assertEqual(lowest_altitude_deg(sky, target, START, START + 300), sky.altitude_deg(target, START + 300))

        card = plain(star(ra_deg=target.ra_deg, dec_deg=59.95))
        altitude, azimuth = sky.geometry(target, START)[:2]
        pointing = {"alt_deg": altitude - 0.5, "az_deg": azimuth + 0.5}  # the centre itself is below the limit
        self.assertEqual(hit(card, look(seconds=300, pointing=pointing)).fibre, 9)
        (miss,) = played(card, look(seconds=3600, pointing=pointing)).ledger.exposures[0].misses
        self.assertEqual(miss.cause, "too_low")


class ExposureTest(unittest.TestCase):
    def test_the_score_is_weight_times_factor_times_multiplier(self):
        card = plain(star(flux=0.8, weight=1.7), weather=[Weather(1.25, 0.9, 1.0, 0.5)] * 8, scoring={"q0": 0.72})
        one = hit(card, look(seconds=450, program="DARK"))  # the band is 0.9 / 1.25 / 0.72 = 1, the quality half of it
        self.assertEqual(one.band, "DARK")
        self.assertAlmostEqual(one.quality, 0.5)
        self.assertAlmostEqual(one.score, 1.7 * (0.8 * 0.5 * 0.5) * 1.2)
        self.assertEqual(hit(card, look(seconds=3600)).factor, 1)

    def test_each_band_starts_at_its_threshold_and_a_mismatch_has_its_own_multiplier(self):
        scoring = {"program": {"bands": {"DARK": 0.75, "BRIGHT": 0.5}, "mismatch_multiplier": 0.9}}
        for sky, expected in ((0.75, (1.2, 0.9, 0.9)), (0.5, (0.9, 1.12, 0.9)), (0.49, (0.9, 0.9, 1.06))):
            card = plain(weather=[Weather(1, 1, sky, 1)] * 8, scoring=scoring)
            looks = look(program="DARK"), look(program="BRIGHT"), look()
            self.assertEqual(tuple(hit(card, each).multiplier for each in looks), expected)

    def test_the_airmass_and_the_moon_dim_a_target(self):
        self.assertAlmostEqual(hit(plain(scoring={"airmass_exponent": 0.6}), look()).quality, 1.15433**-0.6, 5)
        card = plain(scoring={"lunar_model": {"maximum_penalty": 0.75}})
        moon = card.sky.moon(START + 60).position  # one piece, sampled at its middle
        lit = (1 - cos(radians(separation_deg(moon, sun_position(START + 60))))) / 2
        penalty = 0.75 * lit * sin(radians(card.sky.altitude_deg(moon, START + 60))) * exp(-(90 - moon.dec_deg) / 35)
        self.assertGreater(penalty, 0.01)
        self.assertAlmostEqual(hit(card, look(seconds=120)).quality, 1 - penalty)

    def test_a_closed_slot_adds_nothing_but_counts_in_the_length(self):
        one = hit(plain(star(flux=0.5), weather=[CLEAR, None] * 4), look(seconds=1800))
        self.assertEqual((one.quality, one.factor, one.band, one.blocked_seconds), (0.5, 0.5, "BRIGHT", 900))

    def test_dawn_cuts_an_exposure_even_below_the_minimum(self):
        survey = played(plain(), wait(3570), look())
        self.assertEqual(survey.now_utc, DAWN)
        self.assertAlmostEqual(survey.ledger.best_factors[0], 30 / 900)

    def test_an_exposure_begun_by_day_runs_into_the_night_and_stops_at_the_surveys_end(self):
        self.assertEqual(hit(plain(), until(SECOND_NIGHT - 300), look(seconds=1200)).quality, 0.75)
        self.assertEqual(played(plain(), wait(3600), look()).now_utc, DAWN + 900)
        long = plain(instrument=Instrument(16, 1.0, 0.0, 60, 7200))
        self.assertEqual(played(long, until(SECOND_NIGHT - 1), look(seconds=7200)).now_utc, END)

    def test_an_exposure_begun_by_day_is_not_cut_at_the_next_dawn(self):
        first, second = plain().nights
        card = plain(nights=[first, second._replace(slot_indices=range(4, 5))])
        self.assertEqual(played(card, until(SECOND_NIGHT), look(seconds=1800)).now_utc, SECOND_NIGHT + 900)
        self.assertEqual(played(card, until(SECOND_NIGHT - 1), look(seconds=1800)).now_utc, SECOND_NIGHT + 1799)

    def test_pieces_last_120_seconds_and_only_the_qualitys_start_again_at_a_sector_event(self):
        sky = plain().sky
        target = star(ra_deg=(sky.sidereal_deg(START) - 30) % 360, dec_deg=20)

        def mean(*pieces):
            airmasses = (sky.geometry(target.position, START + (a + b) / 2).airmass for a, b in pieces)
            return sum((b - a) / airmass for (a, b), airmass in zip(pieces, airmasses)) / 150

        whole, cut = mean((0, 120), (120, 150)), mean((0, 75), (75, 150))
        self.assertGreater(whole - cut, 1e-7)
        altitude, azimuth = sky.geometry(target.position, START)[:2]
        action = look(seconds=150, pointing={"alt_deg": altitude - 0.5, "az_deg": azimuth + 0.5})
        scoring = {"airmass_exponent": 1, "program": {"bands": {"DARK": (whole + cut) / 2}}}
        for events, quality in (([], whole), ([event("cloudy", START + 75, END, Sector(0, 1, 0, 1))], cut)):
            one = hit(plain(target, scoring=scoring, events=events), action)
            self.assertAlmostEqual(one.quality, quality, 12)
            self.assertEqual(one.band, "DARK")

    def test_a_sector_event_cuts_the_quality_where_it_starts_but_leaves_the_band(self):
        clouds = event("cloudy", START + 50, START + 350, AROUND_NORTH, (2, 0.5, 1, 1))
        one = hit(plain(events=[clouds]), look(seconds=600))
        self.assertEqual((one.quality, one.band), ((300 + 300 / 4) / 600, "DARK"))

    def test_sector_weather_multiplies_and_is_not_clipped(self):
        events = [
            event(name, sector=AROUND_NORTH, multipliers=(1, 2, 1, 1)) for name in ("smoggy", "cold_wave", "comet")
        ]
        self.assertEqual(hit(plain(events=events), look()).quality, 4)

    def test_terrain_launches_and_closing_sectors_block_but_leave_a_hit(self):
        for name, closes in (("terrain_obstruction", False), ("rocket_launch", False), ("rainy", True)):
            survey = played(plain(events=[event(name, sector=AROUND_NORTH, force_close=closes)]), look())
            self.assertEqual(snapshot(survey)["last_result"]["hits"], [{"target_id": "T0", "score": 0.0}])
            self.assertEqual(score_report(survey, "")["counts"]["targets_observed"], 1)
        for sector in (Sector(10, 350, 0, 70), Sector(350, 10, 0, 59), Sector(350, 10, 61, 90)):
            self.assertEqual(hit(plain(events=[event("terrain_obstruction", sector=sector)]), look()).quality, 1)

    def test_events_of_the_whole_sky_are_already_in_the_truth(self):
        events = [event(name, multipliers=(2, 0.5, 0.5, 0.5)) for name in ("cloudy", "earthquake", "instrument_fault")]
        self.assertEqual(hit(plain(events=events), look()).quality, 1)

    def test_exposures_never_add_up_and_the_two_bests_may_differ(self):
        ledger = played(plain(), look(seconds=450, program="DARK"), look(seconds=495), look(seconds=225)).ledger
        self.assertEqual((ledger.best_scores, ledger.best_factors), ({0: 0.6}, {0: 0.55}))


class TimeTest(unittest.TestCase):
    def test_a_wait_passes_dawn_but_not_the_surveys_end(self):
        self.assertEqual(played(plain(), wait(3000), wait(3600.0)).now_utc, START + 6600)
        survey = played(plain(), until(END - 100), wait(900))
        self.assertTrue(survey.is_complete)
        self.assertEqual(survey.now_utc, END)

    def test_until_makes_a_row_for_each_longest_wait(self):
        survey = played(plain(), {"action": "wait", "until_utc": "2026-10-02T02:00:10+00:00"})
        self.assertEqual([row.end_utc - row.start_utc for row in survey.rows], [3600, 3600, 10])
        self.assertEqual(snapshot(survey)["last_result"], {"action": "wait"})
        self.assertEqual(len(played(plain(), {"action": "wait", "until_utc": "9999-01-01T00:00Z"}).rows), 25)

    def test_a_fraction_of_a_second_stays_on_the_clock_and_is_cut_off_where_it_shows(self):
        survey = played(plain(), {"action": "wait", "until_utc": "2026-10-02T00:58:19.75Z"})
        self.assertEqual((survey.now_utc, snapshot(survey)["now_utc"]), (DAWN - 100.25, "2026-10-02T00:58:19Z"))
        survey.apply(look())
        self.assertEqual(survey.ledger.best_factors[0], 100 / 900)
        self.assertEqual(
            tables.decisions_text(survey).splitlines()[1:],
            [
                "1,,wait,2026-10-02T00:00:00Z,2026-10-02T00:58:19Z,3499,,,,0,0,true,",
                "2,0,observe,2026-10-02T00:58:19Z,2026-10-02T01:00:00Z,100,59.5000,1.0000,BACKUP,1,1,true,",
            ],
        )

    def test_finish_makes_no_row(self):
        survey = played(plain(), {"action": "finish"})
        self.assertEqual((survey.is_finished, survey.rows, tables.json_lines(survey.mailbox.log)), (True, [], "\n"))


class ReportTest(unittest.TestCase):
    def setUp(self):
        halved = (1, 1, 1, 0.5)
        faults = [
            event("instrument_fault", START + 900, DAWN + 600, None, halved),
            event("instrument_fault", DAWN + 600, END, None, halved),
        ]
        self.card = plain(events=faults, weather=[CLEAR, Weather(1, 1, 1, 0.45), *[Weather(1, 1, 1, 0.6)] * 6])

    def deltas(self, *actions):
        return [record["score_delta"] for record in logged(played(self.card, *actions), "report_result")]

    def test_only_a_correct_report_renews_the_allowance(self):
        three = [REPORT] * 3
        self.assertEqual(self.deltas(*three, wait(899), REPORT), [0, 0, -150, -150])
        self.assertEqual(self.deltas(*three, wait(900), REPORT, *three), [0, 0, -150, 100, 0, 0, -150])

    def test_each_fault_pays_once_by_day_too_and_no_time_passes(self):
        self.assertEqual(self.deltas(wait(3600), REPORT, REPORT, wait(600), REPORT), [100, 0, 100])
        survey = played(self.card, wait(900), REPORT)
        self.assertEqual((survey.now_utc, settle(survey).report_settlement), (START + 900, 100))
        self.assertEqual(
            snapshot(survey)["last_result"], {"action": "report", "correct": True, "repaired": True, "score_delta": 100}
        )

    def test_a_repair_undoes_its_own_fault_up_to_an_efficiency_of_one(self):
        self.assertAlmostEqual(hit(self.card, wait(900), look()).quality, 0.45)
        self.assertAlmostEqual(hit(self.card, wait(900), REPORT, look()).quality, 0.9)
        self.assertAlmostEqual(hit(self.card, wait(1800), REPORT, look()).quality, 1.0)
        self.assertAlmostEqual(hit(self.card, wait(900), REPORT, until(SECOND_NIGHT), look()).quality, 0.6)

    def test_one_report_too_many_in_a_row_is_invalid(self):
        survey = played(self.card, *[REPORT] * 32, wait(60), *[REPORT] * 32)
        with self.assertRaisesRegex(AgentError, "after 32 reports in a row"):
            survey.apply(REPORT)
        self.assertEqual(survey.report_points, -150 * 62)


class RequestTest(unittest.TestCase):
    def test_the_exposure_must_lie_wholly_inside_the_window_and_reach_the_threshold(self):
        card = plain(requests=[request(0, issued_utc=START + 900, deadline_utc=START + 1800)])
        for before, seconds, reward in ((900, 450, 100), (900, 900, 100), (900, 449, 0), (899, 900, 0), (901, 900, 0)):
            survey = played(card, wait(before), look(seconds=seconds))
            self.assertEqual(settle(survey).observation_request_reward, reward, (before, seconds))

    def test_it_stays_active_when_completed_and_one_hit_serves_several(self):
        requests = [request(2, 1, 0, minimum=2), request(0, request_id="S"), request(2, request_id="U")]
        survey = played(plain(star(), star(), star(), requests=requests), look(0), look(1))
        progress = [
            (each["completed_target_ids"], each["remaining_count"]) for each in snapshot(survey)["active_requests"]
        ]
        self.assertEqual(progress, [(["T1", "T0"], 0), (["T0"], 0), ([], 1)])
        survey.apply(wait(1800))
        results = [(each["status"], each["score_delta"], each["revised"]) for each in snapshot(survey)["new_messages"]]
        self.assertEqual(results, [("completed", 100, False), ("completed", 100, False), ("expired", 0, False)])
        self.assertEqual(snapshot(survey)["active_requests"], [])

    def test_a_fork_completes_it_only_for_itself_and_may_have_other_requests(self):
        survey = Survey(plain(requests=[request(0)]))
        later = request(0, issued_utc=START + 900, request_id="S")
        fork = survey.fork(plain(requests=[request(0), later]))
        for each in (survey.fork(), fork, fork):
            each.apply(look())
        self.assertEqual([settle(each).observation_request_reward for each in (survey, fork)], [0, 200])

    def test_only_requests_issued_by_the_end_of_the_run_are_settled(self):
        survey = played(
            plain(requests=[request(0), request(0, issued_utc=SECOND_NIGHT, deadline_utc=END, request_id="S")]), look()
        )
        counts = score_report(survey, "agent_finished")["counts"]
        self.assertEqual((counts["observation_requests_issued"], counts["observation_requests_completed"]), (1, 1))


class DeliveryTest(unittest.TestCase):
    def test_the_order_of_one_delivery(self):
        def notification(record_type, when):
            return Notification(when, {"record_type": record_type})

        card = plain(
            bulletins=[
                notification("bulletin", START),
                notification("bulletin", START + 800),
                notification("bulletin", END),
            ],
            forecasts=[notification("forecast", START + 100)],
            requests=[request(0, issued_utc=START + 50, deadline_utc=START + 900)],
            data_loss=DataLoss("LOSS", START + 10, 0.1, 0.2, 0.5),
        )
        survey = Survey(card)
        self.assertEqual(snapshot(survey)["new_messages"], [{"record_type": "bulletin"}])
        self.assertEqual([snapshot(survey)[key] for key in ("latest_forecast", "last_result")], [None, None])
        survey.apply(wait(900))
        self.assertEqual(
            [record["record_type"] for record in snapshot(survey)["new_messages"]],
            ["bulletin", "forecast", "observation_request", "state_resync", "observation_request_result"],
        )
        survey.apply(until(END))
        self.assertEqual(snapshot(survey)["new_messages"], [])

    def test_a_data_loss_falls_back_on_the_other_hits_and_revises_a_result(self):
        loss = DataLoss("LOSS", DAWN, 0.3, 0.8, 0.5)  # of four observes, the indices from 1 up to 3
        card = plain(star(), star(), star(), requests=[request(1, deadline_utc=START + 2400)], data_loss=loss)
        survey = played(card, look(0, 225), look(0), look(1), look(2, 450), wait(1125), wait(60))
        (resync,) = logged(survey, "state_resync")
        self.assertEqual(
            resync["best_scores"], [{"target_id": "T0", "best_score": 0.25}, {"target_id": "T2", "best_score": 0.5}]
        )
        self.assertEqual([*resync["invalidated_window"].values()], [4, 1, 3, 0.3, 0.8, 0.5])
        results = [
            (each["status"], each["score_delta"], each["revised"])
            for each in logged(survey, "observation_request_result")
        ]
        self.assertEqual(results, [("completed", 100, False), ("expired", -100, True)])
        self.assertEqual(snapshot(survey)["running_total"], 0.75)
        self.assertEqual(
            score_report(survey, "")["invalidations"],
            [{"event_id": "LOSS", "invalidated_observations": 2, "window": [1, 3]}],
        )
        self.assertEqual(
            tables.observations_text(survey).splitlines()[2], "2,1,T0,9,1.000000,1.000000,1.000000,1.000000,false,LOSS"
        )

    def test_no_data_are_lost_at_the_surveys_end(self):
        survey = played(plain(data_loss=DataLoss("LOSS", END - 1, 0, 1, 1)), look(), until(END))
        self.assertEqual((survey.ledger.best_scores, survey.mailbox.log), ({0: 1}, []))


class SettlementTest(unittest.TestCase):
    def test_required_targets_and_uniformity(self):
        card = plain(star(required=True), star(required=True, ra_deg=9.9), star(ra_deg=10), star(ra_deg=355))
        report = score_report(played(card, look(0, 450), look(1, 441), look(2)), "agent_finished")
        self.assertEqual(report["uniformity_bands"], {"ra_0_10": 0.5, "ra_10_20": 1.0, "ra_350_360": 0.0})
        self.assertEqual(report["total"], round(1.99 - 50 - 200 * (1 - 1.5**2 / (3 * 1.25)), 6))

    def test_an_empty_run_has_the_published_kinds_of_zero(self):
        components = score_report(Survey(plain()), "agent_finished")["components"]
        self.assertEqual(repr([*components.values()]), "[0, -0.0, -200.0, 0.0, 0]")
