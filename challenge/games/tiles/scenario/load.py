"""Reading a scenario folder into records, checking each table against the others."""

from __future__ import annotations

import json
from collections.abc import Container, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ....formats.errors import Warn, file_error, ignore, quote
from ....formats.files import Json
from ....formats.shapes import check_shape
from ....formats.tables import number, parse_cell, read_records, read_table
from ....formats.timestamps import format_utc
from ....world.nights import MAX_NIGHTS, MAX_SLOTS, Night, Slot, Weather
from ....world.sky import position
from . import columns, limits
from .columns import Table
from .config import read_configs, score_rules_of, sky_of
from .config_shapes import SCOPE_SHAPES
from .manifest import check_manifest
from .records import Event, Forecast, Request, Scenario, Tile


def load_scenario(folder: Path, warn: Warn = ignore) -> Scenario:
    """Read and check `folder`. Raises KitError, naming the file, line and cause."""
    configs = read_configs(folder)
    for table in columns.HIDDEN_TABLES:
        if not table.path(folder).exists():
            cause = "no such file. A scenario with hidden weather cannot be played locally; use make_scenario.py"
            raise file_error(table.path(folder), None, cause)
    nights = _read_nights(folder)
    slots = _read_slots(folder, nights)
    tiles, target_count = _value_tiles(folder, _read_tiles(folder))
    scenario = Scenario(
        folder=folder,
        configs=configs,
        rules=score_rules_of(configs),
        sky=sky_of(configs),
        nights=nights,
        slots=slots,
        site_weather=_read_weather(folder, slots),
        tiles=tiles,
        target_count=target_count,
        events=_read_events(folder),
        forecasts=_read_forecasts(folder),
        requests=_read_requests(folder, tiles),
        anomaly_tags=_read_anomaly_tags(folder, tiles),
    )
    check_manifest(folder, warn)
    return scenario


def read_target_rows(folder: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows of targets.csv as text. There are too many to keep, so the runner reads them again."""
    return read_table(columns.TARGETS.path(folder), list(columns.TARGETS.columns))


def _unique_records(folder: Path, table: Table, limit: int = MAX_SLOTS) -> Iterator[tuple[int, list[Any]]]:
    """The records of a table whose first column is its id."""
    seen = set()
    for line, record in read_records(table.path(folder), table.columns):
        if record[0] in seen:
            raise file_error(table.path(folder), line, f"the id {record[0]} is used twice; remove one of the rows")
        seen.add(record[0])
        if len(seen) > limit:
            raise file_error(table.path(folder), line, f"more rows than the limit of {limit:,}")
        yield line, record


def _check_listed(path: Path, line: int, key: str, known: Container[str], source: Table) -> None:
    if key not in known:
        raise file_error(path, line, f"{quote(key)} is not in {source.file_name}; correct the id or remove the row")


def _read_nights(folder: Path) -> list[Night]:
    path = columns.NIGHTS.path(folder)
    nights: list[Night] = []
    for line, record in _unique_records(folder, columns.NIGHTS, MAX_NIGHTS):
        night_id, night_date, dusk_utc, dawn_utc, start_utc, end_utc, _, slot_count = record
        if end_utc <= start_utc or (nights and start_utc < nights[-1].end_utc):
            raise file_error(path, line, "nights must be in time order, and each must end after it starts")
        first = nights[-1].slot_indices.stop if nights else 0
        if first + slot_count > MAX_SLOTS:
            raise file_error(path, line, f"more slots than the limit of {MAX_SLOTS:,}")
        slot_indices = range(first, first + slot_count)
        nights.append(Night(night_id, night_date, dusk_utc, dawn_utc, start_utc, end_utc, slot_indices))
    if not nights:
        raise file_error(path, 2, "has no nights; generate or fetch the scenario again")
    return nights


def _read_slots(folder: Path, nights: list[Night]) -> list[Slot]:
    path = columns.SLOTS.path(folder)
    night_indices = [index for index, night in enumerate(nights) for _ in night.slot_indices]
    records = list(_unique_records(folder, columns.SLOTS))
    slots: list[Slot] = []
    for night_index, (line, (slot_id, night_id, start_utc, seconds)) in zip(night_indices, records):
        night = nights[night_index]
        expected_utc = night.start_utc if len(slots) == night.slot_indices[0] else slots[-1].end_utc
        if (night_id, start_utc) != (night.night_id, expected_utc):
            cause = f"expected the slot of {night.night_id} at {format_utc(expected_utc)}; slots must be in time order"
            raise file_error(path, line, cause)
        if start_utc + seconds > night.end_utc:
            raise file_error(path, line, f"the slot ends after its night, at {format_utc(night.end_utc)}")
        slots.append(Slot(slot_id, night_index, start_utc, start_utc + seconds))
    if len(records) != len(night_indices):
        cause = f"has {len(records)} slots where {columns.NIGHTS.file_name} counts {len(night_indices)}"
        raise file_error(path, len(slots) + 2, cause)
    return slots


def _read_weather(folder: Path, slots: list[Slot]) -> list[Weather | None]:
    path = columns.WEATHER.path(folder)
    slot_ids = {slot.slot_id for slot in slots}
    by_slot: dict[str, Weather | None] = {}
    for line, (slot_id, _, _, _, is_observable, *fields) in _unique_records(folder, columns.WEATHER):
        _check_listed(path, line, slot_id, slot_ids, columns.SLOTS)
        if fields.count(None) != (0 if is_observable else len(fields)):
            raise file_error(path, line, "the four quality cells must be empty exactly when is_observable is false")
        if fields[0] == 0:
            raise file_error(path, line, "seeing_arcsec must be above 0")
        by_slot[slot_id] = Weather(*fields) if is_observable else None
    for line, slot in enumerate(slots, 2):
        if slot.slot_id not in by_slot:
            raise file_error(path, line, f"no row for slot {slot.slot_id}; generate or fetch the scenario again")
    return [by_slot[slot.slot_id] for slot in slots]


def _read_tiles(folder: Path) -> dict[str, Tile]:
    path = columns.TILES.path(folder)
    tiles = {}
    for line, record in _unique_records(folder, columns.TILES, limits.MAX_TILES):
        tile_id, ra_deg, dec_deg, exptime_seconds, region_id, kind, from_utc, until_utc, *counts = record
        if not (0 <= ra_deg <= 360 and -90 <= dec_deg <= 90):
            raise file_error(path, line, "ra_deg must be from 0 to 360, and dec_deg from -90 to 90")
        where = position(ra_deg, dec_deg)
        tiles[tile_id] = Tile(tile_id, where, exptime_seconds, region_id, kind, from_utc, until_utc, tuple(counts))
    if not tiles:
        raise file_error(path, 2, "has no tiles; generate or fetch the scenario again")
    return dict(sorted(tiles.items()))


def _value_tiles(folder: Path, tiles: dict[str, Tile]) -> tuple[dict[str, Tile], int]:
    """The tiles with their science values, and the number of targets."""
    path = columns.TARGETS.path(folder)
    values = dict.fromkeys(tiles, 0.0)
    weights: dict[str, float] = {}  # there are only a few distinct ones to parse
    target_count = 0
    for line, (_, tile_id, _, _, _, weight) in read_target_rows(folder):
        _check_listed(path, line, tile_id, tiles, columns.TILES)
        if weight not in weights:
            weights[weight] = parse_cell(path, line, "science_weight", number, weight)
        values[tile_id] += weights[weight]  # not sum(), which rounds differently from Python 3.12 on
        target_count += 1
        if target_count > limits.MAX_TARGETS:
            raise file_error(path, line, f"more rows than the limit of {limits.MAX_TARGETS:,}")
    return {tile_id: tile._replace(science_value=values[tile_id]) for tile_id, tile in tiles.items()}, target_count


def _parse_scope(path: Path, line: int, scope_type: str, payload: str) -> Json:
    try:
        scope: Json = json.loads(payload)
        check_shape(scope, SCOPE_SHAPES[scope_type])
    except (ValueError, RecursionError) as error:
        raise file_error(path, line, f"spatial_scope_payload does not describe a {scope_type} scope: {error}") from None
    return scope


def _read_events(folder: Path) -> list[Event]:
    events = []
    for line, record in _unique_records(folder, columns.EVENTS):
        event_id, condition, start_utc, end_utc, scope_type, payload, severity, force_close, *multipliers = record
        scope = _parse_scope(columns.EVENTS.path(folder), line, scope_type, payload)
        events.append(
            Event(
                event_id, condition, start_utc, end_utc, scope_type, scope, severity, force_close, Weather(*multipliers)
            )
        )
    return events


def _read_forecasts(folder: Path) -> list[Forecast]:
    forecasts = []
    for line, record in _unique_records(folder, columns.FORECASTS):
        row = dict(zip(columns.FORECASTS.columns, record))
        _parse_scope(columns.FORECASTS.path(folder), line, row["spatial_scope_type"], row["spatial_scope_payload"])
        times = {key: row[key] for key in ("issued_at_utc", "predicted_start_utc", "predicted_end_utc")}
        issued_utc, start_utc, end_utc = times.values()
        row.update({key: format_utc(when) for key, when in times.items()})
        forecasts.append(Forecast(row["event_id"], issued_utc, start_utc, end_utc, row["revision"], row))
    return forecasts


def _read_requests(folder: Path, tiles: dict[str, Tile]) -> dict[str, Request]:
    requests = [Request._make((*record, {})) for _, record in _unique_records(folder, columns.REQUESTS)]
    by_id = {request.request_id: request for request in sorted(requests, key=lambda r: (r.issued_utc, r.request_id))}
    path = columns.REQUEST_TILES.path(folder)
    records = list(islice(read_records(path, columns.REQUEST_TILES.columns), MAX_SLOTS + 1))
    if len(records) > MAX_SLOTS:
        raise file_error(path, records[-1][0], f"more rows than the limit of {MAX_SLOTS:,}")
    for line, (request_id, tile_id, visits) in sorted(records, key=lambda numbered: numbered[1]):
        _check_listed(path, line, request_id, by_id, columns.REQUESTS)
        _check_listed(path, line, tile_id, tiles, columns.TILES)
        by_id[request_id].required_visits[tile_id] = visits
    return by_id


def _read_anomaly_tags(folder: Path, tiles: dict[str, Tile]) -> frozenset[tuple[str, str]]:
    path = columns.ANOMALIES.path(folder)
    tags = set()
    if path.exists():
        for line, (tile_id, tag) in read_records(path, columns.ANOMALIES.columns):
            _check_listed(path, line, tile_id, tiles, columns.TILES)
            tags.add((tile_id, tag))
    return frozenset(tags)
