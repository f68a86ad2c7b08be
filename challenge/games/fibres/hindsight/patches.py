"""The sky, cut into patches, each with a flat map of the targets that a field there can reach."""

from __future__ import annotations

from cmath import phase
from collections.abc import Iterator
from math import ceil, cos, degrees, floor, pi, radians, sin, tan
from typing import NamedTuple

from ....world.sky import Position, Vector, position, unit_vector
from .goals import Atlas, field_radius
from .light import dot
from .limits import SKIES, SKY_DRIFT_DEG, SKY_SECONDS, Limits
from .shots import Frame, frame_at

PATCH_SIDES = 0.7  # a patch's height and width, in sides of the field
QUARTER_TURN = pi / 2  # brings a square back to itself
FLAT_RADIUS = radians(45)  # a patch that reaches further has no map: all its targets are put at the centre


class Patch(NamedTuple):
    """A part of the sky in which the field's centre may lie. On its map, a field lies within a square of side 1."""

    targets: list[int]  # all that a field there can reach
    points: list[complex]  # where they are
    shift: float  # the furthest that the square's centre lies from the map's
    turns: tuple[float, float]  # the least and the greatest angle of the square


def patches(limits: Limits, wanted: list[int]) -> Iterator[Patch]:
    """Only the wanted targets are put on the maps."""
    card, side_deg = limits.card, limits.card.instrument.grid_side * limits.card.instrument.pitch_deg
    directions, radius = [unit_vector(target.position) for target in card.targets], field_radius(card.instrument)
    height_deg = 180 / (rows := ceil(180 / min(20.0, PATCH_SIDES * side_deg)))
    patch_radius = radians(height_deg) * 0.5**0.5
    reach = radius + patch_radius
    # The map is a gnomonic projection, which stretches a field away from its centre by this share at most.
    stretch = 1 / (cos(patch_radius) * (cos(patch_radius) - tan(radius) * sin(patch_radius))) - 1
    side = radians(side_deg) + 2 * stretch * tan(radius)
    atlas = Atlas(wanted, [directions[index] for index in wanted], reach)
    for row, column, columns in _cells_near([card.targets[index].position for index in wanted], rows, degrees(radius)):
        centre = unit_vector(position((column + 0.5) * 360 / columns, (row + 0.5) * height_deg - 90))
        targets = [index for index in atlas.near(centre) if dot(centre, directions[index]) >= cos(reach)]
        if targets and reach >= FLAT_RADIUS:
            yield Patch(targets, [0j] * len(targets), 0.0, (0.0, 0.0))
        elif targets:
            (_, right, up), low, high = _turns(limits, centre, reach, patch_radius) or _any_turn(centre)
            near = (directions[index] for index in targets)
            points = [complex(dot(each, right), dot(each, up)) / (side * dot(each, centre)) for each in near]
            yield Patch(targets, points, tan(patch_radius) / side, (low, high))


def _any_turn(centre: Vector) -> tuple[Frame, float, float]:
    return frame_at(centre, (0.0, 0.0, 1.0)), 0.0, QUARTER_TURN


def _cells_near(spots: list[Position], rows: int, radius_deg: float) -> list[tuple[int, int, int]]:
    """Each cell within the radius of a spot: its row, its column, and its row's columns. None is wider than tall."""
    height_deg, found = 180 / rows, set[tuple[int, int, int]]()
    nearest_deg = [max(0.0, abs((row + 0.5) * height_deg - 90) - height_deg / 2) for row in range(rows)]
    counts = [max(1, ceil(360 * cos(radians(each)) / height_deg)) for each in nearest_deg]
    for ra_deg, dec_deg, _, cos_dec in spots:
        sine = sin(radians(radius_deg)) / max(1e-12, cos_dec)
        across_deg = degrees(sine / (1 - sine * sine) ** 0.5) if sine < 0.9 else 180.0  # a tangent exceeds its angle
        first, last = (floor((dec_deg + 90 + each) / height_deg) for each in (-radius_deg, radius_deg))
        for row in range(max(0, first), min(rows, last + 1)):
            west, east = (floor((ra_deg + each) / 360 * counts[row]) for each in (-across_deg, across_deg))
            found.update((row, column % counts[row], counts[row]) for column in range(west, east + 1))
    return sorted(found)


def _turns(limits: Limits, centre: Vector, reach: float, patch_radius: float) -> tuple[Frame, float, float] | None:
    """Where the sky is seen only briefly, a field's axes are these, turned by an angle between these two."""
    card, latitude = limits.card, radians(limits.card.sky.latitude_deg)
    lead = ceil(card.instrument.max_duration_seconds / SKY_SECONDS)  # an exposure may start in the dark
    lit, blur = limits.sky_lights * (2 + lead // SKIES), patch_radius + radians(SKY_DRIFT_DEG)
    first, low, high = None, 0.0, 0.0
    for sky in range(SKIES):
        sidereal = 2 * pi * (sky + 0.5) / SKIES
        zenith = cos(latitude) * cos(sidereal), cos(latitude) * sin(sidereal), sin(latitude)
        sine = dot(centre, zenith)
        if sine < sin(radians(card.minimum_altitude_deg - SKY_DRIFT_DEG) - reach) or not any(lit[sky : sky + lead + 1]):
            continue
        if (least_cosine := (1 - min(1.0, sine * sine)) ** 0.5 - blur) < 0.1:  # near the zenith the field spins
            return None
        frame = frame_at(centre, zenith)
        first = first or frame
        angle = phase(complex(dot(frame.right, first.right), dot(frame.right, first.up)))
        low, high = min(low, angle - blur / least_cosine), max(high, angle + blur / least_cosine)
        if high - low > QUARTER_TURN:
            return None
    return first and (first, low, high)
