"""Letting Ctrl-C end a run only where nothing is lost by it."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Callable, TypeVar

Result = TypeVar("Result")

_TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupts:
    """Inside this context Ctrl-C is only noted in `received`, except during `allow`.

    With `terminations`, `kill` and a closed terminal count as Ctrl-C. Otherwise they would leave an agent running.
    """

    def __init__(self, *, terminations: bool = True) -> None:
        self.received = False
        self._allowed = False
        self._signals = [signal.SIGINT, *(_TERMINATIONS if terminations else ())]
        self._restore = ExitStack()

    def __enter__(self) -> Interrupts:
        _handle(self._signals, self._receive, self._restore)
        return self

    def __exit__(self, *exception: object) -> None:
        self._restore.close()

    def allow(self, call: Callable[..., Result], *arguments: object) -> Result:
        """Make a call that Ctrl-C may cut short. An earlier Ctrl-C is raised now."""
        self._allowed = True
        try:
            if self.received:
                raise KeyboardInterrupt
            return call(*arguments)
        finally:
            self._allowed = False

    def _receive(self, number: int, frame: Any) -> None:
        self.received = True
        if self._allowed:
            self._allowed = False  # a second Ctrl-C must not cut the clearing up short
            raise KeyboardInterrupt


@contextmanager
def terminations_as_ctrl_c() -> Iterator[None]:
    """In this block `kill` and a closed terminal raise KeyboardInterrupt, so that clearing up takes place."""
    with ExitStack() as restore:
        _handle(_TERMINATIONS, signal.default_int_handler, restore)
        yield


def _handle(numbers: Iterable[int], handler: Callable[[int, Any], None], restore: ExitStack) -> None:
    if threading.current_thread() is threading.main_thread():  # no other gets signals
        for number in numbers:
            if signal.getsignal(number) not in (signal.SIG_IGN, None):  # nohup must keep working
                restore.callback(signal.signal, number, signal.signal(number, handler))
