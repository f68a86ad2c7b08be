"""Every exposure, and what the valid ones add up to for each target and each request."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from math import fsum

from ..cards.records import Request
from .exposure import Exposure, Hit


class Ledger:
    def __init__(self, requests: list[Request]) -> None:
        self.exposures: list[Exposure] = []  # by observe index
        self.hit_count = 0  # valid or not
        self.lost = range(0)  # the observe indices that a data loss has voided
        self.set_requests(requests)
        self._recount()

    def set_requests(self, requests: list[Request]) -> None:
        """Those that have been issued must stay as they are."""
        self._requests_of: dict[int, list[Request]] = {}
        for request in requests:
            for target in request.targets:
                self._requests_of.setdefault(target, []).append(request)

    def copy(self) -> Ledger:
        twin = copy.copy(self)
        twin.exposures, twin._served = self.exposures.copy(), self._served.copy()
        twin.best_scores, twin.best_factors = self.best_scores.copy(), self.best_factors.copy()
        return twin

    def add(self, exposure: Exposure) -> None:
        self.exposures.append(exposure)
        self.hit_count += len(exposure.hits)
        self._count(exposure)

    def lose(self, observe_indices: range) -> None:
        self.lost = observe_indices
        self._recount()

    def valid_hits(self) -> Iterator[tuple[Exposure, Hit]]:
        return ((each, hit) for each in self.exposures if each.observe_index not in self.lost for hit in each.hits)

    def completed_targets(self, request: Request) -> list[int]:
        return [target for target in request.targets if (request.request_id, target) in self._served]

    def is_completed(self, request: Request) -> bool:
        return len(self.completed_targets(request)) >= request.minimum_completed

    def reward(self, request: Request) -> float:
        return request.reward if self.is_completed(request) else 0.0

    def _recount(self) -> None:
        self.best_scores: dict[int, float] = {}  # by target, for those with a valid hit
        self.best_factors: dict[int, float] = {}
        self.sum_best_scores: float = 0  # the protocol has the integer 0 until there is a valid hit
        self._rounding_error = 0.0  # carried along, so that the sum equals a fresh fsum without costing one
        self._served: set[tuple[str, int]] = set()  # by request id and target
        for exposure in self.exposures:
            if exposure.observe_index not in self.lost:
                self._count(exposure)

    def _count(self, exposure: Exposure) -> None:
        if not exposure.hits:
            return
        terms = [self.sum_best_scores, self._rounding_error]
        for hit in exposure.hits:
            target = hit.target
            before = self.best_scores.get(target, 0.0)
            if hit.score >= before:
                self.best_scores[target] = hit.score
                terms += hit.score, -before
            if hit.factor >= self.best_factors.get(target, 0.0):
                self.best_factors[target] = hit.factor
            for request in self._requests_of.get(target, ()):
                is_in_time = request.issued_utc <= exposure.start_utc and exposure.end_utc <= request.deadline_utc
                if is_in_time and hit.factor >= request.factor_threshold:
                    self._served.add((request.request_id, target))
        self.sum_best_scores = fsum(terms)
        self._rounding_error = fsum([*terms, -self.sum_best_scores])
