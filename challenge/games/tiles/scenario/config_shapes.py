"""What each of a scenario's seven config files must hold."""

from __future__ import annotations

import re
from datetime import date
from typing import Any

from ....formats.shapes import (
    AMOUNT,
    FLAG,
    FRACTION,
    POSITIVE,
    TEXT,
    Shape,
    check_shape,
    exactly,
    list_of,
    range_of,
    real,
    rule,
    table_of,
    whole,
)
from ....world.climate import SKY_FIELDS
from ....world.nights import MAX_NIGHTS, MAX_SLOTS
from . import limits

PROGRAMS = ("DARK", "BRIGHT", "BACKUP")
TARGET_CLASSES = ("LRG", "ELG", "QSO", "BGS")
CONDITIONS = ("rainy", "cloudy", "smoggy", "rocket_launch", "cold_wave", "tornado")
FAULT = "instrument_fault"
ANOMALY_TAGS = ("nova", "reddening")
MULTIPLIER_KEYS = (
    "seeing_multiplier",
    "transparency_multiplier",
    "sky_quality_multiplier",
    "instrument_efficiency_multiplier",
)
SCOPE_SHAPES: dict[str, Shape] = {
    "ALL": {},
    "REGION_SET": {"region_ids": list_of(TEXT)},
    "TILE_SET": {"tile_ids": list_of(TEXT)},
    "SKY_CAP_ICRS": {"ra_deg": real(), "dec_deg": real(-90, 90), "radius_deg": AMOUNT},
    "HORIZON_SECTOR": dict.fromkeys(
        ("azimuth_start_deg", "azimuth_end_deg", "min_altitude_deg", "max_altitude_deg"), real()
    ),
}


def _start_date(value: Any) -> None:
    rule(lambda x: isinstance(x, str) and re.fullmatch(r"2\d{3}-\d\d-\d\d", x), "a date such as 2026-10-05")(value)
    date.fromisoformat(value)


def _efficiency(value: Any) -> None:
    bounds = {"nominal": POSITIVE, "minimum": AMOUNT, "maximum": POSITIVE}
    check_shape(value, bounds)
    if "jitter_minimum" in value or "jitter_maximum" in value:
        check_shape(value, {"jitter_minimum": POSITIVE, "jitter_maximum": POSITIVE})


def _event(value: Any) -> None:
    check_shape(
        value,
        {
            "count": whole(0, limits.MAX_EVENTS_PER_CONDITION),
            "scope_weights": table_of(AMOUNT, exactly(*SCOPE_SHAPES)),
            "force_close": FLAG,
            "persists_until_survey_end?": FLAG,
            "severity_range?": range_of(POSITIVE),
            "instrument_efficiency_multiplier_range?": range_of(POSITIVE),
            **dict.fromkeys(MULTIPLIER_KEYS[:3], AMOUNT),
        },
    )
    if value.get("persists_until_survey_end"):
        check_shape(value, {"count": whole(0, 1)})
    else:
        check_shape(value, {"duration_slots": range_of(whole(1, MAX_SLOTS))})
    if "instrument_efficiency_multiplier_range" not in value:
        check_shape(value, {"instrument_efficiency_multiplier": AMOUNT})


def _events(value: Any) -> None:
    table_of(_event, exactly(*CONDITIONS, FAULT))(value)
    check_shape(value, {condition: {} for condition in CONDITIONS})


_SEEDED = {"seed": rule(lambda x: type(x) is int, "a whole number"), "seed_derivation?": exactly("sha256-v1")}
_NIGHTS = whole(1, MAX_NIGHTS)
_TILES = whole(0, limits.MAX_TILES)
_DAYS = real(0, MAX_NIGHTS)
_SKY_FIELD = {
    **dict.fromkeys(("nominal", "minimum", "maximum"), POSITIVE),
    **dict.fromkeys(("night_sigma", "slot_sigma"), AMOUNT),
    "seasonal_amplitude": real(),
}
_TARGET_MODEL = {
    **dict.fromkeys(("mean_count_per_tile", "redshift_mean", "redshift_sigma", "science_weight"), AMOUNT),
    "count_fractional_sigma": FRACTION,
    "flux_median": POSITIVE,
    "flux_log_sigma": real(0, 10),
}
_PENALTIES = (
    "unsafe_observation",
    "invalid_action",
    "avoidable_wait_per_second",
    "required_miss",
    "flexible_shortfall_per_tile",
)

CONFIG_SHAPES: dict[str, Shape] = {
    "scenario": {
        "schema_version": exactly("example3-scenario-v2"),
        "scenario_id": TEXT,
        **_SEEDED,
        "competition": {},
    },
    "calendar": {
        "schema_version": exactly("observing-calendar-v1"),
        "survey": {"start_date": _start_date, "days": _NIGHTS, "slot_seconds": whole(60, 14_400)},
        "site": {
            "latitude_deg": real(-89, 89),
            "longitude_deg": real(-360, 360),
            "utc_offset_hours": real(-14, 14),
            "sun_altitude_limit_deg": real(-90, 90),
        },
        "solver": {"coarse_step_seconds": real(10, 14_400), "crossing_tolerance_seconds": real(0.001, 3600)},
    },
    "tile": {
        "schema_version": exactly("tile-geometry-v2"),
        **_SEEDED,
        "geometry": {"minimum_altitude_deg": real(1, 90)},
        "catalog": {
            "n_regions": whole(1, 100),  # region ids have two digits
            "tiles_per_region": whole(1, limits.MAX_TILES),
            "required_per_region": _TILES,
            "time_limited_required_per_region": _TILES,
            "time_limited_window_days": _NIGHTS,
            "dec_min_deg": real(-90, 90),
            "dec_max_deg": real(-90, 90),
            "nominal_exptime_choices_seconds": list_of(whole(1, 86_400)),
        },
        "lunar_model": {"angular_decay_scale_deg": POSITIVE, "altitude_exponent": AMOUNT, "maximum_penalty": FRACTION},
        "target_models": dict.fromkeys(TARGET_CLASSES, _TARGET_MODEL),
        "anomaly_tags?": {"nova_count?": _TILES, "reddening_count?": _TILES},
    },
    "weather": {
        "schema_version": exactly("directional-weather-v1", "directional-weather-v2"),
        **_SEEDED,
        "quality": {
            **dict.fromkeys(SKY_FIELDS, _SKY_FIELD),
            "instrument_efficiency": _efficiency,
            "night_correlation": real(-1, 1),
            "slot_correlation": real(-1, 1),
            "seasonal_phase_day": real(),
        },
        "background_closure": {
            "start_probability_per_open_slot": FRACTION,
            "reopen_probability_per_closed_slot": FRACTION,
            "seasonal_probability_amplitude": FRACTION,
        },
        "forecast": {
            "horizon_days": _NIGHTS,
            "miss_probability": FRACTION,
            "false_positive_count": whole(0, limits.MAX_EVENTS_PER_CONDITION),
        },
        "events": _events,
        "score_interface": {"airmass_exponent": real(0, 10), "maximum_weather_quality": POSITIVE},
    },
    "request": {
        "schema_version": exactly("observation-requests-v1"),
        **_SEEDED,
        "issue_every_n_nights": _NIGHTS,
        "occurrence_probability": FRACTION,
        "tiles_per_request": range_of(whole(1, limits.MAX_TILES)),
        "deadline_classes": table_of({"days": _NIGHTS, "weight": AMOUNT}, TEXT),
        "completion_modes": table_of(AMOUNT, exactly("ALL", "AT_LEAST_N")),
        "reward_per_required_tile": AMOUNT,
        "miss_penalty_per_required_tile": AMOUNT,
        "reasons": list_of(TEXT),
    },
    "workflow": {
        "schema_version": exactly("challenge-workflow-v1"),
        "global_wallclock_seconds": POSITIVE,
        "weekly_horizon_days": _NIGHTS,
        "tile_window_horizon_days": _NIGHTS,
    },
    "score": {
        "schema_version": exactly("challenge-score-v3"),
        "quality_thresholds": {"dark": AMOUNT, "bright": AMOUNT},
        "program_bonus": dict.fromkeys(PROGRAMS, AMOUNT),
        "penalties": dict.fromkeys(_PENALTIES, AMOUNT),
        "flexible_quota_per_region": _TILES,
        "coverage_bonus_weight?": AMOUNT,
        "repeat_observation?": {"tile_score_aggregation?": exactly("max")},
        "reporting?": {
            "reward_correct?": AMOUNT,
            "penalty_wrong?": AMOUNT,
            "fault_misreport_free_allowance?": whole(0, MAX_SLOTS),
            "fault_misreport_penalty?": AMOUNT,
        },
        "anomaly_tags?": {"nova_factor?": POSITIVE, "reddening_factor?": POSITIVE},
        "fault_response?": {"response_latency_days?": _DAYS, "repair_duration_days?": _DAYS},
    },
}
