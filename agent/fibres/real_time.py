"""How to fit the season into the cap on real time, when the engine is slow between turns.

The engine's time for a turn is fitted as `a + b x checks`. The organisers' engine makes one check for each hit, each
request and each row of decisions.csv, so its turns grow slower through the season. If the rest of the season would not
fit, the exposures are made longer, which means fewer turns, rows and hits. If the longest would not do either, the hits
are rationed: the days' waits are rows too, and nothing makes them fewer.
"""

from __future__ import annotations

from collections.abc import Callable
from math import ceil, exp, floor, inf
from typing import NamedTuple

from .card import Card
from .snapshot import Snapshot

MEMORY_TURNS = 400  # of the fit
LEAST_TURNS = 5  # before it is believed
LONGEST_TURN_SECONDS = 10.0  # a longer one waited for a model, or for a machine that stood still
LEAST_CHECKS_SPREAD = 2e4  # a few milliseconds' worth. Less than this between turns cannot show what a check costs
USED_SHARE = 0.94  # of the real time that is left; the rest is a margin
KEPT_SHARE = 0.03  # of the whole cap, which no plan touches, since the last turns cannot make up for a surprise
OWN_SHARE = 0.1  # of the real time, which the agent keeps for its search however slow the engine is
PRESSED_SHARE = 0.7  # of the usual turn's sky time. While a turn needs less than this, nothing is changed
STEERING = 0.03  # how fast the shortest exposure makes up for the turns that cannot be lengthened, such as reports
LEAST_STRETCH, MOST_STRETCH = 0.4, 2.5
HALVINGS = 16  # of the range in which an affordable number lies
PRIOR_NIGHTS = 2  # so that a request on the first night does not promise one on every night
LEAST_HITS = 2  # of an exposure, whatever the ration
SAVED_NIGHTS = 3  # an unused ration is kept for this long


class Turn(NamedTuple):
    """What one took, or the fading sums of many."""

    turns: float = 0.0
    sky_seconds: float = 0.0
    own_seconds: float = 0.0
    wanted_hits: float = 0.0
    checks: float = 0.0
    engine_seconds: float = 0.0
    checks_squared: float = 0.0
    checks_by_seconds: float = 0.0


class RealTime:
    def __init__(self, card: Card) -> None:
        self.shortest_seconds = 0.0  # of an exposure or a wait
        self.cpu_seconds = inf  # of the budget, that there is real time for
        self.are_hits_dear = False  # so that an exposure should do with one probe
        self._card = card
        self._last: tuple[float, float, float, float] | None = None  # now, and the sky, real and own seconds
        self._hits = self._requests = self._forgone_hits = 0
        self._sums = Turn()
        self._stretch, self._kept_seconds = 1.0, 0.0
        self._hits_per_second, self._saved_hits = inf, 0.0  # the ration, by the sky's time

    def follow(self, snapshot: Snapshot, sky_seconds_left: float) -> None:
        """Call it once for each request."""
        clock, now_utc, hits = snapshot.wallclock, snapshot.now_utc, len(snapshot.last_result.get("hits") or ())
        self._hits, self._requests = self._hits + hits, self._requests + snapshot.new_request_count
        wanted_hits, self._forgone_hits = hits + self._forgone_hits, 0
        if "wall_remaining_seconds" not in clock:
            return
        real_left, own = clock["wall_remaining_seconds"], clock.get("cpu_seconds", 0.0) + clock.get("wait_seconds", 0.0)
        last, self._last = self._last, (now_utc, sky_seconds_left, real_left, own)
        if last is None:
            self._kept_seconds = KEPT_SHARE * real_left
            return
        sky_seconds = last[1] - sky_seconds_left
        own_seconds, seconds = (
            min(LONGEST_TURN_SECONDS, max(0.0, each)) for each in (own - last[3], last[2] - real_left - own + last[3])
        )
        checks = max(1, ceil((now_utc - last[0]) / self._card.max_seconds)) * self._hits * self._requests
        turn = Turn(1, sky_seconds, own_seconds, wanted_hits, checks, seconds, checks * checks, checks * seconds)
        self._sums = Turn(*(total * (1 - 1 / MEMORY_TURNS) + new for total, new in zip(self._sums, turn)))
        self._save_hits(sky_seconds, hits)
        if self._sums.turns >= LEAST_TURNS and self._sums.sky_seconds:
            charged_share = clock.get("elapsed_seconds", own) / own if own else 1.0
            usable_seconds = USED_SHARE * max(0.0, real_left - self._kept_seconds)
            self._plan(now_utc, sky_seconds_left, usable_seconds, sky_seconds, charged_share)

    def ration(self, seconds: float, wanted_hits: int) -> int:
        """How many of the wanted hits an exposure may have."""
        allowed = max(LEAST_HITS, floor(min(wanted_hits, self._saved_hits + seconds * self._hits_per_second)))
        self._forgone_hits = max(0, wanted_hits - allowed)
        return allowed

    def _plan(self, now_utc: float, sky_left: float, real_left: float, last_seconds: float, charged: float) -> None:
        """`charged` is the share of the agent's own real time that its budget pays for."""
        card, sums = self._card, self._sums
        turn_seconds, check_seconds = _fit(sums)
        hits_per_turn, nights_done = sums.wanted_hits / sums.turns, card.night_index(now_utc)
        day_rows = (card.nights[-1].end_utc - now_utc - sky_left) / card.max_seconds
        new_requests = self._requests * (len(card.nights) - nights_done) / (nights_done + PRIOR_NIGHTS)

        def engine_seconds(turns: float, new_hits: float) -> float:
            """For the rest of the season, in which hits and requests both grow evenly."""
            hits, requests = self._hits, self._requests
            checks = hits * requests + (hits * new_requests + new_hits * requests) / 2 + new_hits * new_requests / 3
            return turns * turn_seconds + (turns + day_rows) * checks * check_seconds

        def fits(turns: float, new_hits: float) -> bool:
            own_seconds = min(OWN_SHARE * real_left, turns * sums.own_seconds / sums.turns)
            return engine_seconds(turns, new_hits) + own_seconds <= real_left

        usual_turns = sky_left * sums.turns / sums.sky_seconds
        most_turns = _greatest(usual_turns / PRESSED_SHARE, lambda turns: fits(turns, turns * hits_per_turn))
        is_pressed, turns = most_turns < usual_turns / PRESSED_SHARE, min(most_turns, usual_turns)
        needed_seconds = engine_seconds(turns, turns * hits_per_turn)
        self.cpu_seconds = max(OWN_SHARE * real_left, real_left - needed_seconds) * charged
        self.shortest_seconds = self._steer(sky_left / most_turns, last_seconds) if is_pressed else 0.0
        self.are_hits_dear = is_pressed and needed_seconds > 2 * turns * turn_seconds
        self._hits_per_second = inf
        if self.are_hits_dear and self.shortest_seconds >= card.max_seconds:
            self._hits_per_second = _greatest(usual_turns * hits_per_turn, lambda x: fits(usual_turns, x)) / sky_left

    def _steer(self, wanted_seconds: float, last_seconds: float) -> float:
        """The shortest exposure with which a turn covers the wanted seconds of sky, on average."""
        miss = max(-2.0, 1 - last_seconds / wanted_seconds)
        self._stretch = min(MOST_STRETCH, max(LEAST_STRETCH, self._stretch * exp(STEERING * miss)))
        return min(self._card.max_seconds, self._stretch * wanted_seconds)

    def _save_hits(self, sky_seconds: float, hits: int) -> None:
        if self._hits_per_second < inf:
            night = self._card.nights[0]
            most = SAVED_NIGHTS * (night.end_utc - night.start_utc) * self._hits_per_second
            self._saved_hits = max(0.0, min(most, self._saved_hits + sky_seconds * self._hits_per_second - hits))


def _greatest(most: float, fits: Callable[[float], bool]) -> float:
    """The greatest number up to `most` that fits, or a very small one."""
    low, high = most * fits(most), most
    for _ in range(HALVINGS if low < high else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return high


def _fit(sums: Turn) -> tuple[float, float]:
    """The engine's seconds for a turn and for a check, by least squares. Neither is below 0."""
    checks, seconds = sums.checks / sums.turns, sums.engine_seconds / sums.turns
    variance = sums.checks_squared / sums.turns - checks * checks + LEAST_CHECKS_SPREAD**2
    slope = max(0.0, sums.checks_by_seconds / sums.turns - checks * seconds) / variance
    slope = min(slope, seconds / checks) if checks else 0.0
    return seconds - slope * checks, slope
