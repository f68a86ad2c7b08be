"""The pauses that the duty log tells of: lamp tests and stops. They are sat out, and now and then one is checked."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from ..logs.facts import PAUSE, Fact
from .trust import Trust, is_sure

BELIEVED = 0.4  # the trust from which a pause is sat out. It is below a half, since a check is cheap
PLANNED = 0.6  # the trust from which it is taken out of the season's hours
DOUBT_SECONDS = 200.0  # once this much open sky may have been sat out by mistake, a check is worth its decision
CONFIRMED_DOUBT = 0.03  # that a pause which was seen to have begun is over sooner than the log says


class Pauses:
    def __init__(self, trust: Trust) -> None:
        self._trust = trust
        self._told: list[Fact] = []  # by their starts
        self._verdicts: dict[tuple[float, float], bool] = {}  # by start and end
        self._judged: set[tuple[float, float]] = set()  # those that have counted towards the trust
        self._doubt_seconds = 0.0  # since the last check
        self._checked_utc = -inf  # the end of the last check

    def hear(self, facts: Iterable[Fact], now_utc: float) -> None:
        """`facts` are all that stand now."""
        told = (fact for fact in facts if fact.kind == PAUSE and fact.end_utc > now_utc)
        self._told = sorted(fact for fact in told if self._verdicts.get(_span(fact), True))

    def at(self, now_utc: float) -> Fact | None:
        """The believed pause that is in progress, and ends last."""
        return max(filter(self._is_believed, self._covering(now_utc, now_utc)), key=_end_utc, default=None)

    def next_pause(self, now_utc: float) -> Fact | None:
        """The next that is believed."""
        return next((each for each in self._told if each.start_utc > now_utc and self._is_believed(each)), None)

    def planned(self) -> list[tuple[float, float]]:
        """The starts and ends of those that the season's plan should do without."""
        return [_span(each) for each in self._told if each.end_utc < inf and self._trust.of(each) >= PLANNED]

    def needs_check(self, pause: Fact, now_utc: float, seconds: float) -> bool:
        """Before so many seconds of it are sat out."""
        if now_utc <= self._checked_utc:
            return False
        is_untried = (pause.is_vague or not is_sure(pause)) and _span(pause) not in self._verdicts
        return is_untried or self._doubt_seconds + self._doubt(pause) * seconds > DOUBT_SECONDS

    def sit_out(self, pause: Fact, seconds: float) -> float:
        """Returns how many of these seconds can be sat out before the next check."""
        seconds = min(seconds, DOUBT_SECONDS / self._doubt(pause))
        self._doubt_seconds += self._doubt(pause) * seconds
        return seconds

    def see(self, start_utc: float, end_utc: float, has_light: bool) -> bool:
        """Learn from an exposure. Returns whether a pause explains that it had no light.

        One that is not believed explains nothing, since the cause may as well be a fault. It only earns some trust.
        """
        covering = self._covering(start_utc, end_utc)
        believed = list(filter(self._is_believed, covering))
        for pause in covering:
            if not pause.is_vague and (has_light or _span(pause) not in self._judged):
                self._trust.note(pause, not has_light)
            self._judged.add(_span(pause))
            if has_light or pause in believed:
                self._verdicts[_span(pause)] = not has_light
                self._doubt_seconds, self._checked_utc = 0.0, end_utc
            if has_light:
                self._told.remove(pause)
        return bool(believed) and not has_light

    def _covering(self, start_utc: float, end_utc: float) -> list[Fact]:
        return [each for each in self._told if each.start_utc <= start_utc < each.end_utc >= end_utc]

    def _is_believed(self, pause: Fact) -> bool:
        return _span(pause) in self._verdicts or self._trust.of(pause) >= BELIEVED

    def _doubt(self, pause: Fact) -> float:
        doubt = max(1e-6, 1 - self._trust.of(pause))
        return min(doubt, CONFIRMED_DOUBT) if _span(pause) in self._verdicts else doubt


def _span(pause: Fact) -> tuple[float, float]:
    return pause.start_utc, pause.end_utc


def _end_utc(pause: Fact) -> float:
    return pause.end_utc
