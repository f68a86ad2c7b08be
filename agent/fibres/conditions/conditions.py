"""What the sky is doing. Each reading and each bulletin goes from here to the part that it concerns."""

from __future__ import annotations

from ..card import Card, Json, parse_utc
from ..logs.advice import Advice
from ..planning.hours import OpenTime, open_time
from ..sky import Sky
from .dome import CLIMATE_SLOTS, Dome
from .obstacles import Obstacles
from .quality import EVENT_EFFECTS, QualityFilter
from .readings import Reading
from .season import Season

CLOSING_KINDS = ("rain", "storm")
EARTHQUAKE = "earthquake"
USUAL_OPEN_SHARE = 0.93  # of the published climate's slots
CLAIMED_FAULT_CHANCE = 0.3  # that a fault begins when an adviser says
LIKELY_COVERED = 0.4  # a reading under a sector tells of the sector, and would pass for a fault
OPEN_SHARE = 0.8  # of the expected light: the dome was open throughout
MAX_CUT_CHANCE = 0.95  # a reading always says a little


class Conditions:
    def __init__(self, card: Card) -> None:
        self.quality = QualityFilter(card)
        self.season = Season(card)
        self.dome = Dome(card)
        self.obstacles = Obstacles()
        self.wet_dates: set[str] = set()  # the nights for which an event that closes the whole sky is forecast
        self._card = card
        self._whole_sky: frozenset[str] = frozenset()  # the kinds of event that the last bulletin gave for all of it
        self._heeded_claims_utc: set[float] = set()
        self._slots = float(CLIMATE_SLOTS)
        self._open_slots = CLIMATE_SLOTS * USUAL_OPEN_SHARE

    @property
    def closing_kind(self) -> str:
        """The announced event that closes the whole sky, if there is one."""
        return next((kind for kind in CLOSING_KINDS if kind in self._whole_sky), "")

    def open_time(self, now_utc: float, end_utc: float) -> OpenTime:
        open_share = self._open_slots / self._slots
        return open_time(self._card, now_utc, end_utc, open_share, self.wet_dates, self.season.qualities())

    def update(self, now_utc: float, messages: list[Json], reading: Reading | None, advice: Advice) -> None:
        """Take in the last exposure, and the messages that have come since it began."""
        bulletins = [each for each in messages if each["record_type"] == "bulletin"]
        during = (each for each in bulletins if parse_utc(each["issued_at_utc"]) < now_utc)
        if reading and all(_whole_sky_kinds(each) == self._whole_sky for each in during):
            self._pass_time(reading.exposure.middle_utc, advice)
            self._read(reading)
        self._pass_time(now_utc, advice)
        for bulletin in bulletins:
            self._hear(bulletin, advice, now_utc)
        for forecast in (each for each in messages if each["record_type"] == "forecast"):
            wet = (notice for notice in forecast["notices"] if notice["event_kind"] in CLOSING_KINDS)
            self.wet_dates = {date for notice in wet if notice["direction"] == "ALL" for date in notice["nights"]}

    def _pass_time(self, now_utc: float, advice: Advice) -> None:
        self.quality.advance(now_utc)
        due = {when_utc for when_utc in advice.fault_times_utc if when_utc <= now_utc}
        if not due <= self._heeded_claims_utc:
            self.quality.expect_fault(CLAIMED_FAULT_CHANCE)
            self._heeded_claims_utc |= due

    def _read(self, reading: Reading) -> None:
        exposure = reading.exposure
        span = exposure.start_utc, exposure.start_utc + exposure.seconds
        first, last, middle = (Sky(self._card, t).alt_az_deg(exposure.centre) for t in (*span, exposure.middle_utc))
        if reading.is_dark:
            closed_chance = self.dome.see_dark(*span, self.obstacles.blocked_chance(middle))
            self.obstacles.see_dark(exposure.centre, middle, closed_chance)
            return
        by_dome = self.dome.cut_chance(*span)
        quality = (reading.scaled_quality or 0.0) / self._card.multipliers[exposure.band]
        share = quality / self.quality.outlook().quality or 1.0  # saturated hits show no loss
        proves_open = share > OPEN_SHARE or not by_dome
        self.obstacles.see_light(middle, share, reading.is_shaded, proves_open and self.dome.is_last_seen(span[0]))
        by_sector = max(self.obstacles.covered_chance(first), self.obstacles.covered_chance(last))
        cut_chance = 0.0
        if by_sector < LIKELY_COVERED and not reading.is_shaded:
            cut_chance = self.quality.absorb(reading, min(MAX_CUT_CHANCE, by_sector + by_dome))
        self.dome.see_light(*span, by_dome and cut_chance * by_dome / (by_dome + by_sector))

    def _hear(self, bulletin: Json, advice: Advice, now_utc: float) -> None:
        self.obstacles.hear([(each["event_kind"], each["direction"]) for each in bulletin["notices"]], advice, now_utc)
        before, self._whole_sky = self._whole_sky, _whole_sky_kinds(bulletin)
        if (self._whole_sky ^ before) & EVENT_EFFECTS.keys():
            self.quality.announce_weather(self._whole_sky)
        if EARTHQUAKE in self._whole_sky - before:
            self.quality.announce_earthquake()
        if EARTHQUAKE in before - self._whole_sky:
            self.quality.announce_recovery()

        open_chance = 0.0 if self.closing_kind else 1 - self.dome.closed_chance(now_utc)
        self._slots += 1
        self._open_slots += open_chance
        self.season.note_slot(now_utc, self.quality.outlook().quality, open_chance)


def _whole_sky_kinds(bulletin: Json) -> frozenset[str]:
    return frozenset(each["event_kind"] for each in bulletin["notices"] if each["direction"] == "ALL")
