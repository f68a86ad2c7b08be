"""How often faults come of which no log has told, and how deep they are. Both are learned from those repaired."""

from __future__ import annotations

from collections.abc import Mapping
from math import exp, fsum, lgamma, log

FAULT_DEPTHS = (0.8, 0.72, 0.64, 0.56, 0.48, 0.41, 0.35, 0.29)  # efficiencies, two deviations of a reading apart
DEPTH_PRIOR_FAULTS = 3.0  # what an even spread over those counts for
# A card has either a few faults or one on most nights. For each kind: its chance, and the faults and the slots that
# its rate counts for.
RARE_CHANCE = 0.95
BUSY_FAULTS, BUSY_SLOTS = 2.0, 120.0


class FaultHistory:
    def __init__(self, slots_per_fault: float) -> None:
        """`slots_per_fault` is for a card with few."""
        self._kinds = (RARE_CHANCE, 1.0, slots_per_fault), (1 - RARE_CHANCE, BUSY_FAULTS, BUSY_SLOTS)
        self._faults = 0
        self._depth_counts = dict.fromkeys(FAULT_DEPTHS, DEPTH_PRIOR_FAULTS / len(FAULT_DEPTHS))

    def rate(self, slots: float) -> float:
        """In each slot, after so many: the mean of a mixture of two gamma distributions."""
        seen = self._faults
        logs = [
            log(chance)
            + lgamma(faults + seen)
            - lgamma(faults)
            + faults * log(span)
            - (faults + seen) * log(span + slots)
            for chance, faults, span in self._kinds
        ]
        weights = [exp(each - max(logs)) for each in logs]
        rates = ((faults + seen) / (span + slots) for _, faults, span in self._kinds)
        return fsum(weight * rate for weight, rate in zip(weights, rates)) / fsum(weights)

    def depth_chances(self) -> dict[float, float]:
        total = fsum(self._depth_counts.values())
        return {depth: count / total for depth, count in self._depth_counts.items()}

    def note_fault(self, depth_chances: Mapping[float, float]) -> None:
        """`depth_chances` is empty if its depth was not seen."""
        self._faults += 1
        for depth, chance in depth_chances.items():
            self._depth_counts[depth] += chance
