"""The errors that a user can act on, and the one that ends an agent's run."""

from __future__ import annotations

from pathlib import Path
from typing import Callable

Warn = Callable[[str], None]

QUOTE_CHARACTERS = 120  # enough to recognise a value and still keep a message on one line


class KitError(Exception):
    """Bad input or a failed step. The command line prints it as one line, with no traceback."""


class UnfitSeed(KitError):
    """A generator can make nothing of this seed, though it can of others."""


class AgentError(Exception):
    """The agent broke the protocol or stopped, which ends the run."""


def file_error(path: Path, line: int | None, cause: str) -> KitError:
    return KitError(f"{path}, line {line}: {cause}" if line else f"{path}: {cause}")


def quote(value: object) -> str:
    """A user's value as it may appear in a message: escaped and short."""
    text = repr(value)
    return text if len(text) <= QUOTE_CHARACTERS else text[:QUOTE_CHARACTERS] + "..."


def ignore(warning: str) -> None:
    """A `Warn` for callers that do not show warnings."""
