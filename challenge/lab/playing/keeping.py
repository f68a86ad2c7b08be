"""Playing a run for the cache."""

from __future__ import annotations

import copy
import faulthandler
import gc
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from ...agents.record import Agent
from ...formats.digests import digest_of
from ...formats.errors import KitError, file_error, ignore
from ...formats.files import read_json, write_json
from ...formats.folders import publishing
from ...formats.seals import seal_of
from ...games import game_of, open_scenario
from ...paths import LOG_FILE, RUN_FILE, WORKFLOW_FILE
from ...run.model_log import MODEL_LOG_FILE, failure_warning
from ...run.outputs import write_outputs
from .imports import ImportWatch
from .observers import Audience
from .runs import Played, play_contestant

COLLECTOR_THRESHOLD = 100_000  # as in the agent: snapshots are many dicts and no cycles
HUNG_AFTER_SECONDS = 5.0  # beyond the longest that the clock allows
HURRIED_SHARE = 0.75  # of the real time allowed: a run that took more was cut short, or may have hurried


def store_run(contestant: Agent, scenario_dir: Path, folder: Path, pipe: bool) -> None:
    """Play, and publish the run as `folder`. It takes over the process and its folder: use `call_isolated`."""
    gc.set_threshold(COLLECTOR_THRESHOLD)
    scenario, watch = open_scenario(scenario_dir), ImportWatch(Path.cwd())
    game = game_of(scenario)
    if contestant.is_strategy and not pipe:  # nothing else can stop a strategy that never returns
        faulthandler.dump_traceback_later(game.start(scenario).clock.longest_seconds + HUNG_AFTER_SECONDS, exit=True)
        watch.watch_here()
    played = play_contestant(contestant, scenario, Audience(()), pipe, watch)
    faulthandler.cancel_dump_traceback_later()
    for path, source in contestant.imported.items():
        if path.read_bytes() != source:
            raise file_error(path, None, "changed during the comparison; run the command again")
    _publish(played, folder, watch.digests(keyed=contestant.origins.values()))


def store_live_run(contestant: Agent, scenario_dir: Path, folder: Path) -> None:
    """The same for a function or an object, in this process. An object is copied, so that no run teaches the next."""
    try:
        fresh = contestant.live if isinstance(contestant.live, ModuleType) else copy.deepcopy(contestant.live)
    except TypeError as error:
        raise KitError(f"{contestant.name} cannot be copied for each run ({error}); give its class instead") from None
    _publish(play_contestant(replace(contestant, live=fresh), open_scenario(scenario_dir), Audience(())), folder, {})


def _publish(played: Played, folder: Path, imports: dict[str, str]) -> None:
    run = played.run
    if run.interrupted:
        raise KeyboardInterrupt
    with publishing(folder) as draft:
        (draft / LOG_FILE).write_bytes(played.log)
        if played.model_log:
            (draft / MODEL_LOG_FILE).write_bytes(played.model_log)
        report = write_outputs(run, draft, ignore)
        (draft / WORKFLOW_FILE).unlink()  # it repeats the report, and a sweep keeps thousands of runs
        facts = {
            **game_of(run.episode.scenario).facts(run, report),
            "termination_reason": run.termination_reason,
            "error": run.error,
            "trace_sha256": digest_of(run.episode.trace()),
            "model": run.model,
            "cpu_seconds": played.cpu_seconds and round(played.cpu_seconds, 3),
            "piped": played.is_piped,
            "imports": imports,
            "files": {name: digest for name, digest in seal_of(draft).items() if name != RUN_FILE},
            "is_repeatable": _is_repeatable(played),
        }
        write_json(draft / RUN_FILE, {**read_json(draft / RUN_FILE), "facts": facts})
    if run.interrupted:  # while it was being written
        raise KeyboardInterrupt


def _is_repeatable(played: Played) -> bool:
    """Not if its result may be due to the machine, to a model's server, or to a module that is not installed yet."""
    clock = played.run.episode.clock
    return not (
        played.was_killed
        or clock.real_seconds() > HURRIED_SHARE * clock.longest_seconds
        or failure_warning(played.run.model)
        or b"ModuleNotFoundError" in played.log
    )
