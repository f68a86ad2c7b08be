"""Whether to wait, and how long the next exposure may be."""

from __future__ import annotations

from math import ceil, floor, inf
from typing import NamedTuple

from .card import Card
from .conditions.conditions import GLIMPSE_SECONDS, Conditions
from .conditions.trust import cite
from .exposure import Exposure, priority_of
from .logs.facts import PAUSE

MAY_BE_CLOSED, SURELY_CLOSED = 0.15, 0.9  # end with the slot, which risks nothing; wait, which saves CPU time
LEAST_USEFUL_SECONDS = 30  # of a night's end
MAY_BE_BLOCKED, SURELY_BLOCKED = 0.2, 0.99  # between these, a glimpse goes before a long exposure
STUB_SHARE = 0.5  # when turns are dear, an exposure goes on to a stop that is at most this much further


class Wait(NamedTuple):
    until_utc: float
    reason: str


class Timing:
    def __init__(self, card: Card, conditions: Conditions) -> None:
        self._card, self._conditions = card, conditions

    def reason_to_wait(self, now_utc: float, shortest_seconds: float) -> Wait | None:
        """`shortest_seconds` is what each turn must cover for the season to fit into the real time."""
        card, conditions = self._card, self._conditions
        night = card.nights[card.night_index(now_utc)]
        if now_utc >= night.end_utc:
            return Wait(card.end_utc, "The last night is over.")
        if now_utc < night.start_utc:
            return Wait(night.start_utc, "It is day.")
        if night.end_utc - now_utc < LEAST_USEFUL_SECONDS:
            return self.wait(now_utc, night.end_utc, "Too little of the night is left for an exposure.")
        next_look_utc = card.slot_end_utc(min(night.end_utc - 1, now_utc + max(0.0, shortest_seconds - 1)))
        if pause := conditions.pauses.at(now_utc):
            seconds = min(pause.end_utc, night.end_utc) - now_utc
            if conditions.closing_kind or seconds < card.min_seconds:
                return self.wait(now_utc, now_utc + seconds, f"Sitting out a pause. {cite(pause)}")
            if conditions.pauses.needs_check(pause, now_utc, seconds):
                return None
            until_utc = now_utc + conditions.pauses.sit_out(pause, seconds)
            return self.wait(now_utc, until_utc, f"Sitting out a pause. {cite(pause)}")
        if conditions.closing_kind:
            return self.wait(
                now_utc, next_look_utc, f"The bulletin gives {conditions.closing_kind} over the whole sky."
            )
        if conditions.blackout.is_seen(now_utc):
            return self.wait(now_utc, card.slot_end_utc(now_utc), "Next to no light comes in this slot: a pause.")
        if conditions.dome.closed_chance(now_utc) > SURELY_CLOSED and not conditions.obstacles.is_puzzled:
            return self.wait(now_utc, next_look_utc, "The last exposure shows that the dome is closed for this slot.")
        stop_utc = self._stop_utc(now_utc)
        if stop_utc < min(night.end_utc, now_utc + card.min_seconds):
            return Wait(stop_utc, "No exposure fits in before the job or the pause that the log announces.")
        return None

    def wait(self, now_utc: float, until_utc: float, reason: str) -> Wait:
        """A wait ends when a job begins. One that reaches dawn goes on through the day."""
        card = self._card
        night = card.nights[card.night_index(until_utc)]
        until_utc = card.end_utc if until_utc >= night.end_utc else max(until_utc, night.start_utc)
        return Wait(min(until_utc, self._conditions.told_faults.next_utc(now_utc)), reason)

    def durations(self, now_utc: float, shortest_seconds: float, ends_utc: list[float]) -> tuple[int, int]:
        """The least and the most seconds of an exposure. It should be over by `ends_utc`, unless turns are too dear."""
        card, conditions = self._card, self._conditions
        night_end_utc = card.nights[card.night_index(now_utc)].end_utc
        most = min(card.max_seconds, floor(min(night_end_utc, self._stop_utc(now_utc)) - now_utc))
        if conditions.pauses.at(now_utc):
            most = min(card.min_seconds, floor(night_end_utc - now_utc))
        elif conditions.is_startled or conditions.blackout.is_overdue:
            most = min(most, max(card.min_seconds, GLIMPSE_SECONDS))
        ends_utc = [*ends_utc, conditions.obstacles.next_closing_utc]
        if conditions.dome.closed_chance(now_utc) > MAY_BE_CLOSED or conditions.blackout.is_on:
            ends_utc.append(card.slot_end_utc(now_utc))
        shortest = min(most, max(card.min_seconds, ceil(shortest_seconds)))
        if card.min_seconds < shortest_seconds and most < min(card.max_seconds, shortest_seconds * (1 + STUB_SHARE)):
            shortest = most
        limits = [end_utc - now_utc for end_utc in ends_utc if end_utc >= now_utc + card.min_seconds]
        return shortest, min(most, max(shortest, floor(min([most, *limits]))))

    def cut_if_in_doubt(self, exposure: Exposure) -> Exposure:
        """Where something may be in the way, the shortest exposure tells as much as a long one."""
        seconds, place = self._card.min_seconds, (exposure.alt_deg, exposure.az_deg)
        is_in_doubt = MAY_BE_BLOCKED < self._conditions.obstacles.blocked_chance(place) < SURELY_BLOCKED
        if not is_in_doubt or exposure.seconds <= 2 * max(seconds, GLIMPSE_SECONDS):
            return exposure
        share = priority_of(1.0, exposure.seconds) / priority_of(1.0, seconds)  # so that it keeps its rank
        gain, bonus, surplus = (share * each for each in (exposure.gain, exposure.bonus, exposure.surplus))
        return exposure._replace(seconds=seconds, gain=gain, bonus=bonus, surplus=surplus)

    def heeded(self, now_utc: float, seconds: float) -> str:
        """What an exposure owes to the log, as the end of its reason. It is empty if nothing."""
        conditions = self._conditions
        for fact in (conditions.told_faults.next_job(now_utc), conditions.pauses.next_pause(now_utc)):
            if fact and fact.start_utc < now_utc + seconds + self._card.min_seconds:
                return f"and end before a {'pause' if fact.kind == PAUSE else 'job'}. {cite(fact)}"
        if conditions.is_startled and (job := conditions.told_faults.due(now_utc)):
            return f"and show whether a fault has begun. {cite(job)}"
        sector = conditions.obstacles.told_sector
        return f"while a sector should be closed. {cite(sector)}" if sector else ""

    def _stop_utc(self, now_utc: float) -> float:
        """No exposure may run past the next job or pause."""
        pause = self._conditions.pauses.next_pause(now_utc)
        return min(self._conditions.told_faults.next_utc(now_utc), pause.start_utc if pause else inf)
