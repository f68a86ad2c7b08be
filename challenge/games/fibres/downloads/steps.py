"""A download as the records of `export`."""

from __future__ import annotations

from collections.abc import Iterator

from ....formats.files import Json
from ....formats.timestamps import format_utc, parse_utc
from ..rules.survey import Row
from .closeups import answers_of
from .records import Download


def step_records(download: Download) -> Iterator[Json]:
    """Those of an ordinary run, but an observation has only what the files keep of it, and `hits` is added.

    The last reward holds the settlement, so that the rewards add up to the total.
    """
    answers, messages = [rows for _, rows in answers_of(download)], download.messages
    has_finish = download.actions[len(answers) : len(answers) + 1] == [{"action": "finish"}]
    steps: list[list[Row]] = [*answers, *[[]] * has_finish]
    now_utc: float = download.calendar.slots[0].start_utc
    last: Row | None = None
    science = report_points = paid = 0.0
    row_count = delivered = observes = 0
    for answer, rows in enumerate(steps):
        first_new, delivered = delivered, _delivered_by(messages, delivered, now_utc, last)
        observation = {
            "now_utc": format_utc(now_utc),
            "observe_action_index": observes,
            "running_total": round(science, 6),
            "new_messages": messages[first_new:delivered],
            "last_result": last and _result(download, last),
        }
        record = {
            "decision_sequence": answer + 1,
            "decision_id": str(row_count + 1) if rows else None,
            "night": download.night_index(now_utc) + 1,
            "now_utc": format_utc(now_utc),
            "observation": observation,
            "action": download.actions[answer],
            "reason": None,
            "hits": _hits(download, rows[0]) if rows else [],
        }
        if rows:
            last, row_count = rows[-1], row_count + len(rows)
            now_utc, observes = last.end_utc, observes + bool(last.exposure)
            report_points += last.verdict.score_delta if last.verdict else 0.0
            after = download.rows[row_count : row_count + 1]  # a data loss shows only in the next row
            science = after[0].running_total - after[0].gain if after else download.ledger.sum_best_scores
        score = download.total if answer == len(steps) - 1 else science + report_points
        yield {**record, "reward": score - paid}
        paid = score


def _delivered_by(messages: list[Json], delivered: int, now_utc: float, last: Row | None) -> int:
    """No time passes in a report, so its result comes only with the request that follows it."""
    results = int(bool(last and last.verdict))
    while delivered < len(messages) and parse_utc(messages[delivered]["issued_at_utc"]) <= now_utc:
        results -= messages[delivered]["record_type"] == "report_result"
        if results < 0:
            break
        delivered += 1
    return delivered


def _result(download: Download, row: Row) -> Json:
    if not (exposure := row.exposure):
        return {"action": row.action, **(row.verdict.members() if row.verdict else {})}
    return {
        "action": row.action,
        "observe_index": exposure.observe_index,
        "assigned_count": len(exposure.hits) + len(exposure.misses),
        "hit_count": len(exposure.hits),
        "hits": [{"target_id": download.target_ids[hit.target], "score": hit.score} for hit in exposure.hits],
    }


def _hits(download: Download, row: Row) -> list[Json]:
    """In the words of observations.csv."""
    if not (exposure := row.exposure):
        return []
    return [
        {
            "target_id": download.target_ids[hit.target],
            "fiber_id": hit.fibre,
            "factor": hit.factor,
            "quality": hit.quality,
            "prog_mult": hit.multiplier,
            "score": hit.score,
            "valid": exposure.observe_index not in download.ledger.lost,
        }
        for hit in exposure.hits
    ]
