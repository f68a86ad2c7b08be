"""All that stands in one direction or another at present."""

from __future__ import annotations

from collections.abc import Iterable
from math import cos, inf, prod, radians

from ..logs.advice import Advice
from ..sky import Horizon, Vector, dot
from .sectors import COMPASS, Sector, Skyline, announced_sector, claimed_sector

TERRAIN = "terrain_obstruction"
SHUNNED_DEG, SHUNNED_CHANCE = 20.0, 0.3  # after a dark exposure look elsewhere, in case something unannounced is there


class Obstacles:
    def __init__(self) -> None:
        self._terrain: list[Sector] = []
        self._announced: dict[tuple[str, str], Sector] = {}
        self._claimed: dict[tuple[float, ...], Sector] = {}
        self._sectors: list[Sector] = []  # all three
        self._shunned: Vector | None = None  # where the last exposure was, if it was dark
        self._dark_place = 0.0, 0.0

    def hear(self, notices: list[tuple[str, str]], advice: Advice, now_utc: float) -> None:
        """`notices` are a bulletin's kinds and directions. Only the first bulletin names the terrain."""
        notices = [notice for notice in notices if notice[1] in COMPASS]
        if hills := [direction for kind, direction in notices if kind == TERRAIN]:
            self._terrain = [*(announced_sector(TERRAIN, direction) for direction in hills), Skyline(hills)]
        passing = (notice for notice in notices if notice[0] != TERRAIN)
        self._announced = {key: self._announced.get(key) or announced_sector(*key) for key in passing}
        claims = (claim for claim in advice.sectors if claim[0] <= now_utc < claim[1])
        self._claimed = {key: self._claimed.get(key) or claimed_sector(*key[2:]) for key in claims}
        self._sectors = [*self._terrain, *self._announced.values(), *self._claimed.values()]

    def view(self, horizon: Horizon, direction: Vector) -> tuple[float, float]:
        """The chance that nothing blocks a direction, and the share of the light that cloud is expected to leave."""
        is_shunned = self._shunned and dot(self._shunned, direction) > cos(radians(SHUNNED_DEG))
        open_chance, light = SHUNNED_CHANCE if is_shunned else 1.0, 1.0
        if self._sectors:
            place = horizon.alt_az_deg(direction)
            for sector in self._sectors:
                if sector.light:
                    light *= 1 - sector.cover_chance(*place) * (1 - sector.light)
                else:
                    open_chance *= 1 - sector.cover_chance(*place)
        return open_chance, light

    def above_terrain_chance(self, place: tuple[float, float]) -> float:
        """A place is an altitude and an azimuth."""
        return 1 - _cover_chance(self._terrain, place)

    def blocked_chance(self, place: tuple[float, float]) -> float:
        return _cover_chance((sector for sector in self._sectors if not sector.light), place)

    def covered_chance(self, place: tuple[float, float]) -> float:
        return _cover_chance(self._sectors, place)

    def see_dark(self, direction: Vector, place: tuple[float, float], closed_chance: float) -> None:
        self._shunned, self._dark_place = direction, place
        self._blame(place, 1 / closed_chance)

    def see_light(self, place: tuple[float, float], share: float, is_shaded: bool, dome_was_open: bool) -> None:
        """`share` is of the light that an open view would give. `dome_was_open` is said of the exposure before."""
        if self._shunned and dome_was_open:
            self._blame(self._dark_place, inf)
        self._shunned = None
        if is_shaded:  # an edge crosses the field
            self._blame(place, inf)
        for sector in () if is_shaded else self._sectors:
            sector.learn(*place, sector.odds_of_share(share))

    def _blame(self, place: tuple[float, float], odds: float) -> None:
        """Among several sectors, each is blamed only as far as the others do not explain it."""
        blocking = [sector for sector in self._sectors if not sector.light]
        others = [_cover_chance((other for other in blocking if other is not sector), place) for sector in blocking]
        for sector, explained in zip(blocking, others):
            sector.learn(*place, 1 / max(1e-9, explained + (1 - explained) / odds))


def _cover_chance(sectors: Iterable[Sector], place: tuple[float, float]) -> float:
    return 1 - prod(1 - sector.cover_chance(*place) for sector in sectors)
