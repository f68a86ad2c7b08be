"""What the replay is told of a run. Every score on the page comes from here."""

from __future__ import annotations

from math import fsum

from ....formats.files import Json
from ....interface.game import Shown
from ....pages.replay import cut_short, heading_data, table
from ..audit.splits import ceiling, fibre_time, shortfall
from ..cards.records import PROGRAMS, Request
from ..episode import FibreEpisode
from ..rules.exposure import Exposure, Hit, after_repairs
from ..rules.field import OFF_GLASS, TOO_LOW
from ..rules.ledger import Ledger
from ..rules.settlement import missing_required, settle
from ..rules.survey import Row, Survey
from .packing import packed

OUTCOMES = ("hit", "saturated", "blocked", "missed", "too_low")
_MISSES = {OFF_GLASS: OUTCOMES.index("missed"), TOO_LOW: OUTCOMES.index("too_low")}
_DIGITS = 4  # one more than the page shows, so that it rounds as the engine's own figure would
_ASSIGNMENT_COLUMNS = {
    "fibre": 0,
    "target": 0,
    "outcome": 0,
    "band": 0,
    "factor": _DIGITS,
    "score": _DIGITS,
}
_ROW_COLUMNS = (
    *("id", "start_utc", "seconds", "action", "reason", "gain", "correct"),
    *("program", "commanded_alt_deg", "commanded_az_deg", "assigned", "hits", "lost"),
)


def run_data(shown: Shown, *, in_detail: bool) -> Json:
    """The other run of two comes without the detail, which is most of a page's size."""
    episode: FibreEpisode = shown.run.episode
    survey, card = episode.survey, episode.scenario
    reasons: dict[str, int] = {}  # each is stored once, and a row holds its number
    cells = []
    for row in survey.rows:
        reason = cut_short(episode.remarks[row.answer].reason) if in_detail else ""
        cells.append(_row_cells(survey, row, reasons.setdefault(reason, len(reasons))))
    bests = {"score": survey.ledger.best_scores, "factor": survey.ledger.best_factors}
    return {
        **heading_data(shown),
        "finished": survey.is_complete,
        "end_utc": int(survey.now_utc),
        "total": episode.total(),
        "terms": settle(survey)._asdict(),
        "ceiling": ceiling(card),
        "losses": shortfall(survey)._asdict(),
        "rows": table(_ROW_COLUMNS, cells),
        "reasons": list(reasons),
        "best": {
            name: packed((best.get(index, 0.0) for index in range(len(card.targets))), _DIGITS)
            for name, best in bests.items()
        },
        "required_missing": missing_required(survey),
        "requests": [_request(survey, request) for request in card.requests if request.reward],
        "data_loss": _data_loss(survey),
        **({**_details(survey), "model_log": shown.model_log} if in_detail else {}),
    }


def _details(survey: Survey) -> Json:
    reports = (index for index, row in enumerate(survey.rows) if row.verdict and row.verdict.correct)
    assignments = [each for exposure in survey.ledger.exposures for each in _assignments(exposure)]
    return {
        "fibre_seconds": fibre_time(survey)._asdict(),
        "repairs": dict(zip(survey.repairs, reports)),
        "efficiency": packed(_efficiencies(survey), 3),
        "outcomes": OUTCOMES,
        "assignments": {
            name: packed((each[column] for each in assignments), digits)
            for column, (name, digits) in enumerate(_ASSIGNMENT_COLUMNS.items())
        },
    }


def _row_cells(survey: Survey, row: Row, reason_number: int) -> tuple[object, ...]:
    """A row's id is its `decision_sequence`, which the rows of one long wait share."""
    start_utc, exposure = int(row.start_utc), row.exposure
    cells = str(row.answer + 1), start_utc, int(row.end_utc) - start_utc, row.action, reason_number
    if not exposure:
        return (*cells, row.verdict.score_delta, row.verdict.correct) if row.verdict else cells
    commanded = round(exposure.alt_deg, 4), round(exposure.az_deg, 4)
    counts = len(exposure.hits) + len(exposure.misses), len(exposure.hits)
    is_lost = exposure.observe_index in survey.ledger.lost
    return (*cells, round(row.gain, 6), None, exposure.program, *commanded, *counts, is_lost)


def _assignments(exposure: Exposure) -> list[tuple[float, ...]]:
    return [
        *((h.fibre, h.target, _outcome(h), PROGRAMS.index(h.band), h.factor, h.score) for h in exposure.hits),
        *((miss.fibre, miss.target, _MISSES[miss.cause], 0, 0, 0) for miss in exposure.misses),
    ]


def _outcome(hit: Hit) -> int:
    """A hit that fell short counts as blocked if any of its time was. Less than a second is only rounding."""
    return OUTCOMES.index("saturated" if hit.factor == 1 else "blocked" if hit.blocked_seconds >= 1 else "hit")


def _efficiencies(survey: Survey) -> list[float]:
    """By slot, the instrument's efficiency after the repairs made by its middle; 0 when the dome is closed."""
    card, efficiencies = survey.card, []
    for slot, weather in zip(card.slots, card.weather):
        when = slot.midpoint_utc
        mended = [fault for fault in card.faults if survey.repairs.get(fault.event_id, fault.end_utc) <= when]
        efficiencies.append(after_repairs(weather, mended, when).instrument_efficiency if weather else 0.0)
    return efficiencies


def _request(survey: Survey, request: Request) -> Json:
    return {
        "id": request.request_id,
        "issued_utc": request.issued_utc,
        "deadline_utc": request.deadline_utc,
        "targets": request.targets,
        "minimum": request.minimum_completed,
        "done": survey.ledger.completed_targets(request),
        "reward": survey.ledger.reward(request),
        "row_index": _completing_row(survey, request),
    }


def _completing_row(survey: Survey, request: Request) -> int | None:
    """The index of the row that earned the request's reward."""
    ledger = Ledger([request])
    for index, row in enumerate(survey.rows):
        is_in_time = request.issued_utc <= row.start_utc < request.deadline_utc
        if is_in_time and row.exposure and row.exposure.observe_index not in survey.ledger.lost:
            ledger.add(row.exposure)
            if ledger.is_completed(request):
                return index
    return None


def _data_loss(survey: Survey) -> Json | None:
    if survey.data_lost_utc is None:
        return None
    ledger = survey.ledger
    return {
        "when_utc": int(survey.data_lost_utc),
        "hits": sum(len(ledger.exposures[index].hits) for index in ledger.lost),
        "points": fsum(row.gain for row in survey.rows) - ledger.sum_best_scores,
    }
