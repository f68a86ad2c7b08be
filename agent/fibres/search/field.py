"""The narrow part of the search: one field with its exact geometry, nudged and timed until it is at its best."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import cos, degrees, fsum, inf, radians
from operator import or_

from ..card import Card
from ..exposure import Exposure, Placed, priority_of
from ..planning.worth import Worth
from ..sky import Sky
from ..targets import Target
from .company import Company
from .view import View

# Each round tries a square of nudges, in sides of the field, and then some stretches of the duration.
ROUNDS = (
    ((0.0, -0.02, 0.02, -0.04, 0.04), (0.84, 1.19)),
    ((0.0, -0.008, 0.008, -0.016, 0.016), (0.92, 1.09, 0.96, 1.04)),
)
REACH = fsum(max(nudges) for nudges, _ in ROUNDS)
EDGE_CELLS = 1e-4  # rounding in the command must not carry a target over an edge
SETTING_MARGIN_SECONDS = 2.0  # nor below the lowest altitude
HIGHEST_DEG = 89.5  # a pointing offset must not carry the centre past the zenith
ROW_BITS = 10  # a cell's key is its row above its column
OFF_GLASS = -1  # all bits set, so that it survives in a key

Spot = tuple[float, float, Target]  # a target, and its column and row in cells from the field's first corner


class Field:
    """`improve` takes it through one round, so that a hopeless field can be dropped early."""

    def __init__(
        self,
        card: Card,
        worth_of: Callable[[int], Worth],
        view: View,
        aim: tuple[float, float],
        seconds: float,
        near: list[Target],
    ) -> None:
        self._card, self._view = card, view
        self._aim = min(aim[0], HIGHEST_DEG), aim[1] % 360
        self._spots = project(card, view.sky, self._aim, near, REACH * card.grid_side)
        self._worths = [worth_of(target.number) for _, _, target in self._spots]
        self.centre = centre = view.sky.axes(*self._aim)[0]
        self._field_view = view.of_field(centre)
        may_set = view.may_set(centre)
        self._up_seconds = [view.sky.seconds_until_set(each[2].direction) if may_set else inf for each in self._spots]
        self._right = self._up = 0.0  # the nudges so far, in cells
        self._seconds = view.allowed(seconds)
        self.priority = 0.0

    def improve(self, nudges: Sequence[float], stretches: Sequence[float]) -> None:
        card, spots = self._card, self._spots
        everything = range(len(spots))
        ranked = sorted(each for each in zip(self._surpluses(everything, self._seconds), everything) if each[0] > 0)
        surpluses = [surplus for surplus, _ in ranked]
        xs, ys = [spots[i][0] for _, i in ranked], [spots[i][1] for _, i in ranked]
        rights, ups = ([start + nudge * card.grid_side for nudge in nudges] for start in (self._right, self._up))
        columns, rows = [_cells(card, xs, each, 0) for each in rights], [_cells(card, ys, u, ROW_BITS) for u in ups]
        best = 0.0
        for right, column_keys in zip(rights, columns):
            for up, row_keys in zip(ups, rows):
                if (total := _total(zip(map(or_, row_keys, column_keys), surpluses))) > best:
                    best, self._right, self._up = total, right, up
        self.priority = priority_of(best, self._seconds)

        keys = _keys(card, spots, self._right, self._up)
        inside = [index for index in everything if keys[index] != OFF_GLASS]
        for stretch in stretches:
            if (seconds := self._view.allowed(self._seconds * stretch)) != self._seconds:
                total = _total(sorted(zip([keys[index] for index in inside], self._surpluses(inside, seconds))))
                if (priority := priority_of(total, seconds)) > self.priority:
                    self.priority, self._seconds = priority, seconds

    def exposure(self, company: Company) -> Exposure:
        """A nudge also turns the grid a little, so the targets are projected anew."""
        card, view, seconds, pitch_deg = self._card, self._view, self._seconds, degrees(self._card.pitch_rad)
        alt_deg = min(HIGHEST_DEG, self._aim[0] + self._up * pitch_deg)
        aim = alt_deg, (self._aim[1] + self._right * pitch_deg / cos(radians(alt_deg))) % 360
        figures = zip(self._spots, self._surpluses(range(len(self._spots)), seconds), self._worths)
        useful = {spot[2]: (surplus, worth) for spot, surplus, worth in figures if surplus > 0}
        placed = place(card, project(card, view.sky, aim, sorted(useful, key=lambda each: -useful[each][0]), 0.0))
        light, band, multiplier, open_chance = self._field_view.over(seconds)
        gain = fsum(useful[each.target][1].gain(light, multiplier) for each in placed) * open_chance
        bonus = fsum(useful[each.target][1].bonus(light, multiplier) for each in placed) * open_chance
        total = fsum(useful[each.target][0] for each in placed)
        shares = tuple(useful[each.target][0] / total for each in placed)
        eased = ((each.target.number, useful[each.target][1].eased_share(light, multiplier)) for each in placed)
        surplus = total - company.spoiled_share(eased) * max(0.0, min(total, total - bonus))
        centre = view.sky.axes(*aim)[0]
        return Exposure(view.now_utc, seconds, *aim, centre, band, placed, gain, surplus, bonus, shares)

    def _surpluses(self, indices: Iterable[int], seconds: float) -> list[float]:
        light, _, multiplier, open_chance = self._field_view.over(seconds)
        worths, up_seconds, needed = self._worths, self._up_seconds, seconds + SETTING_MARGIN_SECONDS
        return [open_chance * worths[i].surplus(light, multiplier) if up_seconds[i] > needed else 0.0 for i in indices]


def project(card: Card, sky: Sky, aim: tuple[float, float], targets: Iterable[Target], margin: float) -> list[Spot]:
    """The rules' gnomonic projection, for the targets within `margin` cells of the field."""
    (cx, cy, cz), across, upward = sky.axes(*aim)
    (ax, ay, az), (bx, by, bz) = ([each / card.pitch_rad for each in axis] for axis in (across, upward))
    half = card.grid_side / 2
    reach, spots = half + margin, []
    for target in targets:
        px, py, pz = target.direction
        if -reach < (x := px * ax + py * ay + pz * az) < reach and -reach < (y := px * bx + py * by + pz * bz) < reach:
            depth = px * cx + py * cy + pz * cz
            if depth > 0.0:
                spots.append((half + x / depth, half + y / depth, target))
    return spots


def place(card: Card, spots: list[Spot]) -> list[Placed]:
    """Each fibre goes to the first of the spots on its glass."""
    placed: dict[int, Placed] = {}
    for key, (x, y, target) in zip(_keys(card, spots, 0.0, 0.0), spots):
        if key != OFF_GLASS and key not in placed:
            placed[key] = Placed(int(y) * card.grid_side + int(x), target, x % 1.0 - 0.5, y % 1.0 - 0.5)
    return list(placed.values())


def with_probes(card: Card, exposure: Exposure, near: list[Target]) -> Exposure:
    """Fill the idle fibres, for what their scores tell: a bright target shows the band, and a faint one the quality."""
    taken, needed = {each.fibre for each in exposure.placed}, exposure.seconds + SETTING_MARGIN_SECONDS
    sky = Sky(card, exposure.start_utc)
    spots = project(card, sky, (exposure.alt_deg, exposure.az_deg), [each for each in near if each.can_score], 0.0)
    spots = [spot for spot in spots if sky.seconds_until_set(spot[2].direction) > needed]
    spots.sort(key=lambda spot: spot[2].need_seconds)
    brightest = [each for each in place(card, spots) if each.fibre not in taken][:1]
    taken.update(each.fibre for each in brightest)
    faintest = [each for each in place(card, spots[::-1]) if each.fibre not in taken]
    return exposure._replace(placed=sorted([*exposure.placed, *brightest, *faintest]), shares=())


def _cells(card: Card, places: list[float], nudge: float, shift_bits: int) -> list[int]:
    """The column, or the row, of each place along one axis."""
    side, low = card.grid_side, (1 - card.glass_share) / 2 + EDGE_CELLS
    high = 1 - low
    return [
        int(at) << shift_bits if 0.0 < (at := x - nudge) < side and low < at % 1.0 < high else OFF_GLASS for x in places
    ]


def _keys(card: Card, spots: list[Spot], right: float, up: float) -> list[int]:
    xs, ys = [spot[0] for spot in spots], [spot[1] for spot in spots]
    return list(map(or_, _cells(card, ys, up, ROW_BITS), _cells(card, xs, right, 0)))


def _total(keyed: Iterable[tuple[int, float]]) -> float:
    """Each cell's last surplus counts, so they must come in rising order."""
    best = dict(keyed)
    best.pop(OFF_GLASS, None)
    return fsum(best.values())
