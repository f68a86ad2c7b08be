"""A run's output files, its printed summary, and its score from a trace."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path

from ...formats.errors import KitError, Warn
from ...formats.files import Json, read_json, sha256_of, write_json, write_text
from ...interface.game import Run
from ...paths import DECISIONS_FILE, REPORT_FILE, WORKFLOW_FILE
from .cards.layout import SCENARIO_FILE
from .cards.records import Card
from .episode import FibreEpisode
from .rules import tables
from .rules.settlement import score_report
from .traces import ACTIONS_FILE, REASONS_FILE, find_actions, replay_actions, write_traces

OUTPUT_FILES = {
    "decisions": DECISIONS_FILE,
    "observations": "observations.csv",
    "messages": "messages.jsonl",
    "actions": ACTIONS_FILE,
    "reasons": REASONS_FILE,
    "score_report": REPORT_FILE,
    "workflow_result": WORKFLOW_FILE,
}
_PRINTED_COUNTS = (
    *("targets_observed", "required_missing", "observe_actions"),
    *("observation_requests_issued", "observation_requests_completed"),
)
_NOTE = "Played by an independent kit. The website's cards have other weather, so a score there will differ."


def _report_and_texts(run: Run[FibreEpisode]) -> tuple[Json, dict[str, str]]:
    """The score report, and the files that it has digests of, by their keys in OUTPUT_FILES."""
    survey = run.episode.survey
    texts = {
        "decisions": tables.decisions_text(survey),
        "observations": tables.observations_text(survey),
        "messages": tables.json_lines(survey.mailbox.log),
    }
    digests = {key: hashlib.sha256(text.encode()).hexdigest() for key, text in texts.items()}
    digests["scenario"] = sha256_of(survey.card.folder / SCENARIO_FILE)
    return {**score_report(survey, run.termination_reason, run.error), "sha256": digests}, texts


def full_report(run: Run[FibreEpisode]) -> Json:
    return _report_and_texts(run)[0]


def write_files(run: Run[FibreEpisode], out: Path, warn: Warn, keep_initial_publication: bool) -> Json:
    write_traces(run.episode, out)  # first, for all the rest follows from it
    report, texts = _report_and_texts(run)
    for key, text in texts.items():
        write_text(out / OUTPUT_FILES[key], text)
    write_json(out / REPORT_FILE, report)
    publication = {"initial_publication": run.episode.initial_payload()} if keep_initial_publication else {}
    write_json(out / WORKFLOW_FILE, {**_workflow_result(run, report), **publication})
    return report


def _workflow_result(run: Run[FibreEpisode], report: Json) -> Json:
    episode, clock = run.episode, run.episode.clock
    return {
        "schema_version": "v4-workflow-result-v1",
        "protocol_version": episode.protocol_version,
        "scenario": episode.scenario.scenario_id,
        "termination_reason": run.termination_reason,
        "termination_detail": run.error,
        "global_wallclock_seconds": clock.budget_seconds,
        "accounted_wallclock_seconds": round(clock.charged_seconds, 6),
        "agent_wallclock_seconds": round(clock.turn_seconds, 6),
        "speed_factor": clock.speed_factor,
        "ignored_in_flight_response": run.ignored_in_flight_response,
        **dict.fromkeys(("decision_requests", "last_decision_sequence"), episode.requests_made(run.termination_reason)),
        "committed_action_count": len(episode.survey.rows),
        "score_report": report,
        "fair_clock": clock.record(),
    }


def _headline(report: Json) -> Json:
    return {
        "card": report["scenario"],
        "termination_reason": report["termination"]["reason"],
        "termination_detail": report["termination"]["detail"],
        "total": report["total"],
        **report["components"],
        **{key: report["counts"][key] for key in _PRINTED_COUNTS},
    }


def summarise(run: Run[FibreEpisode], report: Json) -> Json:
    if run.termination_reason == "agent_initialization_error":
        return {"card": report["scenario"], "termination_reason": run.termination_reason, "error": run.error}
    clock = run.episode.clock
    return {
        **_headline(report),
        "decision_requests": run.episode.requests_made(run.termination_reason),
        "fallbacks": run.fallbacks,
        **({"model": run.model} if run.model else {}),
        "wall_seconds": round(clock.charged_seconds, 3),
        "speed_factor": clock.speed_factor,
        "fair_clock": clock.record(),
        "note": _NOTE,
    }


def score_trace(
    scenario: Card, trace: Path, termination_reason: str | None, as_played: bool, warn: Warn
) -> tuple[Json, Json]:
    """A card's trace is always scored as it was played."""
    path = find_actions(trace)
    episode, error = replay_actions(scenario, path, warn)
    report = full_report(Run(episode, "agent_error" if error else episode.ending or "agent_finished", error))
    if termination_reason:
        report["termination"]["reason"] = termination_reason
    elif not episode.ending:
        report["termination"] = _recorded_termination(path, report) or report["termination"]
    return report, _headline(report)


def _recorded_termination(actions: Path, report: Json) -> Json | None:
    """A trace cannot show that the agent crashed or ran out of time, but the same run's report beside it does."""
    with suppress(KitError, KeyError, TypeError):
        recorded = read_json(actions.with_name(REPORT_FILE))
        if recorded["sha256"] == report["sha256"]:
            return {key: str(recorded["termination"][key]) for key in ("reason", "detail")}
    return None
