"""Scenarios whose configs ask for hashed seeds."""

import hashlib
import unittest
from random import Random

from challenge.formats.errors import KitError
from challenge.games.tiles.scenario.config import read_configs
from challenge.games.tiles.scenario.generate.draws import stream
from challenge.games.tiles.scenario.generate.folder import derive_configs, generate_scenario
from challenge.paths import SCENARIOS_DIR
from tests.support import scratch

BY_CONFIG = {
    "tile": ("tiles", "tile_anomalies"),
    "weather": ("weather", "weather_events", "weather_forecasts"),
    "request": ("observation_request_tiles",),
}


def tables(config_name, derivation="sha256-v1"):
    base = read_configs(SCENARIOS_DIR / "finals-preview")
    configs, folder = derive_configs(base, scenario_id="s", seed=5, days=9, tiles_per_region=1), scratch()
    getattr(configs, config_name)["seed_derivation"] = derivation
    generate_scenario(configs, folder)
    return {path.stem: path.read_bytes() for path in folder.rglob("*.csv")}


class HashedSeeds(unittest.TestCase):
    def test_a_streams_seed_is_the_start_of_a_digest(self):
        expected = Random(int(hashlib.sha256(b"5:weather.slots").hexdigest()[:32], 16))
        self.assertEqual(
            stream({"seed": 5, "seed_derivation": "sha256-v1"}, "weather.slots").random(), expected.random()
        )

    def test_each_config_decides_for_its_own_tables(self):
        plain = tables("scenario")
        for config_name, names in BY_CONFIG.items():
            hashed = tables(config_name)
            self.assertEqual([name for name in names if hashed[name] == plain[name]], [])
            self.assertEqual(hashed["tiles"] == plain["tiles"], config_name != "tile")

    def test_another_derivation_is_refused(self):
        with self.assertRaisesRegex(KitError, "seed_derivation is 'md5': must be sha256-v1"):
            tables("weather", "md5")
