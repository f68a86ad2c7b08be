"""The catalogue, and the ledger of what each target has scored."""

from __future__ import annotations

from collections.abc import Iterable
from math import radians
from typing import NamedTuple

from .card import Card, Json
from .sky import Vector, vector_at

FAINTEST_FLUX = 1e-9  # stands for a flux of 0, which the card may hold
HOPELESS_SECONDS = 1e8  # with a greater need, a target's scores are lost in the rounding of a message


class Target(NamedTuple):
    number: int  # its place in the catalogue
    target_id: str
    direction: Vector
    need_seconds: float  # for a full exposure at a quality of 1
    weight: float
    required: bool

    @property
    def can_score(self) -> bool:
        """Whether light gives it a score. If not, its hits say nothing of the sky."""
        return self.weight > 0 and self.need_seconds < HOPELESS_SECONDS

    def __hash__(self) -> int:
        return self.number  # far quicker than a tuple's


def read_targets(card: Card, table: Json) -> list[Target]:
    full_light = card.scoring["flux_zero_point"] * card.scoring["exposure_zero_point_seconds"]
    names = "target_id", "ra_deg", "dec_deg", "feature_flux", "science_weight", "required"
    columns = [table["columns"].index(name) for name in names]
    rows = ([row[column] for column in columns] for row in table["rows"])
    return [
        Target(number, key, vector_at(radians(ra), radians(dec)), full_light / max(flux, FAINTEST_FLUX), weight, must)
        for number, (key, ra, dec, flux, weight, must) in enumerate(rows)
    ]


class Hit(NamedTuple):
    target: Target
    score: float
    factor: float  # the least that the score allows: no message tells it


class Ledger:
    """Best scores and factors are by a target's number."""

    def __init__(self, target_count: int) -> None:
        self.best_scores = [0.0] * target_count
        self.best_factors = [0.0] * target_count
        self._hits: dict[int, list[Hit]] = {}  # by observe index

    def record(self, observe_index: int, hits: list[Hit]) -> None:
        self._hits[observe_index] = hits
        self._count(hits)

    def lose(self, indices: range) -> list[Target]:
        """Forget the exposures of a data loss. Returns the targets that were in them."""
        lost = [hit.target for index in indices for hit in self._hits.pop(index, ())]
        for target in lost:
            self.best_scores[target.number] = self.best_factors[target.number] = 0.0
        for hits in self._hits.values():
            self._count(hits)
        return lost

    def _count(self, hits: Iterable[Hit]) -> None:
        for target, score, factor in hits:
            self.best_scores[target.number] = max(self.best_scores[target.number], score)
            self.best_factors[target.number] = max(self.best_factors[target.number], factor)
