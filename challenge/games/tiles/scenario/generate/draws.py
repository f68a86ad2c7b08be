"""Random draws that several tables share."""

from __future__ import annotations

import json
from collections.abc import Sequence
from random import Random

from .....files import Json

# The competition draws event regions from these eight ids, however many regions there are.
EVENT_REGION_IDS = [f"R{index:02d}" for index in range(8)]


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
