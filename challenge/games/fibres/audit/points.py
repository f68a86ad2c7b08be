"""All that `inspect` says of a whole run."""

from __future__ import annotations

from collections import Counter, defaultdict
from math import fsum

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....interface.game import Run
from ..cards.records import PROGRAMS
from ..episode import FibreEpisode
from ..repertoire import count_kinds
from ..rules.field import OFF_GLASS, TOO_LOW
from ..rules.settlement import missing_required, score_report
from ..rules.survey import Survey
from .reports import HOUR_SECONDS, fault_outcomes, fault_summary, report_counts
from .splits import best_hits, ceiling, fibre_time, shortfall, top_multiplier
from .station import audit_station
from .troubles import Losses


def audit_run(run: Run[FibreEpisode]) -> Json:
    survey = run.episode.survey
    report = score_report(survey, run.termination_reason)
    losses = Losses(survey)
    costs = losses.points()
    faults = [{**each, "points_lost": costs.get(each["event_id"], 0.0)} for each in fault_outcomes(survey)]
    return {
        "total": report["total"],
        "terms": {term: points + 0.0 for term, points in report["components"].items()},
        "ceiling": round(ceiling(survey.card), 6),
        "shortfall": _rounded(shortfall(survey)._asdict()),
        "fibre_seconds": _rounded(fibre_time(survey)._asdict()),
        "open_hours": _open_hours(survey),
        "assignments": _assignments(survey),
        "classes": class_totals(survey),
        "programs": _programs(survey),
        "required_missing": required_missing(survey),
        "requests": [_request(outcome) for outcome in report["observation_requests"] if outcome["completion_reward"]],
        "faults": faults,
        "fault_summary": fault_summary(survey, faults),
        "reports": report_counts(survey),
        "station": audit_station(survey, losses),
        "data_loss": _data_loss(survey),
        "counts": report["counts"],
        "repertoire": count_kinds(survey),
        "fallbacks": run.fallbacks,
    }


def _rounded(figures: dict[str, float]) -> Json:
    return {key: round(figure, 6) for key, figure in figures.items()}


def _open_hours(survey: Survey) -> Json:
    """The card's observable time, by whether the telescope was exposing."""
    card = survey.card
    exposing = fsum(card.open_seconds(each.start_utc, each.end_utc) for each in survey.ledger.exposures)
    idle = card.open_seconds(card.start_utc, card.end_utc) - exposing
    return _rounded({"exposing": exposing / HOUR_SECONDS, "idle": idle / HOUR_SECONDS})


def _assignments(survey: Survey) -> Json:
    causes = Counter(miss.cause for exposure in survey.ledger.exposures for miss in exposure.misses)
    hits = sum(len(exposure.hits) for exposure in survey.ledger.exposures)
    return {"hits": hits, OFF_GLASS: causes[OFF_GLASS], TOO_LOW: causes[TOO_LOW]}


def class_totals(survey: Survey) -> list[Json]:
    card, best = survey.card, best_hits(survey)
    members = defaultdict(list)
    for index, target in enumerate(card.targets):
        members[target.target_class].append(index)
    return [
        {
            "class": name,
            "targets": len(indices),
            "observed": sum(index in best for index in indices),
            "saturated": sum(index in best and best[index].factor == 1 for index in indices),
            "points": round(fsum(best[index].score for index in indices if index in best), 6),
            "ceiling": round(top_multiplier(card) * fsum(card.targets[index].science_weight for index in indices), 6),
        }
        for name, indices in sorted(members.items())
    ]


def _programs(survey: Survey) -> list[Json]:
    """The best hits by the program declared and their band, which tells a wrong guess from a poor sky."""
    card, best, top = survey.card, best_hits(survey), top_multiplier(survey.card)
    groups = defaultdict(list)
    for exposure, hit in survey.ledger.valid_hits():
        if best.get(hit.target) is hit:
            groups[exposure.program, hit.band].append(hit)
    return [
        {
            "declared": declared,
            "band": band,
            "targets": len(hits),
            "points": round(fsum(hit.score for hit in hits), 6),
            "below_top": round(
                fsum(card.targets[hit.target].science_weight * hit.factor * top - hit.score for hit in hits), 6
            ),
        }
        for declared in PROGRAMS
        for band in PROGRAMS
        if (hits := groups[declared, band])
    ]


def required_missing(survey: Survey) -> list[Json]:
    hits = Counter(hit.target for _, hit in survey.ledger.valid_hits())
    return [
        {
            "target_id": survey.card.targets[index].target_id,
            "feature_flux": survey.card.targets[index].feature_flux,
            "hits": hits[index],
            "best_factor": round(survey.ledger.best_factors.get(index, 0.0), 6),
        }
        for index in missing_required(survey)
    ]


def _request(outcome: Json) -> Json:
    keys = ("request_id", "issued_at_utc", "deadline_utc", "completed_count", "minimum_completed", "reward")
    return {key: outcome[key] for key in keys}


def _data_loss(survey: Survey) -> Json | None:
    if survey.data_lost_utc is None:
        return None
    return {
        "at_utc": format_utc(survey.data_lost_utc),
        "first": survey.ledger.lost.start,
        "exposures": len(survey.ledger.lost),
    }
