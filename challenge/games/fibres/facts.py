"""The few figures of a run that a comparison sums."""

from __future__ import annotations

from ...formats.files import Json
from ...interface.game import Run
from .audit.reports import HOUR_SECONDS, fault_outcomes, report_counts
from .audit.splits import fibre_time, shortfall
from .audit.station import station_counts
from .episode import FibreEpisode
from .repertoire import count_kinds

COUNT_KEYS = (
    *("targets_observed", "required_missing", "requests_issued", "requests_completed"),
    *("invalid_answers", "fallbacks"),
)
TALLIES = ("reports", "points_below_ceiling", "fibre_hours")


def run_facts(run: Run[FibreEpisode], report: Json) -> Json:
    survey = run.episode.survey
    requests = [outcome for outcome in report["observation_requests"] if outcome["completion_reward"]]  # no mere notes
    delays = [fault["open_hours"] for fault in fault_outcomes(survey) if fault["reported_utc"]]
    return {
        "total": report["total"],
        "terms": {term: points + 0.0 for term, points in report["components"].items()},
        "counts": {
            "targets_observed": report["counts"]["targets_observed"],
            "required_missing": report["counts"]["required_missing"],
            "requests_issued": len(requests),
            "requests_completed": sum(outcome["completed"] for outcome in requests),
            "invalid_answers": int(run.termination_reason == "agent_error"),  # the first one ends the run
            "fallbacks": run.fallbacks,
        },
        "repertoire": count_kinds(survey),
        "reports": {**report_counts(survey), "median_delay_open_hours": delays, **station_counts(survey)},
        "points_below_ceiling": {part: round(points) for part, points in shortfall(survey)._asdict().items()},
        "fibre_hours": {part: round(each / HOUR_SECONDS) for part, each in fibre_time(survey)._asdict().items()},
    }
