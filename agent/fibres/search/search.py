"""The search for the next exposure: scan many zones roughly, and then refine the best few exactly."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import chain, islice
from math import ceil, cos, degrees, radians

from ..card import Card
from ..exposure import Exposure
from ..planning.reserves import Reserves
from ..planning.worth import PASS_AT, Stake
from ..sky import Vector, dot
from ..targets import Ledger, Target
from .auction import Auction
from .field import ROUNDS, Field, with_probes
from .raster import Raster
from .scan import Find, Scanner
from .view import View
from .zones import Zone, Zones

SCAN_SHARE = 0.6  # of the steps; the rest refines
STEPS_PER_FIELD = 1200.0  # what refining one costs
ROUND_CUT = 3  # one field in so many goes on to the next round
CANDIDATES = 4  # that an entrant's function is offered
APART, FIRST_APART = 0.4, 0.55  # sides of a field between two distinct ones; more before nudging
MAX_SEARCHED_FOR_CHOICE = 60  # fields, among which distinct ones are sought
FINALISTS = 10  # fields that are projected exactly, and charged for the later fields that they spoil
URGENT_AIMS = 3  # duties that get a pointing of their own at each decision
MAX_EMPTY_ZONES = 400  # after so many, the sky that is up is taken to be finished
LEAST_CHANCE, FAIR_CHANCE = 0.02, 0.5  # of an open view: for a zone to be scanned, and for the scan to stop at it
OBSERVED_SHARE = 0.85  # of its memory, for a zone that has just been observed


class Search:
    def __init__(self, card: Card, targets: list[Target], ledger: Ledger, reserves: Reserves) -> None:
        self.pointings_searched = 0  # each with every duration of the ladder
        self.choices = 1  # the distinct fields to look for, even when the steps are spent
        self._card, self._reserves = card, reserves
        self._raster = raster = Raster(card)
        self._scanner = Scanner(card, raster, reserves, len(targets))
        self._zones = Zones(card, targets, reserves.market.patch_of, raster.zone_side_rad)
        self.auction = Auction(card, targets, ledger, reserves, raster, self._zones)

    def candidates(self, view: View, urgent: list[tuple[Target, Stake]], steps: float) -> list[Exposure]:
        """The best exposures that so many steps find, in order of priority. Ties go to the one found first."""
        self._scanner.forget(self._reserves.take_changed())
        aims = self._urgent_aims(view, urgent)
        finds = self._scan(view, [self._zones.of(target) for target, _ in aims], SCAN_SHARE * steps)
        finds.sort(key=lambda find: -find.priority)
        rough = (self._field_of(find, view) for find in finds)
        fields = self._best(rough, ceil((1 - SCAN_SHARE) * steps / STEPS_PER_FIELD), self.choices)
        fields += [self._field_for(target, seconds, view) for target, seconds in aims]
        for nudges, stretches in ROUNDS:
            for field in fields:
                field.improve(nudges, stretches)
            fields.sort(key=lambda field: -field.priority)
            fields = self._best(iter(fields), max(FINALISTS, len(fields) // ROUND_CUT), CANDIDATES)
        exposures = self._finished(fields)
        exposures.sort(key=lambda exposure: -exposure.priority)
        if exposures:
            self._scanner.follow(exposures[0].priority)
        return exposures

    def lookouts(self, view: View) -> list[Exposure]:
        """An exposure of probes alone, if any zone is up: a fault still pays when no target does."""
        zones = islice(self._zones.ranked(view.sky, view.promise), MAX_EMPTY_ZONES)
        if zone := max(zones, key=lambda zone: view.promise(zone.centre), default=None):
            aim, seconds = view.sky.alt_az_deg(zone.centre), view.allowed(0)
            return [Exposure(view.now_utc, seconds, *aim, zone.centre, view.of_zone(zone.centre).band, [], 0.0, 0.0)]
        return []

    def with_probes(self, exposure: Exposure) -> Exposure:
        return with_probes(self._card, exposure, self._zones.near(exposure.centre))

    def note_observed(self, exposure: Exposure) -> None:
        for zone in dict.fromkeys(self._zones.of(each.target) for each in exposure.placed):
            if dot(zone.centre, exposure.centre) > cos(self._card.field_rad):
                zone.discount(OBSERVED_SHARE)

    def note_revived(self, targets: list[Target]) -> None:
        """These may have been finished, and are wanted again."""
        for target in targets:
            self._zones.of(target).forget()
        self.auction.note_revived(targets)

    def _field_of(self, find: Find, view: View) -> Field:
        aim = self._raster.aim(find.zone.centre, view.sky, find.sums, find.lane)
        return Field(self._card, self._reserves.worth, view, aim, find.seconds, find.zone.unfinished)

    def _field_for(self, target: Target, seconds: float, view: View) -> Field:
        """With an even grid the field's centre is a corner, so it is aimed half a cell aside."""
        alt_deg, az_deg = view.sky.alt_az_deg(target.direction)
        aside_deg = 0.0 if self._card.grid_side % 2 else degrees(self._card.pitch_rad) / 2
        aim = alt_deg - aside_deg, az_deg - aside_deg / cos(radians(alt_deg - aside_deg))
        near = [each for each in self._zones.of(target).targets if not self._reserves.is_finished[each.number]]
        return Field(self._card, self._reserves.worth, view, aim, seconds, near)

    def _best(self, fields: Iterator[Field], count: int, distinct_count: int) -> list[Field]:
        """The first so many, and further ones that are needed to have so many distinct fields."""
        best: list[Field] = []
        distinct: list[Field] = []
        for field in islice(fields, count + MAX_SEARCHED_FOR_CHOICE):
            is_wanted = len(distinct) < distinct_count and self._is_apart(field.centre, distinct, FIRST_APART)
            if is_wanted:
                distinct.append(field)
            if is_wanted or len(best) < count:
                best.append(field)
            if len(best) >= count and len(distinct) >= distinct_count:
                break
        return best

    def _finished(self, fields: list[Field]) -> list[Exposure]:
        """The best of each distinct field. The exact projection can change the order, so a few are finished first."""
        company = self.auction.company
        first = sorted((field.exposure(company) for field in fields[:FINALISTS]), key=lambda each: -each.priority)
        exposures: list[Exposure] = []
        others = (field for field in fields[FINALISTS:] if self._is_apart(field.centre, exposures, APART))
        later = (field.exposure(company) for field in others)
        for exposure in chain(first, later):
            if exposure.surplus > 0 and self._is_apart(exposure.centre, exposures, APART):
                exposures.append(exposure)
            if len(exposures) == CANDIDATES:
                break
        return exposures

    def _is_apart(self, centre: Vector, others: Iterable[Field | Exposure], sides: float) -> bool:
        nearest = cos(sides * self._card.field_rad)
        return all(dot(centre, other.centre) < nearest for other in others)

    def _scan(self, view: View, first: list[Zone], steps: float) -> list[Find]:
        finds: list[Find] = []
        scanned: set[Zone] = set()
        wanted = 2 * self.choices - 1  # zones with a find, of which neighbours may share a field
        for zone in chain(first, self._zones.ranked(view.sky, view.promise)):
            zone_view = view.of_zone(zone.centre)
            if zone not in scanned and zone_view.quality > 0 and zone_view.open_chance > LEAST_CHANCE:
                found, taken = self._scanner.scan(zone, view.sky, zone_view, self._zones.is_high(zone, view.sky))
                scanned.add(zone)
                finds += found
                steps -= taken
                wanted -= bool(found) and zone_view.open_chance > FAIR_CHANCE
                if steps <= 0 and (wanted <= 0 or len(scanned) > MAX_EMPTY_ZONES):
                    break
        self.pointings_searched += len(scanned) * self._raster.pointings_per_zone
        return finds

    def _urgent_aims(self, view: View, urgent: list[tuple[Target, Stake]]) -> list[tuple[Target, float]]:
        """The duties that pay most a second now, each with the seconds that it needs."""
        rated = []
        for target, stake in urgent:
            if view.sky.height(target.direction) > view.sky.lowest_height:
                zone_view = view.of_zone(target.direction)
                if zone_view.quality <= 0:
                    continue
                seconds = PASS_AT * stake.threshold * target.need_seconds / zone_view.quality
                if seconds < zone_view.longest_seconds * PASS_AT:
                    rated.append((stake.points * zone_view.open_chance / view.allowed(seconds), target, seconds))
        return [(target, seconds) for _, target, seconds in nlargest(URGENT_AIMS, rated, key=lambda each: each[0])]
