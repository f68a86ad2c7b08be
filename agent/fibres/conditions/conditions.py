"""What the sky is doing. Each reading, bulletin and fact of the log goes from here to the part that it concerns."""

from __future__ import annotations

from math import ceil, inf

from ..card import Card
from ..logs.facts import HILL, SECTOR, Fact
from ..planning.hours import OpenTime, open_time
from ..sky import Sky
from ..snapshot import Bulletin, Snapshot
from .blackout import BLACK_SHARE, Blackout
from .dome import CLIMATE_SLOTS, Dome
from .faults import NO_SUSPICION, Suspicion
from .obstacles import Obstacles
from .pauses import Pauses
from .quality import CLOUD_GOES, EVENT_EFFECTS, UNSEEN_FAULT, QualityFilter
from .readings import Reading
from .season import Season
from .sectors import Place
from .told_faults import ToldFaults
from .trust import Trust

CLOSING_KINDS = ("rain", "storm")
EARTHQUAKE = "earthquake"
USUAL_OPEN_SHARE = 0.93  # of the published climate's slots
LONG_STOP_SECONDS = 4 * 3600  # a longer pause is no guide to how much of the later nights will be lost
CLAIMED_FAULT_CHANCE = 0.3  # that a fault begins at a time that the log gives only vaguely
SURELY_SOUND = 0.05  # the chance of a fault below which a job is taken not to have happened
LIKELY_COVERED = 0.4  # a reading under a sector tells of the sector, and would pass for a fault
OPEN_SHARE = 0.8  # of the expected light: the dome was open throughout
LEAST_CUT_CHANCE, MAX_CUT_CHANCE = 0.001, 0.95  # any exposure may have been cut off, and any reading says a little
STARTLING_RISE = 0.15  # of the chance of a fault or a lamp test, in one reading. A glimpse then tells whether it lasts
GLIMPSE_SECONDS = 120  # an exposure that is just long enough to read the quality


class Conditions:
    def __init__(self, card: Card) -> None:
        self.quality = QualityFilter(card)
        self.season = Season(card)
        self.dome = Dome(card)
        self.blackout = Blackout(card)
        self.obstacles = Obstacles()
        self.trust = Trust()
        self.told_faults = ToldFaults(card, self.trust)
        self.pauses = Pauses(self.trust)
        self.is_startled = False  # a fault or a lamp test may just have begun, so the next exposure is a glimpse
        self.quake_utc = inf  # of the last earthquake, until a report has shown that no fault hides behind it
        self._card = card
        self._facts: tuple[Fact, ...] = ()
        self._places: list[Fact] = []  # the sectors and hills among them
        self._night_index = 0
        self._whole_sky: frozenset[str] = frozenset()  # the kinds of event that the last bulletin gave for all of it
        self._seen = self._seen_before = NO_SUSPICION  # after the last reading with light, and the one before it
        self._dim_end_utc = -inf  # of the last exposure, if it had less light than expected
        self._slots = float(CLIMATE_SLOTS)
        self._open_slots = CLIMATE_SLOTS * USUAL_OPEN_SHARE

    @property
    def closing_kind(self) -> str:
        """The announced event that closes the whole sky, if there is one."""
        return next((kind for kind in CLOSING_KINDS if kind in self._whole_sky), "")

    @property
    def suspicion(self) -> Suspicion:
        if self.blackout.is_on:
            return Suspicion(self.blackout.fault_chance, self.blackout.fault_chance)
        return self._seen

    @property
    def cutting_chance(self) -> float:
        """In each slot, that a closure or a lamp test begins of which nobody has told, or a thick cloud goes."""
        return self.dome.closing_chance + self.blackout.start_chance + CLOUD_GOES * self.quality.cloud_chance

    def open_time(self, now_utc: float, end_utc: float) -> OpenTime:
        open_share, pauses = self._open_slots / self._slots, self.pauses.planned()
        return open_time(self._card, now_utc, end_utc, open_share, self.season.qualities(), pauses)

    def update(self, snapshot: Snapshot, reading: Reading | None, facts: tuple[Fact, ...]) -> None:
        """Take in the last exposure, the messages that have come since it began, and the log's standing facts."""
        now_utc = snapshot.now_utc
        self.is_startled = self.is_startled and not reading
        during = (each for each in snapshot.bulletins if each.issued_utc < now_utc)
        if reading and all(each.whole_sky_kinds == self._whole_sky for each in during):
            self._pass_time(reading.exposure.middle_utc)
            self._read(reading)
        if facts is not self._facts:
            self._facts, self._places = facts, [fact for fact in facts if fact.kind in (SECTOR, HILL)]
            self.told_faults.hear(facts)
            self.pauses.hear(facts, now_utc)
        self._pass_time(now_utc)
        for bulletin in snapshot.bulletins:
            self._hear(bulletin, now_utc)
        self.obstacles.heed(self._places, self.trust, now_utc)

    def settle_report(self, now_utc: float, correct: bool, cause: Fact | None, was_dim: bool) -> None:
        """`cause` is the log's fact for which the report was made, if it was."""
        told = self.told_faults.due(now_utc)
        self.is_startled = correct and self.quality.fault_chance < UNSEEN_FAULT
        if correct:
            self.quality.repair(was_announced=bool(told and not told.is_drop))
        else:
            self.quality.rule_out_fault(was_dim and not self.blackout.is_on)
        self.blackout.settle_report(correct)
        self.told_faults.note_report(now_utc, correct, cause)
        self.quake_utc, self._seen = inf, NO_SUSPICION

    def _pass_time(self, now_utc: float) -> None:
        self.quality.advance(now_utc)
        for job in filter(self.trust.heeds, self.told_faults.take_begun(now_utc)):
            trust = self.trust.of(job)
            self.quality.expect_fault(min(trust, CLAIMED_FAULT_CHANCE) if job.is_vague else trust)
            self.is_startled = True
        if self._night_index != (night_index := self._card.night_index(now_utc)):
            self._night_index = night_index
            self.obstacles.begin_night()

    def _read(self, reading: Reading) -> None:
        exposure, quality = reading.exposure, self.quality
        span = exposure.start_utc, exposure.start_utc + exposure.seconds
        places = [Sky(self._card, t).alt_az_deg(exposure.centre) for t in (span[0], exposure.middle_utc, span[1])]
        middle, by_sector = places[1], self.obstacles.dimmed_chance(places[0], places[2])
        is_clear = by_sector < LIKELY_COVERED and not reading.is_shaded
        seen = (reading.scaled_quality or 0.0) / (self._card.multipliers[exposure.band] or 1.0)
        is_black = 0 < seen < BLACK_SHARE * quality.sound_quality and is_clear and not self.blackout.is_lasting
        if self.pauses.see(*span, has_light=not reading.is_dark and not is_black):
            return
        if (reading.is_dark or is_black) and self._dim_end_utc == span[0]:
            quality.retract()
            self._seen = self._seen_before
        if reading.is_dark:
            closed_chance = self.dome.see_dark(*span, self.obstacles.blocked_chance(middle))
            self.obstacles.see_dark(exposure.centre, middle, closed_chance, exposure.seconds == self._card.min_seconds)
        elif is_black:
            self.blackout.see_black(*span, self._seen.chance, quality.fault_chance)
            self.dome.see_light(*span, 0.0)
        else:
            share = seen / quality.outlook().quality or 1.0  # saturated hits show no loss
            self._read_light(reading, places, share, by_sector, is_clear)

    def _read_light(
        self, reading: Reading, places: list[Place], share: float, by_sector: float, is_clear: bool
    ) -> None:
        """`share` is of the expected light, and `by_sector` the chance that a sector covered some of the exposure."""
        card, quality, exposure = self._card, self.quality, reading.exposure
        span = exposure.start_utc, exposure.start_utc + exposure.seconds
        by_dome = self.dome.cut_chance(*span)
        by_test = ceil((span[1] - card.slot_end_utc(span[0])) / card.slot_seconds) * self.blackout.start_chance
        proves_open = share > OPEN_SHARE or not by_dome
        self.obstacles.see_light(places, share, reading.is_shaded, proves_open and self.dome.is_last_seen(span[0]))
        self.blackout.see_light(*span)
        cut_chance, any_cut, before = 0.0, LEAST_CUT_CHANCE + by_sector + by_dome + by_test, quality.fault_chance
        if is_clear:
            cut_chance = quality.absorb(reading, min(MAX_CUT_CHANCE, any_cut))
            self._dim_end_utc = span[1] if share < OPEN_SHARE else -inf
            rise = quality.fault_chance - before + cut_chance * by_test / any_cut
            is_glimpse = exposure.seconds <= 2 * max(card.min_seconds, GLIMPSE_SECONDS) and not by_dome
            self.is_startled = rise > STARTLING_RISE and not is_glimpse
            self._seen_before, self._seen = self._seen, Suspicion(quality.fault_chance, quality.fault_loss)
            if quality.fault_chance < SURELY_SOUND:
                self.told_faults.see_sound(span[0])
        self.dome.see_light(*span, cut_chance * by_dome / any_cut)

    def _hear(self, bulletin: Bulletin, now_utc: float) -> None:
        self.obstacles.hear(bulletin.notices)
        before, self._whole_sky = self._whole_sky, bulletin.whole_sky_kinds
        if (self._whole_sky ^ before) & EVENT_EFFECTS.keys():
            self.quality.announce_weather(self._whole_sky)
        if EARTHQUAKE in self._whole_sky - before:
            self.quality.announce_earthquake()
            self.quake_utc = bulletin.issued_utc
        if EARTHQUAKE in before - self._whole_sky:
            self.quality.announce_recovery()

        pause = self.pauses.at(bulletin.issued_utc)
        is_shut = self.closing_kind or pause or self.blackout.is_on
        open_chance = 0.0 if is_shut else 1 - self.dome.closed_chance(now_utc)
        if not pause or pause.end_utc - pause.start_utc <= LONG_STOP_SECONDS:
            self._slots += 1
            self._open_slots += open_chance
        self.season.note_slot(now_utc, self.quality.outlook().quality, open_chance)
