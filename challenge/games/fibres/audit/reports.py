"""How a run dealt with the card's faults."""

from __future__ import annotations

from math import fsum
from statistics import median

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..rules.survey import Survey

HOUR_SECONDS = 3600


def fault_outcomes(survey: Survey) -> list[Json]:
    """`open_hours` is the observable time from a fault's start to its report, or to its end if it had none."""
    outcomes = []
    for fault in survey.card.faults:
        reported_utc = survey.repairs.get(fault.event_id)
        outcomes.append(
            {
                "event_id": fault.event_id,
                "efficiency": fault.multipliers.instrument_efficiency,
                "start_utc": format_utc(fault.start_utc),
                "reported_utc": reported_utc and format_utc(reported_utc),
                "open_hours": round(
                    survey.card.open_seconds(fault.start_utc, reported_utc or fault.end_utc) / HOUR_SECONDS, 3
                ),
            }
        )
    return outcomes


def fault_summary(survey: Survey, outcomes: list[Json]) -> Json:
    """Over the faults that have begun. `outcomes` also have their `points_lost`. A fine is a false report paid for."""
    begun = sum(fault.start_utc < survey.now_utc or fault.event_id in survey.repairs for fault in survey.card.faults)
    delays_hours = [outcome["open_hours"] for outcome in outcomes if outcome["reported_utc"]]
    return {
        "begun": begun,
        "reported_share": round(len(survey.repairs) / begun, 6) if begun else None,
        "median_delay_open_minutes": round(60 * median(delays_hours), 3) if delays_hours else None,
        "points_lost": round(fsum(outcome["points_lost"] for outcome in outcomes), 6),
        "fines": sum(row.verdict.score_delta < 0 for row in survey.rows if row.verdict and not row.verdict.correct),
    }


def report_counts(survey: Survey) -> Json:
    false_verdicts = [row.verdict for row in survey.rows if row.verdict and not row.verdict.correct]
    return {
        "faults": len(survey.card.faults),
        "faults_reported": len(survey.repairs),
        "false_reports": len(false_verdicts),
        "false_report_points": 0.0 - fsum(verdict.score_delta for verdict in false_verdicts),
    }
