"""The bundled cards as parameters: one reference design, and how each card differs from it.

The values of the reference, of v4-demo and of v4-a to v4-d are those of the task cards of GOSIM's Agent Observer
challenge, which its organisers publish under CC BY-NC 4.0. The month cards are our own variations of them.
"""

from __future__ import annotations

import copy
import json
from datetime import date, timedelta

from ....formats.files import Json
from .configs import SITE_KEYS
from .records import CONDITIONS
from .spec import Spec

SUN_ALTITUDE_LIMIT_DEG = -18.0


def changed(base: Json, *changes: Json) -> Json:
    """A copy of `base` with each of `changes` laid over it, section by section."""
    result = copy.deepcopy(base)
    for change in changes:
        for key, value in change.items():
            result[key] = changed(result.get(key, {}), value) if isinstance(value, dict) else value
    return result


def site(name: str, latitude_deg: float, longitude_deg: float, utc_offset_hours: float) -> Json:
    return {"name": name, **dict(zip(SITE_KEYS, (latitude_deg, longitude_deg, utc_offset_hours)))}


def patches(area_deg2: float, *components: tuple[float, float, float]) -> Json:
    """A footprint of components, each (share of the area, ra_deg, dec_deg)."""
    return {
        "total_area_deg2": area_deg2,
        "n_components": len(components),
        "component_area_weights": [share for share, _, _ in components],
        "component_centers": [center for _, *center in components],
    }


def event_counts(*counts: int) -> Json:
    """How many events there are of each of CONDITIONS, and how many launches, earthquakes and faults."""
    conditions = {name: {"count": count} for name, count in zip(CONDITIONS, counts)}
    families = zip(("rocket_launch", "earthquake", "instrument_fault"), counts[len(CONDITIONS) :])
    return {"weather_events": {"conditions": conditions}, **{name: {"count": count} for name, count in families}}


def _named(keys: str, *values: object) -> Json:
    return dict(zip(keys.split(), values))


def _quality(*values: float) -> Json:
    return _named("nominal seasonal_amplitude night_sigma slot_sigma minimum maximum", *values)


def _flux(*values: float) -> Json:
    return _named("flux_median flux_log_sigma science_weight", *values)


def _condition(slots: list[int], scope_weights: Json, force_close: bool, *multipliers: float) -> Json:
    keys = "duration_slots scope_weights force_close seeing_multiplier transparency_multiplier sky_quality_multiplier"
    return _named(keys, slots, scope_weights, force_close, *multipliers)


# The order of the keys under "score", and whether a number is written 50 or 50.0, are part of a card's bytes.
_REFERENCE: Json = {
    "card": {"phase": "local", "stress": False, "wallclock_seconds": 900},
    "site": site("VISTA/Paranal (4MOST)", -24.6157, -70.3976, -4.0),
    "footprint": {
        **patches(6000, (0.4, 335, -22), (0.32, 65, -54), (0.28, 145, -22)),
        "area_tolerance_fraction": 0.02,
        "component_gap_deg": 2,
        "pole_margin_deg": 5,
        "vertices_per_component": 40,
        "harmonic_amplitude_ranges": [0.16, 0.1, 0.06],
    },
    "targets": {
        "total_count": 30_000,
        "required_fraction": 0.05,
        "class_fractions": {"ELG": 0.34, "BGS": 0.24, "LRG": 0.2, "QSO": 0.14, "Star": 0.08},
        "clustered_fraction": 0.25,
        "n_cluster_centers": 150,
        "cluster_sigma_deg": 0.5,
        "models": {
            "ELG": _flux(0.55, 0.4, 1.0),
            "BGS": _flux(1.25, 0.3, 0.45),
            "LRG": _flux(0.35, 0.35, 1.0),
            "QSO": _flux(0.18, 0.5, 1.7),
            "Star": _flux(4.0, 0.25, 0.3),
        },
    },
    "observability": {"minimum_altitude_deg": 30, "minimum_window_seconds": 900, "max_position_attempts": 64},
    "slot_seconds": 900,
    "weather": {
        "quality": {
            "seeing_arcsec": _quality(1.1, 0.15, 0.16, 0.07, 0.5, 4.0),
            "transparency": _quality(0.88, 0.07, 0.06, 0.025, 0.08, 1.0),
            "sky_quality": _quality(1.0, 0.12, 0.1, 0.035, 0.05, 1.5),
            "instrument_efficiency": {"jitter_minimum": 0.9, "jitter_maximum": 1.0, "minimum": 0.1, "maximum": 1.0},
            "night_correlation": 0.82,
            "slot_correlation": 0.88,
            "seasonal_phase_day": 210,
        },
        "background_closure": {
            "start_probability_per_open_slot": 0.008,
            "reopen_probability_per_closed_slot": 0.32,
            "seasonal_probability_amplitude": 0.006,
        },
        "weather_events": {
            "sector_width_deg_range": [40, 120],
            "sector_altitude_limit_deg_range": [40, 80],
            "conditions": {
                "rainy": _condition([8, 40], {"ALL": 1}, True, 1.8, 0.25, 0.35),
                "cloudy": _condition([8, 32], {"ALL": 0.35, "HORIZON_SECTOR": 0.65}, False, 1.25, 0.55, 0.65),
                "smoggy": _condition([24, 96], {"ALL": 0.3, "HORIZON_SECTOR": 0.7}, False, 1.15, 0.68, 0.72),
                "cold_wave": _condition([48, 192], {"ALL": 1}, False, 1.05, 0.96, 0.98),
                "tornado": _condition([4, 12], {"ALL": 1}, True, 2.0, 0.15, 0.25),
            },
        },
        "rocket_launch": {"duration_slots": [2, 5], "azimuth_sector_width_deg": [40, 80], "max_altitude_deg": [30, 60]},
        "earthquake": {
            "magnitude_range": [4.5, 7.0],
            "impact_coefficient": 0.75,
            "reference_magnitude": 6.8,
            "max_degradation": 0.95,
            "decay_nights": 4,
            "negligible_degradation": 0.01,
            **{f"{name}_impact_coefficient": 0 for name in ("seeing", "transparency", "sky_quality")},
        },
        "terrain_obstruction": {
            "sector_count": [0, 0],
            "width_deg_range": [30, 70],
            "max_altitude_deg_range": [35, 50],
        },
        "instrument_fault": {"instrument_efficiency_multiplier_range": [0.4, 0.7]},
        "publication": {"forecast_interval_days": 7, "forecast_horizon_days": 7},
        "stress_tests": {
            "data_loss": {"trigger": "after_earthquake", "window_max_fraction": 0.05},
            "pointing_offset": {"max_abs_alt_rad": 0.002, "max_abs_az_rad": 0.002},
        },
    },
    "field": {"n_fibers": 16, "fiber_area_deg2": 0.4, "gap_deg": 0.0},
    "exposure": {"min_duration_seconds": 60, "max_duration_seconds": 3600},
    "score": {
        "q0": 0.68,
        "flux_zero_point": 0.5,
        "exposure_zero_point_seconds": 900,
        "airmass_exponent": 0.6,
        "lunar_model": {"angular_decay_scale_deg": 35.0, "altitude_exponent": 1.0, "maximum_penalty": 0.75},
        "program": {
            "bands": {"DARK": 0.65, "BRIGHT": 0.4},
            "multipliers": {"DARK": 1.2, "BRIGHT": 1.12, "BACKUP": 1.06},
            "mismatch_multiplier": 1.0,
        },
        "required": {"penalty_per_missing": 50, "observed_factor_threshold": 0.5},
        "uniformity": {"weight": 200.0, "ra_band_width_deg": 10.0, "observed_factor_threshold": 0.5},
        "reporting": {
            "correct_reward": 100,
            "false_penalty": -150,
            "false_report_free_allowance": 2,
            "max_consecutive_reports": 32,
        },
        "observation_requests": {"completion_factor_threshold": 0.5, "miss_penalty": 0.0},
    },
}
TERRAIN = {"weather": {"terrain_obstruction": {"sector_count": [1, 3]}}}

# The four instruments, each with its site, its catalogue and its season.
SEASONS = {
    "a": changed(
        _REFERENCE, {"start_date": "2026-10-01", "nights": 123, "weather": event_counts(0, 0, 0, 4, 0, 4, 2, 1)}
    ),
    "b": changed(
        _REFERENCE,
        {"start_date": "2027-06-01", "nights": 183, "weather": event_counts(40, 50, 0, 4, 0, 4, 2, 1)},
        {
            "site": site("Cape Town, South Africa (virtual)", -33.9249, 18.4241, 2.0),
            "field": {"n_fibers": 25, "fiber_area_deg2": 0.064},
            "footprint": {**patches(8000, (0.55, 100, -30), (0.45, 347, -40)), "vertices_per_component": 200},
            "targets": {
                "total_count": 50_000,
                "clustered_fraction": 0.35,
                "n_cluster_centers": 100,
                "models": {
                    name: {"flux_median": flux} for name, flux in _named("ELG BGS LRG QSO", 0.63, 1.32, 0.7, 3).items()
                },
            },
            "score": {"flux_zero_point": 0.8, "exposure_zero_point_seconds": 1000},
        },
    ),
    "c": changed(
        _REFERENCE,
        {"start_date": "2026-12-01", "nights": 121, "weather": event_counts(35, 0, 0, 4, 0, 4, 2, 1)},
        {
            "site": site("Mauna Kea, Hawaii (virtual)", 19.8207, -155.4681, -10.0),
            "field": {"n_fibers": 9, "fiber_area_deg2": 0.7},
            "footprint": patches(4000, (0.28, 75, 15), (0.26, 115, 45), (0.24, 150, 10), (0.22, 185, 40)),
            "targets": {"clustered_fraction": 0.3, "n_cluster_centers": 120, "cluster_sigma_deg": 0.45},
        },
    ),
    "d": changed(
        _REFERENCE,
        {"start_date": "2027-01-01", "nights": 365, "weather": event_counts(18, 30, 15, 12, 3, 12, 2, 3)},
        {
            "card": {"stress": True},
            "site": site("Nemo Observatory, South Pacific (fictional)", -45.0, -135.0, -9.0),
            "field": {"n_fibers": 100, "fiber_area_deg2": 0.06},
            "footprint": patches(6000, (0.4, 20, -35), (0.35, 150, -50), (0.25, 280, -30)),
            "weather": {
                "instrument_fault": {"instrument_efficiency_multiplier_range": [0.7, 0.8]},
                "stress_tests": {
                    "data_loss": {"window_max_fraction": 0.15},
                    "pointing_offset": {"max_abs_alt_rad": 0.0015},
                },
            },
        },
    ),
}


def _month(letter: str, start_date: str, nights: int, area_deg2: float, targets: int) -> Json:
    return changed(
        SEASONS[letter],
        TERRAIN,
        {"start_date": start_date, "nights": nights, "weather": event_counts(2, 4, 2, 1, 0, 2, 1, 1)},
        {"footprint": {"total_area_deg2": area_deg2}, "targets": {"total_count": targets, "n_cluster_centers": 50}},
    )


MONTHS = {
    "a": _month("a", "2026-11-01", 38, 1900, 10_000),
    "b": _month("b", "2027-08-01", 38, 1900, 12_000),
    "c": _month("c", "2027-01-05", 38, 1330, 10_000),
    "d": _month("d", "2027-05-01", 20, 2000, 10_000),
}

_DEMO = changed(
    _REFERENCE,
    {"start_date": "2026-10-01", "nights": 7, "weather": event_counts(1, 2, 1, 1, 0, 1, 1, 1)},
    {
        "card": {"name": "demo", "card_id": "demo", "observation_requests": {"count": 1}},
        "site": {"name": "Paranal, Chile (virtual)", "sun_altitude_limit_deg": SUN_ALTITUDE_LIMIT_DEG},
        "footprint": {
            **patches(800, (0.55, 350, -28), (0.45, 35, -48)),
            "area_tolerance_fraction": 0.03,
            "vertices_per_component": 32,
        },
        "targets": {"total_count": 2400, "n_cluster_centers": 20},
        "weather": {
            "weather_events": {
                "conditions": {
                    name: {"duration_slots": slots}
                    for name, slots in zip(CONDITIONS, ([6, 12], [8, 20], [12, 30], [24, 48], [4, 8]))
                }
            },
            "rocket_launch": {"duration_slots": [2, 4]},
            "earthquake": {"magnitude_range": [4.5, 6.0], "decay_nights": 2},
            "terrain_obstruction": {
                "sector_count": [1, 2],
                "width_deg_range": [30, 60],
                "max_altitude_deg_range": [35, 45],
            },
            "instrument_fault": {"instrument_efficiency_multiplier_range": [0.5, 0.6]},
        },
    },
)

# Station cards imitate the website's later cards, from what entrants published of them.
_EVERY_STATION: Json = {
    "stops": {"night_share": 0.06, "hours": [2, 4]},
    "wind": {"night_share": 0.15, "hours": [2, 10], "width_deg_range": [54, 66], "announced_share": 0.7},
    "alerts": {
        **{"night_share": 0.08, "hours": [3, 5], "targets": [4, 5], "needed": [2, 3], "radius_deg": 4},
        **{"reward_range": [300, 500], "behind_wind_share": 0.2},
    },
    "log": {"facts": "true", "wordings": "tuning", "reworded": False, "days_between": [1, 8]},
}
_APPOINTMENTS: Json = {
    "jobs": {"first_seconds": 3600, "first_efficiency": 0.3, "efficiency": 0.005},
    "lamp_tests": {"night_share": 0.67, "windows": [2, 4], "slots": [1, 2], "efficiency": 0.005},
    "clouds": {"night_share": 0.08, "hours": [1, 4], "light_range": [0.03, 0.1], "announced_share": 0.7},
}
_AFTERTHOUGHTS: Json = {
    "drops": {
        **{"night_share": 0.22, "efficiency_range": [0.35, 0.62]},
        **{"after_earthquake_share": 0.5, "told_after_minutes": [30, 75]},
    },
    "stops": {"hours": [1, 8.5]},
    "clouds": {"night_share": 0.1, "hours": [0.5, 2], "light_range": [0.35, 0.62], "announced_share": 0.0},
}
_JOB_SHARES = {"a": 0.83, "b": 0.7, "c": 0.61, "d": 0.73}  # of the nights that are not stopped


def _station(design: Json, *settings: Json) -> Json:
    weather = {
        "instrument_fault": {"count": 0},
        "terrain_obstruction": {"sector_count": [2, 3], "max_altitude_deg_range": [32, 38]},
    }
    return changed(design, {"card": {"station": changed(_EVERY_STATION, *settings)}, "weather": weather})


def station_design(design: Json, letter: str) -> Json:
    """With jobs by appointment and lamp tests, as on the website's card A1, B1, C1 or D1."""
    return _station(design, _APPOINTMENTS, {"jobs": {"night_share": _JOB_SHARES[letter]}})


def final_design(design: Json) -> Json:
    """With faults that are told afterwards, as on the hidden cards E to H."""
    hills = {"weather": {"terrain_obstruction": {"max_altitude_deg_range": [32, 47]}}}
    return changed(_station(design, _AFTERTHOUGHTS), hills)


def data_loss(lowest_share: float, highest_share: float) -> Json:
    """A change that makes a stress card lose so much of what it has exposed."""
    loss = {"window_min_fraction": lowest_share, "window_max_fraction": highest_share}
    return {"weather": {"stress_tests": {"data_loss": loss}}}


def _station_season(letter: str, *changes: Json) -> Json:
    """Each has about seven alerts."""
    alerts = {"card": {"station": {"alerts": {"night_share": round(7 / SEASONS[letter]["nights"], 3)}}}}
    return changed(station_design(SEASONS[letter], letter), alerts, *changes)


_NORTHERN_MONTH = changed(
    MONTHS["c"],
    {"site": site("Latitude 32.5 N (fictional)", 32.5, -105.0, -7.0), "field": SEASONS["d"]["field"], "nights": 30},
)


def _trial(letter: str, **card: object) -> Json:
    return changed(SEASONS[letter], {"card": {"card_id": letter.upper(), "phase": "online", **card}})


BUNDLED = {  # each card's seed and design
    "v4-demo": (5021, _DEMO),
    "v4-a": (20261001, _trial("a", observation_requests={"visible_for": "slot"})),  # made under an earlier rule
    "v4-b": (20260930, _trial("b")),
    "v4-c": (20261201, _trial("c")),
    "v4-d": (20270101, _trial("d")),
    **{f"month-{letter}": (seed, design) for seed, (letter, design) in enumerate(MONTHS.items(), 101)},
    "station-month": (201, station_design(MONTHS["a"], "a")),
    "final-month": (202, final_design(_NORTHERN_MONTH)),
    "station-a": (20261001, _station_season("a")),  # the seeds of v4-a to v4-d, and so their catalogues
    "station-b": (20260930, _station_season("b")),
    "station-c": (
        20261201,
        _station_season("c", {"card": {"station": {"long_stops": {"count": 3, "nights": [12, 12]}}}}),
    ),
    "station-d": (20270101, _station_season("d", data_loss(0.3, 0.4))),
}


def bundled_spec(name: str) -> Spec:
    return spec_of(name, *BUNDLED[name])


def spec_of(name: str, seed: int, design: Json) -> Spec:
    """A design in the form of the generator's five inputs."""
    design = copy.deepcopy(design)
    end_day = date.fromisoformat(design["start_date"]) + timedelta(days=design["nights"])
    dates = {
        "start_date": design["start_date"],
        "end_date": str(end_day),
        "sun_altitude_limit_deg": SUN_ALTITUDE_LIMIT_DEG,
    }
    seeded = {"seed": seed, "seed_derivation": "sha256-v1", "site": design["site"]}
    return Spec(
        card={"name": name, "card_id": name, "scenario_slug": name, **design["card"]},
        catalog={
            "schema_version": "v4-catalog-v2",
            **seeded,
            "footprint": design["footprint"],
            "targets": design["targets"],
            "observability": {**dates, **design["observability"]},
        },
        weather={
            "schema_version": "v4-weather-v2",
            **seeded,
            "survey": {**dates, "slot_seconds": design["slot_seconds"]},
            **design["weather"],
        },
        fiber={
            "schema_version": "v4-fiber-map-v1",
            "site": {key: design["site"][key] for key in ("name", *SITE_KEYS)},
            "field": design["field"],
            "exposure": design["exposure"],
        },
        score_text=json.dumps({"schema_version": "v4-score-v1", **design["score"]}, indent=2) + "\n",
    )
