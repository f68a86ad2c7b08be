"""The ways in which suites depart from the shipped site, climate, penalties and instrument."""

from __future__ import annotations

from functools import partial
from typing import Callable

from ...world.climate import SKY_FIELDS
from .scenario.config import Configs

HALF_YEAR_DAYS = 183


def _move(latitude_deg: float, longitude_deg: float, dec_range_deg: tuple[float, float], configs: Configs) -> None:
    utc_offset_hours = float(round(longitude_deg / 15))
    configs.calendar["site"].update(
        latitude_deg=latitude_deg, longitude_deg=longitude_deg, utc_offset_hours=utc_offset_hours
    )
    configs.tile["catalog"].update(dec_min_deg=dec_range_deg[0], dec_max_deg=dec_range_deg[1])
    if latitude_deg < 0:
        configs.weather["quality"]["seasonal_phase_day"] -= HALF_YEAR_DAYS


def _reverse_seasons(configs: Configs) -> None:
    quality = configs.weather["quality"]
    quality["seasonal_phase_day"] = (quality["seasonal_phase_day"] + HALF_YEAR_DAYS) % (2 * HALF_YEAR_DAYS)


def _set_closures(closing: float, reopening: float, configs: Configs) -> None:
    closure = configs.weather["background_closure"]
    closure.update(start_probability_per_open_slot=closing, reopen_probability_per_closed_slot=reopening)


def _wet(configs: Configs) -> None:
    """The dome is closed about a sixth of the time, and rain and cloud come twice as often."""
    _set_closures(0.025, 0.15, configs)
    for condition in ("rainy", "cloudy"):
        configs.weather["events"][condition]["count"] *= 2


def _scale_spread(factor: float, night_correlation: float, configs: Configs) -> None:
    quality = configs.weather["quality"]
    quality["night_correlation"] = night_correlation
    for field in SKY_FIELDS:
        for key in ("night_sigma", "slot_sigma"):
            quality[field][key] *= factor


def _set_sky(nominals: tuple[float, float, float], configs: Configs) -> None:
    for field, nominal in zip(SKY_FIELDS, nominals):
        configs.weather["quality"][field]["nominal"] = nominal


def _scale_penalties(factor: float, configs: Configs) -> None:
    penalties = configs.score["penalties"]
    for name in penalties:
        penalties[name] *= factor
    configs.request["miss_penalty_per_required_tile"] *= factor


def _scale_waiting(factor: float, configs: Configs) -> None:
    configs.score["penalties"]["avoidable_wait_per_second"] *= factor


def _set_jitter(low: float, high: float, configs: Configs) -> None:
    configs.weather["quality"]["instrument_efficiency"].update(jitter_minimum=low, jitter_maximum=high)


def _set_cold(efficiency: float, configs: Configs) -> None:
    configs.weather["events"]["cold_wave"]["instrument_efficiency_multiplier"] = efficiency


def _competition(configs: Configs) -> None:
    """What the competition's published configs have, and finals-preview's do not."""
    configs.tile["anomaly_tags"].update(nova_count=10, reddening_count=10)
    configs.tile["catalog"]["time_limited_window_days"] = 14
    configs.weather["forecast"]["horizon_days"] = 7


VARIATIONS: dict[str, Callable[[Configs], None]] = {
    "south": partial(_move, -30.1697, -70.8065, (-65.0, 5.0)),  # Cerro Tololo
    "north": partial(_move, 43.6468, 41.4405, (5.0, 75.0)),  # the northern Caucasus
    "tropical": partial(_move, 19.8207, -155.4681, (-20.0, 55.0)),  # Maunakea
    "wet": _wet,
    "steady": partial(_scale_spread, 0.4, 0.9),
    "changeable": partial(_scale_spread, 1.5, 0.4),
    "reversed": _reverse_seasons,
    "showery": partial(_set_closures, 0.15, 0.1),  # closed more than half of the time
    "shut": partial(_set_closures, 0.5, 0.05),  # closed nine tenths of the time
    "poor": partial(_set_sky, (1.45, 0.78, 0.9)),  # 0.6 of the shipped quality, so that the DARK band is rare
    "fine": partial(_set_sky, (0.85, 0.93, 1.1)),  # 1.5 times the shipped quality
    "strict": partial(_scale_penalties, 2.5),
    "lenient": partial(_scale_penalties, 0.3),
    "waiting-x5": partial(_scale_waiting, 5),
    "waiting-x20": partial(_scale_waiting, 20),
    "jitter-85": partial(_set_jitter, 0.85, 1.0),
    "jitter-80": partial(_set_jitter, 0.8, 1.0),
    "jitter-70": partial(_set_jitter, 0.7, 1.0),
    "jitter-78-92": partial(_set_jitter, 0.78, 0.92),
    "bitter-cold": partial(_set_cold, 0.4),
    "mild-cold": partial(_set_cold, 0.9),
    "competition": _competition,
}
