"""Playing an agent from its launch: through a real process and pipe, as the platform does."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any, Callable

from ..games import game_of
from ..interface.game import AnyRun, Scenario
from ..paths import LOG_FILE
from ..run.model_log import model_counts
from ..run.outputs import clear_outputs
from ..run.play import Player, play
from .fallbacks import fallback_cause
from .launch import Launch, logging_to, prepare_launch
from .process import ProcessPlayer
from .record import Agent

SCRATCH_DIR = "scratch"  # the agent's home and temporary folder


def play_launched(
    scenario: Scenario,
    agent: Agent,
    out: Path,
    make_player: Callable[[Launch, Path], Player] = ProcessPlayer,
    *,
    python: str = sys.executable,
    inherit_env: bool = False,
    replayed_model_log: Path | None = None,
    **options: Any,
) -> AnyRun:
    """Play one run with the `options` of `play`. `make_player` gets the launch and the log's path.

    `out` gets agent.log, the model's log and scratch/; `write_outputs` adds the rest.
    """
    agent.check_plays(game_of(scenario))
    scratch = out.resolve() / SCRATCH_DIR
    scratch.mkdir(parents=True, exist_ok=True)
    launch = logging_to(out, prepare_launch(agent, scratch, python, inherit_env), replayed_model_log)
    player = make_player(launch, out / LOG_FILE)
    clear_outputs(out)
    run = play(scenario, player, **options)
    run.model = run.model or model_counts(out)
    if run.fallbacks and (out / LOG_FILE).is_file():
        run.fallback_cause = fallback_cause((out / LOG_FILE).read_bytes(), {**launch.environment, **launch.dotenv})
    return run
