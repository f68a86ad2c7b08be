"""The search for the next exposure: scan many zones roughly, and then refine the best few exactly."""

from __future__ import annotations

from heapq import nlargest
from itertools import chain, islice
from math import ceil, cos, degrees, radians

from ..card import Card
from ..exposure import Exposure
from ..planning.reserves import Reserves
from ..planning.worth import PASS_AT, Stake
from ..sky import dot
from ..targets import Target
from .field import ROUNDS, Field, with_probes
from .scan import Find, Scanner
from .view import View
from .zones import Zone, Zones

SCAN_SHARE = 0.6  # of the steps; the rest refines
STEPS_PER_FIELD = 1200.0  # what refining one costs
CANDIDATES = 4  # each costs one more projection
URGENT_AIMS = 2  # duties that get a pointing of their own at each decision
MAX_EMPTY_ZONES = 400  # after so many, the sky that is up is taken to be finished
LEAST_CHANCE = 0.02  # of an open view, for a zone to be scanned
OBSERVED_SHARE = 0.85  # of its memory, for a zone that has just been observed


class Search:
    def __init__(self, card: Card, targets: list[Target], reserves: Reserves) -> None:
        self.pointings_searched = 0  # each with every duration of the ladder
        self._card, self._reserves = card, reserves
        self._scanner = Scanner(card, reserves, len(targets))
        self._zones = Zones(card, targets, reserves.market.patch_of, self._scanner.zone_side_rad)

    def candidates(self, view: View, urgent: list[tuple[Target, Stake]], steps: float) -> list[Exposure]:
        """The best exposures that so many steps find, in order of priority. Ties go to the one found first."""
        self._scanner.forget(self._reserves.take_changed())
        aims = self._urgent_aims(view, urgent)
        finds = self._scan(view, [self._zones.of(target) for target, _ in aims], SCAN_SHARE * steps)
        best = nlargest(ceil((1 - SCAN_SHARE) * steps / STEPS_PER_FIELD), finds, key=lambda find: find.priority)
        seeds = [(find.zone, self._scanner.aim(find, view.sky), find.seconds) for find in best]
        seeds += [(self._zones.of(target), self._aim_at(view, target), seconds) for target, seconds in aims]
        fields = [
            Field(self._card, self._reserves, view, aim, seconds, zone.unfinished) for zone, aim, seconds in seeds
        ]
        for nudges, stretches in ROUNDS:
            for field in fields:
                field.improve(nudges, stretches)
            fields = nlargest(max(CANDIDATES, len(fields) // 3), fields, key=lambda field: field.priority)
        exposures = [exposure for field in fields[:CANDIDATES] if (exposure := field.exposure()).surplus > 0]
        exposures.sort(key=lambda exposure: -exposure.priority)
        if exposures:
            self._scanner.follow(exposures[0].priority)
        return exposures

    def lookouts(self, view: View) -> list[Exposure]:
        """An exposure of probes alone, if any zone is up: a fault still pays when no target does."""
        zones = islice(self._zones.ranked(view.sky, view.promise), MAX_EMPTY_ZONES)
        if zone := max(zones, key=lambda zone: view.promise(zone.centre), default=None):
            aim, seconds = view.sky.alt_az_deg(zone.centre), view.allowed(0)
            return [Exposure(view.now_utc, seconds, *aim, zone.centre, view.window(zone.centre).band, [], 0.0, 0.0)]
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

    def _scan(self, view: View, first: list[Zone], steps: float) -> list[Find]:
        finds: list[Find] = []
        scanned: set[Zone] = set()
        for zone in chain(first, self._zones.ranked(view.sky, view.promise)):
            window = view.window(zone.centre)
            if zone not in scanned and window.quality > 0 and window.open_chance > LEAST_CHANCE:
                found, taken = self._scanner.scan(zone, view.sky, window)
                scanned.add(zone)
                finds += found
                steps -= taken
                if steps <= 0 and (finds or len(scanned) > MAX_EMPTY_ZONES):
                    break
        self.pointings_searched += len(scanned) * self._scanner.pointings_per_zone
        return finds

    def _urgent_aims(self, view: View, urgent: list[tuple[Target, Stake]]) -> list[tuple[Target, float]]:
        """The duties that pay most a second now, each with the seconds that it needs."""
        rated = []
        for target, stake in urgent:
            if view.sky.height(target.direction) > view.sky.lowest_height:
                window = view.window(target.direction)
                seconds = PASS_AT * stake.threshold * target.need_seconds / max(window.quality, 1e-9)
                if seconds < window.longest_seconds * PASS_AT:
                    rated.append((stake.points * window.open_chance / view.allowed(seconds), target, seconds))
        return [(target, seconds) for _, target, seconds in nlargest(URGENT_AIMS, rated, key=lambda each: each[0])]

    def _aim_at(self, view: View, target: Target) -> tuple[float, float]:
        """With an even grid the field's centre is a corner, so aim half a cell aside."""
        alt_deg, az_deg = view.sky.alt_az_deg(target.direction)
        aside_deg = 0.0 if self._card.grid_side % 2 else degrees(self._card.pitch_rad) / 2
        return alt_deg - aside_deg, az_deg - aside_deg / cos(radians(alt_deg - aside_deg))
