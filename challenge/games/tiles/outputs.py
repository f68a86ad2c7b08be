"""A run's output files, and its printed summary."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from ...formats.errors import Warn, ignore
from ...formats.files import Json, format_json, sha256_of, write_text
from ...interface.game import Run
from ...paths import DECISIONS_FILE, REPORT_FILE, WORKFLOW_FILE
from .episode import TileEpisode
from .rules import play_decisions
from .rules.decisions import platform_objection, read_decisions, write_decisions
from .rules.mismatch import wrong_scenario_warning
from .rules.settlement import score_report
from .rules.survey import Survey
from .rules.wire import target_catalog
from .scenario.config import config_path
from .scenario.records import Scenario

OUTPUT_FILES = {"decisions": DECISIONS_FILE, "score_report": REPORT_FILE, "workflow_result": WORKFLOW_FILE}


def score_file(
    scenario: Scenario, path: Path, termination_reason: str, *, as_played: bool = False, warn: Warn = ignore
) -> tuple[Survey, Json]:
    """Play a decisions.csv from the start: the survey that results, and its score_report.json.

    `warn` hears if the platform would reject the file, or if it seems to come from another scenario.
    """
    survey = play_decisions(scenario, read_decisions(path, scenario, as_played=as_played, warn=warn))
    if suspicion := wrong_scenario_warning(survey):
        warn(f"{path}: {suspicion}")
    return survey, _report_of(survey, path, termination_reason)


def _report_of(survey: Survey, trace: Path, termination_reason: str) -> Json:
    digests = {"decisions": sha256_of(trace), "score_config": sha256_of(config_path(survey.scenario.folder, "score"))}
    return {**score_report(survey, termination_reason), "input_sha256": digests}


def write_files(run: Run[TileEpisode], out: Path, warn: Warn, keep_initial_publication: bool) -> Json:
    decisions = [action.decision for action in run.episode.survey.actions]
    write_decisions(out / DECISIONS_FILE, decisions)
    for line, decision in enumerate(decisions, 2):
        if objection := platform_objection(decision):
            warn(f"the platform would reject {out / DECISIONS_FILE} at line {line}: {objection}")
            break
    report = _report_of(run.episode.survey, out / DECISIONS_FILE, run.termination_reason)
    actions, rest = format_json(report["actions"]).rstrip(), {**report, "actions": None}  # formatted once, for both
    write_text(out / REPORT_FILE, _with_actions(rest, actions, depth=1))
    workflow = _workflow_result(run, rest, keep_initial_publication)
    write_text(out / WORKFLOW_FILE, _with_actions(workflow, actions, depth=2))
    return report


def _with_actions(content: Json, actions: str, depth: int) -> str:
    margin = "\n" + "  " * depth
    return format_json(content).replace(
        f'{margin}"actions": null', f'{margin}"actions": ' + actions.replace("\n", margin)
    )


def _workflow_result(run: Run[TileEpisode], report: Json, keep_initial_publication: bool) -> Json:
    episode, clock = run.episode, run.episode.clock
    sequence = 0 if run.termination_reason == "agent_initialization_error" else episode.sequence
    failure = [{"sequence": sequence, "committed": False, "error": run.error}] if run.error else []
    workflow = {
        "schema_version": "workflow-result-v2",
        "termination_reason": run.termination_reason,
        "global_wallclock_seconds": clock.budget_seconds,
        "accounted_wallclock_seconds": min(round(clock.charged_seconds, 6), clock.budget_seconds),
        "ignored_in_flight_response": run.ignored_in_flight_response,
        "committed_action_count": len(episode.survey.actions),
        "commit_log": episode.commit_log + failure,
        "score_report": {key: section for key, section in report.items() if key != "input_sha256"},
    }
    if keep_initial_publication:
        publisher = episode.publisher
        targets = list(target_catalog(publisher))
        workflow["initial_publication"] = {**publisher.initial_publication(), "target_catalog": targets}
    return workflow


def summarise(run: Run[TileEpisode], report: Json) -> Json:
    completion = report["completion"]
    return {
        "termination_reason": run.termination_reason,
        **report["score"],
        "completed_tiles": len(completion["completed_tiles"]),
        "required_missing": len(completion["required_missing"]),
        "flexible_shortfall_tiles": sum(completion["flexible_shortfall"].values()),
        "committed_actions": len(report["actions"]),
        "fallbacks": run.fallbacks,
        **({"model": run.model} if run.model else {}),
        "requests": dict(Counter(request["status"] for request in report["requests"])),
        "final_cursor": report["final_cursor"]["timestamp_utc"],
        "wall_seconds": round(run.episode.clock.charged_seconds, 3),
        "global_wallclock_seconds": run.episode.clock.budget_seconds,
    }
