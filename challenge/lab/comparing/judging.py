"""What decides a comparison: the total, or one term of it."""

from __future__ import annotations

from collections.abc import Sequence

from ...formats.errors import KitError, quote
from ...formats.files import Json
from ...interface.game import AnyGame

TOTAL = "total"
SCIENCE = "science"  # a name for each game's first term


def find_term(game: AnyGame, name: str | None) -> str:
    """`name` may be written as the tables print it."""
    term = TOTAL if name is None else name.strip().lower().replace(" ", "_").replace("-", "_")
    if term not in (TOTAL, SCIENCE, *game.terms):
        raise KitError(
            f"{quote(name)} is not a term of this game's score; judge by {TOTAL}, "
            f"{SCIENCE} (which is {game.terms[0]}), {', '.join(game.terms[1:])}"
        )
    return game.terms[0] if term == SCIENCE else term


def judged_totals(term: str, runs: Sequence[Json], baselines: Sequence[Json]) -> list[float]:
    """The runs' totals if only `term` differed from the baselines. So a gain in any term is a share of the total."""
    if term == TOTAL:
        return [run["total"] for run in runs]
    return [
        baseline["total"] + run["terms"].get(term, 0.0) - baseline["terms"].get(term, 0.0)
        for run, baseline in zip(runs, baselines)
    ]
