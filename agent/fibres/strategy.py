"""The ranker. For each request it learns from what has happened, and then reports, waits or ranks exposures:

    priority = the sum, over the fibres, of each target's surplus / (the exposure's seconds + VISIT_SECONDS)

`worth.py` defines the surplus. Every part is a plain object made in `Strategy.__init__`, so one can be replaced alone.
"""

from __future__ import annotations

from functools import partial
from math import ceil, floor
from typing import NamedTuple

from .card import Card, Json, parse_utc
from .conditions.conditions import Conditions
from .conditions.faults import Faults
from .conditions.pointing import Pointing
from .conditions.readings import read_scores
from .exposure import Exposure
from .logs.advice import Advice
from .pace import Pace
from .planning.duties import Duties
from .planning.market import Market
from .planning.reserves import Reserves
from .search.search import Search
from .search.view import View
from .targets import Ledger, read_targets

LAST_NIGHTS, LAST_NIGHTS_REPRICE_SECONDS = 6, 7200  # prices move fast at the end; before it once a night will do
MAY_BE_CLOSED, SURELY_CLOSED = 0.15, 0.9  # end with the slot, which risks nothing; wait, which saves CPU time
CLOSURES_PER_EXPOSURE = 0.3  # where closures are common, exposures stay short enough to meet no more than this
LEAST_USEFUL_SECONDS = 30  # of a night's end
IDLE_SECONDS = 600  # when nothing that is up can gain


class Wait(NamedTuple):
    until_utc: float
    reason: str


class Report(NamedTuple):
    reason: str


class Strategy:
    def __init__(self, card: Card, catalogue: Json) -> None:
        self.card = card
        self.targets = read_targets(card, catalogue)
        self.ledger = Ledger(len(self.targets))
        self.conditions = Conditions(card)
        self.faults = Faults(card)
        self.pointing = Pointing(card)
        self.market = Market(card, self.targets)
        self.duties = Duties(card, self.targets, self.ledger, self.market)
        self.reserves = Reserves(card, self.targets, self.ledger, self.market, self.duties)
        self.search = Search(card, self.targets, self.reserves)
        self.pace = Pace(card, len(self.targets))
        self._under_way: Exposure | None = None
        self._observed_seconds = 0.0
        self._reprice_utc = 0.0

    def decide(self, snapshot: Json, advice: Advice) -> Report | Wait | list[Exposure]:
        """A list holds the best exposures, best first. Tell `begin` which of them is taken."""
        now_utc = parse_utc(snapshot["now_utc"])
        self._learn(snapshot, now_utc, advice)
        sky_seconds = self.pace.sky_seconds_left(now_utc)
        to_come = self._score_rate(snapshot) * sky_seconds, sky_seconds / self.pace.sky_seconds
        if reason := self.faults.reason_to_report(self.conditions.quality, *to_come):
            return Report(reason)
        if wait := self._reason_to_wait(now_utc):
            return wait
        self.pace.plan_search(now_utc, snapshot["wallclock"])
        if self.pace.is_exhausted:
            return Wait(self.card.nights[-1].end_utc, "The CPU budget is used up.")
        self._revalue(snapshot, now_utc)
        view = self._view(now_utc, advice)
        candidates = self.search.candidates(view, self.duties.urgent(), self.pace.steps)
        if not candidates and self.pace.is_sky_spent:
            candidates = self.search.lookouts(view)
        if not candidates:
            self.pace.note_exposure(IDLE_SECONDS, 0.0)
            return Wait(now_utc + IDLE_SECONDS, "No target that is up can gain.")
        return candidates

    def begin(self, exposure: Exposure) -> Exposure:
        """Returns it as it is to be commanded, with probes on its idle fibres."""
        self.search.note_observed(exposure)
        self.pace.note_exposure(exposure.seconds, exposure.gain + exposure.bonus)
        self._under_way = self.search.with_probes(exposure)
        return self._under_way

    def reason_for(self, exposure: Exposure) -> str:
        if not exposure.surplus:
            return "No target that is up can gain, so this exposure only watches for a fault."
        duties = sum(bool(self.duties.stakes_of(each.target)) for each in exposure.placed)
        return (
            f"{len(exposure.placed)} targets{f' ({duties} required or requested)' if duties else ''} should gain "
            f"{exposure.gain:.1f} points at a site quality of {self.conditions.quality.outlook().quality:.2f}; "
            f"{exposure.surplus:.1f} of them would be lost by leaving these for later."
        )

    def _learn(self, snapshot: Json, now_utc: float, advice: Advice) -> None:
        result, messages, reading = snapshot["last_result"] or {}, snapshot["new_messages"], None
        exposure, self._under_way = self._under_way, None
        if exposure and result.get("action") == "observe":
            exposure = exposure._replace(seconds=round(now_utc - exposure.start_utc))  # dawn may have cut it
            reading, hits = read_scores(self.card, exposure, result)
            self.ledger.record(result["observe_index"], hits)
            self.reserves.note_scores(hit.target for hit in hits)
            self.pointing.learn(exposure, {hit["target_id"] for hit in result["hits"]})
        if result.get("action") == "report":
            self.faults.note_report(result["correct"])
            self.conditions.quality.settle_report(result["correct"])
        self.conditions.update(now_utc, messages, reading, advice)
        if reading and not reading.is_dark:
            self._observed_seconds += reading.exposure.seconds
            self.faults.note_exposure(self.conditions.quality, self._score_rate(snapshot) * reading.exposure.seconds)
        for resync in (each for each in messages if each["record_type"] == "state_resync"):
            lost = self.ledger.lose(resync["invalidated_window"])
            self.reserves.note_scores(lost)
            self.search.note_revived(lost)
            self._reprice_utc = now_utc

    def _score_rate(self, snapshot: Json) -> float:
        """Points a second of exposure, so far."""
        return float(snapshot["running_total"]) / max(1.0, self._observed_seconds)

    def _reason_to_wait(self, now_utc: float) -> Wait | None:
        card, conditions = self.card, self.conditions
        night, slot_end_utc = card.nights[card.night_index(now_utc)], card.slot_end_utc(now_utc)
        if now_utc < night.start_utc:
            return Wait(night.start_utc, "It is day.")
        if night.end_utc - now_utc < LEAST_USEFUL_SECONDS:
            return Wait(night.end_utc, "Too little of the night is left for an exposure.")
        if conditions.closing_kind:
            return Wait(slot_end_utc, f"The bulletin gives {conditions.closing_kind} over the whole sky.")
        if conditions.dome.closed_chance(now_utc) > SURELY_CLOSED:
            return Wait(slot_end_utc, "The last exposure shows that the dome is closed for this slot.")
        return None

    def _revalue(self, snapshot: Json, now_utc: float) -> None:
        card, conditions = self.card, self.conditions
        if now_utc >= self._reprice_utc:
            left = conditions.open_time(now_utc, card.nights[-1].end_utc)
            self.market.survey(conditions.obstacles)
            self.reserves.reprice(left)
            self.reserves.note_stakes(self.duties.weigh_required(left))
            self._reprice_utc = card.nights[card.night_index(now_utc)].end_utc
            if card.night_index(now_utc) >= len(card.nights) - LAST_NIGHTS:
                self._reprice_utc = min(self._reprice_utc, now_utc + LAST_NIGHTS_REPRICE_SECONDS)
        open_time_until = partial(conditions.open_time, now_utc)
        self.reserves.note_stakes(self.duties.weigh_requests(snapshot["active_requests"], open_time_until))

    def _view(self, now_utc: float, advice: Advice) -> View:
        """An exposure ends early where that risks less."""
        card, conditions = self.card, self.conditions
        ends_utc = [self.duties.deadline_utc, *advice.changes_utc()]
        if conditions.dome.closed_chance(now_utc) > MAY_BE_CLOSED or advice.is_closed(now_utc):
            ends_utc.append(card.slot_end_utc(now_utc))
        if self.pointing.is_unsettled:
            ends_utc.append(now_utc + card.min_seconds)
        limits = [end_utc - now_utc for end_utc in ends_utc if end_utc >= now_utc + card.min_seconds]
        limits.append(card.slot_seconds * max(1.0, CLOSURES_PER_EXPOSURE / conditions.dome.closing_chance))
        most = min(card.max_seconds, floor(card.nights[card.night_index(now_utc)].end_utc - now_utc))
        shortest = min(most, max(card.min_seconds, ceil(self.pace.shortest_seconds)))
        longest = min(most, max(shortest, floor(min(limits))))
        return View(card, now_utc, conditions.quality.outlook(), conditions.obstacles, shortest, longest)
