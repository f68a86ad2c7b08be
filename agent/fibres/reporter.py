"""Whether to report a fault now: on the log's word, for a light that stays dim, or after an earthquake."""

from __future__ import annotations

from .card import Card
from .conditions.conditions import Conditions
from .conditions.faults import Faults
from .conditions.readings import Reading
from .conditions.trust import cite
from .logs.facts import Fact
from .snapshot import Snapshot

AFTER_QUAKE_SECONDS = 3600  # a fault that begins within this of an earthquake passes for its damage
QUAKE_HIDES = 0.8  # the share of the light below which that damage could be hiding a fault
# Once the free reports have been wrong, the readings may be misleading us. The chance of that is taken to be twice as
# great when a log that has been right about faults says nothing.
MISLED_CHANCE = 0.25
PLENTY_OF_FREE_REPORTS = 2  # one of so many can be spent on a guess


class Reporter:
    def __init__(self, card: Card, conditions: Conditions) -> None:
        self.faults = Faults(card)
        self._card, self._conditions = card, conditions
        self._observed_seconds = 0.0
        self._cause: Fact | None = None  # of the last report, if the log's word was
        self._was_dim = False  # whether the light was

    def note_result(self, snapshot: Snapshot) -> None:
        """Call it before the conditions take in the snapshot."""
        if snapshot.last_result.get("action") == "report":
            correct = bool(snapshot.last_result.get("correct"))
            self.faults.note_report(correct)
            self._conditions.settle_report(snapshot.now_utc, correct, self._cause, self._was_dim)
        else:
            self.faults.note_other_action()

    def note_reading(self, snapshot: Snapshot, reading: Reading) -> None:
        """Call it after the conditions have taken it in."""
        seconds, conditions = reading.exposure.seconds, self._conditions
        if reading.is_dark or conditions.pauses.at(reading.exposure.start_utc):
            return
        self._observed_seconds += 0 if conditions.blackout.is_on else seconds
        if conditions.blackout.is_on or (conditions.suspicion.chance > 1 / 2 and self.faults.free_reports > 0):
            seconds = max(seconds, self._card.slot_seconds)  # to wait for the next reading would lose as much
        self.faults.note_reading(conditions.suspicion, self._score_rate(snapshot) * seconds)

    def reason_to_report(self, snapshot: Snapshot, sky_seconds_left: float, season_left: float) -> str | None:
        """`season_left` is a share of the whole."""
        conditions, faults = self._conditions, self.faults
        told = conditions.told_faults.due(snapshot.now_utc)
        self._cause, self._was_dim = told, False
        if not faults.may_report:
            return None
        if told and faults.takes_the_word(conditions.trust.of(told), told.is_drop):
            return f"A fault should be in progress. {cite(told)}"
        if conditions.is_startled:
            return None
        points_to_come = self._score_rate(snapshot) * sky_seconds_left
        is_told = bool(told and not told.is_drop and not conditions.blackout.is_on)
        doubt = 0.0 if is_told else MISLED_CHANCE * (2 if conditions.told_faults.is_proven else 1)
        if reason := faults.reason_to_report(conditions.suspicion, doubt, points_to_come, season_left):
            self._cause, self._was_dim = told if is_told else None, True
            return f"{reason} {cite(told)}" if told else reason
        self._cause = None
        is_after_quake = snapshot.now_utc > conditions.quake_utc + AFTER_QUAKE_SECONDS
        can_guess = faults.free_reports >= PLENTY_OF_FREE_REPORTS and not conditions.told_faults.is_proven
        if is_after_quake and can_guess and conditions.quality.undamaged_share < QUAKE_HIDES:
            return "The earthquake's damage could be hiding a fault, and a false report is free."
        return None

    def _score_rate(self, snapshot: Snapshot) -> float:
        """Points a second of exposure, so far."""
        return snapshot.running_total / max(1.0, self._observed_seconds)
