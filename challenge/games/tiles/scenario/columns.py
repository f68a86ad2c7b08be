"""The tables of a scenario folder: file names, columns in order, and how each cell is read."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from ....formats.tables import Columns, boolean, count, identifier, number, one_of, positive_count
from ....formats.timestamps import parse_utc
from ....world.nights import Weather
from .config_shapes import ANOMALY_TAGS, CONDITIONS, FAULT, MULTIPLIER_KEYS, SCOPE_SHAPES, TARGET_CLASSES

TABLES_DIR = Path("outputs", "reference")


class Table(NamedTuple):
    file_name: str
    columns: Columns

    def path(self, folder: Path) -> Path:
        return folder / TABLES_DIR / self.file_name


def _weather_cell(cell: str) -> float | None:
    if not cell:
        return None
    if (value := number(cell)) < 0:
        raise ValueError("must not be negative")
    return value


_SLOT: Columns = {
    "slot_id": identifier,
    "night_id": identifier,
    "timestamp_utc": parse_utc,
    "duration_seconds": positive_count,
}
_SCOPE: Columns = {"spatial_scope_type": one_of(*SCOPE_SHAPES), "spatial_scope_payload": str}

NIGHTS = Table(
    "night_calendar.csv",
    {
        "night_id": identifier,
        "night_date": identifier,
        **dict.fromkeys(("solar_dusk_utc", "solar_dawn_utc", "observing_start_utc", "observing_end_utc"), parse_utc),
        "night_seconds": positive_count,
        "slot_count": positive_count,
    },
)
SLOTS = Table("slots.csv", _SLOT)
WEATHER = Table("weather.csv", {**_SLOT, "is_observable": boolean, **dict.fromkeys(Weather._fields, _weather_cell)})
TILES = Table(
    "tiles.csv",
    {
        "tile_id": identifier,
        "ra_deg": number,
        "dec_deg": number,
        "nominal_exptime_seconds": positive_count,
        "region_id": identifier,
        "scheduling_class": one_of("REQUIRED", "FLEXIBLE"),
        "available_from_utc": parse_utc,
        "available_until_utc": parse_utc,
        **{f"n_{target_class.lower()}": count for target_class in TARGET_CLASSES},
    },
)
TARGETS = Table(
    "targets.csv",
    dict.fromkeys(("target_id", "tile_id", "target_class", "feature_flux", "redshift", "science_weight"), str),
)
EVENTS = Table(
    "weather_events.csv",
    {
        "event_id": identifier,
        "condition": one_of(*CONDITIONS, FAULT),
        "actual_start_utc": parse_utc,
        "actual_end_utc": parse_utc,
        **_SCOPE,
        "severity": number,
        "force_close": boolean,
        **dict.fromkeys(MULTIPLIER_KEYS, number),
    },
)
FORECASTS = Table(
    "weather_forecasts.csv",
    {
        "forecast_id": identifier,
        "event_id": identifier,
        "revision": count,
        "issued_at_utc": parse_utc,
        "condition": one_of(*CONDITIONS),
        "predicted_start_utc": parse_utc,
        "predicted_end_utc": parse_utc,
        **_SCOPE,
        "severity": number,
        "probability": number,
        "start_uncertainty_seconds": count,
        "end_uncertainty_seconds": count,
    },
)
REQUESTS = Table(
    "observation_requests.csv",
    {
        "request_id": identifier,
        **dict.fromkeys(("issued_at_utc", "available_from_utc", "deadline_utc"), parse_utc),
        "deadline_class": str,
        "completion_mode": one_of("ALL", "AT_LEAST_N"),
        "required_tile_count": positive_count,
        "completion_reward": number,
        "miss_penalty": number,
        "reason": str,
    },
)
REQUEST_TILES = Table(
    "observation_request_tiles.csv",
    {"request_id": identifier, "tile_id": identifier, "required_visits": positive_count},
)
ANOMALIES = Table("tile_anomalies.csv", {"tile_id": identifier, "anomaly_tag": one_of(*ANOMALY_TAGS)})
WINDOWS_FILE = "tile_windows.csv"  # written for people; a run works its windows out
HIDDEN_TABLES = (WEATHER, EVENTS, FORECASTS)  # a hidden scenario is published without these
