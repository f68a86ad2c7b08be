"""From a snapshot to a valid response, whatever goes wrong on the way: one invalid answer would end the run."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from math import ceil
from typing import Protocol

from .card import PROGRAMS, Card, Json, format_utc, parse_utc
from .exposure import Exposure
from .hooks import Hooks
from .logs.advice import Advice
from .strategy import Report, Strategy, Wait

MAX_REASON_CHARACTERS = 240


class Adviser(Protocol):
    def advise(self, snapshot: Json) -> Advice: ...


class Responder:
    """One run's responses. `publication` is the payload of `initialize`; `load_hooks` gives the entrant's module."""

    def __init__(self, publication: Json, load_hooks: Callable[[], object], adviser: Adviser | None = None) -> None:
        self._card = Card(publication)
        self.strategy = Strategy(self._card, publication["targets"])
        self._adviser = adviser
        self._has_fallen_back = False
        self._preferred_night = -1  # the last for which the entrant gave each target's worth
        self._hooks: Hooks | None = None
        try:
            with redirect_stdout(sys.stderr):
                self._hooks = Hooks(self._card, publication["targets"], load_hooks())
        except (Exception, SystemExit):
            self._explain_fallback("could not be loaded", "Rank 1 is taken instead")

    def decide(self, snapshot: Json) -> Json:
        """The fields of the response to one snapshot."""
        now_utc = parse_utc(snapshot["now_utc"])
        try:
            has_failed = not self._ask_preferences(now_utc)
            decision = self.strategy.decide(snapshot, self._adviser.advise(snapshot) if self._adviser else Advice())
        except Exception:
            self._explain_fallback("failed in agent/fibres", "The slot is waited out instead")
            return _wait(Wait(self._next_slot_utc(now_utc), "The ranker failed; see agent.log."), "fallback")
        source = "fallback" if has_failed else "strategy"
        if isinstance(decision, Report):
            return {"action": "report", "reason": decision.reason, "decision_source": source}
        if isinstance(decision, Wait):
            return _wait(decision, source)
        response = self._choose(decision, snapshot, source)
        if snapshot.get("explain"):
            response["appraisals"] = [self._describe(rank, each) for rank, each in enumerate(decision, 1)]
        return response

    def _ask_preferences(self, now_utc: float) -> bool:
        """Once a night. False if the entrant's code failed."""
        night = self._card.night_index(now_utc)
        if self._hooks and night != self._preferred_night:
            self._preferred_night = night
            try:
                self.strategy.reserves.set_preferences(self._hooks.preferences(self.strategy.ledger))
            except (Exception, SystemExit):
                self._explain_fallback("failed in target_worth", "The targets keep their worth")
                return False
        return True

    def _choose(self, exposures: list[Exposure], snapshot: Json, source: str) -> Json:
        if self._hooks:
            try:
                if choice := self._hooks.choose(exposures, self._describe, snapshot):
                    return self._observe(*choice, source)
                reason = str(self._hooks.memory.pop("wait_reason", "The strategy chose to wait."))
                return _wait(Wait(self._next_slot_utc(exposures[0].start_utc), reason), source)
            except (Exception, SystemExit):
                self._explain_fallback("failed in choose_pointing", "Rank 1 is taken instead")
        return self._observe(exposures[0], "Fallback to rank 1; see agent.log.", "fallback")

    def _observe(self, exposure: Exposure, reason: str, source: str) -> Json:
        exposure, reason = self.strategy.begin(exposure), reason[:MAX_REASON_CHARACTERS]
        return {"action": "observe", **self._command(exposure), "reason": reason, "decision_source": source}

    def _command(self, exposure: Exposure) -> Json:
        return {
            "pointing": self.strategy.pointing.command(exposure),
            "assignments": {str(each.fibre): each.target.target_id for each in exposure.placed},
            "duration_seconds": max(exposure.seconds, self._card.min_seconds),  # dawn cuts it to what was planned
            "program": PROGRAMS[exposure.band],
        }

    def _describe(self, rank: int, exposure: Exposure) -> Json:
        """A candidate, as `choose_pointing` gets it."""
        reserve = exposure.gain + exposure.bonus - exposure.surplus
        return {
            "rank": rank,
            **self._command(exposure),
            "gain": exposure.gain,
            "reserve": reserve,
            "priority": exposure.priority,
            "reason": self.strategy.reason_for(exposure),
        }

    def _next_slot_utc(self, now_utc: float) -> float:
        night = self._card.nights[self._card.night_index(now_utc)]
        return max(night.start_utc, self._card.slot_end_utc(now_utc))

    def _explain_fallback(self, what_happened: str, instead: str) -> None:
        if not self._has_fallen_back:
            cause = traceback.format_exc()
            sys.stderr.write(f"The strategy {what_happened}:\n{cause}{instead}. Later fallbacks are only counted.\n")
        self._has_fallen_back = True


def _wait(wait: Wait, source: str) -> Json:
    until_utc, reason = format_utc(ceil(wait.until_utc)), wait.reason[:MAX_REASON_CHARACTERS]
    return {"action": "wait", "until_utc": until_utc, "reason": reason, "decision_source": source}
