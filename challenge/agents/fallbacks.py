"""Why a strategy first fell back, from what its wrapper logged."""

from __future__ import annotations

from .process import MAX_LAST_LINE_CHARACTERS, without_secrets

END_OF_FIRST_FALLBACK = "Later fallbacks are only counted."  # as both games' wrappers log it


def fallback_cause(log: bytes, variables: dict[str, str]) -> str:
    """The line before the wrapper's closing one, which is an exception's last; "" if there is none."""
    before, closing, _ = log.partition(END_OF_FIRST_FALLBACK.encode())
    text = without_secrets(before.decode("utf-8", "replace"), variables) if closing else ""
    return text.rpartition("\n")[0].rstrip().rpartition("\n")[2].strip()[:MAX_LAST_LINE_CHARACTERS]
