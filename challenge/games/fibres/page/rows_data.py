"""What the replay is told of any run's rows, whether the kit played it or the website did."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum
from typing import Protocol

from ....formats.files import Json
from ....pages.replay import table
from ..cards.records import PROGRAMS, Request
from ..rules.exposure import Exposure, Hit
from ..rules.field import TOO_LOW
from ..rules.ledger import Ledger
from ..rules.survey import Row
from .packing import packed

OUTCOMES = ("hit", "saturated", "blocked", "missed", "too_low")
_DIGITS = 4  # one more than the page shows, so that it rounds as the engine's own figure would
_ASSIGNMENT_COLUMNS = {"fibre": 0, "target": 0, "outcome": 0, "band": 0, "factor": _DIGITS, "score": _DIGITS}
_BANDS = (*PROGRAMS, "")  # a download does not tell a hit's band
_ROW_COLUMNS = (
    *("id", "start_utc", "seconds", "action", "reason", "gain", "correct"),
    *("program", "commanded_alt_deg", "commanded_az_deg", "assigned", "hits", "lost"),
)


class Played(Protocol):
    """A survey, or a download."""

    @property
    def rows(self) -> list[Row]: ...

    @property
    def ledger(self) -> Ledger: ...

    @property
    def data_lost_utc(self) -> float | None: ...


def rows_data(played: Played, requests: list[Request], target_count: int, reasons: Sequence[str] = ()) -> Json:
    """`reasons` are by `Row.answer`. A row's id is its `decision_id` in decisions.csv."""
    numbers: dict[str, int] = {}  # each reason is stored once, and a row holds its number
    cells = [
        _row_cells(played, str(row_id), row, numbers.setdefault(reasons[row.answer] if reasons else "", len(numbers)))
        for row_id, row in enumerate(played.rows, 1)
    ]
    bests = {"score": played.ledger.best_scores, "factor": played.ledger.best_factors}
    return {
        "rows": table(_ROW_COLUMNS, cells),
        "reasons": list(numbers),
        "best": {
            name: packed((best.get(index, 0.0) for index in range(target_count)), _DIGITS)
            for name, best in bests.items()
        },
        "requests": [_request(played, request) for request in requests if request.reward],
        "data_loss": _data_loss(played),
    }


def assignments_data(played: Played) -> Json:
    """Most of a page's size."""
    assignments = [each for exposure in played.ledger.exposures for each in _assignments(exposure)]
    columns = {
        name: packed((each[column] for each in assignments), digits)
        for column, (name, digits) in enumerate(_ASSIGNMENT_COLUMNS.items())
    }
    return {"outcomes": OUTCOMES, "assignments": columns}


def _row_cells(played: Played, row_id: str, row: Row, reason_number: int) -> tuple[object, ...]:
    start_utc, exposure = int(row.start_utc), row.exposure
    cells = row_id, start_utc, int(row.end_utc) - start_utc, row.action, reason_number
    if not exposure:
        return (*cells, row.verdict.score_delta, row.verdict.correct) if row.verdict else cells
    commanded = round(exposure.alt_deg, 4), round(exposure.az_deg, 4)
    counts = len(exposure.hits) + len(exposure.misses), len(exposure.hits)
    is_lost = exposure.observe_index in played.ledger.lost
    return (*cells, round(row.gain, 6), None, exposure.program, *commanded, *counts, is_lost)


def _assignments(exposure: Exposure) -> list[tuple[float, ...]]:
    missed, too_low = OUTCOMES.index("missed"), OUTCOMES.index("too_low")
    return [
        *((h.fibre, h.target, _outcome(h), _BANDS.index(h.band), h.factor, h.score) for h in exposure.hits),
        *((m.fibre, m.target, too_low if m.cause == TOO_LOW else missed, 0, 0, 0) for m in exposure.misses),
    ]


def _outcome(hit: Hit) -> int:
    """A hit that fell short counts as blocked if any of its time was. Less than a second is only rounding."""
    return OUTCOMES.index("saturated" if hit.factor == 1 else "blocked" if hit.blocked_seconds >= 1 else "hit")


def _request(played: Played, request: Request) -> Json:
    return {
        "id": request.request_id,
        "issued_utc": request.issued_utc,
        "deadline_utc": request.deadline_utc,
        "targets": request.targets,
        "minimum": request.minimum_completed,
        "done": played.ledger.completed_targets(request),
        "reward": played.ledger.reward(request),
        "row_index": _completing_row(played, request),
    }


def _completing_row(played: Played, request: Request) -> int | None:
    """The index of the row that earned the request's reward."""
    ledger = Ledger([request])
    for index, row in enumerate(played.rows):
        is_in_time = request.issued_utc <= row.start_utc < request.deadline_utc
        if is_in_time and row.exposure and row.exposure.observe_index not in played.ledger.lost:
            ledger.add(row.exposure)
            if ledger.is_completed(request):
                return index
    return None


def _data_loss(played: Played) -> Json | None:
    if played.data_lost_utc is None:
        return None
    ledger = played.ledger
    return {
        "when_utc": int(played.data_lost_utc),
        "hits": sum(len(ledger.exposures[index].hits) for index in ledger.lost),
        "points": fsum(row.gain for row in played.rows) - ledger.sum_best_scores,
    }
