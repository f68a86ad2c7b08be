"""The kinds of decision that a run made. Holding them against a declared list catches a mechanism that never fires."""

from __future__ import annotations

from .rules.survey import Survey

KINDS = VOLUNTARY_WAIT, FIRST_EXPOSURE, REPEAT, REQUEST_VISIT, REPORT = (
    "voluntary_wait",
    "first_exposure",
    "repeat",
    "request_visit",
    "report",
)


def count_kinds(survey: Survey) -> dict[str, int]:
    """An exposure is a request visit if it hits a target of an open request, and else a repeat if it hits no new one.

    A wait is voluntary if any of it could have been observed.
    """
    card, counts, seen = survey.card, dict.fromkeys(KINDS, 0), set[int]()
    paying = [request for request in card.requests if request.reward]
    waits = {
        row.answer for row in survey.rows if row.action == "wait" and card.open_seconds(row.start_utc, row.end_utc)
    }
    for exposure in survey.ledger.exposures:
        targets = {hit.target for hit in exposure.hits}
        is_visit = any(
            request.issued_utc <= exposure.start_utc < request.deadline_utc and targets.intersection(request.targets)
            for request in paying
        )
        counts[REQUEST_VISIT if is_visit else REPEAT if targets and targets <= seen else FIRST_EXPOSURE] += 1
        seen |= targets
    return {**counts, VOLUNTARY_WAIT: len(waits), REPORT: sum(row.action == "report" for row in survey.rows)}
