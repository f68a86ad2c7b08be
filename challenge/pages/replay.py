"""What the replays of both games are given in the same form."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..formats.files import Json
from ..interface.game import Shown

MAX_TEXT_CHARACTERS = 240  # where the website cuts a reason


def table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Json:
    """Records without their repeated keys. A row may leave out its last cells."""
    return {"columns": columns, "rows": list(rows)}


def cut_short(text: str) -> str:
    return text if len(text) <= MAX_TEXT_CHARACTERS else text[: MAX_TEXT_CHARACTERS - 1] + "…"


def heading_data(shown: Shown) -> Json:
    """A run's name, and whatever went wrong in it."""
    run = shown.run
    return {
        "name": shown.name,
        "termination_reason": run.termination_reason,
        "is_plan": "hindsight" in run.sources,
        "error": run.error,
        "interrupted": run.interrupted,
        "fallbacks": run.fallbacks,
        "first_fallback_utc": run.first_fallback_utc,
        "fallback_cause": run.fallback_cause,
        "model_trouble": shown.model_trouble,
    }
