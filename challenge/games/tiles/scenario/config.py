"""A scenario's config files, and the amounts that the rules take from them."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ....formats.configs import read_config
from ....formats.files import Json
from ....formats.timestamps import DAY_SECONDS
from ....world.sky import LunarModel, Sky
from .config_shapes import CONFIG_SHAPES, PROGRAMS

_FINALS_SECTIONS = ("repeat_observation", "reporting", "anomaly_tags", "fault_response")


class Configs(NamedTuple):
    """The seven configs as read, so that messages can echo their descriptive keys too."""

    scenario: Json
    calendar: Json
    tile: Json
    weather: Json
    request: Json
    workflow: Json
    score: Json


class FinalsRules(NamedTuple):
    reward_correct: float
    penalty_wrong: float
    free_misreports: int
    misreport_penalty: float
    tag_factors: dict[str, float]
    response_latency_seconds: int
    repair_seconds: int


class ScoreRules(NamedTuple):
    minimum_altitude_deg: float
    airmass_exponent: float
    maximum_weather_quality: float
    dark_threshold: float
    bright_threshold: float
    program_bonus: dict[str, float]
    unsafe_observation: float
    invalid_action: float
    avoidable_wait_per_second: float
    required_miss: float
    flexible_shortfall_per_tile: float
    flexible_quota: int
    coverage_bonus_weight: float
    finals: FinalsRules | None  # None under the practice rules

    def band(self, quality: float) -> str:
        return "DARK" if quality >= self.dark_threshold else "BRIGHT" if quality >= self.bright_threshold else "BACKUP"


def config_path(folder: Path, name: str) -> Path:
    return folder / "config" / f"{name}_config.json"


def read_configs(folder: Path) -> Configs:
    return Configs(*(read_config(config_path(folder, name), CONFIG_SHAPES[name]) for name in Configs._fields))


def sky_of(configs: Configs) -> Sky:
    site, lunar = configs.calendar["site"], configs.tile["lunar_model"]
    return Sky(site["latitude_deg"], site["longitude_deg"], LunarModel(*(lunar[key] for key in LunarModel._fields)))


def score_rules_of(configs: Configs) -> ScoreRules:
    score, interface = configs.score, configs.weather["score_interface"]
    penalties = score["penalties"]
    return ScoreRules(
        minimum_altitude_deg=configs.tile["geometry"]["minimum_altitude_deg"],
        airmass_exponent=interface["airmass_exponent"],
        maximum_weather_quality=float(interface["maximum_weather_quality"]),
        dark_threshold=score["quality_thresholds"]["dark"],
        bright_threshold=score["quality_thresholds"]["bright"],
        program_bonus={program: score["program_bonus"][program] for program in PROGRAMS},
        unsafe_observation=float(penalties["unsafe_observation"]),
        invalid_action=float(penalties["invalid_action"]),
        avoidable_wait_per_second=float(penalties["avoidable_wait_per_second"]),
        required_miss=float(penalties["required_miss"]),
        flexible_shortfall_per_tile=float(penalties["flexible_shortfall_per_tile"]),
        flexible_quota=score["flexible_quota_per_region"],
        coverage_bonus_weight=float(score.get("coverage_bonus_weight", 0)),
        finals=_finals_rules_of(score) if any(section in score for section in _FINALS_SECTIONS) else None,
    )


def _finals_rules_of(score: Json) -> FinalsRules:
    """A missing section or key takes the competition's default."""
    reporting, tags, response = (score.get(section, {}) for section in _FINALS_SECTIONS[1:])
    return FinalsRules(
        reward_correct=float(reporting.get("reward_correct", 100)),
        penalty_wrong=float(reporting.get("penalty_wrong", 150)),
        free_misreports=reporting.get("fault_misreport_free_allowance", 1),
        misreport_penalty=float(reporting.get("fault_misreport_penalty", 100)),
        tag_factors={"nova": tags.get("nova_factor", 1.5), "reddening": tags.get("reddening_factor", 0.8)},
        response_latency_seconds=round(response.get("response_latency_days", 1) * DAY_SECONDS),
        repair_seconds=round(response.get("repair_duration_days", 2) * DAY_SECONDS),
    )
