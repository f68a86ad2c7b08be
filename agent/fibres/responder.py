"""From a snapshot to a valid response, whatever goes wrong on the way: one invalid answer would end the run."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from math import ceil, floor

from .card import PROGRAMS, Card, Json, format_utc, parse_utc
from .edits import Choice
from .exposure import Exposure
from .hooks import Hooks
from .logs.adviser import Adviser
from .search.search import CANDIDATES
from .strategy import Report, Strategy
from .timing import Wait

MAX_REASON_CHARACTERS = 240


class Responder:
    """One run's responses. `publication` is the payload of `initialize`; `load_hooks` gives the entrant's module.

    The default adviser reads the duty logs with no model.
    """

    def __init__(self, publication: Json, load_hooks: Callable[[], object], adviser: Adviser | None = None) -> None:
        self._card = Card(publication)
        self.strategy = Strategy(self._card, publication["targets"])
        self._adviser = adviser or Adviser(publication)
        self._has_fallen_back = False
        self._preferred_night = -1  # the last for which the entrant gave each target's worth
        self._hooks: Hooks | None = None
        try:
            with redirect_stdout(sys.stderr):
                self._hooks = Hooks(self._card, publication["targets"], self.strategy.targets_by_id, load_hooks())
            self.strategy.search.choices = CANDIDATES if self._hooks.can_choose else 1
        except (Exception, SystemExit):
            self._explain_fallback("could not be loaded", "Rank 1 is taken instead")

    def decide(self, snapshot: Json) -> Json:
        """The fields of the response to one snapshot."""
        now_utc = parse_utc(snapshot["now_utc"])
        try:
            return self._respond(snapshot, now_utc)
        except Exception:
            self._explain_fallback("failed in agent/fibres", "The slot is waited out instead")
            wait = Wait(self._next_slot_utc(now_utc), "The ranker failed; see agent.log.")
            return _wait(wait, now_utc, "fallback")

    def _respond(self, snapshot: Json, now_utc: float) -> Json:
        source = "strategy" if self._ask_preferences(now_utc) else "fallback"
        decision = self.strategy.decide(snapshot, self._adviser.advise(snapshot))
        if isinstance(decision, Report):
            return {"action": "report", "reason": decision.reason[:MAX_REASON_CHARACTERS], "decision_source": source}
        if isinstance(decision, Wait):
            return _wait(decision, now_utc, source)
        response = self._choose(decision, snapshot, source)
        if snapshot.get("explain"):
            response["appraisals"] = [
                {**each, "targets": self._appraise(exposure)}
                for each, exposure in zip(self._describe(decision), decision)
            ]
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
        now_utc, choice = exposures[0].start_utc, None
        if self._hooks:
            candidates = self._describe(exposures)
            try:
                if not (choice := self._hooks.choose(exposures, candidates, snapshot)):
                    reason = str(self._hooks.memory.pop("wait_reason", "The strategy chose to wait."))
                    return _wait(Wait(self._next_slot_utc(now_utc), reason), now_utc, source)
            except (Exception, SystemExit):
                self._explain_fallback("failed in choose_pointing", "Rank 1 is taken instead")
        if choice:
            return self._observe(choice, source)
        return self._observe(Choice(exposures[0], "Fallback to rank 1; see agent.log."), "fallback")

    def _observe(self, choice: Choice, source: str) -> Json:
        command = self._command(self.strategy.begin(choice.exposure, with_probes=not choice.own_pointing))
        command["pointing"] = choice.own_pointing or command["pointing"]
        reason = choice.reason[:MAX_REASON_CHARACTERS]
        return {"action": "observe", **command, "reason": reason, "decision_source": source}

    def _command(self, exposure: Exposure) -> Json:
        return {
            "pointing": self.strategy.pointing.command(exposure),
            "assignments": {str(each.fibre): each.target.target_id for each in exposure.placed},
            "duration_seconds": max(exposure.seconds, self._card.min_seconds),  # dawn cuts it to what was planned
            "program": PROGRAMS[exposure.band],
        }

    def _describe(self, exposures: list[Exposure]) -> list[Json]:
        """The candidates, as `choose_pointing` gets them."""
        return [
            {
                "rank": rank,
                **self._command(exposure),
                "gain": exposure.gain,
                "bonus": exposure.bonus,
                "reserve": exposure.gain + exposure.bonus - exposure.surplus,
                "priority": exposure.priority,
                "reason": self.strategy.reason_for(exposure),
            }
            for rank, exposure in enumerate(exposures, 1)
        ]

    def _appraise(self, exposure: Exposure) -> list[Json]:
        appraise = self.strategy.reserves.appraise
        return [
            {
                "fibre": each.fibre,
                "target_id": each.target.target_id,
                **appraise(each.target),
                "surplus": share * exposure.surplus,
            }
            for each, share in sorted(zip(exposure.placed, exposure.shares))
        ]

    def _next_slot_utc(self, now_utc: float) -> float:
        night = self._card.nights[self._card.night_index(now_utc)]
        return max(night.start_utc, self._card.slot_end_utc(now_utc)) if now_utc < night.end_utc else self._card.end_utc

    def _explain_fallback(self, what_happened: str, instead: str) -> None:
        if not self._has_fallen_back:
            cause = traceback.format_exc()
            sys.stderr.write(f"The strategy {what_happened}:\n{cause}{instead}. Later fallbacks are only counted.\n")
        self._has_fallen_back = True


def _wait(wait: Wait, now_utc: float, source: str) -> Json:
    """A wait must end later than now."""
    until_utc = format_utc(max(ceil(wait.until_utc), floor(now_utc) + 1))
    reason = wait.reason[:MAX_REASON_CHARACTERS]
    return {"action": "wait", "until_utc": until_utc, "reason": reason, "decision_source": source}
