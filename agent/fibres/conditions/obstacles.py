"""All that stands in one direction or another at present: terrain, weather, launches and wind."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import cos, inf, prod, radians

from ..logs.facts import HILL, SECTOR, Fact
from ..sky import Horizon, Vector, dot
from ..snapshot import Notice
from .sectors import (
    COMPASS,
    Place,
    Sector,
    Skyline,
    announced_sector,
    azimuth_of,
    degrees_apart,
    told_sector,
    wind_sector,
)
from .trust import Trust

TERRAIN, COLD_SNAP = "terrain_obstruction", "cold_snap"
SHUNNED_DEG, SHUNNED_CHANCE = 20.0, 0.3  # after a dark exposure look elsewhere, in case something unannounced is there
SHUNNED_AZIMUTH_DEG = 55.0  # if nothing explains it, it may be a wind, which closes a sector at every altitude
NEAR_ZENITH_DEG = 80.0  # a higher field spans so many azimuths that its light says nothing of a sector
UNEXPLAINED = 0.2  # the chance of a known obstacle below which a dark exposure needs another cause
UNTOLD_WIND_CHANCE = 0.01  # that a wind of which nobody has told closes a given direction
LEAST_WIND_CHANCE = 0.1  # for such a wind to be kept in mind until dawn
SNAP_CLOSES = 0.3  # at first. On some cards a cold snap in one direction is a closing wind, and on others it is nothing
SNAP_LEARNING = 0.6  # how far one cold snap moves that chance
HILL_AZIMUTH_DEG = 30.0  # a told hill is the announced one whose compass point is at most this far from its middle
HILL_TRUST_STEP = 0.2  # a hill's height is taken anew when the trust in it has moved this much


class Obstacles:
    def __init__(self) -> None:
        self.is_puzzled = False  # the last exposure was the first to be dark, and no known obstacle explains it
        self.next_closing_utc = inf  # of a sector that the log tells of
        self._hills: dict[str, Sector] = {}  # by their compass points
        self._heights: dict[str, tuple[float, float]] = {}  # the top that a log gave each, and the trust in it
        self._terrain: list[Sector] = []
        self._announced: dict[Notice, Sector] = {}
        self._snap_winds: dict[Notice, Sector] = {}
        self._snap_closes = SNAP_CLOSES
        self._told: dict[Fact, Sector] = {}
        self._winds: list[Sector] = []  # that only tonight's dark exposures have shown
        self._sectors: list[Sector] = []  # all of them
        self._shunned: Vector | None = None  # where the last exposure was, if it was dark
        self._shunned_chance = SHUNNED_CHANCE  # of an open view there. It falls with each dark exposure in a row
        self._dark_place = 0.0, 0.0

    @property
    def told_sector(self) -> Fact | None:
        """One that the log gives as closed now, and that the sky has not disproved."""
        return next((fact for fact, sector in self._told.items() if sector.is_there_chance > 1 / 2), None)

    def hear(self, notices: list[Notice]) -> None:
        """Take in a bulletin. Only the first names the terrain."""
        notices = [notice for notice in notices if notice.direction in COMPASS]
        if hills := [notice.direction for notice in notices if notice.kind == TERRAIN]:
            self._hills, self._heights = {direction: announced_sector(TERRAIN, direction) for direction in hills}, {}
            self._terrain = [*self._hills.values(), Skyline(hills)]
        self._announced = {
            each: self._announced.get(each) or announced_sector(each.kind, each.direction)
            for each in notices
            if each.kind != TERRAIN
        }
        for ended in (sector for notice, sector in self._snap_winds.items() if notice not in notices):
            self._snap_closes += SNAP_LEARNING * (ended.is_there_chance - self._snap_closes)
        self._snap_winds = {
            each: self._snap_winds.get(each) or wind_sector(azimuth_of(each.direction), self._snap_closes)
            for each in notices
            if each.kind == COLD_SNAP
        }
        self._gather()

    def heed(self, facts: list[Fact], trust: Trust, now_utc: float) -> None:
        """`facts` are the log's sectors and hills."""
        sectors = [fact for fact in facts if fact.kind == SECTOR and now_utc < fact.end_utc and trust.heeds(fact)]
        self.next_closing_utc = min((fact.start_utc for fact in sectors if fact.start_utc > now_utc), default=inf)
        in_force = (fact for fact in sectors if fact.start_utc <= now_utc)
        self._told = {
            fact: self._told.get(fact) or told_sector(fact.from_az_deg, fact.to_az_deg, fact.top_deg, trust.of(fact))
            for fact in in_force
        }
        hills = [fact for fact in facts if fact.kind == HILL]
        for direction, sector in self._hills.items():
            near = [
                fact for fact in hills if degrees_apart(_middle_deg(fact), azimuth_of(direction)) <= HILL_AZIMUTH_DEG
            ]
            top_deg, chance = max(((fact.top_deg, trust.of(fact)) for fact in near), default=(0.0, 0.0))
            old_top_deg, old_chance = self._heights.get(direction, (0.0, 0.0))
            if top_deg != old_top_deg or abs(chance - old_chance) > HILL_TRUST_STEP:
                self._heights[direction] = top_deg, chance
                sector.set_top(top_deg, chance)
        self._gather()

    def begin_night(self) -> None:
        self._winds, self._shunned, self.is_puzzled = [], None, False
        self._gather()

    def view(self, horizon: Horizon, direction: Vector) -> tuple[float, float]:
        """The chance that nothing blocks a direction, and the share of the light that cloud is expected to leave."""
        open_chance, light = self._shunned_chance if self._shunned and self._is_shunned(direction) else 1.0, 1.0
        if self._sectors or self.is_puzzled:
            place = horizon.alt_az_deg(direction)
            if self.is_puzzled and degrees_apart(place[1], self._dark_place[1]) < SHUNNED_AZIMUTH_DEG:
                open_chance = min(open_chance, SHUNNED_CHANCE)
            for sector in self._sectors:
                if sector.light:
                    light *= 1 - sector.cover_chance(*place) * (1 - sector.light)
                else:
                    open_chance *= 1 - sector.cover_chance(*place)
        return open_chance, light

    def above_terrain_chance(self, place: Place) -> float:
        return 1 - _cover_chance(self._terrain, place)

    def blocked_chance(self, place: Place) -> float:
        return _cover_chance((sector for sector in self._sectors if not sector.light), place)

    def dimmed_chance(self, first: Place, last: Place) -> float:
        """That a sector took some of the light of an exposure from one place to the other, which did get some."""
        clouds = [sector for sector in self._sectors if sector.light]
        by_cloud = max(_cover_chance(clouds, first), _cover_chance(clouds, last))
        least, most = sorted(map(self.blocked_chance, (first, last)))
        by_edge = (most - least) / (1 - least) if least < 1 else 1.0
        return 1 - (1 - by_cloud) * (1 - by_edge)

    def see_dark(self, direction: Vector, place: Place, closed_chance: float, is_glimpse: bool = False) -> None:
        """Dark exposures in a row may all be one closure, so a sector is blamed only for the first.

        A glimpse also counts where a sector is the likelier cause, or the doubt that called for it would never end.
        """
        blocked_chance = self.blocked_chance(place)
        self.is_puzzled = not self._shunned and blocked_chance < UNEXPLAINED
        if not self._shunned or (is_glimpse and blocked_chance > closed_chance):
            self._blame(place, 1 / closed_chance)
        self._shunned_chance = SHUNNED_CHANCE * (self._shunned_chance if self._is_shunned(direction) else 1.0)
        self._shunned, self._dark_place = direction, place

    def see_light(self, places: Sequence[Place], share: float, is_shaded: bool, dome_was_open: bool) -> None:
        """`places` are an exposure's first, middle and last. `share` is of the light that an open view would give.

        `dome_was_open` is said of the exposure before.
        """
        first, place, last = places
        if self._shunned and dome_was_open:
            self._winds.append(wind_sector(self._dark_place[1], UNTOLD_WIND_CHANCE))
            self._gather()
            self._blame(self._dark_place, inf)
            self._winds = [wind for wind in self._winds if wind.is_there_chance > LEAST_WIND_CHANCE]
            self._gather()
        self._shunned, self.is_puzzled = None, False
        if place[0] > NEAR_ZENITH_DEG:
            return
        if is_shaded:  # an edge crosses the field
            self._blame(place, inf)
        for sector in () if is_shaded else self._sectors:
            sector.learn(*place, sector.odds_of_share(share, first, last))

    def _is_shunned(self, direction: Vector) -> bool:
        return self._shunned is not None and dot(self._shunned, direction) > cos(radians(SHUNNED_DEG))

    def _gather(self) -> None:
        passing = *self._announced.values(), *self._snap_winds.values(), *self._told.values()
        self._sectors = [*self._terrain, *passing, *self._winds]

    def _blame(self, place: Place, odds: float) -> None:
        """Among several sectors, each is blamed only as far as the others do not explain it."""
        blocking = [sector for sector in self._sectors if not sector.light]
        others = [_cover_chance((other for other in blocking if other is not sector), place) for sector in blocking]
        for sector, explained in zip(blocking, others):
            sector.learn(*place, 1 / max(1e-9, explained + (1 - explained) / odds))


def _cover_chance(sectors: Iterable[Sector], place: Place) -> float:
    return 1 - prod(1 - sector.cover_chance(*place) for sector in sectors)


def _middle_deg(hill: Fact) -> float:
    return hill.from_az_deg + (hill.to_az_deg - hill.from_az_deg) % 360 / 2
