"""What happened on one night of a download, or to one target."""

from __future__ import annotations

from itertools import accumulate, groupby

from ....formats.errors import KitError, quote
from ....formats.files import Json
from ....world.nights import find_night
from ..audit.closeups import decision_line
from ..rules.exposure import Exposure
from ..rules.survey import Row
from .audit import night_facts
from .records import MISSED, Download


def night_closeup(download: Download, name: str) -> Json:
    index = find_night(download.calendar.nights, name)
    rows = [row for row in download.rows if download.night_index(row.start_utc) == index]
    lines = [
        decision_line(*each) for each in answers_of(download) if download.night_index(each[1][0].start_utc) == index
    ]
    return {**night_facts(download, index, rows), "decisions": lines}


def answers_of(download: Download) -> list[tuple[int, list[Row]]]:
    """Of each response, the decision_id of its first row, and its rows."""
    answers = [list(rows) for _, rows in groupby(download.rows, lambda row: row.answer)]
    return list(zip(accumulate(map(len, answers), initial=1), answers))


def target_closeup(download: Download, target_id: str) -> Json:
    ids, ledger = download.target_ids, download.ledger
    index = next((ids.index(each) for each in (target_id, target_id.upper()) if each in ids), None)
    if index is None:
        cause = "the card has no target" if download.card else "the run never names a target"
        raise KitError(f"{cause} {quote(target_id)}")
    target = download.card and download.card.targets[index]
    return {
        "target_id": ids[index],
        **{key: target and getattr(target, key) for key in ("target_class", "feature_flux", "required")},
        **{key: target and getattr(target.position, key) for key in ("ra_deg", "dec_deg")},
        "requests": [request.request_id for request in download.requests if index in request.targets],
        "best_score": ledger.best_scores.get(index, 0.0),
        "best_factor": ledger.best_factors.get(index, 0.0),
        "assignments": [
            {**decision_line(decision_id, [row]), **outcome}
            for decision_id, row in enumerate(download.rows, 1)
            if row.exposure and (outcome := _outcome(row.exposure, index, ledger.lost))
        ],
    }


def _outcome(exposure: Exposure, target: int, lost: range) -> Json | None:
    keys = ("quality", "factor", "multiplier", "score")
    for hit in exposure.hits:
        if hit.target == target:
            outcome = "lost" if exposure.observe_index in lost else "hit"
            return {"fibre": hit.fibre, "outcome": outcome, **{key: getattr(hit, key) for key in keys}}
    for miss in exposure.misses:
        if miss.target == target:
            return {"fibre": miss.fibre, "outcome": MISSED, **dict.fromkeys(keys)}
    return None
