"""The few figures of a run that a comparison sums."""

from __future__ import annotations

from collections import Counter

from ...formats.files import Json
from ...interface.game import Run
from .episode import TileEpisode
from .repertoire import count_kinds
from .rules.decisions import FAULT_REPORT
from .rules.finals import FinalsSurvey
from .rules.survey import Action, Survey
from .scenario.config_shapes import FAULT
from .scenario.records import Event

TERMS = (
    *("base_science", "program_bonus", "request_reward", "coverage_bonus", "report_reward"),
    *("avoidable_wait", "invalid_action", "unsafe_observation", "required_miss", "flexible_shortfall", "request_miss"),
    *("fault_misreport", "wrong_tag_report"),
)
INVALID_OUTCOMES = (
    "unknown_slot",
    "stale_decision",
    "invalid_observe",
    "invalid_request_tag",
    "duplicate_tile",
    "outside_tile_window",
    "geometry_or_night_interrupted",
)


def score_terms(score: Json) -> dict[str, float]:
    """A report's score as signed terms that add up to its total."""
    rewards = {key: value for key, value in score.items() if key not in ("total", "coverage_evenness", "penalties")}
    return {**rewards, **{kind: 0.0 - amount for kind, amount in score["penalties"].items()}}


def run_facts(run: Run[TileEpisode], report: Json) -> Json:
    survey = run.episode.survey
    outcomes = Counter(action.outcome for action in survey.actions)
    return {
        "total": report["score"]["total"],
        "terms": score_terms(report["score"]),
        "counts": {
            "completed_tiles": len(survey.banked),
            "required_missing": len(report["completion"]["required_missing"]),
            "invalid_actions": sum(outcomes[outcome] for outcome in INVALID_OUTCOMES),
            "unsafe_observations": outcomes["unsafe_observation"],
            "fallbacks": run.fallbacks,
        },
        "repertoire": count_kinds(survey, run.sources),
        "finals": finals_counts(survey) if isinstance(survey, FinalsSurvey) else None,
    }


def finals_counts(survey: FinalsSurvey) -> dict[str, int]:
    tags, reported = survey.scenario.anomaly_tags, set(survey.tag_reports)
    observed = {pair for pair in tags if pair[0] in survey.banked}
    faults = [event for event in survey.scenario.events if event.condition == FAULT]
    readings = [readings_before_report(survey, fault) for fault in faults]
    return {
        "tags": len(tags),
        "tags_on_observed_tiles": len(observed),
        "observed_tags_reported": len(observed & reported),
        "correct_tag_reports": len(reported & tags),
        "wrong_tag_reports": len(reported - tags),
        "faults": len(faults),
        "faults_met": sum(bool(exposures_under(survey, fault)) for fault in faults),
        "fault_reports": sum(action.decision.action == FAULT_REPORT for action in survey.actions),
        "correct_fault_reports": survey.correct_fault_reports,
        "fault_misreports": len(survey.misreports),
        "max_fault_readings_before_report": max(readings, default=0),
    }


def exposures_under(survey: Survey, event: Event) -> list[Action]:
    completed = (action for action in survey.actions if action.outcome == "completed")
    return [action for action in completed if any(event.event_id in each.event_ids for each in action.segments)]


def readings_before_report(survey: Survey, fault: Event) -> int:
    """The exposures under the fault whose scores the agent had seen when it reported it; all, if it never did."""
    under_fault = set(map(id, exposures_under(survey, fault)))
    seen = unseen = 0  # a report's row follows the action of the same response, whose score came later
    for action in survey.actions:
        if not action.report_result:
            seen, unseen = seen + unseen, id(action) in under_fault
        elif fault.event_id in action.report_result.get("acknowledged_event_ids", ()):
            return seen
    return seen + unseen
