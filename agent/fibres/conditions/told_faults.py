"""The faults that the duty log tells of: jobs, which it announces, and drops, which it notices afterwards."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf

from ..card import Card
from ..logs.facts import FAULT, Fact
from .trust import SURE_TRUST, Trust

ROUNDED_SECONDS = 300  # a job begins with a slot, so a time that is this little before one means that slot
DROP_DOUBT_SECONDS = 1800  # a drop may have begun this long before the time that the log gives
TELLING_SECONDS = 7200  # a correct report later than this after a fact's time may have met another fault


class ToldFaults:
    def __init__(self, card: Card, trust: Trust) -> None:
        self._card, self._trust = card, trust
        self._pending: list[tuple[float, Fact]] = []  # each after the time from which a report would be correct
        self._settled_utc: set[float] = set()  # the facts' own starts
        self._begun_utc = -inf  # `take_begun` has given the jobs up to this time
        self._reports: list[tuple[float, bool]] = []  # when, and whether it was correct

    @property
    def is_proven(self) -> bool:
        """Whether the log has been right about faults, so that it would most likely tell of the next."""
        return self._trust.of(Fact(FAULT, 0.0)) > SURE_TRUST

    def hear(self, facts: Iterable[Fact]) -> None:
        """`facts` are all that stand now, so a cancelled job is simply not among them."""
        told = (fact for fact in facts if fact.kind == FAULT and fact.start_utc not in self._settled_utc)
        self._pending = sorted((self._due_utc(fact), fact) for fact in told)
        for report in self._reports if self._pending else ():
            self._settle_by(*report, cause=None)

    def next_job(self, now_utc: float) -> Fact | None:
        """The next that is worth heeding."""
        return next((fact for due_utc, fact in self._pending if due_utc > now_utc and self._trust.heeds(fact)), None)

    def next_utc(self, now_utc: float) -> float:
        """When that job begins."""
        job = self.next_job(now_utc)
        return self._due_utc(job) if job else inf

    def due(self, now_utc: float) -> Fact | None:
        """The most trusted of those that should be in progress, if any is worth heeding."""
        begun = (fact for due_utc, fact in self._pending if due_utc <= now_utc and not fact.is_vague)
        return max(filter(self._trust.heeds, begun), key=self._trust.of, default=None)

    def take_begun(self, now_utc: float) -> list[Fact]:
        """The jobs that have begun since the last call."""
        after_utc, self._begun_utc = self._begun_utc, max(self._begun_utc, now_utc)
        return [fact for due_utc, fact in self._pending if after_utc < due_utc <= now_utc and not fact.is_drop]

    def note_report(self, now_utc: float, correct: bool, cause: Fact | None) -> None:
        """`cause` is the fact for which the report was made, if it was."""
        self._reports.append((now_utc, correct))
        self._settle_by(now_utc, correct, cause)

    def see_sound(self, start_utc: float) -> None:
        """An exposure from this time has shown a sound instrument. A drop's light may already pass for the weather."""
        for due_utc, fact in self._pending:
            if due_utc <= start_utc and not fact.is_drop:
                self._settle(fact, was_true=False)

    def _settle_by(self, report_utc: float, correct: bool, cause: Fact | None) -> None:
        for due_utc, fact in self._pending:
            if due_utc - DROP_DOUBT_SECONDS * (correct and fact.is_drop) <= report_utc:
                is_telling = fact == cause or not correct or report_utc < due_utc + TELLING_SECONDS
                self._settle(fact, correct if is_telling else None)

    def _settle(self, fact: Fact, was_true: bool | None) -> None:
        self._settled_utc.add(fact.start_utc)
        self._pending = [each for each in self._pending if each[1] is not fact]
        if was_true is not None and not fact.is_vague:
            self._trust.note(fact, was_true)

    def _due_utc(self, fact: Fact) -> float:
        """A fault lasts until it is reported, so one that is told for the day can wait until dusk."""
        card = self._card
        if fact.is_drop:
            return fact.start_utc
        start_utc = max(fact.start_utc, card.nights[card.night_index(fact.start_utc)].start_utc)
        slot_end_utc = card.slot_end_utc(start_utc)
        return (
            slot_end_utc if 0 < slot_end_utc - start_utc <= min(ROUNDED_SECONDS, card.slot_seconds / 2) else start_utc
        )
