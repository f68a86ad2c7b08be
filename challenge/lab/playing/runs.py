"""Playing one contestant through one scenario."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, NamedTuple

from ...formats.files import Json
from ...games import game_of, open_scenario
from ...interface.game import NATURAL_ENDINGS, AnyGame, AnyRun, Scenario
from ...paths import LOG_FILE
from ...run.agent_files import DOTENV_FILE, write_files
from ...run.agents import Agent, check_game
from ...run.hosted import HostedPlayer, strategy_loader
from ...run.launch import prepare_launch
from ...run.model_log import MODEL_LOG_FILE, logging_to, model_counts
from ...run.play import play
from ...run.process import ProcessPlayer, without_secrets
from ..contestants.contestant import Contestant, as_contestant
from ..contestants.live import with_hooks
from ..contestants.registry import resolve_agent
from .imports import ImportWatch
from .observers import Audience

END_OF_FIRST_FALLBACK = "Later fallbacks are only counted."  # as both games' wrappers log it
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
    contestant = as_contestant(agent)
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


def warn_of_trouble(contestant: Contestant, trouble: str, log: bytes) -> None:
    """The warning names the line that called our caller, and holds the part of the log that has the cause."""
    text = without_secrets(log.decode("utf-8", "replace"), contestant.dotenv).partition("\n")[2]
    excerpt = "".join(text.partition(END_OF_FIRST_FALLBACK)[:2]).strip()[-LOG_EXCERPT_CHARACTERS:]
    message = f"{contestant.label}: {trouble}" + (excerpt and f"\nagent.log:\n{excerpt}")
    warnings.warn(message, AgentWarning, stacklevel=3)


def play_contestant(
    contestant: Contestant, scenario: Scenario, audience: Audience, pipe: bool = False, watch: ImportWatch | None = None
) -> Played:
    game = game_of(scenario)
    check_game(contestant.name, contestant.meant_for, game)
    if pipe or not contestant.is_strategy:
        return _play_piped(contestant, scenario, audience, watch)
    player = HostedPlayer(_loader_of(contestant, game))
    run = play(scenario, audience.watching(player), watchers=audience.watchers)
    return Played(run, player.cpu_seconds, f"# stderr of {contestant.path.name}\n".encode() + player.log.getvalue())


def _loader_of(strategy: Contestant, game: AnyGame) -> Callable[[], object]:
    if strategy.is_live:
        return lambda: with_hooks(strategy.live, game)
    return strategy_loader(strategy.path, strategy.files[strategy.entry], strategy.entry.removesuffix(".py"))


def _unpack(contestant: Contestant, folder: Path) -> Agent:
    write_files(contestant.files, folder / "agent")
    return Agent(folder / "agent" / contestant.entry, contestant.is_strategy)


@contextmanager
def runnable(contestant: Contestant) -> Iterator[Agent]:
    """The agent where it lies or, if it has settings or is an adapter, a temporary copy of it."""
    if not (contestant.settings or contestant.imported):
        yield resolve_agent(contestant.name)
        return
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as temporary:
        agent = _unpack(contestant, Path(temporary))
        if contestant.dotenv:
            shutil.copyfile(contestant.path.with_name(DOTENV_FILE), agent.folder / DOTENV_FILE)
        yield agent


def _play_piped(contestant: Contestant, scenario: Scenario, audience: Audience, watch: ImportWatch | None) -> Played:
    with tempfile.TemporaryDirectory(prefix="agent-observer-", dir=watch.folder if watch else None) as temporary:
        scratch, log_path = Path(temporary, "scratch"), Path(temporary, LOG_FILE)
        scratch.mkdir()
        launch = prepare_launch(_unpack(contestant, Path(temporary)), game_of(scenario), scratch)
        launch = logging_to(scratch, launch._replace(dotenv=contestant.dotenv))
        player = ProcessPlayer(watch.watching(launch) if watch else launch, log_path)
        before = _children_cpu_seconds()
        run = play(scenario, audience.watching(player), watchers=audience.watchers)
        cpu_seconds = None if sys.platform == "win32" else _children_cpu_seconds() - before
        run.model = run.model or model_counts(scratch)
        model_log = path.read_bytes() if (path := scratch / MODEL_LOG_FILE).exists() else b""
        return Played(
            run, cpu_seconds, log_path.read_bytes(), is_piped=True, was_killed=player.was_killed, model_log=model_log
        )


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
