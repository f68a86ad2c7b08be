"""The kinds of decision that a run made. Holding them against a declared list catches a mechanism that never fires."""

from __future__ import annotations

from collections.abc import Mapping

from .rules.survey import Survey

KINDS = VOLUNTARY_WAIT, FIRST_EXPOSURE, REPEAT, REQUEST_VISIT, REPORT = (
    "voluntary_wait",
    "first_exposure",
    "repeat",
    "request_visit",
    "report",
)
FINALS_KINDS = (REPEAT, REPORT)  # the practice rules offer neither


def count_kinds(survey: Survey, sources: Mapping[str, int]) -> dict[str, int]:
    """`sources` counts the responses by their `decision_source`."""
    counts = dict.fromkeys(KINDS, 0)
    completed = set()
    for action in survey.actions:
        decision = action.decision
        if decision.action == "observe":
            untagged_kind = REPEAT if decision.tile_id in completed else FIRST_EXPOSURE
            counts[REQUEST_VISIT if decision.request_id else untagged_kind] += 1
            if action.outcome == "completed":
                completed.add(decision.tile_id)
        elif decision.action != "wait":
            counts[REPORT] += 1
        elif "wrapper" in sources or action.wait_penalty:  # only our wrapper says when it had no candidate
            counts[VOLUNTARY_WAIT] += 1
    counts[VOLUNTARY_WAIT] = max(0, counts[VOLUNTARY_WAIT] - sources.get("wrapper", 0))
    return counts
