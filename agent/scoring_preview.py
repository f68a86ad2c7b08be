"""The scorer's formula on one snapshot: what each exposure would gain if the sky held still."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

Json = dict[str, Any]

FINALS_SNAPSHOT = "decision-snapshot-v3"
ESTIMATE_SEMANTICS = "the snapshot's weather and geometry, held constant for the whole exposure"


class CandidatePreview(NamedTuple):
    """One (tile, program, request) that can be observed now."""

    tile_id: str
    program: str
    request_id: str
    region_id: str
    scheduling_class: str
    nominal_exptime_seconds: int
    combined_quality: float
    estimated_science_score: float
    terminal_penalty_avoidance: float
    request_policy_value: float
    estimated_total_gain: float
    estimated_gain_per_second: float
    atmospheric_quality: float
    lunar_quality_factor: float
    quality_band: str
    tile_science_value: float
    estimate_semantics: str = ESTIMATE_SEMANTICS

    def public_dict(self) -> Json:
        return self._asdict()


@lru_cache(maxsize=1024)
def unix_seconds(timestamp_utc: str) -> float:
    return datetime.fromisoformat(timestamp_utc.replace("Z", "+00:00")).timestamp()


def _request_values(snapshot: Json) -> dict[str, list[tuple[str, float]]]:
    """By tile: each incomplete request that still needs it, and that visit's share of what is at stake."""
    values: dict[str, list[tuple[str, float]]] = {}
    for request in snapshot["active_requests"]:
        if request["is_complete"]:
            continue
        tiles_left = max(1, request["required_tile_count"] - request["satisfied_tile_count"])
        share = (request["completion_reward"] + request["miss_penalty"]) / tiles_left
        for need in request["tile_requirements"]:
            if need["remaining_visits"] > 0:
                values.setdefault(need["tile_id"], []).append((request["request_id"], share))
    return values


def preview_actions(
    snapshot: Json, scoring_contract: Json, best_scores: Mapping[str, float] | None = None
) -> list[CandidatePreview]:
    """Every exposure that can start now, best gain per second first.

    `best_scores` matters in the finals only, where a repeat gains what it adds to the tile's best score.
    """
    config, interface = scoring_contract["score_config"], scoring_contract["weather_score_interface"]
    exponent, quality_cap = interface["airmass_exponent"], float(interface["maximum_weather_quality"])
    dark, bright = config["quality_thresholds"]["dark"], config["quality_thresholds"]["bright"]
    bonuses, penalties = config["program_bonus"], config["penalties"]
    flexible_done = snapshot["progress"]["flexible_completed_by_region"]
    now = unix_seconds(snapshot["cursor"]["timestamp_utc"])
    repeats_allowed = snapshot.get("schema_version") == FINALS_SNAPSHOT
    requests = _request_values(snapshot)

    rows = []
    for tile in snapshot["candidate_tiles"]:
        tile_id, completed, weather = tile["tile_id"], tile["already_completed"], tile["effective_weather"]
        if (completed and not repeats_allowed and tile_id not in requests) or not weather["is_observable"]:
            continue
        seconds = tile["nominal_exptime_seconds"]
        if now + seconds > unix_seconds(tile["window_end_utc"]):
            continue
        geometry, value, region_id = tile["geometry"], tile["tile_science_value"], tile["region_id"]
        clarity = weather.get("instrument_efficiency", 1.0) * weather["transparency"] * weather["sky_quality"]
        atmospheric = min(clarity / (weather["seeing_arcsec"] * geometry["airmass"] ** exponent), quality_cap)
        lunar = geometry["lunar_quality_factor"]
        quality = atmospheric * lunar
        band = "DARK" if quality >= dark else "BRIGHT" if quality >= bright else "BACKUP"

        science, avoided = value * quality * (1 + bonuses[band]), 0.0
        if completed:
            science = max(0.0, science - best_scores[tile_id]) if best_scores and tile_id in best_scores else 0.0
        elif tile["scheduling_class"] == "REQUIRED":
            avoided = float(penalties["required_miss"])
        elif flexible_done.get(region_id, 0) < config["flexible_quota_per_region"]:
            avoided = float(penalties["flexible_shortfall_per_tile"])

        for request_id, share in requests.get(tile_id) or (("", 0.0),):
            gain = science + avoided + share
            rows.append(
                CandidatePreview(
                    tile_id,
                    band,
                    request_id,
                    region_id,
                    tile["scheduling_class"],
                    seconds,
                    round(quality, 6),
                    round(science, 6),
                    avoided and round(avoided, 6),
                    share and round(share, 6),
                    round(gain, 6),
                    round(gain / seconds, 9),
                    round(atmospheric, 6),
                    round(lunar, 6),
                    band,
                    value,
                )
            )
    rows.sort(key=lambda row: (-row.estimated_gain_per_second, -row.estimated_total_gain, row.tile_id, row.request_id))
    return rows
