"""When to report a fault.

Waiting loses science if there is a fault, and buys certainty. So a report is made once the science thought lost to
waiting is as much as the report is expected to cost if it is false, provided that it pays at all. A fault that a
trusted log tells of is reported at once, as long as a mistake would be free.
"""

from __future__ import annotations

from typing import NamedTuple

from ..card import Card

LEAST_CHANCE = 0.02  # for a report, even a free one
# A free report may be missed later. The last is worth this share of the penalty at the season's start, and nothing at
# its end. Those before it are worth far less.
FREE_REPORT_COST = 0.12
TRUST_TO_REPORT = 0.85, 0.7, 0.35  # on the log's word alone, with no free report, with one, and with more


class Suspicion(NamedTuple):
    chance: float  # of a fault
    loss: float  # the share of the light that it is expected to be costing


NO_SUSPICION = Suspicion(0.0, 0.0)


class Faults:
    def __init__(self, card: Card) -> None:
        self._card = card
        self.free_reports = card.free_reports  # below 0 after a fine
        self._reports_in_a_row = 0
        self._lost_points = self._last_chance = 0.0
        self._is_decided = True  # no reading has come since the last report

    @property
    def may_report(self) -> bool:
        return self._reports_in_a_row < self._card.max_consecutive_reports

    def note_reading(self, suspicion: Suspicion, usual_points: float) -> None:
        """`usual_points` is what a sound instrument would have scored in the time that the reading stands for."""
        if suspicion.chance < self._last_chance:  # the earlier losses are in doubt too
            self._lost_points *= suspicion.chance / self._last_chance
        self._lost_points += suspicion.loss * usual_points
        self._last_chance, self._is_decided = suspicion.chance, False

    def note_report(self, correct: bool) -> None:
        self.free_reports = self._card.free_reports if correct else self.free_reports - 1
        self._reports_in_a_row += 1
        self._lost_points, self._is_decided = 0.0, True

    def note_other_action(self) -> None:
        self._reports_in_a_row = 0

    def takes_the_word(self, trust: float, is_drop: bool) -> bool:
        """Whether to report a told fault without a look. The sky can confirm a job, but often not a drop."""
        return trust >= TRUST_TO_REPORT[min(2, max(0, self.free_reports))] and (is_drop or self.free_reports > 0)

    def reason_to_report(
        self, suspicion: Suspicion, doubt: float, points_to_come: float, season_left: float
    ) -> str | None:
        """`doubt` is the least chance of a mistake in a report that is not free; each fine doubles it.

        `season_left` is a share of the whole.
        """
        (chance, loss), free, card = suspicion, self.free_reports, self._card
        if free > 0:
            risk = (1 - chance) * card.false_report_cost * FREE_REPORT_COST * season_left / free**2
        else:
            risk = max(1 - chance, doubt * 2.0**-free) * card.false_report_cost
        pays = chance * card.correct_report_reward + loss * points_to_come > risk
        if self._is_decided or chance < LEAST_CHANCE or self._lost_points < risk or not pays:
            return None
        price = "is free" if free > 0 else f"costs {card.false_report_cost:g}"
        return (
            f"The light is {loss / chance:.0%} below what the weather explains. "
            f"A fault is {chance:.0%} likely, and a false report {price}."
        )
