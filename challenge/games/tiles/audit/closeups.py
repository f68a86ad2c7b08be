"""What happened on one night of a run, or to one tile."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from math import fsum

from ....formats.errors import KitError, quote
from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....interface.game import Run
from ....world.nights import find_night
from ..episode import TileEpisode
from ..rules.ledger import Row, ledger_rows, mean_quality
from .offers import list_offers


def night_closeup(run: Run[TileEpisode], name: str) -> Json:
    """`name` is a night's number from 1, its id or its date."""
    survey, scenario = run.episode.survey, run.episode.scenario
    number = find_night(scenario.nights, name) + 1
    night = scenario.nights[number - 1]
    rows = [row for row in ledger_rows(survey) if row.night == number]
    events = [event for event in scenario.events if event.start_utc < night.end_utc and night.start_utc < event.end_utc]
    return {
        "number": number,
        "night_id": night.night_id,
        "slots": len(night.slot_indices),
        "open_slots": sum(scenario.site_weather[index] is not None for index in night.slot_indices),
        "events": [f"{event.event_id} {event.condition} ({event.scope_type})" for event in events],
        "points": round(fsum(row.banked for row in rows), 6),
        "penalty": round(fsum(map(_cost, rows)), 6),
        "decisions": _lines(rows),
    }


def tile_closeup(run: Run[TileEpisode], tile_id: str) -> Json:
    survey = run.episode.survey
    scenario, conditions = survey.scenario, survey.conditions
    tile = scenario.tiles.get(tile_id) or scenario.tiles.get(tile_id.upper())
    if tile is None:
        first, *_, last = [*scenario.tiles] * 2
        raise KitError(f"there is no tile {quote(tile_id)}; the ids run from {first} to {last}")
    rows = [row for row in ledger_rows(survey) if row.action.decision.tile_id == tile.tile_id]
    own_starts_utc = [row.cursor_utc for row in rows if row.action.outcome == "completed"]
    offers = list_offers(conditions, tile, own_starts_utc)
    best = max(offers, default=None)
    return {
        "tile_id": tile.tile_id,
        "region_id": tile.region_id,
        "scheduling_class": tile.scheduling_class,
        "exptime_seconds": tile.exptime_seconds,
        "science_value": round(tile.science_value, 6),
        "available_utc": [format_utc(tile.available_from_utc), format_utc(tile.available_until_utc)],
        "tags": sorted(tag for key, tag in scenario.anomaly_tags if key == tile.tile_id),
        "requests": [key for key, request in scenario.requests.items() if tile.tile_id in request.required_visits],
        "completed": tile.tile_id in survey.banked,
        "points": round(fsum(survey.banked.get(tile.tile_id, ())), 6),
        "completable_slots": len({offer.slot for offer in offers}),
        "completable_nights": len({offer.slot.night_index for offer in offers}),
        "best_offer": best and {"points": round(best.points, 6), "start_utc": format_utc(best.start_utc)},
        "decisions": _lines(rows),
    }


def _cost(row: Row) -> float:
    return row.action.penalty + row.action.wait_penalty


def _lines(rows: Iterable[Row]) -> list[Json]:
    """A line for each decision, but one for a run of waits that are alike in being avoidable or not."""

    def key(row: Row) -> object:
        return bool(row.action.wait_penalty) if row.action.outcome == "wait" else row.action.decision.decision_id

    return [_line(list(group)) for _, group in groupby(rows, key)]


def _line(rows: list[Row]) -> Json:
    first, action = rows[0], rows[0].action
    return {
        **action.decision._asdict(),
        "count": len(rows),
        "night": first.night,
        "start_utc": None if action.start_utc is None else format_utc(action.start_utc),
        "seconds": sum(row.action.elapsed_seconds for row in rows),
        "outcome": action.outcome,
        "repeat": first.is_repeat and action.decision.action == "observe",
        "quality": round(mean_quality(action), 6) if action.segments else None,
        "points": round(first.banked, 6),
        "penalty": round(fsum(map(_cost, rows)), 6),
    }
