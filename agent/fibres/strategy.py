"""The ranker. For each request it learns from what has happened, and then reports, waits or ranks exposures:

    priority = the sum, over the fibres, of each target's surplus / (the exposure's seconds + VISIT_SECONDS)

`worth.py` defines the surplus. Every part is a plain object made in `Strategy.__init__`, so one can be replaced alone.
"""

from __future__ import annotations

from functools import partial
from math import inf
from typing import NamedTuple

from .card import Card, Json
from .conditions.conditions import Conditions
from .conditions.pointing import Pointing
from .conditions.readings import read_scores
from .conditions.trust import cite
from .exposure import Exposure, Placed
from .logs.facts import Fact
from .pace import Pace
from .planning.duties import Duties
from .planning.market import Market
from .planning.reserves import Reserves
from .real_time import RealTime
from .reporter import Reporter
from .search.search import Search
from .search.view import View
from .sky import Sky
from .snapshot import Snapshot
from .targets import Ledger, Target, read_targets
from .timing import Timing, Wait

LAST_NIGHTS, LAST_NIGHTS_REPRICE_SECONDS = 6, 7200  # prices move fast at the end; before it once a night will do
CLOSURES_PER_EXPOSURE = 0.3  # where closures are common, exposures stay short enough to meet no more than this
IDLE_SECONDS = 600  # when nothing that is up can gain


class Report(NamedTuple):
    reason: str


class Strategy:
    def __init__(self, card: Card, catalogue: Json) -> None:
        self.card = card
        self.targets = read_targets(card, catalogue)
        self.ledger = Ledger(len(self.targets))
        self.conditions = Conditions(card)
        self.reporter = Reporter(card, self.conditions)
        self.timing = Timing(card, self.conditions)
        self.pointing = Pointing(card)
        self.market = Market(card, self.targets)
        self.duties = Duties(card, self.targets, self.ledger, self.market)
        self.reserves = Reserves(card, self.targets, self.ledger, self.market, self.duties)
        self.search = Search(card, self.targets, self.ledger, self.reserves)
        self.pace = Pace(card, len(self.targets))
        self.real_time = RealTime(card)
        self.targets_by_id = {target.target_id: target for target in self.targets}
        self._under_way: Exposure | None = None
        self._reprice_utc = -inf

    def decide(self, payload: Json, facts: tuple[Fact, ...] = ()) -> Report | Wait | list[Exposure]:
        """`facts` are the duty log's. A list holds the best exposures, best first: tell `begin` which is taken."""
        snapshot = Snapshot(payload, self.targets_by_id)
        now_utc, pace, real_time = snapshot.now_utc, self.pace, self.real_time
        sky_seconds = pace.sky_seconds_left(now_utc)
        real_time.follow(snapshot, sky_seconds)
        self._learn(snapshot, facts)
        if reason := self.reporter.reason_to_report(snapshot, sky_seconds, sky_seconds / pace.sky_seconds):
            return Report(reason)
        if wait := self.timing.reason_to_wait(now_utc, real_time.shortest_seconds):
            return wait
        pace.plan_search(now_utc, snapshot.wallclock, real_time.cpu_seconds)
        if pace.is_exhausted:
            return Wait(self.card.end_utc, "The CPU budget is used up.")
        self._revalue(snapshot)
        time_left = partial(self.conditions.open_time, now_utc, self.card.nights[-1].end_utc)
        self.search.auction.run(pace.auction_steps, time_left)
        view = self._view(now_utc)
        candidates = self.search.candidates(view, self.duties.urgent(), pace.steps)
        if not candidates and (pace.is_sky_spent or self.conditions.is_startled):
            candidates = self.search.lookouts(view)
        if not candidates:
            seconds = max(min(IDLE_SECONDS, self.duties.end_utc - now_utc), real_time.shortest_seconds)
            pace.note_exposure(seconds, 0.0)
            return self.timing.wait(now_utc, now_utc + seconds, "No target that is up can gain.")
        return [self.timing.cut_if_in_doubt(each) for each in candidates]

    def begin(self, exposure: Exposure, with_probes: bool = True) -> Exposure:
        """Returns it as it is to be commanded, with probes on its idle fibres."""
        self.search.note_observed(exposure)
        self.pace.note_exposure(exposure.seconds, exposure.gain + exposure.bonus)
        self._under_way = self._with_probes(exposure) if with_probes else exposure
        return self._under_way

    def reason_for(self, exposure: Exposure) -> str:
        conditions = self.conditions
        if pause := conditions.pauses.at(exposure.start_utc):
            return f"A short exposure checks that the pause is real. {cite(pause)}"
        if not exposure.surplus:
            return "No target that is up can gain, so this exposure only watches for a fault."
        duties = sum(bool(self.duties.stakes_of(each.target)) for each in exposure.placed)
        targets = f"{len(exposure.placed)} targets{f' ({duties} required or requested)' if duties else ''}"
        reason = f"{targets} should gain {exposure.gain:.1f} points"
        if heeded := self.timing.heeded(exposure.start_utc, exposure.seconds):
            return f"{reason}, {heeded}"
        return (
            f"{reason} at a site quality of {conditions.quality.outlook().quality:.2f}; "
            f"leaving these for later would lose {exposure.surplus:.1f}, stakes included."
        )

    def _learn(self, snapshot: Snapshot, facts: tuple[Fact, ...]) -> None:
        result, reading = snapshot.last_result, None
        exposure, self._under_way = self._under_way, None
        if exposure and result.get("action") == "observe":
            exposure = exposure._replace(seconds=round(snapshot.now_utc - exposure.start_utc))  # dawn may have cut it
            reading, hits = read_scores(self.card, exposure, result, self.conditions.quality.outlook().quality)
            self.ledger.record(result["observe_index"], hits)
            self._note_scores([hit.target for hit in hits])
            self.pointing.learn(exposure, {hit["target_id"] for hit in result["hits"]})
        self.reporter.note_result(snapshot)
        self.conditions.update(snapshot, reading, facts)
        if reading:
            self.reporter.note_reading(snapshot, reading)
        for indices in snapshot.lost_windows:
            lost = self.ledger.lose(indices)
            self._note_scores(lost)
            self.reserves.note_revived(lost)
            self.search.note_revived(lost)
            self._reprice_utc = snapshot.now_utc

    def _note_scores(self, targets: list[Target]) -> None:
        self.reserves.note_scores(targets)
        self.search.auction.note_scores(targets)

    def _revalue(self, snapshot: Snapshot) -> None:
        card, conditions, now_utc = self.card, self.conditions, snapshot.now_utc
        if now_utc >= self._reprice_utc and self.pace.can_reprice:
            left = conditions.open_time(now_utc, card.nights[-1].end_utc)
            self.market.survey(conditions.obstacles)
            self.reserves.reprice(left)
            qualities = conditions.season.qualities()
            self.reserves.note_stakes(self.duties.weigh_required(now_utc, left, qualities, conditions.obstacles))
            self._reprice_utc = card.nights[card.night_index(now_utc)].end_utc
            if card.night_index(now_utc) >= len(card.nights) - LAST_NIGHTS:
                self._reprice_utc = min(self._reprice_utc, now_utc + LAST_NIGHTS_REPRICE_SECONDS)
        quality, open_time_until = conditions.quality.outlook().quality, partial(conditions.open_time, now_utc)
        self.reserves.note_stakes(self.duties.plan_next(now_utc, quality, snapshot.requests, open_time_until))

    def _view(self, now_utc: float) -> View:
        """An exposure ends early where that risks less."""
        card, conditions = self.card, self.conditions
        safe_seconds = card.slot_seconds * max(1.0, CLOSURES_PER_EXPOSURE / conditions.cutting_chance)
        ends_utc = [self.duties.end_utc, now_utc + safe_seconds]
        if self.pointing.is_unsettled:
            ends_utc.append(now_utc + card.min_seconds)
        shortest_seconds = max(self.pace.shortest_seconds(self.duties.end_utc < inf), self.real_time.shortest_seconds)
        durations = self.timing.durations(now_utc, shortest_seconds, ends_utc)
        return View(card, now_utc, conditions.quality.outlook(), conditions.obstacles, *durations)

    def _with_probes(self, exposure: Exposure) -> Exposure:
        probed = self.search.with_probes(exposure)
        if not self.real_time.are_hits_dear:
            return probed
        light = exposure.seconds * self.conditions.quality.outlook().quality
        light *= Sky(self.card, exposure.middle_utc).clarity(exposure.centre)

        def points(placed: Placed) -> float:
            worth, multiplier = self.reserves.worth(placed.target.number), self.card.multipliers[exposure.band]
            return worth.gain(light, multiplier) + worth.bonus(light, multiplier)

        # Only the best targets, and the faintest of all for the quality that it shows.
        best = sorted(exposure.placed, key=points, reverse=True)
        faintest = sorted(probed.placed, key=lambda each: each.target.need_seconds)[-1:]
        wanted = list(dict.fromkeys([*best[:1], *faintest, *best]))
        return exposure._replace(placed=sorted(wanted[: self.real_time.ration(exposure.seconds, len(wanted))]))
