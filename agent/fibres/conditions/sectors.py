"""Terrain, a launch or weather in one part of the sky. A bulletin gives its compass point, and readings its edges."""

from __future__ import annotations

from math import log, tanh
from typing import NamedTuple

from .belief import normal_density

COMPASS = "N", "NE", "E", "SE", "S", "SW", "W", "NW"
COMPASS_DOUBT_DEG = 8.0  # the scale of an edge's logistic doubt: the middle is anywhere in 45 degrees
TOLD_DOUBT_DEG = 2.0  # the same for a sector that a log names
TOLD_TOP_DOUBT_DEG = 0.3  # and for a hill's height, which it gives to the degree
ALL_ALTITUDES_DEG = 110.0  # a top that is surely above the zenith
SHARE_SPREAD = 0.2  # of the light that a reading shows, against the light expected
DIMMING_DOUBT = 0.35  # the same under a cloud, whose severity is not known
HALF_DARK_ODDS = 20.0  # a closure or a fault can take half of the light too
SKYLINE_BIN_DEG = 6  # about two fields
NEAR_HILL_DEG = 55.0  # from a notice's compass point: half of its 45 degrees, and half of the widest hill
NEAR_HILL_CHANCE, FAR_HILL_CHANCE = 0.05, 0.001  # of terrain that the announced sectors miss
LEAST_LIKELIHOOD = 1e-3  # no single reading settles an edge for good


Place = tuple[float, float]  # an altitude and an azimuth, in degrees


class Shape(NamedTuple):
    half_width_deg: float
    top_deg: float
    top_doubt_deg: float
    light: float  # the share that comes through


_CLOSING = Shape(40.0, 60.0, 7.0, 0.0)
# The middles of the published ranges. A kind that is not listed is taken to close its sector.
SHAPES = {
    "terrain_obstruction": Shape(25.0, 42.0, 3.5, 0.0),
    "rocket_launch": Shape(30.0, 45.0, 5.0, 0.0),
    "overcast": _CLOSING._replace(light=0.39),
    "haze": _CLOSING._replace(light=0.53),
    "cold_snap": _CLOSING._replace(light=0.92),
}
WIND = Shape(30.0, ALL_ALTITUDES_DEG, 2.0, 0.0)


class Edge:
    """The chance that an edge lies beyond each whole degree from -180 to 180."""

    def __init__(self, expected_deg: float, doubt_deg: float, trust: float = 1.0) -> None:
        self._beyond = [trust * (1 - tanh((degree - expected_deg) / doubt_deg / 2)) / 2 for degree in range(-180, 181)]

    def blend(self, other: Edge, share: float) -> None:
        """The other edge is the true one with this chance."""
        self._beyond = [ours + share * (theirs - ours) for ours, theirs in zip(self._beyond, other._beyond)]

    def beyond(self, angle_deg: float) -> float:
        return self._beyond[round(angle_deg) + 180]

    def weigh(self, angle_deg: float, odds: float) -> None:
        """Learn from evidence that is `odds` times as likely if the edge lies beyond this angle."""
        chance = self.beyond(angle_deg)
        total = 1 + chance * (odds - 1)
        self._beyond = [(each + min(each, chance) * (odds - 1)) / total for each in self._beyond]


class Sector:
    def __init__(self, azimuth_deg: float, shape: Shape, doubt_deg: float, trust: float = 1.0) -> None:
        self.light = shape.light
        self._azimuth_deg, self._shape = azimuth_deg, shape
        sides = Edge(shape.half_width_deg, doubt_deg), Edge(shape.half_width_deg, doubt_deg)
        self._edges = *sides, Edge(shape.top_deg, shape.top_doubt_deg, trust)

    @property
    def is_there_chance(self) -> float:
        return self._edges[2].beyond(0.0)

    def set_top(self, top_deg: float, trust: float) -> None:
        """With this chance the top is there, and otherwise as the shape has it."""
        top = Edge(self._shape.top_deg, self._shape.top_doubt_deg)
        top.blend(Edge(top_deg, TOLD_TOP_DOUBT_DEG), trust)
        self._edges = *self._edges[:2], top

    def cover_chance(self, alt_deg: float, az_deg: float) -> float:
        left, right, top = self._edges
        aside_deg = (az_deg - self._azimuth_deg + 180) % 360 - 180
        return left.beyond(-aside_deg) * right.beyond(aside_deg) * top.beyond(alt_deg)

    def learn(self, alt_deg: float, az_deg: float, odds: float) -> None:
        """Learn from evidence that is `odds` times as likely if the sector covers this direction."""
        odds, covered = _tempered(odds), self.cover_chance(alt_deg, az_deg)
        aside_deg = (az_deg - self._azimuth_deg + 180) % 360 - 180
        if covered > LEAST_LIKELIHOOD**2:
            for edge, angle_deg in zip(self._edges, (-aside_deg, aside_deg, alt_deg)):
                edge.weigh(angle_deg, 1 + covered / edge.beyond(angle_deg) * (odds - 1))

    def odds_of_share(self, share: float, first: Place, last: Place) -> float:
        """How much likelier it is under the sector than outside that this share of the expected light came."""
        if not self.light:  # the exposure's middle was behind it if it crossed an edge, and less than half came
            ends = self.cover_chance(*first), self.cover_chance(*last)
            return HALF_DARK_ODDS * (1 - min(ends) / max(ends)) if share < 1 / 2 and max(ends) else 0.0
        clear = normal_density(min(0.0, log(share)) / SHARE_SPREAD) / SHARE_SPREAD
        return normal_density(log(share / self.light) / DIMMING_DOUBT) / DIMMING_DOUBT / max(clear, LEAST_LIKELIHOOD)


class Skyline(Sector):
    """Terrain that the announced sectors do not explain, as when two hills share one notice: a height for each bin."""

    def __init__(self, directions: list[str]) -> None:
        """`directions` are those of the terrain's notices."""
        shape, self.light, self._tops = SHAPES["terrain_obstruction"], 0.0, []
        for azimuth_deg in range(SKYLINE_BIN_DEG // 2, 360, SKYLINE_BIN_DEG):
            asides_deg = (degrees_apart(azimuth_deg, azimuth_of(each)) for each in directions)
            chance = NEAR_HILL_CHANCE if min(asides_deg) < NEAR_HILL_DEG else FAR_HILL_CHANCE
            self._tops.append(Edge(shape.top_deg, shape.top_doubt_deg, chance))

    def cover_chance(self, alt_deg: float, az_deg: float) -> float:
        return self._top(az_deg).beyond(alt_deg)

    def learn(self, alt_deg: float, az_deg: float, odds: float) -> None:
        self._top(az_deg).weigh(alt_deg, _tempered(odds))

    def _top(self, az_deg: float) -> Edge:
        return self._tops[int(az_deg // SKYLINE_BIN_DEG) % len(self._tops)]


def _tempered(odds: float) -> float:
    return min(max(odds, LEAST_LIKELIHOOD), 1 / LEAST_LIKELIHOOD)


def azimuth_of(direction: str) -> float:
    return 45.0 * COMPASS.index(direction)


def announced_sector(kind: str, direction: str) -> Sector:
    return Sector(azimuth_of(direction), SHAPES.get(kind, _CLOSING), COMPASS_DOUBT_DEG)


def wind_sector(azimuth_deg: float, trust: float) -> Sector:
    """`trust` is the chance that the wind closes it at all."""
    return Sector(azimuth_deg, WIND, COMPASS_DOUBT_DEG, trust)


def told_sector(from_az_deg: float, to_az_deg: float, top_deg: float, trust: float) -> Sector:
    half_width_deg = ((to_az_deg - from_az_deg) % 360 or 360) / 2
    shape = Shape(half_width_deg, top_deg if top_deg < 90 else ALL_ALTITUDES_DEG, TOLD_DOUBT_DEG, 0.0)
    return Sector(from_az_deg + half_width_deg, shape, TOLD_DOUBT_DEG, trust)


def degrees_apart(one_az_deg: float, other_az_deg: float) -> float:
    return abs((one_az_deg - other_az_deg + 180) % 360 - 180)
