"""A scenario as typed records. Every `*_utc` field is whole Unix seconds, and intervals are half-open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ....formats.files import Json
from ....world.nights import Night, Slot, Weather
from ....world.sky import Position, Sky
from .config import Configs, ScoreRules


class Tile(NamedTuple):
    tile_id: str
    position: Position
    exptime_seconds: int
    region_id: str
    scheduling_class: str
    available_from_utc: int
    available_until_utc: int
    target_counts: tuple[int, ...] = ()  # in the order of TARGET_CLASSES
    science_value: float = 0.0

    @property
    def required(self) -> bool:
        return self.scheduling_class == "REQUIRED"


class Event(NamedTuple):
    event_id: str
    condition: str
    start_utc: int
    end_utc: int
    scope_type: str
    scope: Json
    severity: float
    force_close: bool
    multipliers: Weather


class Forecast(NamedTuple):
    event_id: str
    issued_utc: int
    start_utc: int
    end_utc: int
    revision: int
    published: Json  # the row as a snapshot shows it


class Request(NamedTuple):
    request_id: str
    issued_utc: int
    available_utc: int
    deadline_utc: int
    deadline_class: str
    completion_mode: str
    required_tile_count: int
    completion_reward: float
    miss_penalty: float
    reason: str
    required_visits: dict[str, int]  # by tile id


@dataclass(frozen=True)
class Scenario:
    """Everything in a scenario folder but the targets' rows. Nothing changes it once it is loaded."""

    folder: Path
    configs: Configs
    rules: ScoreRules
    sky: Sky
    nights: list[Night]
    slots: list[Slot]
    site_weather: Sequence[Weather | None]  # by slot index
    tiles: dict[str, Tile]  # sorted by id
    target_count: int
    events: list[Event]
    forecasts: Sequence[Forecast]
    requests: dict[str, Request]  # sorted by (issued, id)
    anomaly_tags: frozenset[tuple[str, str]]  # (tile id, tag)

    @property
    def scenario_id(self) -> str:
        return str(self.configs.scenario["scenario_id"])

    @property
    def wallclock_seconds(self) -> float:
        return float(self.configs.workflow["global_wallclock_seconds"])

    @property
    def region_ids(self) -> list[str]:
        return sorted({tile.region_id for tile in self.tiles.values()})


def clip_weather(values: list[float], weather_config: Json) -> Weather:
    """Hold each field within the config's limits."""
    limits = [weather_config["quality"][name] for name in Weather._fields]
    return Weather(*(float(min(limit["maximum"], max(limit["minimum"], x))) for x, limit in zip(values, limits)))
