"""Our strategy, and the whole agent with its detector, under the finals rules."""

import json
import subprocess
import sys
import unittest

from challenge.games.tiles.facts import exposures_under, finals_counts
from challenge.games.tiles.rules import publisher_for, start_survey
from challenge.games.tiles.rules.wire import Wire
from challenge.paths import KIT_ROOT
from tests.lab_support import played
from tests.support import FULL, generated
from tests.tiles.skies import EVENING, MIDNIGHT, exposures, field, night_of, staged
from tests.tiles.worlds import DAY, DUSK, event

AGENT = KIT_ROOT / "agent" / "minimal_agent.py"
BARE = KIT_ROOT / "agent" / "my_strategy.py"
# Two regions that are up together, with six tiles each.
TILES = [field(f"T{n:02d}", EVENING + 10 * (n // 2), 20 + 20 * (n % 2), region=f"R0{n % 2}") for n in range(12)]


def finals(*tiles, **more):
    return staged(*tiles, base="finals-preview", efficiency=0.95, **more)


def reports(run):
    return sorted(
        (each.decision.action, each.decision.tile_id) for each in run.episode.survey.actions if each.report_result
    )


class Repeats(unittest.TestCase):
    def test_it_takes_an_early_safe_exposure_and_repeats_only_under_a_better_sky(self):
        run = played(BARE, finals(field("A"), field("B", EVENING), skies=[0.45, 0.9, 0.45]))
        self.assertEqual({night_of(each) for each in exposures(run, "A")}, {0, 1})

    def test_the_best_sky_goes_to_a_nova(self):
        rivals = [field(f"T{n:02d}", MIDNIGHT, 25 + n / 2, seconds=1350) for n in range(24)]
        nova = rivals[12].tile_id
        run = played(AGENT, finals(*rivals, skies=[0.6, 0.6, 0.6, 0.8, *[None] * 16], tags=[(nova, "nova")]))
        best = max(exposures(run, nova), key=lambda each: each.base_science)
        self.assertEqual(night_of(best), 3)
        self.assertLess(best.segments[0].airmass, 1.1)


class Reports(unittest.TestCase):
    def test_it_reports_each_tag_and_no_other(self):
        tags = [("T01", "nova"), ("T04", "reddening"), ("T07", "nova"), ("T07", "reddening")]
        run = played(AGENT, finals(*TILES, skies=[0.6, 0.7], tags=tags))
        self.assertEqual(reports(run), sorted((f"report_{tag}", tile_id) for tile_id, tag in tags))

    def test_tags_wait_for_the_last_night_unless_the_clock_is_running_out(self):
        scenario = finals(*TILES, skies=[0.7, 0.6, None], tags=[("T01", "nova")])
        for settings, night in (({}, 2), ({"PATIENT_SHARE": 0}, 0)):
            actions = played(AGENT, scenario, settings).episode.survey.actions
            self.assertEqual([night_of(each) for each in actions if each.report_result], [night])

    @unittest.skipUnless(FULL, "slow")
    def test_a_fault_is_reported_at_once_and_its_region_is_left_alone_until_the_repair(self):
        scope = {"region_ids": ["R01"]}
        fault = event("REGION_SET", scope, (1, 1, 1, 0.6), start=DUSK + DAY, condition="instrument_fault")
        tiles = [field(f"T{n:03d}", 290 + 0.6 * n, region=f"R0{n % 2}") for n in range(300)]  # more than can be done
        run = played(AGENT, finals(*tiles, skies=[0.6] * 5, events=[fault]))
        self.assertEqual(reports(run), [("report_instrument_failure", "")])
        self.assertEqual(finals_counts(run.episode.survey)["max_fault_readings_before_report"], 1)
        nights = [night_of(each) for tile in tiles[1::2] for each in exposures(run, tile.tile_id)]
        self.assertEqual(len(exposures_under(run.episode.survey, fault)), 1)
        self.assertGreater(nights.count(4), 20)

    @unittest.skipUnless(FULL, "slow")
    def test_a_fault_that_begins_inside_an_exposure_is_no_reddening(self):
        tiles = [field(f"T{n:03d}", 290 + n, seconds=1350) for n in range(100)]
        start = DUSK + 900  # two thirds into the first exposure
        fault = event("REGION_SET", {"region_ids": ["R00"]}, (1, 1, 1, 0.47), start=start, condition="instrument_fault")
        run = played(
            AGENT, finals(*tiles, skies=[1.3, None, 1.3, *[None] * 17], events=[fault]), {"MAX_SECOND_LOOKS": 0}
        )
        self.assertEqual(reports(run), [("report_instrument_failure", "")])

    def test_a_cold_wave_is_taken_for_neither(self):
        for efficiency in (0.7, 0.8):
            cold = event("ALL", {}, start=DUSK + DAY, end=DUSK + DAY * 3 // 2, condition="cold_wave")
            scenario = finals(*TILES, skies=[0.4, 0.9, 0.6], events=[cold])
            for index in scenario.nights[1].slot_indices:
                scenario.site_weather[index] = scenario.site_weather[index]._replace(
                    instrument_efficiency=0.95 * efficiency
                )
            run = played(AGENT, scenario)
            self.assertGreater(sum(night_of(each) == 1 for each in exposures(run)), 10)
            self.assertEqual(reports(run), [])

    def test_a_bonus_at_the_edge_of_a_band_is_not_taken_for_a_tag(self):
        def first_exposure(sky):
            run = played(AGENT, finals(field("A", 231, 20, kind="REQUIRED"), field("B", EVENING), skies=[sky]))
            return exposures(run, "A")[0], run

        [segment] = first_exposure(1.0)[0].segments
        quality = segment.atmospheric_quality * segment.lunar_factor / 0.95  # the band leaves out the efficiency
        exposure, run = first_exposure(0.4001 / quality)
        self.assertAlmostEqual(exposure.program_bonus / exposure.base_science, 0.15)
        self.assertEqual(reports(run), [])

    def test_in_generated_weather_it_finds_the_tags_with_no_false_report(self):
        for seed in range(1, 5 if FULL else 2):
            run = played(AGENT, generated(seed, days=7, base="finals-preview"))
            counts = finals_counts(run.episode.survey)
            self.assertEqual(counts["observed_tags_reported"], counts["tags_on_observed_tiles"], seed)
            self.assertEqual((counts["wrong_tag_reports"], run.fallbacks), (0, 0), seed)


class Finish(unittest.TestCase):
    def test_it_leaves_the_finish_message_unanswered(self):
        wire = Wire(publisher_for(start_survey(finals(*TILES, skies=[0.6]))))
        finish = {"message_type": "finish", "payload": {"termination_reason": "survey_complete", "grace_seconds": 30}}
        lines = wire.initialize_line() + wire.request_line(1) + json.dumps(finish).encode() + b"\n"
        done = subprocess.run([sys.executable, "-B", AGENT], input=lines, capture_output=True)
        self.assertEqual((done.returncode, len(done.stdout.splitlines())), (0, 1))
