"""Playing one contestant through one scenario, and keeping the run."""

from __future__ import annotations

import faulthandler
import gc
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import ignore
from ...files import Json, read_json, write_json
from ...folders import publishing
from ...game import AnyRun, Scenario
from ...games import game_of, open_scenario
from ...paths import LOG_FILE, RUN_FILE, WORKFLOW_FILE
from ...run.agent_files import write_files
from ...run.agents import Agent, check_game
from ...run.hosted import HostedPlayer, strategy_loader
from ...run.launch import prepare_launch
from ...run.model_log import MODEL_LOG_FILE, logging_to, model_counts
from ...run.outputs import write_outputs
from ...run.play import play
from ...run.process import ProcessPlayer
from ..contestants.contestant import Contestant, as_contestant
from .observers import Audience

COLLECTOR_THRESHOLD = 100_000  # as in the agent: snapshots are many dicts and no cycles
HUNG_AFTER_SECONDS = 5.0  # beyond the longest that the clock allows


class Played(NamedTuple):
    run: AnyRun
    cpu_seconds: float | None  # a strategy's own, or a piped agent's whole process; Windows does not tell that
    log: bytes
    model_log: bytes = b""


def play_agent(agent: str | Path | Contestant, scenario: str | Path, observers: Sequence[object] = ()) -> Json:
    """Play one run from this process, with `observers` watching; returns its score report."""
    audience = Audience(observers)
    contestant = as_contestant(agent)
    run = play_contestant(contestant, open_scenario(scenario), audience).run
    if run.interrupted:
        raise KeyboardInterrupt
    return game_of(run.episode.scenario).report(run)


def play_contestant(contestant: Contestant, scenario: Scenario, audience: Audience, pipe: bool = False) -> Played:
    check_game(contestant.name, contestant.game, game_of(scenario))
    if pipe or not contestant.is_strategy:
        return _play_piped(contestant, scenario, audience)
    entry = contestant.entry
    player = HostedPlayer(strategy_loader(contestant.path, contestant.files[entry], entry.removesuffix(".py")))
    run = play(scenario, audience.watching(player), watchers=audience.watchers)
    return Played(run, player.cpu_seconds, f"# stderr of {contestant.path.name}\n".encode() + player.log.getvalue())


def _play_piped(contestant: Contestant, scenario: Scenario, audience: Audience) -> Played:
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as temporary:
        package, scratch, log_path = (Path(temporary, name) for name in ("agent", "scratch", LOG_FILE))
        scratch.mkdir()
        write_files(contestant.files, package)
        launch = prepare_launch(Agent(package / contestant.entry, contestant.is_strategy), game_of(scenario), scratch)
        player = ProcessPlayer(logging_to(scratch, launch._replace(dotenv=contestant.dotenv)), log_path)
        before = _children_cpu_seconds()
        run = play(scenario, audience.watching(player), watchers=audience.watchers)
        run.model = run.model or model_counts(scratch)
        cpu_seconds = None if sys.platform == "win32" else _children_cpu_seconds() - before
        model_log = scratch / MODEL_LOG_FILE
        return Played(run, cpu_seconds, log_path.read_bytes(), model_log.read_bytes() if model_log.exists() else b"")


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def store_run(contestant: Contestant, scenario_dir: Path, folder: Path, pipe: bool) -> None:
    """Play, and publish the run as `folder`. It takes over the process, so call it in one of its own."""
    gc.set_threshold(COLLECTOR_THRESHOLD)
    scenario = open_scenario(scenario_dir)
    game = game_of(scenario)
    piped = pipe or not contestant.is_strategy
    if not piped:  # nothing else can stop a strategy that never returns
        faulthandler.dump_traceback_later(game.start(scenario).clock.longest_seconds + HUNG_AFTER_SECONDS, exit=True)
    run, cpu_seconds, log, model_log = play_contestant(contestant, scenario, Audience(()), piped)
    faulthandler.cancel_dump_traceback_later()
    if run.interrupted:
        raise KeyboardInterrupt
    contestant.check_unchanged()
    with publishing(folder) as draft:
        (draft / LOG_FILE).write_bytes(log)
        if model_log:
            (draft / MODEL_LOG_FILE).write_bytes(model_log)
        report = write_outputs(run, draft, ignore)
        (draft / WORKFLOW_FILE).unlink()  # it repeats the report, and a sweep keeps thousands of runs
        facts = {
            **game.facts(run, report),
            "termination_reason": run.termination_reason,
            "error": run.error,
            "model": run.model,
            "cpu_seconds": cpu_seconds and round(cpu_seconds, 3),
            "piped": piped,
        }
        write_json(draft / RUN_FILE, {**read_json(draft / RUN_FILE), "facts": facts})
    if run.interrupted:  # while it was being written
        raise KeyboardInterrupt
