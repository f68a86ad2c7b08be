"""How to fit the season into the cap on real time, when the engine is slow between turns.

The engine's time for a turn is fitted as `a + b x checks`. The organisers' engine makes one check for each hit, each
request and each row of decisions.csv, so its turns grow slower through the season. If the rest of the season would not
fit, the exposures are made longer, which means fewer turns, rows and hits.
"""

from __future__ import annotations

from math import ceil, exp, inf

from .card import Card
from .snapshot import Snapshot

MEMORY_TURNS = 400  # of the fit
LEAST_TURNS = 5  # before it is believed
LONGEST_TURN_SECONDS = 10.0  # a longer one waited for a model, or for a machine that stood still
LEAST_CHECKS_SPREAD = 2e4  # a few milliseconds' worth. Less than this between turns cannot show what a check costs
USED_SHARE = 0.94  # of the real time that is left; the rest is a margin
KEPT_SHARE = 0.03  # of the whole cap, which no plan touches, since the last turns cannot make up for a surprise
OWN_SHARE = 0.1  # of it, which the agent keeps for its search however slow the engine is
PRESSED_SHARE = 0.7  # of the usual turn's sky time. While a turn needs less than this, nothing is changed
STEERING = 0.03  # how fast the shortest exposure makes up for the turns that cannot be lengthened, such as reports
LEAST_STRETCH, MOST_STRETCH = 0.4, 2.5
SEARCH_HALVINGS = 16  # of the range in which the affordable number of turns lies
PRIOR_NIGHTS = 2  # so that a request on the first night does not promise one on every night


class RealTime:
    def __init__(self, card: Card) -> None:
        self.shortest_seconds = 0.0  # of an exposure or a wait
        self.cpu_seconds = inf  # of the budget, that there is real time for
        self.are_hits_dear = False  # so that an exposure should do with few probes
        self._card = card
        self._last: tuple[float, float, float, float] | None = None  # now, and the sky, real and own seconds
        self._hits = self._requests = 0
        self._sums = _Sums()
        self._stretch, self._kept_seconds = 1.0, 0.0

    def follow(self, snapshot: Snapshot, sky_seconds_left: float) -> None:
        """Call it once for each request."""
        clock, now_utc = snapshot.wallclock, snapshot.now_utc
        hits = len(snapshot.last_result.get("hits") or ())
        self._hits, self._requests = self._hits + hits, self._requests + snapshot.new_request_count
        if "wall_remaining_seconds" not in clock:
            return
        real_left, own = clock["wall_remaining_seconds"], clock.get("cpu_seconds", 0.0) + clock.get("wait_seconds", 0.0)
        last, self._last = self._last, (now_utc, sky_seconds_left, real_left, own)
        if last is None:
            self._kept_seconds = KEPT_SHARE * real_left
            return
        sky_seconds, own_seconds = last[1] - sky_seconds_left, own - last[3]
        checks = max(1, ceil((now_utc - last[0]) / self._card.max_seconds)) * self._hits * self._requests
        engine_seconds = min(LONGEST_TURN_SECONDS, max(0.0, last[2] - real_left - own_seconds))
        self._sums.add(checks, engine_seconds, min(LONGEST_TURN_SECONDS, own_seconds), sky_seconds, hits)
        if self._sums.turns >= LEAST_TURNS and self._sums.sky_seconds:
            charged_share = clock.get("elapsed_seconds", own) / own if own else 1.0
            usable_seconds = USED_SHARE * max(0.0, real_left - self._kept_seconds)
            self._plan(now_utc, sky_seconds_left, usable_seconds, sky_seconds, charged_share)

    def _plan(
        self, now_utc: float, sky_left: float, real_left: float, last_seconds: float, charged_share: float
    ) -> None:
        card, sums = self._card, self._sums
        turn_seconds, check_seconds = sums.fit()
        nights_done = card.night_index(now_utc)
        day_rows = (card.nights[-1].end_utc - now_utc - sky_left) / card.max_seconds
        new_requests = self._requests * (len(card.nights) - nights_done) / (nights_done + PRIOR_NIGHTS)

        def engine_seconds(turns: float) -> float:
            """For the rest of the season, in which hits and requests both grow evenly."""
            new_hits, hits, requests = turns * sums.hits / sums.turns, self._hits, self._requests
            checks = hits * requests + (hits * new_requests + new_hits * requests) / 2 + new_hits * new_requests / 3
            return turns * turn_seconds + (turns + day_rows) * checks * check_seconds

        def seconds_needed(turns: float) -> float:
            return engine_seconds(turns) + min(OWN_SHARE * real_left, turns * sums.own_seconds / sums.turns)

        usual_turns = sky_left * sums.turns / sums.sky_seconds
        low, high = 0.0, usual_turns / PRESSED_SHARE
        is_pressed = seconds_needed(high) > real_left
        for _ in range(SEARCH_HALVINGS if is_pressed else 0):
            middle = (low + high) / 2
            low, high = (low, middle) if seconds_needed(middle) > real_left else (middle, high)
        turns = min(high, usual_turns)
        self.cpu_seconds = max(OWN_SHARE * real_left, real_left - engine_seconds(turns)) * charged_share
        self.shortest_seconds = self._steer(sky_left / high, last_seconds) if is_pressed else 0.0
        self.are_hits_dear = is_pressed and engine_seconds(turns) > 2 * turns * turn_seconds

    def _steer(self, wanted_seconds: float, last_seconds: float) -> float:
        """The shortest exposure with which a turn covers the wanted seconds of sky, on average."""
        miss = max(-2.0, 1 - last_seconds / wanted_seconds)
        self._stretch = min(MOST_STRETCH, max(LEAST_STRETCH, self._stretch * exp(STEERING * miss)))
        return min(self._card.max_seconds, self._stretch * wanted_seconds)


class _Sums:
    """Fading sums over the turns."""

    def __init__(self) -> None:
        self.turns = self.own_seconds = self.sky_seconds = self.hits = 0.0
        self._checks = self._squares = self._seconds = self._products = 0.0

    def add(self, checks: float, engine_seconds: float, own_seconds: float, sky_seconds: float, hits: int) -> None:
        kept = 1 - 1 / MEMORY_TURNS
        self.turns = kept * self.turns + 1
        self.own_seconds = kept * self.own_seconds + own_seconds
        self.sky_seconds = kept * self.sky_seconds + sky_seconds
        self.hits = kept * self.hits + hits
        self._checks = kept * self._checks + checks
        self._squares = kept * self._squares + checks * checks
        self._seconds = kept * self._seconds + engine_seconds
        self._products = kept * self._products + checks * engine_seconds

    def fit(self) -> tuple[float, float]:
        """The engine's seconds for a turn and for a check, by least squares. Neither is below 0."""
        checks, seconds = self._checks / self.turns, self._seconds / self.turns
        variance = self._squares / self.turns - checks * checks + LEAST_CHECKS_SPREAD**2
        slope = max(0.0, self._products / self.turns - checks * seconds) / variance
        slope = min(slope, seconds / checks) if checks else 0.0
        return seconds - slope * checks, slope
