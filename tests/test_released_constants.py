"""Every constant that a released manual offered to `--set` still works as it was written, or is retired and warns."""

import unittest
from unittest import mock

from challenge.agents.contestants import RETIRED_CONSTANTS, find_contestant, with_settings
from challenge.formats.errors import KitError
from challenge.lab.api import tune
from challenge.paths import AGENT_DIR
from tests.agent_folders import command
from tests.lab_support import GREEDY, calm, written
from tests.support import card, scratch

FIBRES = """
    conditions.CLAIMED_FAULT_CHANCE duties.PATIENCE_HOURS exposure.VISIT_SECONDS faults.FREE_REPORT_COST
    faults.LEAST_CHANCE hours.WET_NIGHT_SHARE market.NEED_POWER market.THINNING market.USEFUL_SHARE
    pace.LEAST_STEPS_TO_PLAN pace.STEPS_BESIDE_PLAN pace.PLAN_STEPS_PER_SKY_SECOND pace.PLAN_STEPS_PER_CARD
    pace.STEPS_PER_TARGET duties.FEW_HOURS field.ROUNDS
    pace.MAX_STEPS_PER_DECISION pace.STEPS_PER_CARD pointing.ZOOMS quality.SLOTS_PER_FAULT reserves.COST_SCALE
    reserves.WEIGHT_POWER search.SCAN_SHARE sectors.LEAST_LIKELIHOOD strategy.CLOSURES_PER_EXPOSURE zones.LUCK
"""
TILES = """
    CAUTION CLOSED_NIGHTS COLD_NIGHTS COVERAGE_STEP CROWDED_PRICE DOMES FORECAST_DAYS GUESSED_NIGHTS_LEFT MARKET_ROUNDS
    MARKET_SOFTNESS NEW_TILES NIGHT_LIFT NIGHT_NOISE OTHER_CLIMATE_CHANCE REPEAT_LUCK REPEAT_NOISE
    REPEAT_RISK SLOT_NOISE TONIGHT_ROUNDS WAIT_DEAR WAIT_SHARE WAIT_STEP OTHER_JITTERS
"""


class ReleasedConstants(unittest.TestCase):
    def test_each_changes_the_module_that_it_names(self):
        ours = find_contestant(AGENT_DIR)
        for name in (*FIBRES.split(), *(f"fibres.{each}" for each in FIBRES.split()[:2]), *TILES.split()):
            with self.subTest(name):
                warnings, module = [], name.rpartition(".")[0].rpartition(".")[2] or "my_strategy"
                module = "anomalies" if name == "OTHER_JITTERS" else module
                files = with_settings(ours, {name: "7"}, warnings.append).files
                changed = [each.rpartition("/")[2] for each in files if files[each] != ours.files[each]]
                is_retired = name.removeprefix("fibres.") in RETIRED_CONSTANTS
                self.assertEqual((changed, len(warnings)), ([], 1) if is_retired else ([f"{module}.py"], 0))

    def test_a_retired_one_only_warns_and_an_unknown_one_is_refused(self):
        with mock.patch.dict(RETIRED_CONSTANTS, {"zones.OLD": "zones have no age"}):
            for name in ("zones.OLD", "OLD", "fibres.zones.OLD"):
                warnings = []
                self.assertEqual(find_contestant(AGENT_DIR, {name: 1}, warnings.append).settings, {})
                self.assertEqual(warnings, [f"{name} is retired: zones have no age; the setting is ignored"])
            with self.assertRaisesRegex(KitError, "no top-level constant pace.OLD"):
                find_contestant(AGENT_DIR, {"pace.OLD": 1})

    def test_a_search_goes_on_without_a_retired_one(self):
        strategy, ranges = written(f"RANK = 0\n{GREEDY}"), {"RANK": "0,1", "hours.WET_NIGHT_SHARE": "0.0:1.0"}
        with self.assertWarnsRegex(UserWarning, "hours.WET_NIGHT_SHARE is retired"):
            result = tune(strategy, ranges, [calm(tiles_per_region=1).folder], cache=scratch())
        self.assertEqual(result["best"], {"RANK": 0})

    def test_a_setting_reaches_the_agent_round_a_bare_file_whose_own_constants_come_first(self):
        hooks = written("""
            from fibres import pace
            STEPS_PER_CARD = 1
            def choose_pointing(candidates, snapshot, memory):
                return {**candidates[0], "reason": f"set to {pace.MAX_STEPS_PER_DECISION} and {STEPS_PER_CARD}"}
        """)
        settings = ("--set", "pace.MAX_STEPS_PER_DECISION=321", "--set", "STEPS_PER_CARD=2")
        for flags in ((), ("--debug",)):
            words = ("--scenario", card(), "--out", out := scratch(), "--no-replay", "--quiet", *settings, *flags)
            self.assertEqual(command("run", "--agent", hooks, *words).stderr, "")
            self.assertIn("set to 321 and 2", (out / "reasons.jsonl").read_text(encoding="utf-8"))
