"""The footprint: a few blobs on the sphere, each a polygon around its centre."""

from __future__ import annotations

from itertools import combinations, product, starmap
from math import acos, asin, atan2, cos, degrees, fsum, pi, radians, sin, sqrt, tau
from random import Random

from .....formats.errors import UnfitSeed
from .....formats.files import Json
from .....world.sky import Vector

SCALING_ROUNDS = 60
AREA_TOLERANCE_DIVISOR = 20  # each component is held to a twentieth of the stated tolerance


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def _angle_deg(cosine: float) -> float:
    return degrees(acos(max(-1.0, min(1.0, cosine))))


def ra_dec_deg(v: Vector) -> tuple[float, float]:
    return degrees(atan2(v[1], v[0])) % 360, degrees(asin(max(-1.0, min(1.0, v[2]))))


class Origin:
    """A direction from which to walk."""

    def __init__(self, ra_deg: float, dec_deg: float) -> None:
        ra, dec = radians(ra_deg), radians(dec_deg)
        self.centre = cos(dec) * cos(ra), cos(dec) * sin(ra), sin(dec)
        self.east = -sin(ra), cos(ra), 0.0
        self.north = -sin(dec) * cos(ra), -sin(dec) * sin(ra), cos(dec)

    def walk(self, bearing_deg: float, distance_deg: float) -> Vector:
        (cx, cy, cz), (ex, ey, _), (nx, ny, nz) = self.centre, self.east, self.north
        bearing, distance = radians(bearing_deg), radians(distance_deg)
        northward, eastward, stay, go = cos(bearing), sin(bearing), cos(distance), sin(distance)
        return (
            cx * stay + (nx * northward + ex * eastward) * go,
            cy * stay + (ny * northward + ey * eastward) * go,
            cz * stay + nz * northward * go,
        )


class Component:
    """A polygon whose vertices lie on evenly spaced bearings from its origin."""

    def __init__(self, origin: Origin, radii_deg: list[float]) -> None:
        self.origin = origin
        self.vertices = [origin.walk(360 * j / len(radii_deg), radius) for j, radius in enumerate(radii_deg)]
        centre, edges = origin.centre, list(zip(self.vertices, self.vertices[1:] + self.vertices[:1]))
        triangles = (
            2 * atan2(dot(centre, _cross(p, q)), 1 + dot(p, q) + dot(centre, p) + dot(centre, q)) for p, q in edges
        )
        self.area_deg2 = (180 / pi) ** 2 * abs(fsum(triangles))
        self._cos_reach = min(dot(centre, vertex) for vertex in self.vertices)
        self.reach_deg = _angle_deg(self._cos_reach)
        self._inward_normals = [_cross(q, p) for p, q in edges]

    def holds(self, v: Vector) -> bool:
        origin, sides = self.origin, len(self.vertices)
        if dot(v, origin.centre) < self._cos_reach:
            return False
        bearing = atan2(dot(v, origin.east), dot(v, origin.north)) % tau
        return dot(v, self._inward_normals[int(sides * bearing / tau) % sides]) >= 0


def draw_footprint(config: Json, rng: Random) -> list[Component]:
    """Raises UnfitSeed if the components do not fit the sky, for nothing is drawn again."""
    centres = rng.sample(config["component_centers"], config["n_components"])
    weights = config["component_area_weights"][: len(centres)]
    components = [
        _draw_component(config, rng, Origin(*centre), config["total_area_deg2"] * weight / fsum(weights))
        for centre, weight in zip(centres, weights)
    ]
    for component in components:
        if component.reach_deg >= 90:
            raise _unfit("a component reaches 90 degrees or more from its centre")
        if any(abs(ra_dec_deg(vertex)[1]) > 90 - config["pole_margin_deg"] for vertex in component.vertices):
            raise _unfit("a component comes within pole_margin_deg of a pole")
    for one, other in combinations(components, 2):
        if _angle_deg(max(starmap(dot, product(one.vertices, other.vertices)))) < config["component_gap_deg"]:
            raise _unfit("two components come closer than component_gap_deg")
    return components


def _draw_component(config: Json, rng: Random, origin: Origin, goal_deg2: float) -> Component:
    cap_radius_deg = degrees(acos(1 - goal_deg2 * (pi / 180) ** 2 / tau))
    phases = [rng.uniform(0, tau) for _ in config["harmonic_amplitude_ranges"]]
    amplitudes = [rng.uniform(0, most) for most in config["harmonic_amplitude_ranges"]]
    harmonics, sides = list(enumerate(zip(amplitudes, phases), 1)), config["vertices_per_component"]
    outline = [1 + fsum(a * cos(h * tau * j / sides + phase) for h, (a, phase) in harmonics) for j in range(sides)]
    scale = 1.0
    for _ in range(SCALING_ROUNDS):
        component = Component(origin, [scale * cap_radius_deg * radius for radius in outline])
        if (
            abs(component.area_deg2 - goal_deg2) / goal_deg2
            <= config["area_tolerance_fraction"] / AREA_TOLERANCE_DIVISOR
        ):
            return component
        scale *= sqrt(goal_deg2 / component.area_deg2)
    raise _unfit("a component cannot be scaled to its area")


def _unfit(cause: str) -> UnfitSeed:
    return UnfitSeed(f"this seed's footprint fails: {cause}; choose another seed, or a smaller area")
