"""The entrant's two functions in my_fibre_strategy.py: what they are given, and what they may answer."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from math import inf
from typing import Any

from .card import PROGRAMS, Card, Json
from .exposure import Exposure
from .targets import Ledger


class Hooks:
    """Any method raises if the entrant's code does, or if its answer makes no sense."""

    def __init__(self, card: Card, catalogue: Json, module: object) -> None:
        self._card, self._catalogue = card, catalogue
        self._choose_pointing = getattr(module, "choose_pointing", None)
        self._target_worth = getattr(module, "target_worth", None)
        self.memory: Json = {}

    def preferences(self, ledger: Ledger) -> list[float]:
        """For each target, by its number; none without a `target_worth`."""
        if self._target_worth is None:
            return []
        columns, preferences = self._catalogue["columns"], []
        with redirect_stdout(sys.stderr):
            for row, score, factor in zip(self._catalogue["rows"], ledger.best_scores, ledger.best_factors):
                target = dict(zip(columns, row), best_score=score, best_factor=factor)
                preference = self._target_worth(target, self.memory)
                if not isinstance(preference, (int, float)) or not 0 <= preference < inf:
                    raise ValueError(f"target_worth returned {preference!r:.200}, not a number from 0 up")
                preferences.append(float(preference))
        return preferences

    def choose(
        self, exposures: list[Exposure], describe: Callable[[int, Exposure], Json], snapshot: Json
    ) -> tuple[Exposure, str] | None:
        """The exposure to take and the reason for it, or None to wait."""
        candidates = [describe(rank, exposure) for rank, exposure in enumerate(exposures, 1)]
        with redirect_stdout(sys.stderr):  # a line on stdout would be an invalid answer
            answer = self._choose_pointing(candidates[:], snapshot, self.memory) if self._choose_pointing else 0
        if answer is None:
            return None
        if type(answer) is int and 0 <= answer < len(candidates):
            answer = candidates[answer]
        if not isinstance(answer, dict) or answer.get("rank") not in range(1, len(exposures) + 1):
            raise ValueError(f"choose_pointing returned {answer!r:.200}, which is not a listed candidate")
        return self._edited(exposures[int(answer["rank"]) - 1], answer), str(answer.get("reason", ""))

    def _edited(self, exposure: Exposure, answer: dict[str, Any]) -> Exposure:
        card, seconds, program = self._card, answer.get("duration_seconds"), answer.get("program")
        if not isinstance(seconds, (int, float)) or not card.min_seconds <= seconds <= card.max_seconds:
            raise ValueError(f"duration_seconds is {seconds!r:.200}, not from {card.min_seconds} to {card.max_seconds}")
        if program not in PROGRAMS:
            raise ValueError(f"program is {program!r:.200}, not one of {', '.join(PROGRAMS)}")
        return exposure._replace(seconds=round(seconds), band=PROGRAMS.index(program))
