"""The ways in which the shifted suite departs from the shipped site, climate and penalties."""

from __future__ import annotations

from functools import partial
from typing import Callable

from ...climate import SKY_FIELDS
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


def _wet(configs: Configs) -> None:
    """The dome is closed about a sixth of the time, and rain and cloud come twice as often."""
    closure = configs.weather["background_closure"]
    closure.update(start_probability_per_open_slot=0.025, reopen_probability_per_closed_slot=0.15)
    for condition in ("rainy", "cloudy"):
        configs.weather["events"][condition]["count"] *= 2


def _scale_spread(factor: float, night_correlation: float, configs: Configs) -> None:
    quality = configs.weather["quality"]
    quality["night_correlation"] = night_correlation
    for field in SKY_FIELDS:
        for key in ("night_sigma", "slot_sigma"):
            quality[field][key] *= factor


def _poor(configs: Configs) -> None:
    """Site quality is about 0.6 of the shipped climate's, so that the DARK band is rare."""
    for field, nominal in zip(SKY_FIELDS, (1.45, 0.78, 0.9)):
        configs.weather["quality"][field]["nominal"] = nominal


def _scale_penalties(factor: float, configs: Configs) -> None:
    penalties = configs.score["penalties"]
    for name in penalties:
        penalties[name] *= factor
    configs.request["miss_penalty_per_required_tile"] *= factor


VARIATIONS: dict[str, Callable[[Configs], None]] = {
    "south": partial(_move, -30.1697, -70.8065, (-65.0, 5.0)),  # Cerro Tololo
    "north": partial(_move, 43.6468, 41.4405, (5.0, 75.0)),  # the northern Caucasus
    "tropical": partial(_move, 19.8207, -155.4681, (-20.0, 55.0)),  # Maunakea
    "wet": _wet,
    "steady": partial(_scale_spread, 0.4, 0.9),
    "changeable": partial(_scale_spread, 1.5, 0.4),
    "poor": _poor,
    "strict": partial(_scale_penalties, 2.5),
    "lenient": partial(_scale_penalties, 0.3),
}
