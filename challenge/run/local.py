"""Playing an agent through a real process and pipe, as the platform does."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import Warn, ignore
from ..game import AnyRun, Scenario
from ..games import game_of
from ..paths import LOG_FILE
from .agents import Agent, entry_script
from .environment import base_environment, read_dotenv
from .outputs import clear_outputs
from .play import Watcher, play
from .process import ProcessPlayer, ProcessSettings


def play_in_subprocess(
    scenario: Scenario,
    agent: Agent,
    out: Path,
    *,
    wallclock_seconds: float | None = None,
    python: str = sys.executable,
    init_timeout_seconds: float = 30.0,
    inherit_env: bool = False,
    show_stderr: bool = False,
    watchers: Sequence[Watcher] = (),
    warn: Warn = ignore,
) -> AnyRun:
    """Play one run. `out` gets agent.log and scratch/; `write_outputs` adds the rest."""
    scratch = out.resolve() / "scratch"
    scratch.mkdir(parents=True, exist_ok=True)
    entry = entry_script(agent, game_of(scenario), scratch)
    settings = ProcessSettings(
        entry=entry,
        log_path=out / LOG_FILE,
        environment=base_environment(scratch, inherit=inherit_env),
        dotenv=read_dotenv(entry.parent / ".env", warn),
        python=python,
        init_timeout_seconds=init_timeout_seconds,
        show_stderr=show_stderr,
    )
    clear_outputs(out)
    return play(scenario, ProcessPlayer(settings), wallclock_seconds, watchers, survive_termination=True)
