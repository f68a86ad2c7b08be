"""How much to search for each decision.

The work is counted in *steps*, not in seconds, so a run repeats exactly. The clock only lowers it, and only when the
budget would otherwise run out before the survey does.
"""

from __future__ import annotations

from math import fsum, inf

from .card import Card, Json

STEP_SECONDS = 1.5e-6  # roughly. scan.py, search.py and annealing.py say what their work costs in steps
STEPS_PER_CARD = 340e6  # of the search, on a card that has no standing plan
MAX_STEPS_PER_DECISION = 90e3  # beyond this, breadth gains little
STEPS_PER_TARGET = 8.0  # a small sky has few zones to scan
# The standing plan. A card that is allowed fewer steps a decision than the first of these does without one.
LEAST_STEPS_TO_PLAN = 40e3
PLAN_STEPS_PER_SKY_SECOND, PLAN_STEPS_PER_CARD = 100.0, 300e6  # the smaller of the two holds
STEPS_BESIDE_PLAN = 8e3  # of a search, while the plan supplies most of the candidates
WARMING_SHARE, WARMING_STEPS_SHARE = 0.04, 0.4  # of the survey in which the plan is first made, and of its steps
LAST_PLAN_RATE = 0.2  # of the first rate after that, at which steps go to the plan at the end: it is small by then
PLAN_BUDGET_SHARE = 0.75  # a plan that would take more of the budget than this is not begun
KEPT_BUDGET_SHARE = 0.1  # of the budget for the rest of the survey. The plan is dropped if less is left
USUAL_EXPOSURE_SECONDS = 900.0  # until there are some to measure
MEMORY_DECISIONS = 60  # long enough to hold a night's repricing
LEAST_SEARCHES = 10  # before their cost is believed
LEAST_SHARE = 0.02  # of the steps: about one zone
BUDGET_SHARE = 0.9  # the rest is a margin
OVERSPENT = 1.25  # a search that costs this much of its share shows that fewer steps save no more
SPENT_SHARE = 0.03  # of the mean gain a second. Below it the sky is as good as finished, and haste gains nothing
LAST_SECONDS = 0.5  # with less than this there is only time to wait for the survey's end


class Pace:
    def __init__(self, card: Card, target_count: int, suits_a_plan: bool = False) -> None:
        self.steps = self.plan_steps = 0.0  # for this decision: of the search, and of the standing plan
        self.progress = 0.0  # the share of the survey's nights that has passed
        self._affordable_seconds = 0.0  # the shortest exposure, when even the least search is too slow
        self.is_exhausted = False
        self._card = card
        self._most_steps = min(MAX_STEPS_PER_DECISION, STEPS_PER_TARGET * target_count)
        self.sky_seconds = self.sky_seconds_left(card.nights[0].start_utc)
        self.is_planning = suits_a_plan and self._most_steps >= LEAST_STEPS_TO_PLAN
        self._plan_steps = min(PLAN_STEPS_PER_CARD, PLAN_STEPS_PER_SKY_SECOND * self.sky_seconds)
        self._first_budget_seconds: float | None = None
        self._exposure_seconds = USUAL_EXPOSURE_SECONDS
        self._recent_gain = self._gain = self._seconds = 0.0
        self._budget_left_seconds: float | None = None
        self._searches = self._steps_taken = self._seconds_taken = 0.0  # fading sums

    @property
    def is_sky_spent(self) -> bool:
        is_known = self._seconds > MEMORY_DECISIONS * USUAL_EXPOSURE_SECONDS
        return is_known and self._recent_gain / self._exposure_seconds < SPENT_SHARE * self._gain / self._seconds

    @property
    def warmth(self) -> float:
        """The standing plan is ready for use when this reaches 1."""
        return self.progress / WARMING_SHARE

    def shortest_seconds(self, has_duties: bool) -> float:
        """Of an exposure. Longer ones mean fewer searches."""
        is_idling = self.is_sky_spent and not has_duties
        return max(self._affordable_seconds, self._card.max_seconds / 2 if is_idling else 0.0)

    def sky_seconds_left(self, now_utc: float) -> float:
        nights = self._card.nights[self._card.night_index(now_utc) :]
        return max(1.0, fsum([night.end_utc - max(now_utc, night.start_utc) for night in nights]))

    def note_exposure(self, seconds: float, gain: float) -> None:
        self._gain, self._seconds = self._gain + gain, self._seconds + seconds
        self._recent_gain += (gain - self._recent_gain) / MEMORY_DECISIONS
        self._exposure_seconds += (seconds - self._exposure_seconds) / MEMORY_DECISIONS

    def plan_search(self, now_utc: float, wallclock: Json, usable_seconds: float = inf) -> None:
        """`usable_seconds` is how much of the budget there is real time for."""
        left_seconds, last_seconds = wallclock["remaining_seconds"], 0.0
        self.is_planning = self.is_planning and self._share_plan(now_utc, min(left_seconds, usable_seconds))
        if self.is_planning:
            self.steps = STEPS_BESIDE_PLAN if self.warmth >= 1 else LEAST_STEPS_TO_PLAN
            return
        if self._budget_left_seconds is not None:
            kept, last_seconds = 1 - 1 / MEMORY_DECISIONS, self._budget_left_seconds - left_seconds
            self._searches = kept * self._searches + 1
            self._steps_taken = kept * self._steps_taken + self.steps
            self._seconds_taken = kept * self._seconds_taken + last_seconds
        # The first search is mostly setting up, so it is not counted.
        self._budget_left_seconds = left_seconds if self.steps and left_seconds < inf else None
        self.steps = min(self._most_steps, STEPS_PER_CARD * self._exposure_seconds / self.sky_seconds)
        self.is_exhausted = left_seconds < LAST_SECONDS
        if self._searches < LEAST_SEARCHES or not self._seconds_taken or self.is_exhausted:
            return
        sky_seconds = self.sky_seconds_left(now_utc) + self._exposure_seconds  # the last exposure may be a short one
        search_seconds = self._seconds_taken / self._searches
        left_seconds = min(left_seconds, max(LAST_SECONDS, usable_seconds))
        spare_seconds = min(left_seconds / 2, LAST_SECONDS / 2 + search_seconds)  # the last search may be a dear one
        seconds_per_sky_second = BUDGET_SHARE * (left_seconds - spare_seconds) / sky_seconds
        affordable = seconds_per_sky_second * self._exposure_seconds * self._steps_taken / self._seconds_taken
        self.steps = max(self.steps * LEAST_SHARE, min(self.steps, affordable))
        paid_seconds = min(last_seconds, search_seconds) / seconds_per_sky_second
        self._affordable_seconds = paid_seconds if paid_seconds > OVERSPENT * self._exposure_seconds else 0.0

    def _share_plan(self, now_utc: float, left_seconds: float) -> bool:
        """Give the standing plan its steps for the time that has passed. False if the clock leaves no room for it."""
        if self._first_budget_seconds is None:
            self._first_budget_seconds = left_seconds
        before, self.progress = self.progress, 1 - self.sky_seconds_left(now_utc) / self.sky_seconds
        self.plan_steps = self._plan_steps * (_planned_share(self.progress) - _planned_share(before))
        kept_seconds = KEPT_BUDGET_SHARE * self._first_budget_seconds * (1 - self.progress + WARMING_SHARE)
        is_affordable = self._plan_steps * STEP_SECONDS < PLAN_BUDGET_SHARE * self._first_budget_seconds
        return is_affordable and left_seconds >= kept_seconds + 2 * self.plan_steps * STEP_SECONDS


def _planned_share(progress: float) -> float:
    """Of the standing plan's steps, that are taken by this point of the survey."""
    later = max(0.0, progress - WARMING_SHARE) / (1 - WARMING_SHARE)
    later_share = later * (2 - (1 - LAST_PLAN_RATE) * later) / (1 + LAST_PLAN_RATE)
    return WARMING_STEPS_SHARE * min(1.0, progress / WARMING_SHARE) + (1 - WARMING_STEPS_SHARE) * later_share
