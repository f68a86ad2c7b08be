"""The competition's published digests, totals and messages. Digests are the first 16 digits of a SHA-256."""

import copy
import hashlib
import json
import unittest
from collections import Counter

from challenge.agents.finding import find_agent
from challenge.agents.hosted import HostedPlayer
from challenge.formats.files import sha256_of
from challenge.games.tiles.rules import publisher_for, start_survey
from challenge.games.tiles.rules.settlement import score_report, settle
from challenge.games.tiles.rules.wire import Wire
from challenge.games.tiles.scenario.columns import TABLES_DIR
from challenge.games.tiles.scenario.config import config_path
from challenge.games.tiles.scenario.generate.folder import derive_configs, generate_scenario
from challenge.games.tiles.scenario.load import load_scenario
from challenge.games.tiles.scenario.manifest import changed_files
from challenge.run.play import play
from tests.support import FULL, bundled, generated, kit, scratch, tiny
from tests.tiles.worlds import go_on, played

DIGESTS = {
    "demo-week": {
        "night_calendar": "11c1dce7f0671781",
        "observation_request_tiles": "c5b56368266cf2f6",
        "observation_requests": "5f643eaaf503bb5a",
        "slots": "43adcd8e33dbb06c",
        "targets": "37abce5cff40a269",
        "tile_windows": "dd4c591a179da537",
        "tiles": "ce64bd54679aad72",
        "weather": "36142ce391e4318d",
        "weather_events": "2c0f1d4a50b92b2d",
        "weather_forecasts": "2d34e31732c209bc",
    },
    "dev-reference": {
        "night_calendar": "4c9261a8e61e8ba7",
        "observation_request_tiles": "4a7808083471f1ff",
        "observation_requests": "b32e14de9eb850db",
        "slots": "2a0944da85c4cfcd",
        "targets": "dc12aff8ec552e5e",
        "tile_windows": "e4f29f801e0e0841",
        "tiles": "467eb288c7875ec7",
        "weather": "126b3ecb8bd18527",
        "weather_events": "04d570b6fd087357",
        "weather_forecasts": "3403be0d95f770e4",
    },
    "dev-fortnight": {
        "night_calendar": "659bd5d92c7fb4a0",
        "observation_request_tiles": "210344fc187e164b",
        "observation_requests": "48f6d7792894f4d0",
        "slots": "c9cfca72d52f8930",
        "targets": "b4c60611f8d54e59",
        "tiles": "e2ba17dd98d76f43",
        "weather": "84d06eb1b1f9e82c",
        "weather_events": "653dd457752e947d",
        "weather_forecasts": "f6eb41c88468371d",
    },
    "finals-preview": {
        "tiles": "a934042f3fefbcbc",
        "targets": "86c1133ac1575990",
        "tile_anomalies": "9732107bc01d5d9a",
        "weather": "8cd227554c07c28b",
        "weather_events": "28ab61466e67533b",
        "weather_forecasts": "b4249fdb0cbb2ff6",
    },
    "finals-seed-99": {
        "tiles": "086f93e9bd0a412c",
        "targets": "78adca3d6e1136f1",
        "tile_anomalies": "f01e4d736ba76938",
        "weather": "d834729fdb769d9b",
        "weather_events": "c65b8455ecb84cb4",
        "weather_forecasts": "92557392386b31a4",
    },
}


def content_digest(content):
    """Floats are rounded, since their last digits depend on the system's maths library."""
    rounded = json.loads(json.dumps(content), parse_float=lambda text: round(float(text), 6))
    return hashlib.sha256(json.dumps(rounded, sort_keys=True).encode()).hexdigest()[:16]


def generate(configs):
    folder = scratch() / "scenario"
    generate_scenario(configs, folder)
    return folder


def greedy(scenario):
    run = play(scenario, HostedPlayer(find_agent("greedy-v1")))
    assert (run.termination_reason, run.fallbacks) == ("survey_complete", 0)
    return run.episode.survey


def crowded_total(seed, days):
    scenario = generated(
        seed, days, "dev-reference", start_date="2026-10-05", tiles_per_region=200, coverage_weight=0.35
    )
    return settle(greedy(scenario))["score"]["total"]


class Generator(unittest.TestCase):
    def check(self, folder, name):
        found = {table: sha256_of(folder / TABLES_DIR / f"{table}.csv")[:16] for table in DIGESTS[name]}
        self.assertEqual(found, DIGESTS[name])

    def test_the_bundled_scenarios_are_the_competitions(self):
        for name in ("demo-week", "dev-reference", "finals-preview"):
            self.check(bundled(name).folder, name)
            self.assertEqual(changed_files(bundled(name).folder), [])

    def test_their_configs_generate_them(self):
        for name in ("demo-week", "dev-reference", "finals-preview"):
            self.check(generate(bundled(name).configs), name)

    def test_the_manifest_needs_only_keys_that_are_checked(self):
        configs = copy.deepcopy(tiny().configs)
        configs.scenario["competition"].clear()
        self.assertEqual(changed_files(generate(configs)), [])

    def test_the_organisers_finals_generator_test(self):
        configs = derive_configs(
            bundled("finals-preview").configs, scenario_id="99", seed=99, days=7, tiles_per_region=12
        )
        configs.tile["anomaly_tags"] = {"nova_count": 3, "reddening_count": 3}
        self.check(generate(configs), "finals-seed-99")

    def test_dev_fortnight_and_its_total(self):
        base = bundled("dev-reference").configs
        configs = derive_configs(base, scenario_id="dev-fortnight", seed=2026, days=14, start_date="2026-10-05")
        # It is older than the rule that a REQUIRED tile must be reachable. With no altitude limit, every tile is.
        unlimited = copy.deepcopy(configs)
        unlimited.tile["geometry"]["minimum_altitude_deg"] = 1
        folder = generate(unlimited)
        config_path(folder, "tile").write_text(json.dumps(configs.tile))
        self.check(folder, "dev-fortnight")
        self.assertEqual(settle(greedy(load_scenario(folder)))["score"]["total"], 6512.721299)


class Totals(unittest.TestCase):
    def check_greedy(self, name, terms, trace_digest):
        survey = greedy(bundled(name))
        score = settle(survey)["score"]
        self.assertEqual([score[term] for term in ("total", "base_science", "program_bonus", "request_reward")], terms)
        self.assertEqual(content_digest([action.decision[:6] for action in survey.actions]), trace_digest)

    def test_greedy_on_demo_week(self):
        self.check_greedy("demo-week", [5909.099093, 5228.321472, 900.777621, 280], "a307f8456f2bbb81")

    def test_greedy_on_dev_reference(self):
        self.check_greedy("dev-reference", [12287.478365, 7178.819466, 1188.658899, 3920], "1834ba2cf2ba8ba6")

    def test_idling_through_dev_reference(self):
        scenario = bundled("dev-reference")
        score = settle(played(scenario, f"{scenario.slots[-1].slot_id} wait"))["score"]
        penalties = {"avoidable_wait": 6781.5, "flexible_shortfall": 3200, "request_miss": 5320, "required_miss": 16000}
        self.assertEqual((score["total"], score["penalties"]), (-31301.5, penalties))

    @unittest.skipUnless(FULL, "takes a minute")
    def test_greedy_on_1600_tiles(self):
        totals = [crowded_total(seed, days) for seed, days in ((42, 30), (101, 10), (202, 10), (301, 10))]
        self.assertEqual(totals, [195858.524758, 73343.431273, 74715.587528, 64939.760652])

    def test_the_stock_finals_agent_through_the_runner_and_the_scorer(self):
        out = scratch()
        result = kit("run", "--agent", "finals-stock-v1", "--scenario", "finals-preview", "--out", out, "--no-replay")
        self.assertEqual(json.loads(result.stdout)["total"], 8214.257133)
        report = json.loads((out / "score_report.json").read_text())
        rewards = {"base_science": 6457.167126, "program_bonus": 1207.382829, "coverage_bonus": 1909.707177}
        rewards |= {"request_reward": 140, "report_reward": 0, "coverage_evenness": 0.845, "total": 8214.257133}
        penalties = {"required_miss": 1000, "flexible_shortfall": 500, "request_miss": 0}
        self.assertEqual(report["score"], {**rewards, "penalties": penalties})
        outcomes = {"completed": 230, "weather_interrupted": 5, "wait": 76, "report_correct": 1}
        self.assertEqual(Counter(action["outcome"] for action in report["actions"]), outcomes)
        self.assertEqual(report["wait_seconds"], {"explicit": 66450, "unavailable": 66450})
        self.assertEqual(report["actions"][209]["start_utc"], "2026-10-11T02:00:00Z")
        trace = (out / "decisions.csv").read_text()
        self.assertIn("\nD000210,N20261009-S042,report_instrument_failure,,,,\n", trace)
        self.assertEqual(trace.count("repeat observation to confirm"), 12)

        words = "--out", out / "again.json", "--termination-reason", "survey_complete"
        again = kit("score", "--scenario", "finals-preview", "--decisions", out / "decisions.csv", *words)
        self.assertEqual(again.stderr, "")
        self.assertEqual((out / "again.json").read_text(), (out / "score_report.json").read_text())


class Messages(unittest.TestCase):
    def test_the_first_three_of_demo_week(self):
        survey = start_survey(bundled("demo-week"))
        wire = Wire(publisher_for(survey))
        messages = [json.loads(wire.initialize_line()), json.loads(wire.request_line(1))]
        first = score_report(greedy(bundled("demo-week")), "")["actions"][0]
        go_on(survey, " ".join(first[key] for key in ("slot_id", "action", "tile_id", "program", "request_id")))
        messages.append(json.loads(wire.request_line(2)))
        targets = messages[0]["payload"]["target_catalog"]
        self.assertEqual(len(targets), 15_960)
        del targets[3:]
        digests = ["e87a7ac8a55d8b39", "194c1a1a65e24a8f", "6345a891537596f5"]
        self.assertEqual(list(map(content_digest, messages)), digests)
