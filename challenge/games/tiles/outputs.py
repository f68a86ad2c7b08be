"""A run's output files, and its printed summary."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from ...errors import Warn, ignore
from ...files import Formatted, Json, sha256_of, write_json
from ...run.interrupts import Interrupts
from ...run.play import Run
from .rules import play_decisions, publisher_for
from .rules.decisions import platform_objection, read_decisions, write_decisions
from .rules.mismatch import wrong_scenario_warning
from .rules.settlement import score_report
from .rules.survey import Survey
from .rules.wire import target_catalog
from .scenario.config import config_path
from .scenario.records import Scenario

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


def write_outputs(run: Run, out: Path, warn: Warn, *, keep_initial_publication: bool = False) -> tuple[Survey, Json]:
    """Write the run's files, which Ctrl-C does not cut short. Returns its survey and its score_report.json."""
    with Interrupts() as interrupts:
        decisions = [action.decision for action in run.survey.actions]
        write_decisions(out / DECISIONS_FILE, decisions)
        for line, decision in enumerate(decisions, 2):
            if objection := platform_objection(decision):
                warn(f"the platform would reject {out / DECISIONS_FILE} at line {line}: {objection}")
                break
        report = _report_of(run.survey, out / DECISIONS_FILE, run.termination_reason)
        stored = {**report, "actions": Formatted(report["actions"])}
        write_json(out / REPORT_FILE, stored)
        write_json(out / WORKFLOW_FILE, _workflow_result(run, stored, keep_initial_publication))
        write_json(out / RUN_FILE, _run_record(run))
    run.interrupted |= interrupts.received
    return run.survey, report


def _workflow_result(run: Run, report: Json, keep_initial_publication: bool) -> Json:
    workflow = {
        "schema_version": "workflow-result-v2",
        "termination_reason": run.termination_reason,
        "global_wallclock_seconds": run.wallclock_seconds,
        "accounted_wallclock_seconds": min(round(run.accounted_seconds, 6), run.wallclock_seconds),
        "ignored_in_flight_response": run.ignored_in_flight_response,
        "committed_action_count": len(run.survey.actions),
        "commit_log": run.commit_log,
        "score_report": {key: section for key, section in report.items() if key != "input_sha256"},
    }
    if keep_initial_publication:
        publisher = publisher_for(run.survey)
        targets = list(target_catalog(publisher))
        workflow["initial_publication"] = {**publisher.initial_publication(), "target_catalog": targets}
    return workflow


def _run_record(run: Run) -> Json:
    scenario = run.survey.scenario
    return {
        "schema_version": "agent-observer-run-v1",
        "scenario": str(scenario.folder.resolve()),
        "scenario_id": scenario.scenario_id,
        "decision_sources": dict(run.sources),
        "model": run.model,
        "error": run.error,
        "interrupted": run.interrupted,
    }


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
