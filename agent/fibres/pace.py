"""How much to search for each decision.

The work is counted in *steps*, not in seconds, so a run repeats exactly. The clock only lowers it, and only when the
budget would otherwise run out before the survey does.
"""

from __future__ import annotations

from math import fsum, inf

from .card import Card, Json

STEPS_PER_CARD = 330e6  # of the search. scan.py, search.py and auction.py say what their work costs in steps
MAX_STEPS_PER_DECISION = 160e3  # beyond this, breadth gains little
STEPS_PER_TARGET = 8.0  # a small sky has few zones to scan
LARGE_SKY_TARGETS = 16e3  # a sky of so many gets twice as many steps for each, since it need not be quick to tune on
AUCTION_RATIO = 0.55  # of the search's steps, which the auction gets besides
# With fewer steps a decision than the smaller of these two, the bids would be out of date, so there is no auction.
AUCTION_STEPS, AUCTION_STEPS_PER_TARGET = 20e3, 3.0
EARLY_SHARE, EARLY_RATIO = 0.03, 6.0  # of the survey, in which the auction gets so many times more, to settle the bids
USUAL_EXPOSURE_SECONDS = 900.0  # until there are some to measure
MEMORY_DECISIONS = 60  # long enough to hold a night's repricing
LEAST_SEARCHES = 10  # before their cost is believed
LEAST_SHARE = 0.02  # of the steps: about one zone
BUDGET_SHARE = 0.9  # the rest is a margin
OVERSPENT = 1.25  # a search that costs this much of its share shows that fewer steps save no more
SPENT_SHARE = 0.03  # of the mean gain a second. Below it the sky is as good as finished, and haste gains nothing
REPRICE_MARGIN = 4.0  # times the dearest decision so far. With less of the budget left, the old prices must do
LAST_SECONDS = 0.5  # with less than this there is only time to wait for the survey's end


class Pace:
    def __init__(self, card: Card, target_count: int) -> None:
        self.steps = self.auction_steps = 0.0  # for this decision: of the search, and of the auction
        self._affordable_seconds = 0.0  # the shortest exposure, when even the least search is too slow
        self.is_exhausted, self.can_reprice = False, True
        self._dearest_seconds = 0.0  # of any decision: on a huge card, one that sets the prices takes several
        self._card = card
        for_targets = STEPS_PER_TARGET * target_count * (1 + target_count / LARGE_SKY_TARGETS)
        self._most_steps = min(MAX_STEPS_PER_DECISION, for_targets)
        self.sky_seconds = self.sky_seconds_left(card.nights[0].start_utc)
        self._least_steps_for_auction = min(AUCTION_STEPS, AUCTION_STEPS_PER_TARGET * target_count)
        self._exposure_seconds = USUAL_EXPOSURE_SECONDS
        self._recent_gain = self._gain = self._seconds = 0.0
        self._budget_left_seconds: float | None = None
        self._searches = self._steps_taken = self._seconds_taken = 0.0  # fading sums

    @property
    def is_sky_spent(self) -> bool:
        is_known = self._seconds > MEMORY_DECISIONS * USUAL_EXPOSURE_SECONDS
        return is_known and self._recent_gain / self._exposure_seconds < SPENT_SHARE * self._gain / self._seconds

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
        if self._budget_left_seconds is not None:
            kept, last_seconds = 1 - 1 / MEMORY_DECISIONS, self._budget_left_seconds - left_seconds
            self._searches = kept * self._searches + 1
            self._steps_taken = kept * self._steps_taken + self.steps + self.auction_steps
            self._seconds_taken = kept * self._seconds_taken + last_seconds
            self._dearest_seconds = max(self._dearest_seconds, last_seconds)
        self.can_reprice = left_seconds > REPRICE_MARGIN * self._dearest_seconds
        # The first search is mostly setting up, so it is not counted.
        self._budget_left_seconds = left_seconds if self.steps and left_seconds < inf else None
        self.steps = min(self._most_steps, STEPS_PER_CARD * self._exposure_seconds / self.sky_seconds)
        self.is_exhausted = left_seconds < LAST_SECONDS
        self.auction_steps = 0.0
        if self._searches < LEAST_SEARCHES or self.is_exhausted:
            return
        all_steps = self.steps * (1 + AUCTION_RATIO)
        if self._seconds_taken:
            left_seconds = min(left_seconds, max(LAST_SECONDS, usable_seconds))
            all_steps = min(all_steps, self._afford(now_utc, left_seconds, last_seconds))
        if all_steps < self._least_steps_for_auction * (1 + AUCTION_RATIO):
            self.steps = max(self.steps * LEAST_SHARE, min(self.steps, all_steps))
            return
        is_early = self.sky_seconds_left(now_utc) > (1 - EARLY_SHARE) * self.sky_seconds
        self.steps = all_steps / (1 + AUCTION_RATIO)
        self.auction_steps = self.steps * AUCTION_RATIO * (EARLY_RATIO if is_early else 1.0)

    def _afford(self, now_utc: float, left_seconds: float, last_seconds: float) -> float:
        """The steps a decision that the clock allows. It also sets the shortest exposure that it allows."""
        sky_seconds = self.sky_seconds_left(now_utc) + self._exposure_seconds  # the last exposure may be a short one
        search_seconds = self._seconds_taken / self._searches
        spare_seconds = min(left_seconds / 2, LAST_SECONDS / 2 + search_seconds)  # the last search may be a dear one
        seconds_per_sky_second = BUDGET_SHARE * (left_seconds - spare_seconds) / sky_seconds
        paid_seconds = min(last_seconds, search_seconds) / seconds_per_sky_second
        self._affordable_seconds = paid_seconds if paid_seconds > OVERSPENT * self._exposure_seconds else 0.0
        return seconds_per_sky_second * self._exposure_seconds * self._steps_taken / self._seconds_taken
