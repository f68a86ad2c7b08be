"""The split of a run's distance from a plan."""

import dataclasses
import unittest
from random import Random

from challenge.games.tiles.hindsight.losses import split_losses
from challenge.games.tiles.rules import play_decisions
from challenge.games.tiles.rules.decisions import Decision
from challenge.games.tiles.scenario.records import Tile
from challenge.world.nights import Weather
from challenge.world.sky import position
from tests.support import bundled, generated
from tests.tiles.hindsight_worlds import tiny_world

CLEAR = Weather(1.0, 0.9, 1.0, 1.0)  # DARK down to an airmass of 1.38


def world(base, required=False, hazy_slot=None):
    """Steady weather, and one tile that passes the zenith in slot 20."""
    where = position(base.sky.sidereal_deg(base.slots[20].midpoint_utc), base.sky.latitude_deg)
    kind = "REQUIRED" if required else "FLEXIBLE"
    tile = Tile("T", where, 900, "R0", kind, base.slots[0].start_utc, base.slots[-1].end_utc, (), 100.0)
    weather = [CLEAR._replace(transparency=0.7) if i == hazy_slot else CLEAR for i in range(len(base.slots))]
    return dataclasses.replace(base, tiles={"T": tile}, site_weather=weather, events=[], requests={})


def observed(scenario, slot_index, program="DARK"):
    return play_decisions(scenario, [Decision("D1", scenario.slots[slot_index].slot_id, "observe", "T", program)])


def causes(split):
    return {cause: loss for cause, loss in split["losses"].items() if abs(loss) > 0.01}


class LossesTest(unittest.TestCase):
    def test_a_wrong_program_loses_its_bonus_alone(self):
        scenario = world(bundled("demo-week"))
        split = split_losses(observed(scenario, 20), observed(scenario, 20, "BACKUP"))
        self.assertEqual(list(causes(split)), ["program"])
        self.assertAlmostEqual(split["losses"]["program"], 100 * 0.9 * 0.25, places=2)

    def test_an_early_exposure_loses_to_airmass_and_gains_on_waiting(self):
        scenario = world(bundled("demo-week"))
        split = split_losses(observed(scenario, 20), observed(scenario, 12))
        self.assertEqual(set(causes(split)), {"airmass", "waiting"})
        self.assertGreater(split["losses"]["airmass"], 10)
        self.assertEqual(split["losses"]["waiting"], -8 * 0.9)

    def test_haze_is_weather(self):
        clear, hazy = world(bundled("demo-week")), world(bundled("demo-week"), hazy_slot=20)
        split = split_losses(observed(clear, 20), observed(hazy, 20))
        self.assertEqual(list(causes(split)), ["weather"])
        self.assertAlmostEqual(split["losses"]["weather"], 100 * 0.2 * 1.25, places=2)

    def test_a_full_moon_is_the_moon(self):
        dark = world(bundled("demo-week"))
        lit = world(generated(seed=2, days=1, tiles_per_region=1, start_date="2026-10-26", coverage_weight=0.35))
        split = split_losses(observed(dark, 20, "BACKUP"), observed(lit, 20, "BACKUP"))
        self.assertGreater(split["losses"]["moon"], 10)
        self.assertEqual([round(split["losses"][cause], 2) for cause in ("airmass", "weather")], [0, 0])

    def test_a_tile_that_the_run_left_out(self):
        scenario = world(bundled("demo-week"), required=True)
        split = split_losses(observed(scenario, 20), play_decisions(scenario, []))
        self.assertEqual(split["losses"]["quotas_and_required"], 1000)
        self.assertAlmostEqual(split["losses"]["tile_choice"], 112.5, places=2)
        self.assertEqual([(tile["tile_id"], tile["run"]) for tile in split["tiles"]], [("T", None)])

    def test_the_parts_add_up_for_any_two_traces(self):
        seen = set()
        for seed in range(150):
            scenario, rng = tiny_world(seed), Random(seed)
            split = split_losses(self.careless(scenario, rng), self.careless(scenario, rng))
            self.assertAlmostEqual(sum(split["losses"].values()), split["distance"], places=4)
            losses = [tile["loss"] for tile in split["tiles"]]
            self.assertEqual(losses, sorted(losses, reverse=True))
            seen.update(causes(split))
        self.assertLessEqual(set(split["losses"]) - {"moon"}, seen)

    def careless(self, scenario, rng):
        survey = play_decisions(scenario, [])
        while not survey.finished:
            fields = rng.choice("ABC"), rng.choice(["DARK", "BRIGHT"]), rng.choice(["", *scenario.requests])
            survey.apply(
                Decision("D", survey.slot.slot_id, *(("observe", *fields) if rng.random() < 0.8 else ["wait"]))
            )
        return survey
