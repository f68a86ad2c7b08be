"""The entrant's two functions in my_fibre_strategy.py: what they are given, and what they may answer."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from math import inf

from .card import Card, Json
from .edits import Choice, edited
from .exposure import Exposure
from .targets import Ledger, Target


class Hooks:
    """Any method raises if the entrant's code does, or if its answer makes no sense."""

    def __init__(self, card: Card, catalogue: Json, targets: Mapping[str, Target], module: object) -> None:
        self._card, self._catalogue, self._targets = card, catalogue, targets
        self._choose_pointing = getattr(module, "choose_pointing", None)
        self._target_worth = getattr(module, "target_worth", None)
        self.memory: Json = {}

    @property
    def can_choose(self) -> bool:
        return self._choose_pointing is not None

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

    def choose(self, exposures: list[Exposure], candidates: list[Json], snapshot: Json) -> Choice | None:
        """`candidates` describe the exposures. None means to wait."""
        copies = [{**each, **{key: dict(each[key]) for key in ("pointing", "assignments")}} for each in candidates]
        with redirect_stdout(sys.stderr):  # a line on stdout would be an invalid answer
            answer = self._choose_pointing(copies[:], snapshot, self.memory) if self._choose_pointing else 0
        if answer is None:
            return None
        if type(answer) is int and 0 <= answer < len(copies):
            answer = copies[answer]
        if not isinstance(answer, dict) or answer.get("rank") not in range(1, len(exposures) + 1):
            raise ValueError(f"choose_pointing returned {answer!r:.200}, which is not a listed candidate")
        index = int(answer["rank"]) - 1
        return edited(self._card, self._targets, exposures[index], candidates[index], answer)
