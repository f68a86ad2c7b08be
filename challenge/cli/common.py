"""What every command checks and prints the same way."""

from __future__ import annotations

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from ..formats.errors import KitError, quote
from ..formats.files import format_json

EXIT_INTERRUPTED = 130  # the shells' status for Ctrl-C
MAX_NUMBER = 1e9  # thirty years in seconds: only to keep infinity out


def warn(message: str) -> None:
    with suppress(OSError):  # a closed terminal or pipe must not cost the results
        print(f"warning: {message}", file=sys.stderr)


def print_json(content: object) -> None:
    sys.stdout.write(format_json(content))


def add_stored_run_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run_dir", type=Path, metavar="RUN_DIR", help="the folder that a run wrote")
    parser.add_argument("--scenario", help="a folder or a bundled name (the one in the run's run.json)")


def parse_settings(assignments: list[str]) -> dict[str, str]:
    """From texts of the form NAME=VALUE."""
    settings: dict[str, str] = {}
    for text in assignments:
        name, equals, value = text.partition("=")
        if not equals:
            raise KitError(f"{quote(text)} sets nothing; write NAME=VALUE")
        if name.strip() in settings:
            warn(f"{name.strip()} is given more than once; the last value, {value}, is used")
        settings[name.strip()] = value
    return settings


def check_positive(numbers: dict[str, float | None]) -> None:
    """The values of flags, by name; None is one that was not given."""
    for flag, number in numbers.items():
        if number is not None and not 0 < number < MAX_NUMBER:
            raise KitError(f"{flag} must be a number above 0")


def program_name() -> str:
    """How the user started the kit, for commands that they may copy."""
    script = Path(sys.argv[0]).name
    return "python3 -m challenge" if script == "__main__.py" else script
