"""A run's output files, and its printed summary."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from ..errors import Warn
from ..files import Json, sha256_of, write_json
from ..rules import play_decisions, publisher_for
from ..rules.decisions import platform_objection, read_decisions, write_decisions
from ..rules.settlement import score_report
from ..rules.survey import Survey
from ..rules.wire import target_catalog
from ..scenario.config import config_path
from ..scenario.records import Scenario
from .play import Run

DECISIONS_FILE = "decisions.csv"
REPORT_FILE = "score_report.json"
WORKFLOW_FILE = "workflow_result.json"
RUN_FILE = "run.json"  # ours: what the competition's files leave out
LOG_FILE = "agent.log"
REPLAY_FILE = "decision_replay.html"


def clear_outputs(out: Path) -> None:
    """Remove an earlier run's results, so that none can pass for this run's."""
    out.mkdir(parents=True, exist_ok=True)
    for name in (REPORT_FILE, WORKFLOW_FILE, RUN_FILE, REPLAY_FILE, DECISIONS_FILE):
        (out / name).unlink(missing_ok=True)


def score_file(
    scenario: Scenario, path: Path, termination_reason: str, *, as_played: bool = False
) -> tuple[Survey, Json]:
    """Play a decisions.csv from the start: the survey that results, and its score_report.json."""
    survey = play_decisions(scenario, read_decisions(path, scenario, as_played=as_played))
    digests = {"decisions": sha256_of(path), "score_config": sha256_of(config_path(scenario.folder, "score"))}
    return survey, {**score_report(survey, termination_reason), "input_sha256": digests}


def write_outputs(run: Run, out: Path, warn: Warn, *, keep_initial_publication: bool = False) -> tuple[Survey, Json]:
    """Write the run's files. The survey and report returned come from a fresh replay of its decisions.csv."""
    scenario = run.survey.scenario
    decisions = [action.decision for action in run.survey.actions]
    write_decisions(out / DECISIONS_FILE, decisions)
    for line, decision in enumerate(decisions, 2):
        if objection := platform_objection(decision):
            warn(f"the platform would reject {out / DECISIONS_FILE} at line {line}: {objection}")
            break
    survey, report = score_file(scenario, out / DECISIONS_FILE, run.termination_reason, as_played=True)
    write_json(out / REPORT_FILE, report)

    workflow = {
        "schema_version": "workflow-result-v2",
        "termination_reason": run.termination_reason,
        "global_wallclock_seconds": run.wallclock_seconds,
        "accounted_wallclock_seconds": min(round(run.accounted_seconds, 6), run.wallclock_seconds),
        "ignored_in_flight_response": run.ignored_in_flight_response,
        "committed_action_count": len(decisions),
        "commit_log": run.commit_log,
        "score_report": {key: section for key, section in report.items() if key != "input_sha256"},
    }
    if keep_initial_publication:
        publisher = publisher_for(survey)
        targets = list(target_catalog(publisher))
        workflow["initial_publication"] = {**publisher.initial_publication(), "target_catalog": targets}
    write_json(out / WORKFLOW_FILE, workflow)

    record = {
        "schema_version": "agent-observer-run-v1",
        "scenario": str(scenario.folder.resolve()),
        "scenario_id": scenario.scenario_id,
        "decision_sources": dict(run.sources),
        "model": run.model,
        "error": run.error,
        "interrupted": run.interrupted,
    }
    write_json(out / RUN_FILE, record)
    return survey, report


def summarise(run: Run, report: Json, out: Path) -> Json:
    """What `local_runner.py` prints, but for its own running time."""
    completion = report["completion"]
    files = {
        "decisions": DECISIONS_FILE,
        "score_report": REPORT_FILE,
        "workflow_result": WORKFLOW_FILE,
        "agent_log": LOG_FILE,
    }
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
        "wall_seconds": round(run.accounted_seconds, 3),
        "global_wallclock_seconds": run.wallclock_seconds,
        "outputs": {name: str((out / file_name).resolve()) for name, file_name in files.items()},
    }
