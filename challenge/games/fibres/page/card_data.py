"""What the replay is told of the card."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile

from ....formats.files import Json
from ....formats.timestamps import parse_utc
from ....pages.replay import table
from ....world.nights import Night, Weather
from ..cards.records import EARTHQUAKE, LAUNCH, PROGRAMS, TERRAIN, Card, Event
from .logs_data import logs_data
from .packing import packed


def card_data(card: Card) -> Json:
    slots = (
        (slot.start_utc, slot.end_utc - slot.start_utc, weather and round(_clarity(weather) / card.scoring["q0"], 3))
        for slot, weather in zip(card.slots, card.weather)
    )
    return {
        **public_data(card),
        **told_data(card.nights, (bulletin.record for bulletin in card.bulletins)),
        **logs_data(card.requests, card),
        "id": card.scenario_id,
        "has_truth": True,
        "report_reward": card.scoring["reporting"]["correct_reward"],
        "offset_deg": card.pointing_offset_deg,
        "slots": table(("start_utc", "seconds", "quality"), slots),
        "events": [_event(card, event) for event in card.events],
    }


def public_data(card: Card) -> Json:
    """What a card's public files hold."""
    grid, required, uniformity = card.instrument, card.scoring["required"], card.scoring["uniformity"]
    return {
        **{key: card.config["site"][key] for key in ("latitude_deg", "longitude_deg", "utc_offset_hours")},
        "minimum_altitude_deg": card.minimum_altitude_deg,
        "grid": {"side": grid.grid_side, "pitch_deg": grid.pitch_deg, "glass_deg": grid.glass_side_deg},
        "required": {"factor": required["observed_factor_threshold"], "penalty": required["penalty_per_missing"]},
        "uniformity": {"factor": uniformity["observed_factor_threshold"], "band_deg": uniformity["ra_band_width_deg"]},
        "footprint": list(card.footprint.values()),
        **_targets(card),
    }


def told_data(nights: list[Night], bulletins: Iterable[Json]) -> Json:
    """What the calendar and the bulletins tell."""
    spans = ((night.night_date, night.slot_indices.start, night.slot_indices.stop) for night in nights)
    return {
        "programs": PROGRAMS,
        "nights": table(("date", "first_slot", "stop_slot"), spans),
        "notices": table(("kind", "direction", "start_utc", "last_utc"), _notices(bulletins)),
    }


def _notices(bulletins: Iterable[Json]) -> list[list[object]]:
    """Each notice, with the times of the first and the last of the bulletins in a row that had it."""
    spans: list[list[object]] = []
    current: dict[tuple[str, str], list[object]] = {}
    for bulletin in bulletins:
        when, earlier, current = parse_utc(bulletin["issued_at_utc"]), current, {}
        for name in dict.fromkeys((str(n.get("event_kind")), str(n.get("direction"))) for n in bulletin["notices"]):
            if name not in earlier:
                spans.append([*name, when, when])
            current[name] = earlier.get(name, spans[-1])
            current[name][-1] = when
    return spans


def _clarity(weather: Weather) -> float:
    """What the sky alone makes of the light at the zenith, or an event's multipliers of that."""
    return weather.transparency * weather.sky_quality / weather.seeing_arcsec


def _targets(card: Card) -> Json:
    ids, positions, classes, fluxes, weights, required = zip(*card.targets)
    class_numbers = {name: number for number, name in enumerate(dict.fromkeys(classes))}
    columns = {
        "ra_deg": packed((position.ra_deg for position in positions), 4),
        "dec_deg": packed((position.dec_deg for position in positions), 4),
        "flux": packed(fluxes, 3),
        "weight": packed(weights, 3),
        "kind": packed(map(class_numbers.__getitem__, classes)),
        "required": packed(required),
    }
    are_usual = all(target_id == f"V4T{number:06d}" for number, target_id in enumerate(ids, 1))
    own_ids = None if are_usual else ids  # the page can count, which saves a tenth of its size
    return {"target_ids": own_ids, "target_classes": list(class_numbers), "targets": columns}


def _event(card: Card, event: Event) -> Json:
    return {
        "id": event.event_id,
        "type": event.event_type,
        "start_utc": event.start_utc,
        "end_utc": _aftermath_end_utc(card, event) if event.event_type == EARTHQUAKE else event.end_utc,
        "sector": event.sector and event.sector._asdict(),
        "magnitude": event.magnitude,
        "closes": event.force_close or event.event_type in (LAUNCH, TERRAIN),
        "quality_factor": _clarity(event.multipliers) * event.multipliers.instrument_efficiency,
    }


def _aftermath_end_utc(card: Card, earthquake: Event) -> int:
    """An earthquake lasts one slot, but does harm for as long as the bulletins name it."""
    later = (bulletin for bulletin in card.bulletins if bulletin.issued_utc >= earthquake.start_utc)
    naming = takewhile(lambda each: any(n["event_kind"] == EARTHQUAKE for n in each.record["notices"]), later)
    return max((card.next_slot(bulletin.issued_utc).end_utc for bulletin in naming), default=earthquake.end_utc)
