"""Which targets the auction has lately sold together.

The bids say what each target is worth alone. But an exposure that takes half of a good later field spoils the other
half, while one that takes all of it, or none, spoils nothing.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import fsum

KEPT_SALES = 6  # of each target: about as many rounds
BREAKAGE = 0.25  # the share of its surplus that an exposure loses if it takes only scraps of later fields

Sale = tuple[int, float, float]  # which one, the field's value, and a target's share of that


class Company:
    def __init__(self, target_count: int) -> None:
        self._sales: list[tuple[Sale, ...]] = [()] * target_count
        self._count = 0

    def note_sale(self, taken: list[tuple[float, int]]) -> None:
        """`taken` has the value and the number of each target in a field."""
        self._count += 1
        sales, total = self._sales, fsum(value for value, _ in taken)
        for value, number in taken:
            sales[number] = (self._count, total, value / total), *sales[number][: KEPT_SALES - 1]

    def spoiled_share(self, removed: Iterable[tuple[int, float]]) -> float:
        """Of an exposure's surplus. `removed` has each target's number, and the share of its regret that would go."""
        shares: dict[tuple[int, float], float] = {}
        for number, part in removed:
            for sale, total, share in self._sales[number]:
                shares[sale, total] = shares.get((sale, total), 0.0) + part * share
        lost = fsum(total * share for (_, total), share in shares.items())
        spoiled = fsum(total * share * (1 - share) for (_, total), share in shares.items())
        return BREAKAGE * (spoiled / lost if lost else 1.0) if self._count else 0.0
