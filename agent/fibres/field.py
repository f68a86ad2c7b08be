"""The narrow part of the search: one field with its exact geometry, nudged and timed until it is at its best."""

from __future__ import annotations

from collections.abc import Iterable
from math import cos, degrees, fsum, inf, radians
from typing import NamedTuple

from .card import Card
from .exposure import Exposure, Placed
from .reserves import Reserves
from .targets import Target
from .view import View

NUDGES = (0.4, 0.17)  # in bins of the scan, each tried in eight directions
STRETCHES = ((0.85, 1.17), (0.92, 1.08, 0.96, 1.04))  # of the duration, after each nudge
NUDGE_FIELDS = 1 / 16  # a bin's usual side
EDGE_CELLS = 1e-4  # rounding in the command must not carry a target over an edge
SETTING_MARGIN_SECONDS = 2.0
HIGHEST_DEG = 89.5  # a pointing offset must not carry the centre past the zenith


class Spot(NamedTuple):
    """A target in or near the field. `x` and `y` are in cells from the field's first corner."""

    x: float
    y: float
    target: Target


def project(card: Card, view: View, aim: tuple[float, float], targets: Iterable[Target], margin: float) -> list[Spot]:
    """The rules' gnomonic projection, for the targets within `margin` cells of the field."""
    (cx, cy, cz), (ax, ay, az), (bx, by, bz) = view.sky.axes(*aim)
    pitch, half = card.pitch_rad, card.grid_side / 2
    reach, spots = half + margin, []
    for target in targets:
        px, py, pz = target.direction
        scale = (px * cx + py * cy + pz * cz) * pitch
        x, y = px * ax + py * ay + pz * az, px * bx + py * by + pz * bz
        if abs(x) < reach * scale > abs(y):
            spots.append(Spot(half + x / scale, half + y / scale, target))
    return spots


class Field:
    def __init__(self, card: Card, reserves: Reserves, view: View, aim: tuple[float, float], targets: list[Target]):
        self._card, self._view = card, view
        self._aim = min(aim[0], HIGHEST_DEG), aim[1] % 360
        self._bin_cells = card.grid_side * NUDGE_FIELDS
        unfinished = (target for target in targets if not reserves.is_finished[target.number])
        self._spots = project(card, view, self._aim, unfinished, fsum(NUDGES) * self._bin_cells)
        self._worths = [reserves.worth(spot.target.number) for spot in self._spots]
        self._centre = view.sky.axes(*self._aim)[0]
        self._course = view.course(self._centre)
        is_low = view.may_set(self._centre)
        self._up_seconds = [
            view.sky.seconds_until_set(each.target.direction) if is_low else inf for each in self._spots
        ]

    def best_exposure(self, seconds: float) -> Exposure:
        """The best near this pointing and this duration."""
        seconds = self._view.allowed(seconds)
        shift, surpluses = (0.0, 0.0), self._surpluses(seconds)
        for nudge, stretches in zip(NUDGES, STRETCHES):
            step = nudge * self._bin_cells
            shifts = [(shift[0] + right, shift[1] + up) for right in (0, -step, step) for up in (0, -step, step)]
            shift = max(shifts, key=lambda each: _total(self._fibres(each), surpluses))
            fibres = self._fibres(shift)
            priority = _total(fibres, surpluses) / seconds
            for stretch in stretches:
                if (other := self._view.allowed(seconds * stretch)) != seconds:
                    others = self._surpluses(other)
                    if (better := _total(fibres, others) / other) > priority:
                        priority, seconds, surpluses = better, other, others
        return self._exposure(shift, seconds, surpluses)

    def _surpluses(self, seconds: float) -> list[float]:
        light, band, _ = self._course.over(seconds)
        multiplier, needed = self._card.multipliers[band], seconds + SETTING_MARGIN_SECONDS
        pairs = zip(self._worths, self._up_seconds)
        return [worth.surplus(light, multiplier) if up_seconds > needed else 0.0 for worth, up_seconds in pairs]

    def _fibres(self, shift: tuple[float, float]) -> list[int]:
        return fibres_of(self._card, self._spots, *shift)

    def _exposure(self, shift: tuple[float, float], seconds: int, surpluses: list[float]) -> Exposure:
        card, pitch_deg = self._card, degrees(self._card.pitch_rad)
        alt_deg = min(HIGHEST_DEG, self._aim[0] + shift[1] * pitch_deg)
        aim = alt_deg, (self._aim[1] + shift[0] * pitch_deg / cos(radians(alt_deg))) % 360
        useful = {s.target: (surplus, w) for s, surplus, w in zip(self._spots, surpluses, self._worths) if surplus > 0}
        placed = place(card, project(card, self._view, aim, sorted(useful, key=lambda each: -useful[each][0]), 0.0))
        light, band, open_chance = self._course.over(seconds)
        gain = fsum(useful[each.target][1].gain(light, card.multipliers[band]) for each in placed) * open_chance
        surplus = fsum(useful[each.target][0] for each in placed) * open_chance
        centre = self._view.sky.axes(*aim)[0]
        return Exposure(self._view.now_utc, seconds, *aim, centre, band, placed, gain, surplus)


def fibres_of(card: Card, spots: list[Spot], right: float = 0.0, up: float = 0.0) -> list[int]:
    """Each spot's fibre, or -1, with the field moved by so many cells."""
    side, low = card.grid_side, (1 - card.glass_share) / 2 + EDGE_CELLS
    high = 1 - low
    return [
        int(row) * side + int(column)
        if 0.0 < (column := x - right) < side
        and 0.0 < (row := y - up) < side
        and low < column % 1.0 < high
        and low < row % 1.0 < high
        else -1
        for x, y, _ in spots
    ]


def place(card: Card, spots: list[Spot]) -> list[Placed]:
    """Each fibre goes to the first of the spots on its glass."""
    placed: dict[int, Placed] = {}
    for fibre, (x, y, target) in zip(fibres_of(card, spots), spots):
        if fibre >= 0 and fibre not in placed:
            placed[fibre] = Placed(fibre, target, x % 1.0 - 0.5, y % 1.0 - 0.5)
    return list(placed.values())


def with_probes(card: Card, view: View, exposure: Exposure, targets: list[Target]) -> Exposure:
    """Fill the idle fibres, for what their scores tell: a bright target shows the band, and a faint one the quality."""
    taken = {each.fibre for each in exposure.placed}
    spots = project(card, view, (exposure.alt_deg, exposure.az_deg), targets, 0.0)
    needed = exposure.seconds + SETTING_MARGIN_SECONDS
    spots = [spot for spot in spots if view.sky.seconds_until_set(spot.target.direction) > needed]
    spots.sort(key=lambda spot: spot.target.need_seconds)
    brightest = [each for each in place(card, spots) if each.fibre not in taken][:1]
    taken.update(each.fibre for each in brightest)
    faintest = [each for each in place(card, spots[::-1]) if each.fibre not in taken]
    return exposure._replace(placed=sorted([*exposure.placed, *brightest, *faintest]))


def _total(fibres: list[int], surpluses: list[float]) -> float:
    best = {-1: inf}
    for fibre, surplus in zip(fibres, surpluses):
        if surplus > best.get(fibre, 0.0):
            best[fibre] = surplus
    del best[-1]
    return fsum(best.values())
