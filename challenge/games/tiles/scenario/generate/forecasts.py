"""weather_forecasts.csv."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from .....formats.files import Json
from .....formats.timestamps import DAY_SECONDS, format_utc
from .....world.draws import weighted_pick
from .....world.nights import Calendar
from ..config_shapes import CONDITIONS, FAULT
from ..records import Event
from .draws import EVENT_REGION_IDS, draw_scope, scope_cell, stream

STEP_SECONDS = 900  # forecast times lie on this grid, whatever the slot length
FALSE_UNCERTAINTY_SECONDS = 7200


class Revision(NamedTuple):
    issued_utc: int
    event_id: str
    revision: int
    condition: str
    start_utc: int
    end_utc: int
    scope_type: str
    scope: Json
    severity: float
    probability: float
    uncertainty_seconds: int


def draw_revisions(config: Json, calendar: Calendar, events: list[Event], tile_ids: Sequence[str]) -> list[Revision]:
    """In the order of the file."""
    rng, misses = stream(config, "weather.forecasts"), stream(config, "weather.forecast_misses")
    horizon_seconds = config["forecast"]["horizon_days"] * DAY_SECONDS
    revisions = []
    for event in events:
        if event.condition == FAULT or misses.random() < config["forecast"]["miss_probability"]:
            continue
        issues = [
            n.start_utc for n in calendar.nights if event.start_utc - horizon_seconds < n.start_utc < event.end_utc
        ]
        for number, issued_utc in enumerate(issues, 1):
            confidence = 1 - min(1, max(0, event.start_utc - issued_utc) / horizon_seconds)
            revisions.append(_revise(rng, event, number, issued_utc, confidence, tile_ids))
    revisions.extend(_false_forecasts(rng, config, calendar, tile_ids))
    return sorted(revisions, key=lambda revision: revision[:3])


def forecast_row(number: int, forecast: Revision) -> list[object]:
    return [
        f"FC{number:06d}",
        forecast.event_id,
        forecast.revision,
        format_utc(forecast.issued_utc),
        forecast.condition,
        format_utc(forecast.start_utc),
        format_utc(forecast.end_utc),
        forecast.scope_type,
        scope_cell(forecast.scope),
        round(forecast.severity, 6),
        round(forecast.probability, 6),
        forecast.uncertainty_seconds,
        forecast.uncertainty_seconds,
    ]


def _clip(value: float, low: float, high: float) -> float:
    """A value at a whole-number limit becomes that int, and is written as `1`, as the competition does."""
    return max(low, min(high, value))


def _revise(
    rng: Random, event: Event, number: int, issued_utc: int, confidence: float, tile_ids: Sequence[str]
) -> Revision:
    doubt = 1 - confidence
    uncertainty_seconds = max(STEP_SECONDS, STEP_SECONDS * round((doubt * 4 + 0.25) * 4))
    start_utc, end_utc = (
        when + STEP_SECONDS * round(rng.gauss(0, uncertainty_seconds) / STEP_SECONDS)
        for when in (event.start_utc, event.end_utc)
    )
    return Revision(
        issued_utc=issued_utc,
        event_id=event.event_id,
        revision=number,
        condition=event.condition,
        start_utc=start_utc,
        end_utc=end_utc if end_utc > start_utc else start_utc + STEP_SECONDS,
        scope_type=event.scope_type,
        scope=_blur_scope(rng, event, doubt, tile_ids),
        severity=_clip(event.severity + rng.gauss(0, 0.16 * doubt + 0.03), 0, 1),
        probability=_clip(0.52 + 0.43 * confidence + rng.gauss(0, 0.035), 0.05, 0.99),
        uncertainty_seconds=uncertainty_seconds,
    )


def _blur_scope(rng: Random, event: Event, doubt: float, tile_ids: Sequence[str]) -> Json:
    scope, blur = dict(event.scope), max(0.05, doubt)
    if event.scope_type in ("REGION_SET", "TILE_SET"):
        key, all_ids = ("region_ids", EVENT_REGION_IDS) if event.scope_type == "REGION_SET" else ("tile_ids", tile_ids)
        if rng.random() < 0.5 * doubt:
            scope[key] = sorted(set(scope[key]) ^ {rng.choice(all_ids)}) or scope[key]
    elif event.scope_type == "SKY_CAP_ICRS":
        scope["ra_deg"] = round((scope["ra_deg"] + rng.gauss(0, 12 * blur)) % 360, 6)
        scope["dec_deg"] = round(_clip(scope["dec_deg"] + rng.gauss(0, 8 * blur), -90, 90), 6)
        scope["radius_deg"] = round(_clip(scope["radius_deg"] + rng.gauss(0, 8 * blur), 1, 180), 6)
    elif event.scope_type == "HORIZON_SECTOR":
        for key in ("azimuth_start_deg", "azimuth_end_deg"):
            scope[key] = round((scope[key] + rng.gauss(0, 15 * blur)) % 360, 6)
    return scope


def _false_forecasts(rng: Random, config: Json, calendar: Calendar, tile_ids: Sequence[str]) -> Iterator[Revision]:
    nights, horizon_days = calendar.nights, config["forecast"]["horizon_days"]
    if not 2 <= horizon_days <= len(nights) - 2:
        return  # no room to announce one two nights ahead
    for number in range(1, config["forecast"]["false_positive_count"] + 1):
        index = rng.randint(horizon_days, len(nights) - 2)
        issued_utc = nights[index - rng.randint(2, horizon_days)].start_utc
        start_utc = nights[index].start_utc + STEP_SECONDS * rng.randint(0, len(nights[index].slot_indices) - 1)
        condition = rng.choice(CONDITIONS)
        scope_type = weighted_pick(rng, config["events"][condition]["scope_weights"])
        yield Revision(
            issued_utc=issued_utc,
            event_id=f"FP{number:04d}",
            revision=1,
            condition=condition,
            start_utc=start_utc,
            end_utc=start_utc + 3600 * rng.randint(1, 8),
            scope_type=scope_type,
            scope=draw_scope(rng, scope_type, tile_ids),
            severity=rng.uniform(0.3, 0.8),
            probability=rng.uniform(0.25, 0.7),
            uncertainty_seconds=FALSE_UNCERTAINTY_SECONDS,
        )
