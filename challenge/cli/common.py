"""What every command checks and prints the same way."""

from __future__ import annotations

import sys
from contextlib import suppress

from ..errors import KitError
from ..files import format_json

EXIT_INTERRUPTED = 130  # the shells' status for Ctrl-C
MAX_NUMBER = 1e9  # thirty years in seconds: only to keep infinity out


def warn(message: str) -> None:
    with suppress(OSError):  # a closed terminal or pipe must not cost the results
        print(f"warning: {message}", file=sys.stderr)


def print_json(content: object) -> None:
    sys.stdout.write(format_json(content))


def check_positive(numbers: dict[str, float | None]) -> None:
    """The values of flags, by name; None is one that was not given."""
    for flag, number in numbers.items():
        if number is not None and not 0 < number < MAX_NUMBER:
            raise KitError(f"{flag} must be a number above 0")
