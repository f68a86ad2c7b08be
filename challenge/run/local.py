"""Playing an agent through a real process and pipe, as the platform does."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Callable

from ..formats.errors import Warn, ignore
from ..games import game_of
from ..interface.game import AnyRun, Scenario
from ..paths import LOG_FILE
from .agents import Agent, warn_of_unhosted_imports
from .launch import prepare_launch
from .model_log import logging_to, model_counts
from .outputs import clear_outputs
from .play import Player, Watcher, play
from .process import DEFAULT_SETTINGS, Launch, ProcessPlayer, ProcessSettings


def play_in_subprocess(
    scenario: Scenario,
    agent: Agent,
    out: Path,
    *,
    wallclock_seconds: float | None = None,
    speed_factor: float = 1.0,
    nights: int | None = None,
    python: str = sys.executable,
    inherit_env: bool = False,
    replayed_model_log: Path | None = None,
    settings: ProcessSettings = DEFAULT_SETTINGS,
    make_player: Callable[[Launch, Path], Player] | None = None,
    watchers: Sequence[Watcher] = (),
    warn: Warn = ignore,
) -> AnyRun:
    """Play one run. `out` gets agent.log, the model's log and scratch/; `write_outputs` adds the rest.

    `make_player` gets the launch and the log's path, for a player other than the plain process.
    """
    scratch = out.resolve() / "scratch"
    scratch.mkdir(parents=True, exist_ok=True)
    warn_of_unhosted_imports(agent, warn)
    launch = prepare_launch(agent, game_of(scenario), scratch, python=python, inherit_env=inherit_env, warn=warn)
    make_player = make_player or partial(ProcessPlayer, settings=settings)
    player = make_player(logging_to(out, launch, replayed_model_log), out / LOG_FILE)
    clear_outputs(out)
    run = play(
        scenario,
        player,
        wallclock_seconds,
        watchers,
        speed_factor=speed_factor,
        nights=nights,
        survive_termination=True,
    )
    run.model = run.model or model_counts(out)
    return run
