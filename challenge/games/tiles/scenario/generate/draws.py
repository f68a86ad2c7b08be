"""Random draws that several tables share."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from random import Random

from .....formats.files import Json

# The competition draws event regions from these eight ids, however many regions there are.
EVENT_REGION_IDS = [f"R{index:02d}" for index in range(8)]
# What each stream adds to the seed, unless the seeds are hashed.
_SEED_OFFSETS = {
    "tiles": 0,
    "weather.slots": 1000,
    "weather.events": 2000,
    "weather.forecasts": 3000,
    "weather.forecast_misses": 3100,
    "tile_tags": 4000,
    "requests": 4000,
}


def stream(config: Json, name: str) -> Random:
    """One of the generator's random streams, from the config that holds its seed."""
    if "seed_derivation" not in config:
        return Random(config["seed"] + _SEED_OFFSETS[name])
    return Random(int.from_bytes(hashlib.sha256(f"{config['seed']}:{name}".encode()).digest()[:16], "big"))


def draw_scope(rng: Random, scope_type: str, tile_ids: Sequence[str]) -> Json:
    if scope_type == "REGION_SET":
        return {"region_ids": sorted(rng.sample(EVENT_REGION_IDS, rng.randint(1, 4)))}
    if scope_type == "TILE_SET":
        return {"tile_ids": sorted(rng.sample(tile_ids, min(len(tile_ids), rng.randint(1, 6))))}
    if scope_type == "SKY_CAP_ICRS":
        return {
            "ra_deg": round(rng.uniform(0, 360), 6),
            "dec_deg": round(rng.uniform(-10, 70), 6),
            "radius_deg": round(rng.uniform(12, 42), 6),
        }
    if scope_type == "HORIZON_SECTOR":
        start_deg = rng.uniform(0, 360)
        return {
            "azimuth_start_deg": round(start_deg, 6),
            "azimuth_end_deg": round((start_deg + rng.uniform(30, 100)) % 360, 6),
            "min_altitude_deg": 0.0,
            "max_altitude_deg": round(rng.uniform(35, 80), 6),
        }
    return {}


def scope_cell(scope: Json) -> str:
    return json.dumps(scope, sort_keys=True, separators=(",", ":"))
