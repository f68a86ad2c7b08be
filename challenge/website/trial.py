"""Playing an agent for a test: with its model off, a limit on silence, and its memory measured."""

from __future__ import annotations

import re
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from ..agents.environment import NO_MODEL
from ..agents.fallbacks import END_OF_FIRST_FALLBACK
from ..agents.launch import COPY_DIR, Launch
from ..agents.playing import SCRATCH_DIR, play_launched
from ..agents.process import ProcessPlayer, ProcessSettings
from ..agents.record import Agent
from ..formats.errors import Warn
from ..formats.files import Json
from ..games import GAMES, game_of
from ..interface.game import AnyGame, AnyRun, Scenario
from ..interface.responses import NotAResponse
from ..paths import LOG_FILE
from ..run.play import Watcher

ANSWER_TIMEOUT_SECONDS = 60.0  # a longer silence is taken for a hang, so that nobody waits out a wall clock
STRAY_OUTPUT_SECONDS = 0.05  # how long to listen after the last answer
GRACE_SECONDS = 2.0  # a test does not depend on what an agent does after `finish`
LOG_TAIL_LINES = 15
LOG_LINE_CHARACTERS = 300
MIN_SECRET_CHARACTERS = 8  # shorter values of .env, such as 30 or chat, are settings


@dataclass
class Trial:
    run: AnyRun
    seconds: float  # of real time
    log: str  # the agent's stderr, without the values of its keys
    has_spoken: bool  # whether it wrote a line to stdout
    has_chattered: bool  # whether one was no JSON object
    stray_line: bytes  # what followed the last answer
    peak_bytes: int | None  # resident memory, or address space where the platform counted that; unknown on Windows

    @property
    def answers(self) -> int:
        return self.run.episode.answers

    def log_tail(self) -> list[str]:
        """The log's last lines; if the agent did no worse than fall back, those that explain the first time."""
        before, found, _ = (self.log, "", "") if self.run.error else self.log.partition(END_OF_FIRST_FALLBACK)
        lines = (before + found).splitlines()[1:][-LOG_TAIL_LINES:]
        return [f"{LOG_FILE}: {line[:LOG_LINE_CHARACTERS]}" for line in lines]


class _ProbedPlayer(ProcessPlayer):
    has_spoken = has_chattered = False
    stray_line = b""
    peak_bytes: int | None = None

    def _parse(self, line: bytes) -> Json:
        self.has_spoken = True
        try:
            return super()._parse(line)
        except NotAResponse:
            self.has_chattered = True
            raise

    def finish(self, termination_reason: str) -> None:
        assert self._process
        with suppress(TimeoutError, EOFError):
            self.stray_line = self._channel.read_line(time.monotonic() + STRAY_OUTPUT_SECONDS)
        self.peak_bytes = _peak_bytes(self._process.pid, game_of(self._episode.scenario).is_on_website)
        super().finish(termination_reason)

    def stop(self) -> None:
        super().stop()
        if sys.platform == "darwin":
            import resource

            self.peak_bytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def _peak_bytes(pid: int, resident: bool) -> int | None:
    """Today's platform limits a container's memory. The earlier one limited address space."""
    key = b"VmHWM" if resident else b"VmPeak"
    with suppress(OSError):
        if peak := re.search(key + rb":\s*(\d+) kB", Path(f"/proc/{pid}/status").read_bytes()):
            return int(peak[1]) * 1024
    return None


def play_trial(
    scenario: Scenario,
    agent: Agent,
    *,
    python: str = sys.executable,
    wallclock_seconds: float | None = None,
    answer_timeout_seconds: float = ANSWER_TIMEOUT_SECONDS,
    watchers: Sequence[Watcher] = (),
) -> Trial:
    """Play one run, and leave no file behind. The model is off: a test should cost nothing, and repeat."""
    settings = ProcessSettings(answer_timeout_seconds=answer_timeout_seconds, grace_seconds=GRACE_SECONDS)
    players: list[_ProbedPlayer] = []

    def make_player(launch: Launch, log_path: Path) -> _ProbedPlayer:
        players.append(_ProbedPlayer(launch._replace(dotenv={**launch.dotenv, **NO_MODEL}), log_path, settings))
        return players[0]

    with tempfile.TemporaryDirectory(prefix="agent-observer-") as name:
        out, started_at = Path(name).resolve(), time.monotonic()
        run = play_launched(
            scenario, agent, out, make_player, python=python, wallclock_seconds=wallclock_seconds, watchers=watchers
        )
        seconds, (player,) = time.monotonic() - started_at, players
        log = (out / LOG_FILE).read_text(encoding="utf-8", errors="replace")
    if not agent.is_strategy:
        log = log.replace(str(out / SCRATCH_DIR / COPY_DIR), str(agent.folder))
    if run.interrupted:
        raise KeyboardInterrupt
    for variable, value in agent.dotenv.items():
        if len(value) >= MIN_SECRET_CHARACTERS and re.search("KEY|TOKEN|SECRET|PASSWORD", variable):
            log, run.error = log.replace(value, "***"), run.error.replace(value, "***")
    return Trial(run, seconds, log, player.has_spoken, player.has_chattered, player.stray_line, player.peak_bytes)


def try_games(agent: Agent, play_game: Callable[[AnyGame], Trial], warn: Warn) -> dict[AnyGame, Trial]:
    """A trial of each game that the agent plays, or of every game if it plays none.

    It plays those for which it has a strategy file, and those in which it gives a valid answer.
    """
    meant = agent.games
    trials = {game: play_game(game) for game in (meant if agent.is_wrapped or agent.meant_for else GAMES.values())}
    played = {game: trial for game, trial in trials.items() if game in meant or trial.answers} or trials
    for game in GAMES.values():
        if game.is_on_website and game not in played:
            cause = trials[game].run.error if game in trials else f"it has no {game.wrapper.strategy_name}"
            warn(f"the website cannot run this agent, since it does not play {game.name}: {cause or 'it is silent'}")
    return played
