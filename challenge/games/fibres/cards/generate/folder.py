"""Writing a card's files."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from .....formats.files import Json, format_json, write_text
from .....formats.tables import format_table
from .....formats.timestamps import format_utc
from .....world.nights import night_row, slot_row
from .. import layout
from ..records import TERRAIN, Event, Target
from ..spec import Spec
from .draft import Draft, Outlines, draw_card

DECIMALS = 6
STATION_DECIMALS = 12  # of the weather: a lamp test during a job leaves an efficiency of 0.005 times 0.005


def generate_card(spec: Spec, folder: Path) -> None:
    write_card(draw_card(spec), folder)


def write_card(draft: Draft, folder: Path) -> None:
    for name, text in _files(draft):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_text(folder / name, text)


def _files(draft: Draft) -> Iterator[tuple[str, str]]:
    spec, season = draft.spec, draft.season
    yield layout.SCENARIO_FILE, format_json(scenario_config(spec))
    yield layout.FIBER_FILE, format_json({key: value for key, value in spec.fiber.items() if key != "demo"})
    yield layout.SCORE_FILE, spec.score_text
    for product, header, rows in _tables(draft):
        yield layout.PRODUCTS[product], format_table(header, rows)
    for product, records in (
        ("bulletins_jsonl", (bulletin.record for bulletin in season.bulletins)),
        ("forecasts_jsonl", (forecast.record for forecast in season.forecasts)),
        ("observation_requests_jsonl", (dict(sorted(each.record(draft.targets).items())) for each in draft.requests)),
    ):
        yield layout.PRODUCTS[product], "".join(json.dumps(record) + "\n" for record in records)
    if draft.stress_rows:
        yield layout.STRESS_FILE, format_table(layout.STRESS, draft.stress_rows)
    if draft.notes:
        yield layout.NOTES_FILE, _readable_lines(draft.notes)
    if draft.station:
        yield layout.TROUBLES_FILE, _readable_lines(trouble.record() for trouble in draft.station.troubles)
        yield layout.LOGS_FILE, _readable_lines(draft.station.logs)


def _readable_lines(records: Iterable[Json]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def scenario_config(spec: Spec) -> Json:
    card = spec.card
    config = {
        "schema_version": "v4-scenario-v1",
        "name": card["name"],
        "task_card": {key: card[key] for key in ("card_id", "scenario_slug", "phase")},
        "site": spec.catalog["site"],
        "minimum_altitude_deg": float(spec.catalog["observability"]["minimum_altitude_deg"]),
        "fiber_config": Path(layout.FIBER_FILE).name,
        "score_config": Path(layout.SCORE_FILE).name,
        "products": {key: f"../{name}" for key, name in layout.PRODUCTS.items()},
        "stress": {"enabled": card["stress"]},
    }
    if card["stress"]:
        config["stress"]["stress_events_csv"] = f"../{layout.STRESS_FILE}"
    if "wallclock_seconds" in card:
        config["limits"] = {"global_wallclock_seconds": card["wallclock_seconds"]}
    return config


def _tables(draft: Draft) -> Iterator[tuple[str, Iterable[str], Iterable[Iterable[object]]]]:
    calendar, season = draft.calendar, draft.season
    slot_rows = [slot_row(slot, calendar) for slot in calendar.slots]
    decimals = STATION_DECIMALS if draft.station else DECIMALS
    weather_rows = (
        (*row, _flag(sky), *_figures_or_blanks(sky, decimals)) for row, sky in zip(slot_rows, season.weather)
    )
    effect_rows = (
        (quake.event_id, calendar.nights[night].night_id, f"{quake.magnitude:.3f}", *_figures((degradation, *factors)))
        for quake, night, degradation, factors in season.aftermaths
    )
    yield "targets_csv", layout.TARGETS, map(target_row, draft.targets)
    yield "footprint_csv", layout.FOOTPRINT, footprint_rows(draft.footprint)
    yield "night_calendar_csv", layout.NIGHTS, map(night_row, calendar.nights)
    yield "slots_csv", layout.SLOTS, slot_rows
    yield "weather_truth_csv", layout.WEATHER, weather_rows
    yield "events_csv", layout.EVENTS, map(_event_row, season.events)
    yield "earthquake_effects_csv", layout.EARTHQUAKE_EFFECTS, effect_rows


def _figures(values: Iterable[float], decimals: int = DECIMALS) -> list[str]:
    return [f"{value:.{decimals}f}" for value in values]


def _figures_or_blanks(four: Iterable[float] | None, decimals: int = DECIMALS) -> list[str]:
    return _figures(four, decimals) if four else [""] * 4


def _flag(value: object) -> str:
    return "true" if value else "false"


def footprint_rows(footprint: Outlines) -> Iterator[tuple[object, ...]]:
    return ((name, index, *_figures(each)) for name, own in footprint.items() for index, each in enumerate(own))


def target_row(target: Target) -> list[str]:
    return [
        target.target_id,
        f"{target.position.ra_deg:.6f}",
        f"{target.position.dec_deg:.6f}",
        target.target_class,
        f"{target.feature_flux:.8f}",
        f"{target.science_weight:.4f}",
        _flag(target.required),
    ]


def _event_row(event: Event) -> list[str]:
    return [
        event.event_id,
        event.event_type,
        format_utc(event.start_utc),
        format_utc(event.end_utc),
        "HORIZON_SECTOR" if event.sector else "ALL",
        *_figures_or_blanks(event.sector),
        "" if event.magnitude is None else f"{event.magnitude:.3f}",
        f"{event.severity:.6f}",
        _flag(event.force_close),
        _flag(event.event_type == TERRAIN),
        *_figures(event.multipliers),
    ]
