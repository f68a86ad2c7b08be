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
from ...games.tiles.facts import run_facts
from ...games.tiles.outputs import LOG_FILE, RUN_FILE, WORKFLOW_FILE, write_outputs
from ...games.tiles.rules.settlement import score_report
from ...games.tiles.scenario.load import load_scenario
from ...games.tiles.scenario.records import Scenario
from ...paths import find_scenario
from ...run.agents import STRATEGY_NAME, Agent, entry_script
from ...run.environment import base_environment
from ...run.hosted import HostedPlayer, strategy_loader
from ...run.play import Run, play
from ...run.process import ProcessPlayer, ProcessSettings
from ..contestants.contestant import Contestant, find_contestant
from ..store.cache import publishing
from .observers import Audience

COLLECTOR_THRESHOLD = 100_000  # as in the agent: snapshots are many dicts and no cycles
HUNG_AFTER_SECONDS = 5.0  # beyond the wall clock


class Played(NamedTuple):
    run: Run
    cpu_seconds: float | None  # a strategy's own, or a piped agent's whole process; Windows does not tell that
    log: bytes


def play_agent(agent: str | Path | Contestant, scenario: str | Path, observers: Sequence[object] = ()) -> Json:
    """Play one run from this process, with `observers` watching; returns its score report."""
    audience = Audience(observers)
    contestant = agent if isinstance(agent, Contestant) else find_contestant(agent)
    run = play_contestant(contestant, load_scenario(find_scenario(scenario)), audience).run
    if run.interrupted:
        raise KeyboardInterrupt
    return score_report(run.survey, run.termination_reason)


def play_contestant(contestant: Contestant, scenario: Scenario, audience: Audience, pipe: bool = False) -> Played:
    if pipe or not contestant.is_strategy:
        return _play_piped(contestant, scenario, audience)
    player = HostedPlayer(strategy_loader(contestant.path, contestant.files[STRATEGY_NAME]))
    run = play(scenario, audience.watching(player), watchers=audience.watchers)
    return Played(run, player.cpu_seconds, f"# stderr of {contestant.path.name}\n".encode() + player.log.getvalue())


def _play_piped(contestant: Contestant, scenario: Scenario, audience: Audience) -> Played:
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as temporary:
        package, scratch, log_path = (Path(temporary, name) for name in ("agent", "scratch", LOG_FILE))
        scratch.mkdir()
        for name, content in contestant.files.items():
            (package / name).parent.mkdir(parents=True, exist_ok=True)
            (package / name).write_bytes(content)
        path = package / (STRATEGY_NAME if contestant.is_strategy else contestant.path.name)
        entry = entry_script(Agent(path, contestant.is_strategy), scratch)
        environment = base_environment(scratch, inherit=False)
        player = ProcessPlayer(ProcessSettings(entry, log_path, environment, contestant.dotenv))
        before = _children_cpu_seconds()
        run = play(scenario, audience.watching(player), watchers=audience.watchers)
        return Played(run, None if sys.platform == "win32" else _children_cpu_seconds() - before, log_path.read_bytes())


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def store_run(contestant: Contestant, scenario_dir: Path, folder: Path, pipe: bool) -> None:
    """Play, and publish the run as `folder`. It takes over the process, so call it in one of its own."""
    gc.set_threshold(COLLECTOR_THRESHOLD)
    scenario = load_scenario(scenario_dir)
    piped = pipe or not contestant.is_strategy
    if not piped:  # nothing else can stop a strategy that never returns
        faulthandler.dump_traceback_later(scenario.wallclock_seconds + HUNG_AFTER_SECONDS, exit=True)
    run, cpu_seconds, log = play_contestant(contestant, scenario, Audience(()), piped)
    faulthandler.cancel_dump_traceback_later()
    if run.interrupted:
        raise KeyboardInterrupt
    contestant.check_unchanged()
    with publishing(folder) as draft:
        (draft / LOG_FILE).write_bytes(log)
        _, report = write_outputs(run, draft, ignore)
        (draft / WORKFLOW_FILE).unlink()  # it repeats the report, and a sweep keeps thousands of runs
        facts = {**run_facts(run, report), "cpu_seconds": cpu_seconds and round(cpu_seconds, 3), "piped": piped}
        write_json(draft / RUN_FILE, {**read_json(draft / RUN_FILE), "facts": facts})
    if run.interrupted:  # while it was being written
        raise KeyboardInterrupt
