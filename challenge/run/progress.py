"""Progress on stderr: one line rewritten in a terminal, and a line now and then in a log."""

from __future__ import annotations

import shutil
import sys
import time
from contextlib import suppress

from ..interface.game import AnyRun

TERMINAL_INTERVAL_SECONDS = 0.1
LOG_INTERVAL_SECONDS = 5.0


class ProgressLine:
    def __init__(self) -> None:
        self._in_terminal = sys.stderr.isatty()
        self._next_at = 0.0
        self._width = 0

    def is_due(self) -> bool:
        return time.monotonic() >= self._next_at

    def show(self, text: str) -> None:
        self._next_at = time.monotonic() + (TERMINAL_INTERVAL_SECONDS if self._in_terminal else LOG_INTERVAL_SECONDS)
        if self._in_terminal:
            text = text[: shutil.get_terminal_size().columns - 1]  # a wrapped line cannot be rewritten
            _write("\r" + text.ljust(self._width))
            self._width = len(text)
        else:
            _write(text + "\n")

    def finish(self, text: str) -> None:
        self.show(text)
        if self._in_terminal:
            _write("\n")


def _write(text: str) -> None:
    with suppress(OSError):  # a closed terminal or pipe must not cost the run
        sys.stderr.write(text)
        sys.stderr.flush()


def describe_run(run: AnyRun) -> str:
    """Where a run stands. Its score leaves out what is only settled at the end."""
    standing, clock = run.episode.standing(), run.episode.clock
    label = "score before settlement" if run.episode.ending else "score so far"
    return (
        f"{standing.progress}  {label} {standing.score_so_far:,.0f}  "
        f"clock {clock.charged_seconds:.1f}/{clock.budget_seconds:g} s"
    )
