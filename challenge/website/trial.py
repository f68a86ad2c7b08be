"""Playing an agent for a test: with its model off, a limit on silence, and its memory measured."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import Warn, ignore
from ..game import AnyRun, Scenario
from ..games import game_of
from ..paths import LOG_FILE
from ..run.agents import Agent, entry_script
from ..run.environment import base_environment, read_dotenv
from ..run.play import Watcher, play
from ..run.process import ProcessPlayer, ProcessSettings

ANSWER_TIMEOUT_SECONDS = 60.0  # a longer silence is taken for a hang, so that nobody waits out a wall clock
STRAY_OUTPUT_SECONDS = 0.05  # how long to listen after the last answer
LOG_TAIL_LINES = 15
LOG_LINE_CHARACTERS = 300
MIN_SECRET_CHARACTERS = 8  # shorter values of .env, such as 30 or chat, are settings


@dataclass
class Trial:
    run: AnyRun
    seconds: float  # of real time
    log: str  # the agent's stderr, without the values of its keys
    stray_line: bytes  # what followed the last answer
    peak_bytes: int | None  # address space on Linux, resident memory on macOS; unknown on Windows

    @property
    def answers(self) -> int:
        return self.run.episode.answers

    def log_tail(self, marker: str = "") -> list[str]:
        """The log's last lines or, if it holds `marker`, the last that end there."""
        before, found, _ = self.log.partition(marker) if marker else (self.log, "", "")
        lines = (before + found).splitlines()[1:][-LOG_TAIL_LINES:]
        return [f"{LOG_FILE}: {line[:LOG_LINE_CHARACTERS]}" for line in lines]


class _ProbedPlayer(ProcessPlayer):
    stray_line = b""
    peak_bytes: int | None = None

    def finish(self, termination_reason: str) -> None:
        assert self._process
        with suppress(TimeoutError, EOFError):
            self.stray_line = self._channel.read_line(time.monotonic() + STRAY_OUTPUT_SECONDS)
        self.peak_bytes = _peak_address_space_bytes(self._process.pid)
        super().finish(termination_reason)

    def stop(self) -> None:
        super().stop()
        if sys.platform == "darwin":
            import resource

            self.peak_bytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss


def _peak_address_space_bytes(pid: int) -> int | None:
    with suppress(OSError):
        if peak := re.search(rb"VmPeak:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_bytes()):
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
    warn: Warn = ignore,
) -> Trial:
    """Play one run, and leave no file behind. The model is off: a test should cost nothing, and repeat."""
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as name:
        scratch = Path(name)
        entry = entry_script(agent, game_of(scenario), scratch)
        dotenv = read_dotenv(entry.parent / ".env", warn)
        settings = ProcessSettings(
            entry=entry,
            log_path=scratch / LOG_FILE,
            environment=base_environment(scratch, inherit=False),
            dotenv={**dotenv, "MODEL_PROVIDER": "deterministic"},
            python=os.path.abspath(found) if (found := shutil.which(python)) else python,
            answer_timeout_seconds=answer_timeout_seconds,
        )
        player = _ProbedPlayer(settings)
        started_at = time.monotonic()
        run = play(scenario, player, wallclock_seconds, watchers)
        seconds = time.monotonic() - started_at
        log = settings.log_path.read_text(encoding="utf-8", errors="replace")
    if run.interrupted:
        raise KeyboardInterrupt
    for variable, value in dotenv.items():
        if len(value) >= MIN_SECRET_CHARACTERS and re.search("KEY|TOKEN|SECRET|PASSWORD", variable):
            log, run.error = log.replace(value, "***"), run.error.replace(value, "***")
    return Trial(run, seconds, log, player.stray_line, player.peak_bytes)
