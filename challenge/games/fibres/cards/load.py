"""Reading a card folder, and refusing one that cannot be played."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from math import degrees
from pathlib import Path
from typing import Any, TypeVar

from ....formats.configs import read_config, read_json_lines
from ....formats.errors import KitError, Warn, file_error, ignore, quote
from ....formats.files import Json
from ....formats.tables import parse_cell, read_records
from ....formats.timestamps import parse_utc
from ....world.nights import MAX_NIGHTS, MAX_SLOTS, Night, Slot, Weather
from ....world.sky import position
from . import config_shapes, layout, limits
from .configs import fiber_problem, instrument_of, length_problem, with_defaults
from .records import EVENT_TYPES, Card, DataLoss, Event, Notification, Request, Sector, Target

T = TypeVar("T")


def load_card(folder: Path, warn: Warn = ignore) -> Card:
    config = read_config(folder / layout.SCENARIO_FILE, config_shapes.SCENARIO)
    paths = named_paths(folder, config)
    if not paths["weather_truth_csv"].parent.is_dir():
        raise KitError(
            f"{folder} cannot be played: it has no truth/ folder, which holds the weather and events that an exposure"
            " is scored by. The organisers keep it private for the website's cards; play a bundled one, such as v4-a"
        )
    fiber = read_config(paths["fiber_config"], config_shapes.FIBER)
    if problem := fiber_problem(fiber, config["site"]):
        raise file_error(paths["fiber_config"], None, problem)
    instrument = instrument_of(fiber)
    nights, slots = _read_calendar(paths["night_calendar_csv"], paths["slots_csv"])
    if problem := length_problem(fiber, slots):
        raise file_error(paths["fiber_config"], None, problem)
    events = list(_read_events(paths["events_csv"], warn))
    is_stressed = config.get("stress", {}).get("enabled")
    if is_stressed and "stress_events_csv" not in paths:
        raise file_error(folder / layout.SCENARIO_FILE, None, "stress is enabled, but names no stress_events_csv")
    card = Card(
        folder,
        config,
        with_defaults(read_config(paths["score_config"], config_shapes.SCORE)),
        instrument,
        read_footprint(paths["footprint_csv"]),
        read_targets(paths["targets_csv"]),
        nights,
        slots,
        _read_weather(paths["weather_truth_csv"], slots),
        events,
        _read_notifications(paths["bulletins_jsonl"]),
        _read_notifications(paths["forecasts_jsonl"]),
        [],
        *(_read_stress(paths["stress_events_csv"], events, slots) if is_stressed else (None, (0.0, 0.0))),
    )
    if "observation_requests_jsonl" in paths:
        card.requests.extend(_read_requests(paths["observation_requests_jsonl"], card))
    return card


def named_paths(folder: Path, config: Json) -> dict[str, Path]:
    """The files that a card's v4_scenario.json names, by their keys."""
    names = {**config, **config["products"], **config.get("stress", {})}
    keys = ("fiber_config", "score_config", *layout.PRODUCTS, "stress_events_csv")
    return {key: folder / "config" / names[key] for key in keys if key in names}


def _at_most(limit: int, what: str, path: Path, rows: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T]]:
    for number, (line, row) in enumerate(rows, 1):
        if number > limit:
            raise file_error(path, line, f"more {what} than the limit of {limit:,}")
        yield line, row


def read_targets(path: Path) -> list[Target]:
    targets: dict[str, Target] = {}
    rows = _at_most(limits.MAX_TARGETS, "targets", path, read_records(path, layout.TARGETS))
    for line, (target_id, ra_deg, dec_deg, target_class, flux, weight, required) in rows:
        if target_id in targets:
            raise file_error(path, line, f"the target id {target_id} is used twice")
        targets[target_id] = Target(target_id, position(ra_deg, dec_deg), target_class, flux, weight, required)
    if not targets:
        raise file_error(path, None, "has no targets")
    return list(targets.values())


def read_footprint(path: Path) -> dict[str, list[tuple[float, float]]]:
    rows = sorted(row for _, row in read_records(path, layout.FOOTPRINT))
    return {name: [(row[2], row[3]) for row in own] for name, own in groupby(rows, lambda row: row[0])}


def _read_calendar(nights_path: Path, slots_path: Path) -> tuple[list[Night], list[Slot]]:
    rows = [row for _, row in _at_most(MAX_NIGHTS, "nights", nights_path, read_records(nights_path, layout.NIGHTS))]
    night_indices = {row[0]: index for index, row in enumerate(rows)}
    slots: list[Slot] = []
    spans: dict[int, range] = {}
    slot_rows = _at_most(MAX_SLOTS, "slots", slots_path, read_records(slots_path, layout.SLOTS))
    for line, (slot_id, _, start_utc, seconds) in slot_rows:
        night = night_indices.get(slot_id.partition("-S")[0])
        if night is None:
            raise file_error(slots_path, line, f"{slot_id} does not start with a night_id of {nights_path.name}")
        if slots and (start_utc < slots[-1].end_utc or night < slots[-1].night_index):
            raise file_error(slots_path, line, f"{slot_id} overlaps the slot before it, or is out of order")
        spans[night] = range(spans[night].start if night in spans else len(slots), len(slots) + 1)
        slots.append(Slot(slot_id, night, start_utc, start_utc + seconds))
    if not slots:
        raise file_error(slots_path, None, "has no slots")
    return [Night._make((*row[:6], spans.get(index, range(0)))) for index, row in enumerate(rows)], slots


def _read_weather(path: Path, slots: list[Slot]) -> list[Weather | None]:
    by_slot: dict[str, Weather | None] = {}
    for line, (slot_id, _, _, _, is_observable, *fields) in read_records(path, layout.WEATHER):
        if slot_id in by_slot:
            raise file_error(path, line, f"{slot_id} has a second row")
        if is_observable and None in fields:
            raise file_error(path, line, "an observable slot needs its seeing, transparency, sky and efficiency")
        by_slot[slot_id] = Weather(*fields) if is_observable else None
    try:
        return [by_slot[slot.slot_id] for slot in slots]
    except KeyError as error:
        raise file_error(path, None, f"has no row for the slot {error.args[0]}") from None


def _read_events(path: Path, warn: Warn) -> Iterator[Event]:
    for line, row in _at_most(limits.MAX_EVENTS, "events", path, read_records(path, layout.EVENTS)):
        event_id, event_type, start_utc, end_utc, scope = row[:5]
        bounds, (magnitude, severity, force_close) = row[5:9], row[9:12]
        if event_type not in EVENT_TYPES:
            warn(f"{path}, line {line}: no rule knows the event_type {event_type}; use one of {', '.join(EVENT_TYPES)}")
        if end_utc < start_utc:
            raise file_error(path, line, f"{event_id} ends before it starts")
        if scope != "ALL" and None in bounds:
            raise file_error(path, line, f"{event_id} is a HORIZON_SECTOR, and so needs two azimuths and two altitudes")
        sector = None if scope == "ALL" else Sector(*bounds)
        multipliers = Weather(*row[-4:])
        yield Event(event_id, event_type, start_utc, end_utc, sector, magnitude, severity, force_close, multipliers)


def _in_time_order(path: Path, shape: Json) -> Iterator[tuple[int, Notification]]:
    latest = None
    for line, record in read_json_lines(path, shape):
        issued_utc = parse_utc(record["issued_at_utc"])
        if latest is not None and issued_utc < latest:
            raise file_error(path, line, "issued before the record above it; sort the file by issued_at_utc")
        latest = issued_utc
        yield line, Notification(issued_utc, record)


def _read_notifications(path: Path) -> list[Notification]:
    rows = _in_time_order(path, config_shapes.NOTIFICATION)
    return [notification for _, notification in _at_most(MAX_SLOTS, "records", path, rows)]


def _read_requests(path: Path, card: Card) -> Iterable[Request]:
    requests: dict[str, Request] = {}
    rows = _at_most(limits.MAX_REQUESTS, "requests", path, _in_time_order(path, config_shapes.REQUEST))
    for line, (issued_utc, record) in rows:
        unknown = [name for name in record["target_ids"] if name not in card.target_indices]
        if unknown:
            raise file_error(path, line, f"names {quote(unknown[0])}, which is not a target of this card")
        request = Request(
            record["request_id"],
            issued_utc,
            parse_utc(record["deadline_utc"]),
            tuple(card.target_indices[name] for name in record["target_ids"]),
            int(record["minimum_completed"]),
            float(record["completion_factor_threshold"]),
            float(record["completion_reward"]),
            record.get("reason", ""),
        )
        if problem := "is used twice" if request.request_id in requests else _request_problem(request, card):
            raise file_error(path, line, f"the request {quote(request.request_id)} {problem}")
        requests[request.request_id] = request
    return requests.values()


def _request_problem(request: Request, card: Card) -> str | None:
    threshold = card.scoring["observation_requests"]["completion_factor_threshold"]
    if not card.start_utc <= request.issued_utc < request.deadline_utc <= card.end_utc:
        return "must be issued before its deadline, and both must lie within the survey"
    if len(set(request.targets)) < len(request.targets):
        return "names a target twice"
    if request.minimum_completed > len(request.targets):
        return f"asks for {request.minimum_completed} targets, but names only {len(request.targets)}"
    if request.factor_threshold != threshold:
        return f"must have the score config's completion_factor_threshold, which is {threshold}"
    return None


def _read_stress(path: Path, events: list[Event], slots: list[Slot]) -> tuple[DataLoss | None, tuple[float, float]]:
    """The data loss and the pointing offset. Only the first row of each counts."""
    first: dict[str, tuple[int, list[Any]]] = {}
    for line, row in read_records(path, layout.STRESS):
        first.setdefault(row[1], (line, row))
    if not first:
        raise file_error(path, None, "has no rows, though stress is enabled")
    data_loss, offset_deg = None, (0.0, 0.0)
    if "data_loss" in first:
        line, (event_id, _, mode, reference, *fractions, _, _) = first["data_loss"]
        if None in fractions or fractions[0] > fractions[1]:
            raise file_error(path, line, "a data_loss needs its three fractions, and its start no later than its end")
        trigger_utc = parse_cell(path, line, "trigger_ref", lambda x: trigger_of(mode, x, events, slots), reference)
        data_loss = DataLoss(event_id, trigger_utc, *fractions)
    if "pointing_offset" in first:
        line, (*_, alt_rad, az_rad) = first["pointing_offset"]
        if alt_rad is None or az_rad is None:
            raise file_error(path, line, "a pointing_offset needs alt_offset_rad and az_offset_rad")
        offset_deg = degrees(alt_rad), degrees(az_rad)
    return data_loss, offset_deg


def trigger_of(mode: str, reference: str, events: list[Event], slots: list[Slot]) -> int:
    """When a data loss strikes. Raises ValueError with the rest of a sentence."""
    if mode == "fixed_date":
        return parse_utc(reference if ":" in reference else f"{reference}T00:00:00Z")
    if mode == "fixed_slot":
        times, what = {slot.slot_id: slot.start_utc for slot in slots}, "a slot"
    elif mode == "after_earthquake":
        times, what = {event.event_id: event.end_utc for event in events}, "an event"
    else:
        raise ValueError(f"must go with a trigger_mode of {' or '.join(config_shapes.TRIGGER_MODES)}")
    if reference not in times:
        raise ValueError(f"must be the id of {what} of this card")
    return times[reference]
