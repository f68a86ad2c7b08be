"""Playing one contestant through one scenario."""

from __future__ import annotations

import os
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...agents.contestants import find_contestant
from ...agents.fallbacks import END_OF_FIRST_FALLBACK, fallback_cause
from ...agents.hosted import HostedPlayer
from ...agents.launch import Launch
from ...agents.playing import play_launched
from ...agents.process import ProcessPlayer, without_secrets
from ...agents.record import Agent
from ...formats.files import Json
from ...games import game_of, open_scenario
from ...interface.game import NATURAL_ENDINGS, AnyRun, Scenario
from ...paths import LOG_FILE
from ...run.model_log import MODEL_LOG_FILE
from ...run.play import Player, play
from .imports import ImportWatch
from .observers import Audience

LOG_EXCERPT_CHARACTERS = 2000


class Played(NamedTuple):
    run: AnyRun
    cpu_seconds: float | None  # a strategy's own, or a piped agent's whole process; Windows does not tell that
    log: bytes
    is_piped: bool = False
    was_killed: bool = False  # by a signal
    model_log: bytes = b""


class AgentWarning(UserWarning):
    """The agent failed or fell back, so its score is not that of its strategy."""


def play_agent(agent: object, scenario: str | Path, observers: Sequence[object] = ()) -> Json:
    """Play one run from this process, with `observers` watching; returns its score report."""
    audience = Audience(observers)
    contestant = find_contestant(agent)
    played = play_contestant(contestant, open_scenario(scenario), audience)
    run = played.run
    if run.interrupted:
        raise KeyboardInterrupt
    if trouble := describe_trouble(run.termination_reason, run.error, run.fallbacks):
        warn_of_trouble(contestant, trouble, played.log)
    return game_of(run.episode.scenario).report(run)


def describe_trouble(termination_reason: str, error: str, fallbacks: int) -> str | None:
    if termination_reason not in NATURAL_ENDINGS:
        return ": ".join(filter(None, (termination_reason, error)))
    return f"{fallbacks} fallbacks to rank 1; see its agent.log" if fallbacks else None


def warn_of_trouble(contestant: Agent, trouble: str, log: bytes) -> None:
    """The warning names the line that called our caller, and holds the part of the log that has the cause."""
    text = without_secrets(log.decode("utf-8", "replace"), contestant.dotenv).partition("\n")[2]
    excerpt = "".join(text.partition(END_OF_FIRST_FALLBACK)[:2]).strip()[-LOG_EXCERPT_CHARACTERS:]
    message = f"{contestant.label}: {trouble}" + (excerpt and f"\nagent.log:\n{excerpt}")
    warnings.warn(message, AgentWarning, stacklevel=3)


def play_contestant(
    contestant: Agent, scenario: Scenario, audience: Audience, pipe: bool = False, watch: ImportWatch | None = None
) -> Played:
    if pipe or not contestant.is_strategy:
        return _play_piped(contestant, scenario, audience, watch)
    contestant.check_plays(game_of(scenario))
    player = HostedPlayer(contestant)
    run = play(scenario, audience.watching(player), watchers=audience.watchers)
    run.fallback_cause = fallback_cause(player.log.getvalue(), {**os.environ, **contestant.dotenv})
    return Played(run, player.cpu_seconds, f"# stderr of {contestant.path.name}\n".encode() + player.log.getvalue())


def _play_piped(contestant: Agent, scenario: Scenario, audience: Audience, watch: ImportWatch | None) -> Played:
    players: list[ProcessPlayer] = []

    def make_player(launch: Launch, log_path: Path) -> Player:
        players.append(ProcessPlayer(watch.watching(launch) if watch else launch, log_path))
        return audience.watching(players[0])

    with tempfile.TemporaryDirectory(prefix="agent-observer-", dir=watch.folder if watch else None) as out:
        before = _children_cpu_seconds()
        run = play_launched(scenario, contestant, Path(out), make_player, watchers=audience.watchers)
        cpu_seconds = None if sys.platform == "win32" else _children_cpu_seconds() - before
        model_log = path.read_bytes() if (path := Path(out, MODEL_LOG_FILE)).exists() else b""
        return Played(run, cpu_seconds, Path(out, LOG_FILE).read_bytes(), True, players[0].was_killed, model_log)


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
