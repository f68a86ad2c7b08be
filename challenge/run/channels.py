"""Lines to and from a process, with deadlines on `time.monotonic()`.

Both channels raise TimeoutError at the deadline and EOFError when the other end has gone.
"""

from __future__ import annotations

import os
import queue
import select
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO, Callable

from ..files import MIB

MAX_LINE_BYTES = MIB  # a real response is 300 bytes; a longer line is returned unfinished
PIPE_BYTES = MIB  # a whole snapshot fits, so the writer seldom waits
READ_BYTES = 1 << 16
POLL_SECONDS = 0.2  # how soon Ctrl-C is noticed, and a process that died while its child keeps the pipe open
F_SETPIPE_SZ = 1031  # Linux; Python 3.9 does not name it


class Channel:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._process, self._stdin, self._stdout = process, process.stdin, process.stdout
        self._unread = bytearray()

    def write(self, message: bytes, deadline: float) -> None:
        raise NotImplementedError

    def read_line(self, deadline: float) -> bytes:
        searched = 0
        while not (end := self._unread.find(b"\n", searched) + 1) and len(self._unread) <= MAX_LINE_BYTES:
            searched = len(self._unread)
            if chunk := self._read_some(deadline):
                self._unread += chunk
            elif self._unread:
                break
            else:
                raise EOFError
        line = bytes(self._unread[: end or None])
        del self._unread[: len(line)]
        return line

    def close(self) -> None:
        """Call this once the process has ended."""
        self._stdin.close()
        self._stdout.close()

    def _read_some(self, deadline: float) -> bytes:
        raise NotImplementedError

    def _wait_until(self, is_ready: Callable[[float], object], deadline: float) -> None:
        exited = False
        while not is_ready(max(0.0, min(deadline - time.monotonic(), POLL_SECONDS))):
            if exited:
                raise EOFError
            if time.monotonic() >= deadline:
                raise TimeoutError
            exited = self._process.poll() is not None


class PollingChannel(Channel):
    """For Linux and macOS. It spares each exchange two thread switches, a fifth of a season's run."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(process)
        os.set_blocking(self._stdin.fileno(), False)
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(self._stdin, F_SETPIPE_SZ, PIPE_BYTES)

    def write(self, message: bytes, deadline: float) -> None:
        unsent = memoryview(message)
        while unsent:
            try:
                unsent = unsent[os.write(self._stdin.fileno(), unsent) :]
            except BlockingIOError:
                self._wait_until(lambda seconds: select.select((), (self._stdin,), (), seconds)[1], deadline)
            except BrokenPipeError:
                raise EOFError from None

    def _read_some(self, deadline: float) -> bytes:
        self._wait_until(lambda seconds: select.select((self._stdout,), (), (), seconds)[0], deadline)
        return os.read(self._stdout.fileno(), READ_BYTES)


class ThreadedChannel(Channel):
    """For Windows, which cannot poll a pipe: a thread makes each blocking call."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(process)
        self._calls: queue.SimpleQueue[Callable[[], bytes] | None] = queue.SimpleQueue()
        self._returned = threading.Event()
        self._result: bytes | None = None  # None: the pipe broke
        self._thread = threading.Thread(target=self._make_calls, daemon=True)
        self._thread.start()

    def write(self, message: bytes, deadline: float) -> None:
        self._call(lambda: _write_all(self._stdin, message), deadline)

    def close(self) -> None:
        self._calls.put(None)
        self._thread.join(POLL_SECONDS)
        super().close()

    def _read_some(self, deadline: float) -> bytes:
        return self._call(lambda: os.read(self._stdout.fileno(), READ_BYTES), deadline)

    def _call(self, call: Callable[[], bytes], deadline: float) -> bytes:
        self._returned.clear()
        self._calls.put(call)
        self._wait_until(self._returned.wait, deadline)
        if self._result is None:
            raise EOFError
        return self._result

    def _make_calls(self) -> None:
        while call := self._calls.get():
            try:
                self._result = call()
            except (OSError, ValueError):
                self._result = None
            self._returned.set()


def _write_all(pipe: IO[bytes], message: bytes) -> bytes:
    unsent = memoryview(message)
    while unsent:
        unsent = unsent[os.write(pipe.fileno(), unsent) :]
    return b""


def open_channel(process: subprocess.Popen[bytes]) -> Channel:
    threaded = sys.platform == "win32" or os.environ.get("SAC_TRANSPORT") == "threads"
    return ThreadedChannel(process) if threaded else PollingChannel(process)
