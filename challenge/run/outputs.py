"""A run's output files, and its printed summary."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..formats.errors import Warn
from ..formats.files import Json, write_json
from ..games import GAMES, game_of
from ..interface.game import AnyRun, Run
from ..paths import LOG_FILE, REPLAY_FILE, RUN_FILE
from .interrupts import Interrupts

RESULT_FILES = {RUN_FILE, REPLAY_FILE, *(name for game in GAMES.values() for name in game.output_files.values())}


def clear_outputs(out: Path) -> None:
    """Remove an earlier run's results, so that none can pass for this run's."""
    out.mkdir(parents=True, exist_ok=True)
    for name in RESULT_FILES:
        (out / name).unlink(missing_ok=True)


def write_outputs(run: AnyRun, out: Path, warn: Warn, *, keep_initial_publication: bool = False) -> Json:
    """Write the run's files, which Ctrl-C does not cut short. Returns its score report."""
    with Interrupts() as interrupts:
        report = game_of(run.episode.scenario).write_files(run, out, warn, keep_initial_publication)
        write_json(out / RUN_FILE, run_record(run))
    run.interrupted |= interrupts.received
    return report


def run_record(run: Run[Any]) -> Json:
    scenario = run.episode.scenario
    return {
        "schema_version": "agent-observer-run-v1",
        "scenario": str(scenario.folder.resolve()),
        "scenario_id": scenario.scenario_id,
        "agent": run.agent,
        "contestant": run.contestant,
        "decision_sources": dict(run.sources),
        "first_fallback_utc": run.first_fallback_utc,
        "fallback_cause": run.fallback_cause,
        "model": run.model,
        "error": run.error,
        "interrupted": run.interrupted,
    }


def summarise(run: AnyRun, report: Json, out: Path) -> Json:
    """What `local_runner.py` prints, but for its own running time."""
    game = game_of(run.episode.scenario)
    files = {**game.output_files, "agent_log": LOG_FILE}
    return {**game.summary(run, report), "outputs": {key: str((out / name).resolve()) for key, name in files.items()}}
