"""The shapes of a card's JSON, and of the generator's inputs."""

from __future__ import annotations

from datetime import date
from math import isqrt
from typing import Any

from ....formats.files import Json
from ....formats.shapes import (
    AMOUNT,
    FLAG,
    FRACTION,
    POSITIVE,
    TEXT,
    Check,
    check_shape,
    exactly,
    list_of,
    range_of,
    real,
    rule,
    table_of,
    whole,
)
from ....formats.timestamps import DAY_SECONDS, parse_utc
from ....world.climate import SKY_FIELDS
from ....world.nights import MAX_NIGHTS, MAX_SLOTS
from . import limits
from .layout import PRODUCTS
from .records import CONDITIONS, PROGRAMS

TARGET_CLASSES = ("ELG", "BGS", "LRG", "QSO", "Star")  # in the order in which they are drawn
TRIGGER_MODES = ("after_earthquake", "fixed_slot", "fixed_date")


def _time(value: Any) -> None:
    parse_utc(value if isinstance(value, str) else "")


def _date(value: Any) -> None:
    try:
        _time(f"{value}T00:00:00Z")
        date.fromisoformat(value)
    except ValueError:
        raise ValueError("must be a date such as 2026-10-01") from None


def _direction(value: Any) -> None:
    list_of(real(-360, 360))(value)
    rule(lambda x: len(x) == 2 and abs(x[1]) <= 90, "a list of [ra_deg, dec_deg] pairs")(value)


def _sector(value: Any) -> None:
    list_of(real(-360, 360))(value)
    rule(lambda x: len(x) == 4, "two azimuths and two altitudes")(value)


def _each(shape: Json) -> Check:
    """A list of objects, which may be empty."""

    def check(value: Any) -> None:
        _LIST(value)
        for item in value:
            check_shape(item, shape)

    return check


def _or_null(check: Check) -> Check:
    return lambda value: value is None or check(value)


def _integral(low: int, high: int) -> Check:
    """Like `whole`, but 60.0 will do, as it does in a response."""
    return lambda value: whole(low, high)(int(value) if isinstance(value, float) and value.is_integer() else value)


_ALTITUDE = real(-90, 90)
_LIST = rule(lambda x: isinstance(x, list), "a list, in [ ]")
_PROSE = rule(lambda x: isinstance(x, str), "text, in quotes")
_SITE = {
    "name": TEXT,
    "latitude_deg": _ALTITUDE,
    "longitude_deg": real(-360, 360),
    "utc_offset_hours": real(-24, 24),
    "sun_altitude_limit_deg?": _ALTITUDE,
}

SCENARIO: Json = {
    "schema_version": exactly("v4-scenario-v1"),
    "name": TEXT,
    "task_card?": {},
    "site": _SITE,
    "minimum_altitude_deg": _ALTITUDE,
    "limits?": {"global_wallclock_seconds?": POSITIVE},
    "fiber_config": TEXT,
    "score_config": TEXT,
    "products": {
        key + "?" * (key in ("earthquake_effects_csv", "observation_requests_jsonl")): TEXT for key in PRODUCTS
    },
    "stress?": {"enabled": FLAG, "stress_events_csv?": TEXT},
}
FIBER: Json = {
    "schema_version": exactly("v4-fiber-map-v1"),
    "site": {key: _SITE[key] for key in ("latitude_deg", "longitude_deg", "utc_offset_hours")},
    "field": {
        "n_fibers": rule(
            lambda x: type(x) in (int, float) and 1 <= x <= limits.MAX_FIBRES and isqrt(int(x)) ** 2 == x,
            f"a square number, such as 16, up to {limits.MAX_FIBRES:,}",
        ),
        "fiber_area_deg2": POSITIVE,
        "gap_deg": AMOUNT,
    },
    "exposure": dict.fromkeys(("min_duration_seconds", "max_duration_seconds"), _integral(1, DAY_SECONDS)),
}
SCORE: Json = {
    "schema_version": exactly("v4-score-v1"),
    **dict.fromkeys(("q0", "flux_zero_point", "exposure_zero_point_seconds"), POSITIVE),
    "airmass_exponent": real(0, 10),
    "lunar_model": {"angular_decay_scale_deg": POSITIVE, "altitude_exponent": real(0, 10), "maximum_penalty": FRACTION},
    "program": {
        "bands": {"DARK": AMOUNT, "BRIGHT": AMOUNT},
        "multipliers": dict.fromkeys(PROGRAMS, AMOUNT),
        "mismatch_multiplier": AMOUNT,
    },
    "required": {"penalty_per_missing": AMOUNT, "observed_factor_threshold": FRACTION},
    "uniformity": {"weight": AMOUNT, "ra_band_width_deg": POSITIVE, "observed_factor_threshold": FRACTION},
    "reporting": {
        "correct_reward": real(),
        "false_penalty": real(),
        "false_report_free_allowance?": _integral(0, 10**9),
        "max_consecutive_reports?": _integral(0, 10**9),
    },
    "observation_requests?": {"completion_factor_threshold?": FRACTION, "miss_penalty?": real(0, 0)},
}
NOTIFICATION: Json = {"record_type": TEXT, "issued_at_utc": _time, "notices": _LIST}
REQUEST: Json = {
    "request_id": TEXT,
    "issued_at_utc": _time,
    "deadline_utc": _time,
    "target_ids": list_of(TEXT),
    "minimum_completed": _integral(1, limits.MAX_TARGETS),
    "completion_factor_threshold": FRACTION,
    "completion_reward": AMOUNT,
    "reason?": _PROSE,
}
TROUBLE: Json = {
    **dict.fromkeys(("trouble_id", "kind"), TEXT),
    **dict.fromkeys(("start_utc", "end_utc"), _time),
    "sector": _or_null(_sector),
    "light": FRACTION,
    "is_announced": FLAG,
}
_LOG_LINE = {"text": _PROSE, "kind": TEXT, "facts": _each({**TROUBLE, "holds": FLAG})}
DUTY_LOG: Json = {"request_id": TEXT, "issued_at_utc": _time, "reason": _PROSE, "lines": _each(_LOG_LINE)}

_SEEDED = {
    "seed": rule(lambda x: type(x) is int and x >= 0, "a whole number, 0 or more"),
    "seed_derivation": exactly("sha256-v1"),
    "site": _SITE,
}
_DATES = {"start_date": _date, "end_date": _date, "sun_altitude_limit_deg": _ALTITUDE}
_COUNT = whole(0, limits.MAX_EVENTS_PER_FAMILY)
_SLOT_RANGE = range_of(whole(1, MAX_SLOTS))
_WIDTHS, _TOPS = range_of(real(0, 360)), range_of(real(0, 90))
_CORRELATION = real(-1, 1)
_LIGHT = real(1e-4, 1)  # a card's tables have too few decimals for less
_WINDOWS = {"night_share": FRACTION, "hours": range_of(real(0, 24))}

_STATION = {
    "jobs?": {"night_share": FRACTION, "first_seconds": AMOUNT, "first_efficiency": _LIGHT, "efficiency": _LIGHT},
    "drops?": {
        "night_share": FRACTION,
        "efficiency_range": range_of(_LIGHT),
        "after_earthquake_share": FRACTION,
        "told_after_minutes": range_of(whole(1, 180)),
    },
    "lamp_tests?": {
        "night_share": FRACTION,
        "windows": range_of(whole(1, 20)),
        "slots": _SLOT_RANGE,
        "efficiency": _LIGHT,
    },
    "stops?": _WINDOWS,
    "long_stops?": {"count": _COUNT, "nights": range_of(whole(1, MAX_NIGHTS))},
    "wind?": {**_WINDOWS, "width_deg_range": range_of(real(1, 180)), "announced_share": FRACTION},
    "clouds?": {**_WINDOWS, "light_range": range_of(_LIGHT), "announced_share": FRACTION},
    "alerts?": {
        **_WINDOWS,
        **dict.fromkeys(("targets", "needed"), range_of(whole(1, 100))),
        "radius_deg": real(0, 180),
        "reward_range": range_of(AMOUNT),
        "behind_wind_share": FRACTION,
    },
    "log": {
        "facts": exactly("true", "false", "none"),
        "wordings": exactly("tuning", "confirmation"),
        "reworded": FLAG,
        "days_between": range_of(whole(1, 30)),
    },
    "twin?": FLAG,
}
CARD_SPEC: Json = {
    **dict.fromkeys(("name", "card_id", "scenario_slug", "phase"), TEXT),
    "stress": FLAG,
    "wallclock_seconds?": whole(1, 10**9),
    "staff_notes?": {"closure_count": whole(0, limits.MAX_EVENTS_PER_FAMILY)},
    "station?": _STATION,
    "observation_requests?": {
        "count?": _or_null(whole(0, limits.MAX_REQUESTS)),
        "window_nights?": whole(1, MAX_NIGHTS),
        "targets_per_request?": whole(1, limits.MAX_TARGETS),
        "minimum_completion_fraction?": FRACTION,
        "completion_reward?": AMOUNT,
        "reason?": _PROSE,
        "include_required_targets?": FLAG,
        "completion_factor_threshold?": FRACTION,
        "minimum_feature_flux?": AMOUNT,
        "visible_for?": exactly("slot"),
    },
}
CATALOG_SPEC: Json = {
    "schema_version": exactly("v4-catalog-v2"),
    **_SEEDED,
    "footprint": {
        "total_area_deg2": real(1e-3, 41_000),
        "area_tolerance_fraction": real(1e-9, 1),
        "n_components": whole(1, limits.MAX_COMPONENTS),
        "component_area_weights": list_of(POSITIVE),
        "component_centers": list_of(_direction),
        "component_gap_deg": AMOUNT,
        "pole_margin_deg": AMOUNT,
        "vertices_per_component": whole(3, limits.MAX_VERTICES),
        "harmonic_amplitude_ranges": list_of(FRACTION),
    },
    "targets": {
        "total_count": whole(1, limits.MAX_TARGETS),
        "required_fraction": FRACTION,
        "class_fractions": dict.fromkeys(TARGET_CLASSES, FRACTION),
        "clustered_fraction": FRACTION,
        "n_cluster_centers": whole(1, limits.MAX_TARGETS),
        "cluster_sigma_deg": real(0, 90),
        "models": {
            name: {"flux_median": real(1e-6, 1e6), "flux_log_sigma": real(0, 2), "science_weight": AMOUNT}
            for name in TARGET_CLASSES
        },
    },
    "observability": {
        **_DATES,
        "minimum_altitude_deg": _ALTITUDE,
        "minimum_window_seconds": AMOUNT,
        "max_position_attempts": whole(1, 10_000),
    },
}
WEATHER_SPEC: Json = {
    "schema_version": exactly("v4-weather-v2"),
    **_SEEDED,
    "survey": {**_DATES, "slot_seconds": whole(1, DAY_SECONDS)},
    "quality": {
        **{
            field: {
                **dict.fromkeys(("nominal", "seasonal_amplitude", "night_sigma", "slot_sigma"), AMOUNT),
                **dict.fromkeys(("minimum", "maximum"), POSITIVE),
            }
            for field in SKY_FIELDS
        },
        "instrument_efficiency": dict.fromkeys(("jitter_minimum", "jitter_maximum", "minimum", "maximum"), AMOUNT),
        "night_correlation": _CORRELATION,
        "slot_correlation": _CORRELATION,
        "seasonal_phase_day": real(),
    },
    "background_closure": dict.fromkeys(
        ("start_probability_per_open_slot", "reopen_probability_per_closed_slot", "seasonal_probability_amplitude"),
        FRACTION,
    ),
    "weather_events": {
        "sector_width_deg_range": _WIDTHS,
        "sector_altitude_limit_deg_range": _TOPS,
        "conditions": {
            name: {
                "count": _COUNT,
                "duration_slots": _SLOT_RANGE,
                "scope_weights": table_of(AMOUNT, exactly("ALL", "HORIZON_SECTOR")),
                "force_close": FLAG,
                "seeing_multiplier": POSITIVE,
                "transparency_multiplier": AMOUNT,
                "sky_quality_multiplier": AMOUNT,
            }
            for name in CONDITIONS
        },
    },
    "rocket_launch": {
        "count": _COUNT,
        "duration_slots": _SLOT_RANGE,
        "azimuth_sector_width_deg": _WIDTHS,
        "max_altitude_deg": _TOPS,
    },
    "earthquake": {
        "count": _COUNT,
        "magnitude_range": range_of(real(0, 20)),
        "impact_coefficient": real(0, 10),
        "reference_magnitude": real(0, 20),
        "max_degradation": FRACTION,
        "decay_nights": POSITIVE,
        "negligible_degradation": FRACTION,
        **dict.fromkeys((f"{name}_impact_coefficient" for name in ("seeing", "transparency", "sky_quality")), AMOUNT),
    },
    "terrain_obstruction": {
        "sector_count": range_of(_COUNT),
        "width_deg_range": _WIDTHS,
        "max_altitude_deg_range": _TOPS,
    },
    "instrument_fault": {
        "count": _COUNT,
        "instrument_efficiency_multiplier_range": range_of(FRACTION),
        "placement?": exactly("even", "random"),
    },
    "publication": dict.fromkeys(("forecast_interval_days", "forecast_horizon_days"), whole(1, MAX_NIGHTS)),
    "stress_tests?": {
        "data_loss?": {
            "trigger": exactly(*TRIGGER_MODES),
            "window_max_fraction": real(1e-4, 1),
            "window_min_fraction?": FRACTION,
            "slot_id?": TEXT,
            "date?": TEXT,
        },
        "pointing_offset?": {"max_abs_alt_rad": real(0, 1), "max_abs_az_rad": real(0, 1)},
    },
}
