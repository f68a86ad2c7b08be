"""What every command prints the same way."""

from __future__ import annotations

import sys

from ..files import format_json

EXIT_INTERRUPTED = 130  # the shells' status for Ctrl-C


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def print_json(content: object) -> None:
    sys.stdout.write(format_json(content))
