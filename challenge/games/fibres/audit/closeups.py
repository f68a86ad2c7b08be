"""What happened on one night of a run, or to one target."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from math import fsum

from ....formats.errors import KitError, quote
from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....interface.game import Run
from ....world.nights import find_night
from ..cards.records import Event
from ..episode import FibreEpisode
from ..hindsight.reach import best_possible
from ..rules.exposure import Exposure
from ..rules.survey import Row
from .splits import top_multiplier


def night_closeup(run: Run[FibreEpisode], name: str) -> Json:
    """A night has the decisions that began in it, or in the day before it."""
    survey, card = run.episode.survey, run.episode.scenario
    index = find_night(card.nights, name)
    night = card.nights[index]
    answers = (zip(*group) for _, group in groupby(enumerate(survey.rows, 1), lambda each: each[1].answer))
    lines = [
        _line(run.episode, ids[0], rows)
        for ids, rows in answers
        if card.next_slot(rows[0].start_utc).night_index == index
    ]
    return {
        "number": index + 1,
        "night_id": night.night_id,
        "slots": len(night.slot_indices),
        "open_slots": sum(card.weather[slot] is not None for slot in night.slot_indices),
        "events": [
            _describe(event)
            for event in card.events
            if event.start_utc < night.end_utc and night.start_utc < survey.repairs.get(event.event_id, event.end_utc)
        ],
        "points": round(fsum(line["points"] for line in lines), 6),
        "decisions": lines,
    }


def _describe(event: Event) -> str:
    sector = event.sector
    where = sector and f"azimuth {sector[0]:.0f} to {sector[1]:.0f}, up to altitude {sector.max_altitude_deg:.0f}"
    return f"{event.event_id} {event.event_type}" + (f" ({where})" if where else "")


def _line(episode: FibreEpisode, decision_id: int, rows: Sequence[Row]) -> Json:
    return {**decision_line(decision_id, rows), "reason": episode.remarks[rows[0].answer].reason}


def decision_line(decision_id: int, rows: Sequence[Row]) -> Json:
    """One response. Its points are what it added to the best scores, or what a report earned."""
    row, exposure = rows[0], rows[0].exposure
    hits = exposure.hits if exposure else ()
    return {
        "decision_id": decision_id,
        "decision_sequence": row.answer + 1,
        "start_utc": format_utc(row.start_utc),
        "action": row.action,
        "seconds": int(rows[-1].end_utc - row.start_utc),
        "alt_deg": exposure and exposure.alt_deg,
        "az_deg": exposure and exposure.az_deg,
        "program": exposure and exposure.program,
        "assigned": exposure and len(hits) + len(exposure.misses),
        "hits": exposure and len(hits),
        "quality": round(fsum(hit.quality for hit in hits) / len(hits), 6) if hits else None,
        "points": round(row.verdict.score_delta if row.verdict else row.gain, 6),
    }


def target_closeup(run: Run[FibreEpisode], target_id: str) -> Json:
    survey, card = run.episode.survey, run.episode.scenario
    index = card.target_indices.get(target_id, card.target_indices.get(target_id.upper()))
    if index is None:
        first, last = card.targets[0].target_id, card.targets[-1].target_id
        raise KitError(f"there is no target {quote(target_id)}; the ids run from {first} to {last}")
    target = card.targets[index]
    open_slots = [slot for slot, weather in zip(card.slots, card.weather) if weather]
    altitudes_deg = card.sky.altitudes_deg(target.position, (card.sky.sidereal_deg(s.midpoint_utc) for s in open_slots))
    visible = [slot for slot, altitude in zip(open_slots, altitudes_deg) if altitude >= card.minimum_altitude_deg]
    return {
        "target_id": target.target_id,
        "target_class": target.target_class,
        "ra_deg": target.position.ra_deg,
        "dec_deg": target.position.dec_deg,
        "feature_flux": target.feature_flux,
        "required": target.required,
        "requests": [request.request_id for request in card.requests if index in request.targets],
        "ceiling": round(target.science_weight * top_multiplier(card), 6),
        "best_score": round(survey.ledger.best_scores.get(index, 0.0), 6),
        "best_factor": round(survey.ledger.best_factors.get(index, 0.0), 6),
        **best_possible(card, index),
        "visible_slots": len(visible),
        "visible_nights": len({slot.night_index for slot in visible}),
        "assignments": [
            {**_line(run.episode, decision_id, [row]), **outcome}
            for decision_id, row in enumerate(survey.rows, 1)
            if row.exposure and (outcome := _outcome(row.exposure, index, survey.ledger.lost))
        ],
    }


def _outcome(exposure: Exposure, target: int, lost: range) -> Json | None:
    """What became of the target in this exposure; None if it was on no fibre."""
    for hit in exposure.hits:
        if hit.target == target:
            figures = {key: round(getattr(hit, key), 6) for key in ("quality", "factor", "score")}
            outcome = "lost" if exposure.observe_index in lost else "hit"
            return {"fibre": hit.fibre, "outcome": outcome, "band": hit.band, **figures}
    for miss in exposure.misses:
        if miss.target == target:
            return {"fibre": miss.fibre, "outcome": miss.cause, **dict.fromkeys(("band", "quality", "factor", "score"))}
    return None
