"""What `compare` and `tune` share: their flags, workers, progress and log."""

from __future__ import annotations

import argparse
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..agents.contestants import find_contestant
from ..formats.errors import KitError, ignore
from ..formats.files import Json
from ..lab.comparing.results import Pair, estimate
from ..lab.comparing.suites import SUITE_GAMES
from ..lab.comparing.wording import difference_of
from ..lab.experiments import DEFAULT_LOG, append_entries, check_log, confirmation_uses, read_entries
from ..lab.playing.isolation import interrupt_calls
from ..lab.playing.runs import AgentWarning
from ..lab.store.cache import DEFAULT_CACHE
from ..run.progress import ProgressLine
from .common import parse_settings, warn

MAX_WORKERS = 1024
SUITES = {name: game.suites[name] for name, game in SUITE_GAMES.items()}
_DECIDING_FLAGS = (
    "agent",
    "set",
    "suite",
    "limit",
    "seeds",
    "judge",
    "stop_early",
    "pipe",
)  # the others change no result


def add_contest_arguments(parser: argparse.ArgumentParser, out: str) -> None:
    add = parser.add_argument
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="override a constant of --agent; repeatable")
    add("--suite", "--scenario", nargs="+", action="extend", help=f"one of {', '.join(SUITES)}; or scenarios")
    add("--limit", type=int, metavar="N", help="only the first N scenarios")
    add("--seeds", type=int, metavar="N", help="N scenarios of the suite, past its size too; or N weathers of a card")
    add("--judge", metavar="TERM", help="decide by one term of the score, such as science (total)")
    add("--stop-early", action="store_true", help="stop a comparison as soon as its verdict is clear")
    add("--workers", type=int, default=os.cpu_count() or 1, metavar="N", help="runs at a time (one for each core)")
    add("--out", type=Path, default=Path(out), help=f"for the result and the runs ({out})")
    add("--cache", type=Path, default=DEFAULT_CACHE, help=f"for scenarios and finished runs ({DEFAULT_CACHE})")
    add("--log", type=Path, default=DEFAULT_LOG, metavar="FILE", help=f"the result is added to it ({DEFAULT_LOG})")
    add("--note", default="", metavar="TEXT", help="the idea that is tried, for the log")
    add("--pipe", action="store_true", help="play strategies through the protocol too, as the platform does")
    add("--json", action="store_true", help="print one JSON object")
    add("--quiet", action="store_true", help="show no progress")


class Contest:
    def __init__(self, args: argparse.Namespace) -> None:
        if not 1 <= args.workers <= MAX_WORKERS:
            raise KitError(f"--workers must be between 1 and {MAX_WORKERS}")
        self._args, self._line, self._status = args, ProgressLine(), ""
        self.agent = find_contestant(args.agent, parse_settings(args.set), warn)
        self.suite = args.suite[0] if args.suite and len(args.suite) == 1 else args.suite
        check_log(args.log)

    @contextmanager
    def playing(self) -> Iterator[dict[str, Any]]:
        """The keywords that `compare`, `tune` and `ablate` all take."""
        args = self._args
        options = {
            "suite": self.suite,
            **{key: getattr(args, key) for key in ("limit", "seeds", "judge", "stop_early", "cache", "pipe")},
        }
        with ThreadPoolExecutor(args.workers) as executor, warnings.catch_warnings():  # a thread only waits for a run
            warnings.simplefilter("ignore", AgentWarning)  # the printed result flags such runs
            try:
                yield {**options, "executor": executor}
            except KeyboardInterrupt:
                interrupt_calls()
                print("\nfinished runs are kept, and the same command resumes", file=sys.stderr)
                raise
        if self._status:
            self._line.finish(self._status)

    def show(self, status: str) -> None:
        if not self._args.quiet:
            self._status = status
            if self._line.is_due() or sys.stderr.isatty():
                self._line.show(status)

    def show_pairs(self, term: str, pairs: Sequence[Pair], count: int) -> None:
        so_far = f"  difference {difference_of(estimate(pairs, term))}" if pairs else ""
        self.show(f"{len(pairs)}/{count} scenarios{so_far}")

    def log(self, command: str, flags: Sequence[str], entries: Sequence[Json]) -> None:
        """`flags` are the command's own that decide its result. A log that cannot be written does not cost it."""
        args = self._args
        words = [command, *(word for name in (*_DECIDING_FLAGS, *flags) for word in _words(name, getattr(args, name)))]
        try:
            append_entries(args.log, [{"command": words, "note": args.note, **entry} for entry in entries])
        except OSError as error:
            warn(f"the result is not in the log: {args.log}: {error.strerror}")

    def count_uses(self, comparison: Json) -> int:
        return confirmation_uses(read_entries(self._args.log, ignore), comparison["suite"], comparison["agent"])

    def describe_uses(self, comparison: Json) -> str:
        """Once the comparison is in the log."""
        uses = self.count_uses(comparison)
        text = (
            f"The confirmation seeds have been used {uses} time{'s' * (uses != 1)} for this agent, by {self._args.log}"
        )
        return text + ("; each use makes them more like tuning seeds." if uses > 1 else ".")


def _words(name: str, value: object) -> list[str]:
    """The words that give a flag this value."""
    flag = f"--{name.replace('_', '-')}"
    if isinstance(value, list):
        return [word for each in value for word in (flag, each)]
    return [] if value is None or value is False else [flag] if value is True else [flag, str(value)]
