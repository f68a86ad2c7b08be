"""The command line. Each command is a module with `add_arguments(parser)` and `execute(args)`."""

from __future__ import annotations

import argparse
import errno
import gc
import importlib
import io
import os
import sys
import tempfile
from collections.abc import Sequence
from typing import NoReturn

from ..formats.errors import KitError
from ..run.interrupts import terminations_as_ctrl_c
from .common import EXIT_INTERRUPTED, program_name, warn

# Commands make millions of objects and hardly a cycle. At the default of 700 the collector keeps searching them.
COLLECTOR_THRESHOLD = 100_000
EXIT_BROKEN_PIPE = 141  # as the shells report it

COMMANDS = {
    "run": "play an agent through a scenario, and score it",
    "score": "score a run's trace",
    "make-scenario": "generate a scenario from a seed",
    "compare": "tell whether one agent is better than another, and why",
    "tune": "search for the best values of an agent's constants, or switch its parts off",
    "log": "list the results of compare and tune",
    "inspect": "audit one run: its points, penalties, nights and tiles",
    "explain": "ask the agent again about one decision of a run, and show its candidates",
    "export": "write a run as JSON Lines, with a record for each decision",
    "read-notes": "show what the agent reads in duty logs",
    "replay": "make the replay page of a run",
    "check": "test an agent in named steps before you submit it",
    "init": "write an agent folder to edit",
    "pack": "zip an agent folder for the website",
    "submit": "upload an agent or a decisions.csv by the route that the website has retired",
    "hindsight": "plan a scenario with the whole weather known, and bound any score",
    "fetch": "list or download the website's tile scenarios",
}


class _StoreLast(argparse.Action):
    """What argparse does by default, but a flag that is given twice gets a warning."""

    was_given = False

    def __call__(self, parser: object, namespace: argparse.Namespace, values: object, flag: str | None = None) -> None:
        if self.was_given:
            warn(f"{flag} is given more than once; the last one is used")
        self.was_given = True
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message}; see {self.prog} --help\n")


def main(argv: Sequence[str] | None = None) -> int:
    """`agent-observer COMMAND ...`; returns the exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(
        prog=program_name(),
        usage="%(prog)s COMMAND [--help] ...",
        epilog="commands:\n" + "\n".join(f"  {name:<15}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the commands below")
    command = parser.parse_args(words[:1]).command
    return run_command(command, words[1:], f"{parser.prog} {command}")


def run_command(command: str, argv: Sequence[str] | None = None, prog: str | None = None) -> int:
    gc.set_threshold(COLLECTOR_THRESHOLD)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has a code page that lacks most characters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        name = f".{command.replace('-', '_')}"
        module = importlib.import_module(name, __name__)  # only this one: start-up counts
        parser = _Parser(prog=prog, description=COMMANDS[command])
        parser.register("action", None, _StoreLast)
        module.add_arguments(parser)
        with terminations_as_ctrl_c():
            status = int(module.execute(parser.parse_args(argv)))
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush would complain
        return EXIT_BROKEN_PIPE
    except KitError as error:
        print(f"error: {error}", file=sys.stderr)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        advice = _advice_for_full_disk() if error.errno == errno.ENOSPC else ""
        print(f"error: {place}{error.strerror or error}{advice}", file=sys.stderr)
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED
    return 1


def _advice_for_full_disk() -> str:
    """A failed write does not name its file."""
    return f"; make room for the output, or in the temporary folder {tempfile.gettempdir()} (set TMPDIR to move it)"
