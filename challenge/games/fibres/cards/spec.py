"""The generator's inputs: the five JSON files of a spec folder."""

from __future__ import annotations

import copy
import json
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from ....formats.configs import read_config
from ....formats.errors import KitError, quote
from ....formats.files import Json, read_text
from ....formats.shapes import ShapeError, check_shape
from ....world.nights import MAX_NIGHTS
from . import config_shapes
from .configs import SITE_KEYS, fiber_problem, with_defaults

SPEC_FILES = {
    "card.json": config_shapes.CARD_SPEC,
    "v4_catalog_config.json": config_shapes.CATALOG_SPEC,
    "v4_weather_config.json": config_shapes.WEATHER_SPEC,
    "v4_fiber_config.json": config_shapes.FIBER,
    "v4_score_config.json": config_shapes.SCORE,
}
STATION_VARIANTS: dict[str, Json] = {  # each changes the `station` of card.json, and leaves the card's sky as it is
    "silent": {"log": {"facts": "none"}},
    "false": {"log": {"facts": "false"}},
    "reworded": {"log": {"reworded": True}},
    "confirmation": {"log": {"wordings": "confirmation"}},
    "twin": {"twin": True},
}
_DATE_KEYS = ("start_date", "end_date", "sun_altitude_limit_deg")


class Spec(NamedTuple):
    card: Json
    catalog: Json
    weather: Json
    fiber: Json
    score_text: str  # a card gets it as it stands

    @property
    def seed(self) -> int:
        return int(self.catalog["seed"])

    @property
    def scoring(self) -> Json:
        return with_defaults(json.loads(self.score_text))

    @property
    def first_day(self) -> date:
        return date.fromisoformat(self.weather["survey"]["start_date"])

    @property
    def days(self) -> int:
        return (date.fromisoformat(self.weather["survey"]["end_date"]) - self.first_day).days


def is_spec_folder(folder: Path) -> bool:
    """Any of the five files will do, so that reading can say which one is missing."""
    return any((folder / name).is_file() for name in SPEC_FILES)


def read_spec(folder: Path) -> Spec:
    card, catalog, weather, fiber, _ = (read_config(folder / name, shape) for name, shape in SPEC_FILES.items())
    spec = Spec(card, catalog, weather, fiber, read_text(folder / "v4_score_config.json"))
    if problem := _disagreement(spec):
        raise KitError(f"{folder}: {problem}")
    return spec


def adjusted(
    base: Spec,
    seed: int | None = None,
    days: int | None = None,
    start_date: str | None = None,
    targets: int | None = None,
    staff_notes: int | None = None,
    station: str | None = None,
) -> Spec:
    """A copy of `base` with these settings. What is None stays as the base has it."""
    spec = copy.deepcopy(base)
    days = base.days if days is None else days
    if not 1 <= days <= MAX_NIGHTS:
        raise KitError(f"a card must have from 1 to {MAX_NIGHTS:,} nights, not {days:,}")
    try:
        first_day = date.fromisoformat(start_date) if start_date else base.first_day
        end_day = first_day + timedelta(days=days)
    except (ValueError, OverflowError):
        raise KitError(f"the start date {start_date} must be a date such as 2026-10-01") from None
    for section in (spec.catalog["observability"], spec.weather["survey"]):
        section.update(start_date=str(first_day), end_date=str(end_day))
    if seed is not None:
        spec.catalog["seed"] = spec.weather["seed"] = seed
    if targets is not None:
        spec.catalog["targets"]["total_count"] = targets
    if staff_notes is not None:
        spec.card["staff_notes"] = {"closure_count": staff_notes}
    if station is not None:
        _vary_station(spec.card, station)
    return spec


def _vary_station(card: Json, names: str) -> None:
    if "station" not in card:
        raise KitError("--station changes a station card; give --base station-month, final-month or another of them")
    for name in names.lower().replace(",", " ").split() or [names]:
        if name not in STATION_VARIANTS:
            raise KitError(f"--station has no {quote(name)}; choose from {', '.join(STATION_VARIANTS)}")
        for key, value in STATION_VARIANTS[name].items():
            card["station"][key] = {**card["station"][key], **value} if isinstance(value, dict) else value


def check_spec(spec: Spec) -> None:
    try:
        for config, shape in zip((*spec[:-1], spec.scoring), SPEC_FILES.values()):
            check_shape(config, shape)
    except ShapeError as error:
        raise KitError(f"cannot generate this card: {error}") from None
    if problem := _disagreement(spec):
        raise KitError(f"cannot generate this card: {problem}")


def _disagreement(spec: Spec) -> str | None:
    """What is wrong between settings that each have the right shape."""
    catalog, weather, footprint = spec.catalog, spec.weather, spec.catalog["footprint"]
    for key, ours, theirs in (
        ("seed", catalog, weather),
        *((key, catalog["site"], weather["site"]) for key in SITE_KEYS),
        *((key, catalog["observability"], weather["survey"]) for key in _DATE_KEYS),
    ):
        if ours[key] != theirs[key]:
            return f"{key} is {ours[key]} in v4_catalog_config.json but {theirs[key]} in v4_weather_config.json"
    if problem := fiber_problem(spec.fiber, catalog["site"]):
        return f"in v4_fiber_config.json, {problem}"
    if not 1 <= spec.days <= MAX_NIGHTS:
        return f"end_date must be from 1 to {MAX_NIGHTS:,} days after start_date"
    for key in ("component_centers", "component_area_weights"):
        if len(footprint[key]) < footprint["n_components"]:
            return f"footprint.{key} has fewer entries than n_components"
    if abs(sum(catalog["targets"]["class_fractions"][name] for name in config_shapes.TARGET_CLASSES) - 1) > 1e-6:
        return "targets.class_fractions must add up to 1"
    if spec.card["stress"] and not {"data_loss", "pointing_offset"} <= weather.get("stress_tests", {}).keys():
        return "stress is on in card.json, so v4_weather_config.json needs stress_tests.data_loss and .pointing_offset"
    loss = weather.get("stress_tests", {}).get("data_loss", {})
    if loss.get("window_min_fraction", 0) > loss.get("window_max_fraction", 1):
        return "stress_tests.data_loss.window_min_fraction is above window_max_fraction"
    if {"jobs", "drops"} & spec.card.get("station", {}).keys() and weather["instrument_fault"]["count"]:
        return "station.jobs and station.drops in card.json are the card's faults, so instrument_fault.count must be 0"
    if {"station", "staff_notes"} <= spec.card.keys():
        return "a station card has duty logs, and so cannot have staff notes too"
    threshold = spec.scoring["observation_requests"]["completion_factor_threshold"]
    if spec.card.get("observation_requests", {}).get("completion_factor_threshold", threshold) != threshold:
        return f"completion_factor_threshold in card.json must be the score config's, which is {threshold}"
    return None
