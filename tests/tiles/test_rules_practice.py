"""Each outcome and each term of the settlement, worked out by hand in the world of tests/worlds.py."""

import unittest

from challenge.games.tiles.rules import publisher_for
from challenge.games.tiles.rules.settlement import score_report, settle
from tests.tiles.worlds import DAY, DUSK, event, played, request, tile, world

T1 = tile("T1")
BELOW = tile("LOW", dec=-80)


class Outcomes(unittest.TestCase):
    def check(self, survey, outcome, total, seconds_after_dusk):
        found = survey.actions[-1].outcome, settle(survey)["score"]["total"], survey.now_utc - DUSK
        self.assertEqual(found, (outcome, total, seconds_after_dusk))

    def test_completed_in_its_band_earns_the_bonus(self):
        for transparency, program, total in ((0.65, "DARK", 81.25), (0.4, "BRIGHT", 46), (0.25, "BACKUP", 27)):
            self.check(played(world(T1, sky={"A0": transparency}), f"A0 observe T1 {program}"), "completed", total, 900)

    def test_completed_in_another_band_earns_no_bonus(self):
        self.check(played(world(T1), "A0 observe T1 BRIGHT"), "completed", 80, 900)

    def test_each_segment_has_its_own_weather_and_band(self):
        survey = played(world(tile("T1", 1200), sky={"A1": 0.5}), "A0 observe T1 DARK")
        self.check(survey, "completed", 75 * 0.8 * 1.25 + 25 * 0.5, 1200)

    def test_quality_is_capped(self):
        scenario = world(T1, sky={"A0": 50.0})
        total = 100 * scenario.rules.maximum_weather_quality
        self.check(played(scenario, "A0 observe T1 BACKUP"), "completed", total, 900)

    def test_an_exposure_may_end_with_the_night(self):
        self.check(played(world(tile("T1", 3600)), "A0 observe T1 DARK"), "completed", 100, DAY)

    def test_wait_costs_while_a_tile_is_completable(self):
        self.check(played(world(T1), "A0 wait"), "wait", -0.9, 900)

    def test_wait_takes_the_rest_of_the_slot(self):
        self.check(played(world(tile("T0", 600), T1), "A0 observe T0 DARK", "A0 wait"), "wait", 99.7, 900)

    def test_wait_is_free_when_nothing_could_finish(self):
        for scenario in (
            world(BELOW),
            world(T1, sky={"A0": None}),
            world(tile("T1", 1200), sky={"A1": None}),
            world(tile("T1", 3601)),
            world(tile("T1", until=DUSK + 450)),  # legal at the start, but not at the midpoint
        ):
            self.check(played(scenario, "A0 wait"), "wait", 0, 900)

    def test_a_later_slot_idles_up_to_it(self):
        survey = played(world(T1, sky={"A1": None}), "A3 observe T1 DARK")
        self.check(survey, "completed", 98.2, DAY)
        self.assertEqual(survey.wait_seconds, {"implicit": 2700, "avoidable": 1800, "unavailable": 900})

    def test_unknown_slot(self):
        self.check(played(world(T1), "Z9 wait"), "unknown_slot", -100.9, 900)

    def test_unknown_slot_past_the_end_takes_no_time(self):
        self.check(played(world(BELOW), "B3 wait", "Z9 wait"), "unknown_slot", -100, DAY + 3600)

    def test_stale_decision_takes_no_time(self):
        self.check(played(world(T1), "A0 wait", "A0 observe T1 DARK"), "stale_decision", -100.9, 900)

    def test_invalid_observe(self):
        for row in ("A0 observe T9 DARK", "A0 observe T1 GREY", "A0 observe"):
            self.check(played(world(T1), row), "invalid_observe", -100.9, 900)

    def test_invalid_request_tag(self):
        requests = request("OTHER", ["LOW"]), request("LATE", ["T1"], issued=DUSK + 1)
        for request_id in ("UNKNOWN", "OTHER", "LATE"):
            survey = played(world(T1, BELOW, requests=requests), f"A0 observe T1 DARK {request_id}")
            self.check(survey, "invalid_request_tag", -100.9, 900)

    def test_a_request_is_closed_at_its_deadline(self):
        survey = played(world(T1, requests=[request("R", ["T1"], deadline=DUSK + 900)]), "A1 observe T1 DARK R")
        self.check(survey, "invalid_request_tag", -291.8, 1800)

    def test_duplicate_tile(self):
        self.check(played(world(T1), "A0 observe T1 DARK", "A1 observe T1 DARK"), "duplicate_tile", 0, 1800)

    def test_a_tagged_repeat_earns_its_request_and_no_science(self):
        scenario = world(T1, sky={"A1": 1.0}, requests=[request("R", ["T1"])])
        survey = played(scenario, "A0 observe T1 DARK", "A1 observe T1 DARK R")
        self.check(survey, "completed", 240, 1800)
        self.assertEqual(survey.actions[-1].base_science, 0)

    def test_unsafe_observation_comes_before_the_window(self):
        self.check(played(world(BELOW, sky={"A0": None}), "A0 observe LOW DARK"), "unsafe_observation", -2000, 900)

    def test_outside_tile_window(self):
        for each in (tile("T1", dec=-80), tile("T1", since=DUSK + 1), tile("T1", until=DUSK)):
            self.check(played(world(each), "A0 observe T1 DARK"), "outside_tile_window", -100, 900)

    def test_weather_interrupted_is_free(self):
        survey = played(world(tile("T1", 1200), sky={"A1": None}), "A0 observe T1 DARK")
        self.check(survey, "weather_interrupted", 0, 900)

    def test_interrupted_by_dawn(self):
        survey = played(world(tile("T1", 3601)), "A0 observe T1 DARK")
        self.check(survey, "geometry_or_night_interrupted", -100, DAY)

    def test_legality_is_tested_at_a_segments_start_only(self):
        scenario = world(tile("T1", 1800, until=DUSK + 900), tile("T2", 1800, until=DUSK + 901))
        self.check(played(scenario, "A0 observe T1 DARK"), "geometry_or_night_interrupted", -100, 900)
        self.check(played(scenario, "A0 observe T2 DARK"), "completed", 100, 1800)


class Events(unittest.TestCase):
    def science(self, *events):
        return round(played(world(T1, events=events), "A0 observe T1 DARK").base_science, 6)

    def test_each_scope_covers_its_tiles_and_no_others(self):
        def sector(start, end, top=40):  # the pole is due north
            return {"azimuth_start_deg": start, "azimuth_end_deg": end, "min_altitude_deg": 0, "max_altitude_deg": top}

        for scope_type, inside, outside in (
            ("REGION_SET", {"region_ids": ["R0"]}, {"region_ids": ["R1"]}),
            ("TILE_SET", {"tile_ids": ["T1"]}, {"tile_ids": ["T2"]}),
            ("SKY_CAP_ICRS", *({"ra_deg": 9, "dec_deg": 70, "radius_deg": radius} for radius in (21, 19))),
            ("HORIZON_SECTOR", sector(350, 10), sector(10, 350)),
            ("HORIZON_SECTOR", sector(350, 10), sector(350, 10, top=31)),
        ):
            found = [self.science(event(scope_type, scope, (1, 0.5, 1, 1))) for scope in (inside, outside)]
            self.assertEqual(found, [40, 80], scope_type)

    def test_site_wide_events_are_already_in_the_weather(self):
        self.assertEqual(self.science(event("ALL", {}, (1, 0.5, 1, 1))), 80)

    def test_multipliers_are_multiplied_and_then_clipped(self):
        half, tenth, triple = (event("TILE_SET", {"tile_ids": ["T1"]}, (1, x, 1, 1)) for x in (0.5, 0.1, 3))
        self.assertEqual(self.science(half, half), 20)
        self.assertEqual(self.science(tenth, half), 8)  # transparency stays in 0.08 ... 1
        self.assertEqual(self.science(triple, half), 100)

    def test_any_overlap_with_the_slot_counts(self):
        for start, science in ((DUSK + 899, 0), (DUSK + 900, 80)):
            self.assertEqual(self.science(event("TILE_SET", {"tile_ids": ["T1"]}, closes=True, start=start)), science)


class Settlement(unittest.TestCase):
    def test_a_required_tile_is_missed_even_if_it_never_rises(self):
        result = settle(played(world(tile("T1", kind="REQUIRED", dec=-80))))
        self.assertEqual((result["score"]["total"], result["completion"]["required_missing"]), (-1000, ["T1"]))

    def test_only_flexible_tiles_fill_a_quota(self):
        scenario = world(T1, tile("T2", kind="REQUIRED"), tile("T3", region="R1"), flexible_quota_per_region=2)
        result = settle(played(scenario, "A0 observe T1 DARK", "A1 observe T2 DARK"))
        self.assertEqual(result["completion"]["flexible_shortfall"], {"R0": 1, "R1": 2})
        self.assertEqual(result["score"]["total"], 200 - 300)

    def test_coverage(self):
        tiles = T1, tile("T2"), tile("T3", region="R1"), tile("T4", region="R2")
        rows = "A0 observe T1 DARK", "A1 observe T2 DARK", "A2 observe T3 DARK"
        score = settle(played(world(*tiles, coverage_bonus_weight=0.5), *rows))["score"]
        self.assertEqual((score["coverage_evenness"], score["coverage_bonus"], score["total"]), (0.6, 72, 372))

    def status(self, wanted, *rows, sky=None):
        (entry,) = settle(played(world(T1, tile("T2"), BELOW, requests=[wanted], sky=sky), *rows))["requests"]
        return entry["status"], entry["feasible_tile_count"], entry["reward"], entry["penalty"]

    def test_a_visit_need_only_start_before_the_deadline(self):
        wanted = request("R", ["T1", "T2"], deadline=DUSK + 1)
        self.assertEqual(self.status(wanted, "A0 observe T1 DARK R"), ("completed", None, 140, 0))

    def test_a_request_still_open_costs_nothing(self):
        self.assertEqual(self.status(request("R", ["T1"]), "A2 wait"), ("active_incomplete", None, 0, 0))

    def test_an_untagged_exposure_misses_the_request(self):
        self.assertEqual(self.status(request("R", ["T1"]), "A3 observe T1 DARK"), ("missed", 1, 0, 190))

    def test_a_request_that_could_not_be_met_is_excused(self):
        excused = "excused_unobservable"
        self.assertEqual(self.status(request("R", ["T1", "LOW"], needed=2), "B0 wait"), (excused, 1, 0, 0))
        for deadline, expected in ((DUSK + 1799, (excused, 0, 0, 0)), (DUSK + 1800, ("missed", 1, 0, 190))):
            self.assertEqual(
                self.status(request("R", ["T1"], deadline=deadline), "B0 wait", sky={"A0": None}), expected
            )

    def test_a_request_not_yet_issued_is_left_out(self):
        self.assertEqual(settle(played(world(T1, requests=[request("R", ["T1"], issued=DUSK + 1)])))["requests"], [])

    def test_the_report_of_one_exposure(self):
        report = score_report(played(world(tile("T1", 600)), "A1 observe T1 DARK"), "trace_complete")
        (action,) = report["actions"]
        (segment,) = action.pop("segments")
        self.assertAlmostEqual(segment.pop("airmass"), 1.885, delta=0.001)
        shared = {"slot_id": "A1", "start_utc": "2026-10-06T02:15:00Z"}
        shared |= {"base_science_score": 80, "program_bonus_score": 20}
        row = {"decision_id": "D000001", "action": "observe", "tile_id": "T1", "program": "DARK", "request_id": ""}
        self.assertEqual(action, {**shared, **row, "elapsed_seconds": 600, "outcome": "completed", "penalty": 0})
        quality = {"atmospheric_quality": 0.8, "lunar_quality_factor": 1, "combined_quality": 0.8}
        band = {"quality_band": "DARK", "program_matched": True}
        self.assertEqual(segment, {**shared, **quality, **band, "duration_seconds": 600, "active_event_ids": []})
        cursor = {"slot_id": "A1", "slot_index": 1, "offset_seconds": 600, "timestamp_utc": "2026-10-06T02:25:00Z"}
        self.assertEqual(report["final_cursor"], cursor)
        penalties = {"avoidable_wait": 0.9, "required_miss": 0, "flexible_shortfall": 0, "request_miss": 0}
        self.assertEqual(report["score"]["penalties"], penalties)


class Snapshots(unittest.TestCase):
    def test_completed_tiles_and_closed_weather_are_still_listed(self):
        survey = played(world(T1, BELOW, sky={"A1": None}), "A0 observe T1 DARK")
        (listed,) = publisher_for(survey).snapshot(2)["candidate_tiles"]
        weather = listed["effective_weather"]
        self.assertEqual(
            (listed["already_completed"], weather["is_observable"], weather["transparency"]), (True, False, None)
        )

    def test_night_start_and_weekly_come_at_a_first_instant_only(self):
        scenario = world(tile("T1", 600))
        for rows, expected in (
            ((), [True, True]),
            (["A0 observe T1 DARK"], [False, False]),
            (["A3 wait"], [True, False]),
        ):
            snapshot = publisher_for(played(scenario, *rows)).snapshot(1)
            self.assertEqual([bool(snapshot["night_start"]), bool(snapshot["weekly"])], expected)
