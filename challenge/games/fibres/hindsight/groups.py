"""Groups of targets, such that the hits of any exposure are all in one of them."""

from __future__ import annotations

from array import array
from cmath import phase, rect
from collections.abc import Iterable, Iterator, Sequence
from math import ceil, cos, degrees, floor, pi, radians, sin
from typing import NamedTuple

from ....world.sky import Position, Vector, position, unit_vector
from .goals import Atlas, field_radius
from .light import SIDEREAL_DAY_SECONDS, dot
from .limits import SKIES, SKY_DRIFT_DEG, Limits
from .shots import Frame, frame_at

PATCH_SIDES = 0.7  # a patch's height and width, in sides of the field
CUTS = 3  # a patch has so many circles each way
MOST_TURN = radians(25)  # to either side; a field that can turn further is taken as its circle
TURN_STEP = radians(5)  # between the squares that stand for it otherwise
MOST_SQUARED = 200  # targets near a patch; the squares of more would not fit in memory
FLAT_RADIUS = radians(6)  # beyond this a patch's plane is too curved for squares
FLAT_ERROR = 2.0  # times the cube of the radius: the most that a length on that plane is wrong by

Group = Sequence[int]  # places in a patch's `targets`


class Patch(NamedTuple):
    """A part of the sky in which the field's centre may lie."""

    shares: Sequence[float]  # see `Limits.shares`
    targets: list[int]  # all that a field there can reach
    groups: list[Group]


def patches(limits: Limits) -> Iterator[Patch]:
    card, side_deg = limits.card, limits.card.instrument.grid_side * limits.card.instrument.pitch_deg
    directions, radius = [unit_vector(target.position) for target in card.targets], field_radius(card.instrument)
    height_deg = 180 / (rows := ceil(180 / min(20.0, PATCH_SIDES * side_deg)))
    patch_radius = radians(height_deg) * 0.5**0.5
    reach, steps = radius + patch_radius, [(each + 0.5) / CUTS for each in range(CUTS)]
    atlas = Atlas(range(len(directions)), directions, reach)
    for row, column, columns in _cells_near([target.position for target in card.targets], rows, degrees(radius)):
        width_deg, south_deg = 360 / columns, row * height_deg - 90
        spot = position((column + 0.5) * width_deg, south_deg + height_deg / 2)
        centre = unit_vector(spot)
        targets = [index for index in atlas.near(centre) if dot(centre, directions[index]) >= cos(reach)]
        if not targets or not any(shares := limits.shares(spot, degrees(reach))):
            continue
        near, can_square = (
            [directions[index] for index in targets],
            reach < FLAT_RADIUS and len(targets) <= MOST_SQUARED,
        )
        if can_square and (turns := _turns(limits, centre, reach, patch_radius)):
            masks = _squares(near, *turns, radians(side_deg) / 2 + FLAT_ERROR * reach**3, patch_radius)
        else:
            middles = (position((column + x) * width_deg, south_deg + y * height_deg) for x in steps for y in steps)
            masks = _circles(near, map(unit_vector, middles), radius + patch_radius / CUTS)
        if groups := _largest(masks, len(targets)):
            yield Patch(array("d", shares), targets, groups)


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
    lead = ceil(
        card.instrument.max_duration_seconds / SIDEREAL_DAY_SECONDS * SKIES
    )  # an exposure may start in the dark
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
        if high - low > 2 * MOST_TURN:
            return None
    return first and (first, low, high)


def _circles(near: list[Vector], centres: Iterable[Vector], radius: float) -> Iterator[int]:
    """A set of targets is a mask with a bit for each."""
    for centre in centres:
        yield sum([1 << place for place, each in enumerate(near) if dot(each, centre) >= cos(radius)])


def _squares(near: list[Vector], frame: Frame, low: float, high: float, half: float, shift: float) -> Iterator[int]:
    """All that a square can cover, if it turns from `low` to `high` and its centre moves by `shift` along each axis."""
    points = [complex(dot(each, frame.right), dot(each, frame.up)) / dot(each, frame.centre) for each in near]
    step = (high - low) / (count := ceil((high - low) / TURN_STEP))
    half *= cos(step / 2) + sin(step / 2)  # so that one square holds those of its whole step
    for number in range(count):
        turn = rect(1, -low - (number + 0.5) * step)
        turned = [point * turn for point in points]
        columns, rows = _strips([z.real for z in turned], half, shift), _strips([z.imag for z in turned], half, shift)
        yield from (column & row for column in columns for row in rows)


def _strips(offsets: list[float], half: float, shift: float) -> list[int]:
    """The largest sets that a strip can cover as its middle moves from -shift to shift."""
    enters = [(max(-shift, each - half), False, 1 << place) for place, each in enumerate(offsets)]
    leaves = [(each + half, True, 1 << place) for place, each in enumerate(offsets)]
    met = (
        event for enter, leave in zip(enters, leaves) if enter[0] <= min(shift, leave[0]) for event in (enter, leave)
    )
    masks, mask, has_grown = [], 0, False
    for _, is_leaving, bit in sorted(met):
        if is_leaving and has_grown:
            masks.append(mask)
        mask, has_grown = mask ^ bit, not is_leaving
    return masks


def _largest(masks: Iterable[int], places: int) -> list[Group]:
    """The sets that are within no other."""
    outsides: list[int] = []
    for mask in sorted(set(masks) - {0}, key=lambda each: (-bin(each).count("1"), each)):
        if all(map(mask.__and__, outsides)):
            outsides.append(~mask)
    members = ([place for place, bit in enumerate(bin(~each)[:1:-1]) if bit == "1"] for each in outsides)
    return [array("B" if places < 256 else "I", each) for each in members]
