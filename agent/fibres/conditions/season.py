"""The quality to expect of each night that is left.

The logarithm of a night's quality is a level, plus a swing times the time of year. Both start from the published
climate, and are fitted to the nights so far.
"""

from __future__ import annotations

from math import exp, log, sin, tau

from ..card import Card
from ..sky import DAY_SECONDS
from .quality import NIGHT_KEPT, NIGHT_SPREAD, USUAL_EFFICIENCY, USUAL_WEATHER

YEAR_DAYS = 365.2425
TURNING_DAY = 210  # of the year: the published climate is average then, and getting worse
USUAL_SWING, SWING_SPREAD = -0.33, 0.2  # the published seeing, transparency and sky quality together
LEVEL_SPREAD = 0.2  # between sites
SLOTS_PER_NIGHT = 32
# A spell of weather lasts for several nights, so one slot says this little about the level.
SLOT_VARIANCE = NIGHT_SPREAD**2 * (1 + NIGHT_KEPT) / (1 - NIGHT_KEPT) * SLOTS_PER_NIGHT


class Season:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._phases = [sin(tau * (night.start_utc / DAY_SECONDS - TURNING_DAY) / YEAR_DAYS) for night in card.nights]
        # The normal equations of the fit, which start as the prior.
        self._ones, self._phase_sum, self._phase_squares = LEVEL_SPREAD**-2, 0.0, SWING_SPREAD**-2
        self._logs = self._ones * log(USUAL_WEATHER * USUAL_EFFICIENCY / card.scoring["q0"])
        self._phase_logs = self._phase_squares * USUAL_SWING

    def note_slot(self, now_utc: float, quality: float, open_chance: float) -> None:
        weight, phase = open_chance / SLOT_VARIANCE, self._phases[self._card.night_index(now_utc)]
        self._ones += weight
        self._phase_sum += weight * phase
        self._phase_squares += weight * phase**2
        self._logs += weight * log(quality)
        self._phase_logs += weight * phase * log(quality)

    def qualities(self) -> list[float]:
        """One for each night of the card."""
        determinant = self._ones * self._phase_squares - self._phase_sum**2
        level = (self._logs * self._phase_squares - self._phase_logs * self._phase_sum) / determinant
        swing = (self._phase_logs * self._ones - self._logs * self._phase_sum) / determinant
        return [exp(level + swing * phase) for phase in self._phases]
