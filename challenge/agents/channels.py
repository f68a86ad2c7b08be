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

from ..formats.files import MIB

MAX_LINE_BYTES = MIB  # a real response is 300 bytes; a longer line is returned unfinished
PIPE_BYTES = MIB  # a whole snapshot fits, so the writer seldom waits
READ_BYTES = 1 << 16
POLL_SECONDS = 0.2  # how soon Ctrl-C is noticed, and a process that died while its child keeps the pipe open
PEEK_SECONDS = 0.01  # for a thread to hand over what is already in the pipe
F_SETPIPE_SZ = 1031  # Linux; Python 3.9 does not name it


def _nothing() -> None:
    pass


class Channel:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self._process, self._stdin, self._stdout = process, process.stdin, process.stdout
        self._unread = bytearray()

    def write(self, message: bytes, deadline: float, on_stall: Callable[[], None] = _nothing) -> None:
        """`on_stall` is called now and then while the other end does not read."""
        raise NotImplementedError

    def read_line(self, deadline: float) -> bytes:
        line = self._next_line(deadline)
        del self._unread[: len(line)]
        return line

    def peek_line(self) -> bytes:
        """The line that `read_line` would return without waiting; empty if there is none."""
        try:
            return self._next_line(time.monotonic() + PEEK_SECONDS)
        except (TimeoutError, EOFError):
            return b""

    def has_output(self) -> bool:
        raise NotImplementedError

    def widen(self) -> None:
        """Let the pipe hold a whole snapshot. It would also hide an agent that never reads a small `initialize`."""
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):
                fcntl.fcntl(self._stdin, F_SETPIPE_SZ, PIPE_BYTES)

    def end_input(self) -> None:
        self._stdin.close()

    def drain(self, deadline: float) -> None:
        """Drop all output until its end, so that a full pipe cannot keep the process from exiting."""
        while time.monotonic() < deadline and self._read_some(deadline):
            pass

    def close(self) -> None:
        """Call this once the process has ended."""
        self._stdin.close()
        self._stdout.close()

    def _read_some(self, deadline: float) -> bytes:
        raise NotImplementedError

    def _next_line(self, deadline: float) -> bytes:
        searched = 0
        while not (end := self._unread.find(b"\n", searched) + 1) and len(self._unread) <= MAX_LINE_BYTES:
            searched = len(self._unread)
            if chunk := self._read_some(deadline):
                self._unread += chunk
            elif self._unread:
                break
            else:
                raise EOFError
        return bytes(self._unread[: end or None])

    def _wait_until(
        self, is_ready: Callable[[float], object], deadline: float, on_stall: Callable[[], None] = _nothing
    ) -> None:
        exited = False
        while not is_ready(max(0.0, min(deadline - time.monotonic(), POLL_SECONDS))):
            if exited:
                raise EOFError
            if time.monotonic() >= deadline:
                raise TimeoutError
            on_stall()
            exited = self._process.poll() is not None


class PollingChannel(Channel):
    """For Linux and macOS. It spares each exchange two thread switches, a fifth of a season's run."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(process)
        os.set_blocking(self._stdin.fileno(), False)

    def write(self, message: bytes, deadline: float, on_stall: Callable[[], None] = _nothing) -> None:
        unsent = memoryview(message)
        while unsent:
            try:
                unsent = unsent[os.write(self._stdin.fileno(), unsent) :]
            except BlockingIOError:
                self._wait_until(lambda seconds: select.select((), (self._stdin,), (), seconds)[1], deadline, on_stall)
            except BrokenPipeError:
                raise EOFError from None

    def has_output(self) -> bool:
        return bool(self._unread or select.select((self._stdout,), (), (), 0)[0])

    def _read_some(self, deadline: float) -> bytes:
        self._wait_until(lambda seconds: select.select((self._stdout,), (), (), seconds)[0], deadline)
        return os.read(self._stdout.fileno(), READ_BYTES)


class _Worker:
    """A thread that makes one blocking call at a time."""

    def __init__(self) -> None:
        self.returned = threading.Event()
        self._result: bytes | None = None  # None: the pipe broke
        self._busy = False
        self._calls: queue.SimpleQueue[Callable[[], bytes] | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._make_calls, daemon=True)
        self._thread.start()

    def begin(self, call: Callable[[], bytes]) -> None:
        """Start the call, unless the last one's result is still to be taken."""
        if not self._busy:
            self._busy = True
            self._calls.put(call)

    def take_result(self) -> bytes:
        self._busy = False
        self.returned.clear()
        if self._result is None:
            raise EOFError
        return self._result

    def end(self) -> None:
        self._calls.put(None)
        self._thread.join(POLL_SECONDS)

    def _make_calls(self) -> None:
        while call := self._calls.get():
            try:
                self._result = call()
            except (OSError, ValueError):
                self._result = None
            self.returned.set()


class ThreadedChannel(Channel):
    """For Windows, which cannot poll a pipe: a thread for each direction makes the blocking calls."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        super().__init__(process)
        self._writer, self._reader = _Worker(), _Worker()

    def write(self, message: bytes, deadline: float, on_stall: Callable[[], None] = _nothing) -> None:
        self._writer.begin(lambda: _write_all(self._stdin, message))
        self._wait_until(self._writer.returned.wait, deadline, on_stall)
        self._writer.take_result()

    def has_output(self) -> bool:
        return True  # the reader cannot tell us while this thread computes, so assume that it has

    def close(self) -> None:
        self._writer.end()
        self._reader.end()
        super().close()

    def _read_some(self, deadline: float) -> bytes:
        self._reader.begin(lambda: os.read(self._stdout.fileno(), READ_BYTES))
        self._wait_until(self._reader.returned.wait, deadline)
        return self._reader.take_result()


def _write_all(pipe: IO[bytes], message: bytes) -> bytes:
    unsent = memoryview(message)
    while unsent:
        unsent = unsent[os.write(pipe.fileno(), unsent) :]
    return b""


def open_channel(process: subprocess.Popen[bytes]) -> Channel:
    threaded = sys.platform == "win32" or os.environ.get("SAC_TRANSPORT") == "threads"
    return ThreadedChannel(process) if threaded else PollingChannel(process)
