"""What every command prints the same way."""

from __future__ import annotations

import sys
from contextlib import suppress

from ..files import format_json

EXIT_INTERRUPTED = 130  # the shells' status for Ctrl-C


def warn(message: str) -> None:
    with suppress(OSError):  # a closed terminal or pipe must not cost the results
        print(f"warning: {message}", file=sys.stderr)


def print_json(content: object) -> None:
    sys.stdout.write(format_json(content))
