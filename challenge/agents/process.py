"""An agent in its own process."""

from __future__ import annotations

import math
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from ..formats.errors import AgentError
from ..formats.files import MIB, Json
from ..interface.game import AnyEpisode
from ..interface.responses import refusal
from ..run.interrupts import Interrupts
from .channels import READ_BYTES, open_channel
from .cpu import FamilyMeter
from .environment import run_variables
from .launch import Launch

MAX_LOG_BYTES = 8 * MIB
HAS_SPARE_CORE = (os.cpu_count() or 1) > 1
EXIT_GRACE_SECONDS = 1.0  # for a dying agent's last lines and exit status
MAX_LAST_LINE_CHARACTERS = 300
SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
SHELL_SIGNAL_STATUSES = range(129, 160)  # a shell's status is 128 and the signal that ended its command
TASKKILL_SECONDS = 10.0
CREATE_NEW_PROCESS_GROUP = 0x200  # Windows: the console's Ctrl-C then reaches us, and not the agent


class ProcessSettings(NamedTuple):
    init_timeout_seconds: float = 30.0
    answer_timeout_seconds: float = math.inf  # a longer silence ends the run as if its time were up
    grace_seconds: float = 30.0  # for the agent to exit after `finish`
    show_stderr: bool = False


DEFAULT_SETTINGS = ProcessSettings()


class ProcessPlayer:
    """A `Player` that speaks the protocol through a real pipe."""

    def __init__(self, launch: Launch, log_path: Path, settings: ProcessSettings = DEFAULT_SETTINGS) -> None:
        self._launch, self._log_path, self._settings = launch, log_path, settings
        self._process: subprocess.Popen[bytes] | None = None
        self._log_keeper: threading.Thread | None = None
        self._is_at_work = False  # on a request, when the time ran out
        self.was_killed = False  # by a signal that was not ours

    def start(self, episode: AnyEpisode) -> None:
        self._episode = episode
        with Interrupts() as interrupts:  # until `stop` knows of the process
            self._spawn(run_variables(episode))
        if interrupts.received:
            raise KeyboardInterrupt
        line, timeout_seconds = episode.initialize_line(), self._settings.init_timeout_seconds
        try:
            self._channel.write(line, time.monotonic() + timeout_seconds)
        except TimeoutError:
            raise AgentError(f"the agent did not read initialize within {timeout_seconds:g} s") from None
        except EOFError:
            raise self._exit_error() from None
        self._channel.widen()

    def read_cpu_seconds(self) -> float | None:
        return self._meter.read()

    def respond(self) -> Json | None:
        return self.ask(self._episode.request_line())

    def ask(self, request: bytes) -> Json | None:
        episode, channel = self._episode, self._channel
        silent_until = time.monotonic() + self._settings.answer_timeout_seconds

        def deadline() -> float:
            now = time.monotonic()
            if not (seconds := episode.clock.patience_seconds()) or now >= silent_until:
                raise TimeoutError
            return min(now + seconds, silent_until)

        def check_early_answer() -> None:
            if line := channel.peek_line():
                self._parse(line)

        def on_stall() -> None:
            check_early_answer()
            deadline()

        try:
            with episode.clock.turn():
                channel.write(request, silent_until, on_stall)
                if HAS_SPARE_CORE:
                    episode.work_ahead(lambda: channel.has_output() or not episode.clock.patience_seconds())
                line = b""
                while not line:
                    until = deadline()
                    with suppress(TimeoutError):  # the clock may have charged less than the time that has passed
                        line = channel.read_line(until)
        except TimeoutError:
            self._is_at_work = True
            return None
        except EOFError:
            check_early_answer()
            raise self._exit_error() from None
        return self._parse(line)

    def finish(self, termination_reason: str) -> None:
        """Send `finish`, close the agent's stdin, and give it the grace to exit. One still at work gets none."""
        assert self._process
        grace_seconds = self._settings.grace_seconds
        payload = self._episode.finish_payload(termination_reason, grace_seconds)
        if payload is None or self._is_at_work:
            return
        deadline = time.monotonic() + grace_seconds
        with suppress(TimeoutError, EOFError, subprocess.TimeoutExpired):
            self._channel.write(self._episode.line("finish", payload=payload), deadline)
            self._channel.end_input()
            self._channel.drain(deadline)
            self._process.wait(max(0.0, deadline - time.monotonic()))

    def stop(self) -> None:
        """End the agent and all its children, without grace."""
        if not self._process:
            return
        if sys.platform == "win32":
            with suppress(OSError, subprocess.TimeoutExpired):
                command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(command, capture_output=True, check=False, timeout=TASKKILL_SECONDS)
        else:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()  # in case that failed, or the wait would never end
        self._process.wait()
        self._channel.close()
        if self._log_keeper:
            self._log_keeper.join(EXIT_GRACE_SECONDS)

    def _spawn(self, variables: dict[str, str]) -> None:
        launch = self._launch
        program, name = launch.command[0], Path(launch.command[-1]).name
        self._log_path.write_text(f"# stderr of {name}\n", encoding="utf-8", errors="replace")
        try:
            process = subprocess.Popen(
                launch.command,
                bufsize=0,
                cwd=launch.folder,
                env={**launch.environment, **variables, **launch.dotenv},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if self._settings.show_stderr else subprocess.PIPE,
                start_new_session=True,  # Windows ignores this; taskkill follows the tree there
                creationflags=CREATE_NEW_PROCESS_GROUP if sys.platform == "win32" else 0,
            )
        except OSError as error:
            raise AgentError(
                f"{program} could not be started ({error.strerror}); check the command, or --python"
            ) from None
        except UnicodeEncodeError:
            raise AgentError("this locale cannot pass on a value of .env; set LANG to a UTF-8 locale") from None
        self._process, self._channel = process, open_channel(process)
        self._meter = FamilyMeter(process.pid)
        if process.stderr:
            self._log_keeper = threading.Thread(target=_keep_log, args=(process.stderr, self._log_path), daemon=True)
            self._log_keeper.start()

    def _parse(self, line: bytes) -> Json:
        if len(line) > (limit := self._episode.max_response_bytes):
            size = f"{limit // MIB} MiB" if limit % MIB == 0 else f"{limit:,} bytes"
            raise refusal(line[:200], self._episode.sequence, f"is longer than {size}")
        return self._episode.parse_response(line)

    def _exit_error(self) -> AgentError:
        assert self._process
        try:
            status = self._process.wait(EXIT_GRACE_SECONDS)
            what, self.was_killed = f"exited with status {status}", status < 0 or status in SHELL_SIGNAL_STATUSES
        except subprocess.TimeoutExpired:
            what = "closed its stdin or stdout"
        return AgentError(f"the agent {what} before the survey ended{self._last_words()}")

    def _last_words(self) -> str:
        """The log's last line, which after a traceback names the exception. Reports are shared, so it loses any key."""
        if not self._log_keeper:
            return ""
        self._log_keeper.join(EXIT_GRACE_SECONDS)
        lines = self._log_path.read_text(encoding="utf-8", errors="replace").strip().splitlines()[1:]
        if not lines:
            return ""
        line = without_secrets(lines[-1].strip(), {**self._launch.environment, **self._launch.dotenv})
        return f"; its log ends with: {line[:MAX_LAST_LINE_CHARACTERS]}"


def without_secrets(text: str, variables: dict[str, str]) -> str:
    for name, value in variables.items():
        if value and SECRET_NAME.search(name):
            text = text.replace(value, f"[{name}]")
    return text


def _keep_log(stderr: IO[bytes], log_path: Path) -> None:
    """Copy stderr to the log up to its cap, and go on draining it so that the agent never blocks."""
    room_bytes = MAX_LOG_BYTES
    with stderr:
        while chunk := stderr.read(READ_BYTES):
            if room_bytes > 0:
                cut = b"\n[the log is cut here, at 8 MiB]\n" if len(chunk) >= room_bytes else b""
                with suppress(OSError), log_path.open("ab") as log:
                    log.write(chunk[:room_bytes] + cut)
                room_bytes -= len(chunk)
