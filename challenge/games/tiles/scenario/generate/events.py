"""weather_events.csv."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from .....formats.errors import KitError
from .....formats.files import Json
from .....formats.timestamps import format_utc
from .....world.draws import weighted_pick
from .....world.nights import Calendar, Weather
from ..config_shapes import CONDITIONS, FAULT, MULTIPLIER_KEYS
from ..records import Event
from .draws import draw_scope, scope_cell, stream

START_JITTER_SLOTS = 80  # how far an event strays from its evenly spaced place
FAULT_PLACEMENT_TRIES = 100
DEFAULT_SEVERITY_RANGE = (0.55, 1.0)


def make_events(config: Json, calendar: Calendar, tile_ids: Sequence[str]) -> list[Event]:
    """The events, unrounded, by start and id."""
    rng = stream(config, "weather.events")
    events: list[Event] = []
    for condition in (*CONDITIONS, FAULT):
        model = config["events"].get(condition, {"count": 0})
        for occurrence in range(1, model["count"] + 1):
            avoid = [event for event in events if event.condition == FAULT] if condition == FAULT else []
            start_utc, end_utc = _draw_span(rng, model, occurrence, calendar, avoid)
            severity = rng.uniform(*model.get("severity_range", DEFAULT_SEVERITY_RANGE))
            multipliers = draw_multipliers(rng, model, severity)
            scope_type = weighted_pick(rng, model["scope_weights"])
            scope = draw_scope(rng, scope_type, tile_ids)
            event_id, closes = f"EV{len(events) + 1:04d}", model["force_close"]
            events.append(
                Event(event_id, condition, start_utc, end_utc, scope_type, scope, severity, closes, multipliers)
            )
    return sorted(events, key=lambda event: (event.start_utc, event.event_id))


def _draw_span(rng: Random, model: Json, occurrence: int, calendar: Calendar, avoid: list[Event]) -> tuple[int, int]:
    slots = calendar.slots
    for _ in range(FAULT_PLACEMENT_TRIES):
        index = int(occurrence * len(slots) / (model["count"] + 1))
        index += rng.randint(-START_JITTER_SLOTS, START_JITTER_SLOTS)
        start_utc = slots[max(0, min(len(slots) - 1, index))].start_utc
        if model.get("persists_until_survey_end"):
            end_utc = slots[-1].end_utc
        else:
            end_utc = start_utc + rng.randint(*model["duration_slots"]) * calendar.slot_seconds
        if not any(other.start_utc < end_utc and start_utc < other.end_utc for other in avoid):
            return start_utc, end_utc
    raise KitError("the instrument faults cannot be kept apart; ask for fewer or shorter ones in weather_config.json")


def draw_multipliers(rng: Random, model: Json, severity: float) -> Weather:
    scaled = [1 + severity * (model.get(key, 1) - 1) for key in MULTIPLIER_KEYS]
    if "instrument_efficiency_multiplier_range" in model:
        scaled[-1] = rng.uniform(*model["instrument_efficiency_multiplier_range"])
    return Weather(*scaled)


def event_row(event: Event) -> list[object]:
    return [
        event.event_id,
        event.condition,
        format_utc(event.start_utc),
        format_utc(event.end_utc),
        event.scope_type,
        scope_cell(event.scope),
        f"{event.severity:.6f}",
        str(event.force_close).lower(),
        *(f"{multiplier:.6f}" for multiplier in event.multipliers),
    ]
