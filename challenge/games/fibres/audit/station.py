"""What `inspect` and a comparison add for a station card."""

from __future__ import annotations

from collections import defaultdict
from math import fsum

from ....formats.files import Json
from ..rules.survey import Survey
from .alerts import alert_outcomes
from .logs import facts_beside_truth
from .troubles import Losses


def audit_station(survey: Survey, losses: Losses) -> Json | None:
    if not losses.is_station:
        return None
    return {
        "troubles": _by_kind(survey, losses),
        "pauses": losses.pauses(),
        "alerts": alert_outcomes(survey, losses.troubles),
        "logs": facts_beside_truth(survey.card),
    }


def station_counts(survey: Survey) -> Json:
    """Empty on any other card."""
    losses = Losses(survey)
    if not losses.is_station:
        return {}
    alerts = alert_outcomes(survey, losses.troubles)
    return {
        "exposures_in_pauses": sum(pause["exposures"] for pause in losses.pauses()),
        **{f"alerts_{key}": sum(alert[key] for alert in alerts) for key in ("possible", "completed")},
    }


def _by_kind(survey: Survey, losses: Losses) -> list[Json]:
    costs, kinds = losses.points(), defaultdict(list)
    for trouble in losses.troubles:
        if trouble.trouble_id in costs and trouble.start_utc < survey.now_utc:
            kinds[trouble.kind].append(costs[trouble.trouble_id])
    return [
        {"kind": kind, "count": len(points), "points_lost": round(fsum(points), 6)}
        for kind, points in sorted(kinds.items())
    ]
