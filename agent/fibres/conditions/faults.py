"""When to report a fault.

Waiting loses science if there is a fault, and buys certainty. So a report is made once the science thought lost to
waiting is as much as the report is expected to cost if it is false, provided that it pays at all.
"""

from __future__ import annotations

from ..card import Card
from .quality import QualityFilter

LEAST_CHANCE = 0.02  # for a report, even a free one
# A free report may be missed later. The last is worth this share of the penalty at the season's start, and nothing at
# its end. Those before it are worth far less.
FREE_REPORT_COST = 0.12


class Faults:
    def __init__(self, card: Card) -> None:
        reporting = card.scoring["reporting"]
        self._reward: float = reporting["correct_reward"]
        self._penalty: float = -reporting["false_penalty"]
        self._allowance: int = reporting["false_report_free_allowance"]
        self._false_reports = 0  # since the last correct one
        self._lost_points = self._last_chance = 0.0
        self._is_decided = True  # no reading has come since the last report

    def note_exposure(self, quality: QualityFilter, usual_points: float) -> None:
        """`usual_points` is what an exposure of that length scores with a sound instrument."""
        if quality.fault_chance < self._last_chance:  # the earlier losses are in doubt too
            self._lost_points *= quality.fault_chance / self._last_chance
        self._lost_points += quality.fault_loss * usual_points
        self._last_chance, self._is_decided = quality.fault_chance, False

    def note_report(self, correct: bool) -> None:
        self._false_reports = 0 if correct else self._false_reports + 1
        self._lost_points, self._is_decided = 0.0, True

    def reason_to_report(self, quality: QualityFilter, points_to_come: float, season_left: float) -> str | None:
        """`season_left` is a share of the whole."""
        chance, free = quality.fault_chance, self._allowance - self._false_reports
        risk = (1 - chance) * self._penalty * (FREE_REPORT_COST * season_left / free**2 if free > 0 else 1.0)
        pays = chance * self._reward + quality.fault_loss * points_to_come > risk
        if self._is_decided or chance < LEAST_CHANCE or self._lost_points < risk or not pays:
            return None
        price = "is free" if free > 0 else f"costs {self._penalty:g}"
        return (
            f"The light is {quality.fault_loss / chance:.0%} below what the weather explains. "
            f"A fault is {chance:.0%} likely, and a false report {price}."
        )
