"""An agent in its own process."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ..errors import quote
from ..files import MIB, Json
from ..games.tiles.rules.responses import AgentError, parse_response
from ..games.tiles.rules.snapshots import Publisher
from ..games.tiles.rules.wire import Wire
from .channels import MAX_LINE_BYTES, READ_BYTES, open_channel
from .environment import run_variables
from .interrupts import Interrupts

MAX_LOG_BYTES = 8 * MIB
HAS_SPARE_CORE = (os.cpu_count() or 1) > 1
EXIT_GRACE_SECONDS = 1.0  # for a dying agent's last lines and exit status


@dataclass
class ProcessSettings:
    entry: Path
    log_path: Path
    environment: dict[str, str]
    dotenv: dict[str, str] = field(default_factory=dict)
    python: str = sys.executable
    init_timeout_seconds: float = 30.0
    show_stderr: bool = False


class ProcessPlayer:
    """A `Player` that speaks the protocol through a real pipe."""

    def __init__(self, settings: ProcessSettings) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None
        self._log_keeper: threading.Thread | None = None

    def start(self, publisher: Publisher, wallclock_seconds: float) -> None:
        self._publisher, self._wire = publisher, Wire(publisher)
        with Interrupts() as interrupts:  # until `stop` knows of the process
            self._spawn(run_variables(publisher, wallclock_seconds))
        if interrupts.received:
            raise KeyboardInterrupt
        line, timeout_seconds = self._wire.initialize_line(), self._settings.init_timeout_seconds
        try:
            self._channel.write(line, time.monotonic() + timeout_seconds)
        except TimeoutError:
            raise AgentError(f"the agent did not read initialize within {timeout_seconds:g} s") from None
        except EOFError:
            raise self._exit_error() from None
        self._channel.widen()

    def respond(self, sequence: int, timeout_seconds: float) -> Json | None:
        deadline, channel = time.monotonic() + timeout_seconds, self._channel

        def check_early_answer() -> None:
            if line := channel.peek_line():
                self._parse(line, sequence)

        try:
            channel.write(self._wire.request_line(sequence), deadline, on_stall=check_early_answer)
            if HAS_SPARE_CORE:
                self._wire.work_ahead(lambda: channel.has_output() or time.monotonic() >= deadline)
            return self._parse(channel.read_line(deadline), sequence)
        except TimeoutError:
            return None
        except EOFError:
            check_early_answer()
            raise self._exit_error() from None

    def stop(self) -> None:
        """End the agent and all its children, without grace."""
        if not self._process:
            return
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True, check=False)
        else:
            with suppress(ProcessLookupError, PermissionError):  # macOS gives the second for a group of zombies
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._channel.close()
        if self._log_keeper:
            self._log_keeper.join(EXIT_GRACE_SECONDS)

    def _spawn(self, variables: dict[str, str]) -> None:
        settings = self._settings
        settings.log_path.write_text(f"# stderr of {settings.entry.name}\n", encoding="utf-8", errors="replace")
        try:
            process = subprocess.Popen(
                [settings.python, "-B", str(settings.entry)],
                bufsize=0,
                cwd=settings.entry.parent,
                env={**settings.environment, **variables, **settings.dotenv},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if settings.show_stderr else subprocess.PIPE,
                start_new_session=True,  # Windows ignores this; taskkill follows the tree there
            )
        except OSError as error:
            raise AgentError(f"{settings.python} could not be started ({error.strerror}); check --python") from None
        except UnicodeEncodeError:
            raise AgentError("this locale cannot pass on a value of .env; set LANG to a UTF-8 locale") from None
        self._process, self._channel = process, open_channel(process)
        if process.stderr:
            self._log_keeper = threading.Thread(target=_keep_log, args=(process.stderr, settings.log_path), daemon=True)
            self._log_keeper.start()

    def _parse(self, line: bytes, sequence: int) -> Json:
        if len(line) > MAX_LINE_BYTES:
            raise AgentError(f"the answer to request {sequence} is longer than 1 MiB: {quote(line[:200]).lstrip('b')}")
        return parse_response(line, sequence, self._publisher.accepted_protocol_versions)

    def _exit_error(self) -> AgentError:
        assert self._process
        try:
            what = f"exited with status {self._process.wait(EXIT_GRACE_SECONDS)}"
        except subprocess.TimeoutExpired:
            what = "closed its stdin or stdout"
        return AgentError(f"the agent {what} before the survey ended")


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
