"""One planned exposure: where it points, and what each of its fibres could take."""

from __future__ import annotations

from math import degrees, radians, sin, sqrt
from typing import NamedTuple

from ....world.sky import Vector
from ..audit.splits import top_multiplier
from ..cards.records import PROGRAMS
from ..rules.field import lowest_altitude_deg
from .goals import Atlas, Goal, field_radius
from .lanes import Lanes
from .light import Light, dot

DOUBT = 0.006  # an estimated factor this near to a prize's threshold is worked out exactly
EDGE_CELLS = 1e-5  # a target this near to the edge of its glass is left to no rounding

# Plain tuples, which the inner loops make much faster than records.
Option = tuple[int, int, float, float]  # a fibre, a goal's number, its score with any prize, and its uncapped factor
Spot = tuple[float, float, Goal]  # a goal's column and row, in cells from the field's corner
Scored = tuple[Goal, float, float, float, float]  # a goal, its column and row, its score and its factor


class Shot(NamedTuple):
    start_utc: int
    end_utc: int
    centre: Vector
    program: str
    light: float  # estimated, at the centre
    options: list[Option]


class Frame(NamedTuple):
    """The axes of a field."""

    centre: Vector
    right: Vector
    up: Vector


def frame_at(centre: Vector, zenith: Vector) -> Frame:
    (x, y, z), sine = centre, dot(centre, zenith)
    cosine = sqrt(max(1e-18, 1 - sine * sine))
    a, b, c = (zenith[0] - sine * x) / cosine, (zenith[1] - sine * y) / cosine, (zenith[2] - sine * z) / cosine
    return Frame(centre, (y * c - z * b, z * a - x * c, x * b - y * a), (a, b, c))


def moved(direction: Vector, step: Vector) -> Vector:
    x, y, z = direction[0] + step[0], direction[1] + step[1], direction[2] + step[2]
    length = sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


class Aimer:
    def __init__(self, light: Light, goals: list[Goal]) -> None:
        card = self._card = light.card
        self._light, self._lanes = light, Lanes(card.instrument)
        self._side, self.pitch = card.instrument.grid_side, radians(card.instrument.pitch_deg)
        self._dead = card.instrument.gap_deg / card.instrument.pitch_deg / 2 + EDGE_CELLS
        self.radius = field_radius(card.instrument, 0.5)
        self.atlas = Atlas([(*goal.direction, goal) for goal in goals], [goal.direction for goal in goals], self.radius)
        limit = radians(card.minimum_altitude_deg)
        self.least_sine, self._safe_sine = sin(limit - self.radius), sin(min(radians(90), limit + self.radius + 0.01))
        program = card.scoring["program"]
        self._dark, self._bright = program["bands"]["DARK"], program["bands"]["BRIGHT"]
        self._multipliers, self._mismatch = program["multipliers"], program["mismatch_multiplier"]
        self.top_multiplier = top_multiplier(card)

    def band(self, level: float) -> str:
        return PROGRAMS[0 if level >= self._dark else 1 if level >= self._bright else 2]

    def multiplier(self, level: float) -> float:
        return float(self._multipliers[self.band(level)])

    def aim(self, start_utc: int, end_utc: int, centre: Vector, prices: list[float], may_stay: bool = True) -> Shot:
        """The best field within half a cell of `centre`, for goals that cost their `prices`."""
        zenith = self._light.zenith(start_utc)
        lowest_sine = min(dot(centre, zenith), dot(centre, self._light.zenith(end_utc)))
        if lowest_sine < self.least_sine or dot(centre, zenith) < 0:
            return Shot(start_utc, end_utc, centre, PROGRAMS[-1], 0.0, [])
        light, level, slope = self._light.estimate(centre, start_utc, end_utc)
        frame = frame_at(centre, zenith)
        spots = self._spots(frame)
        if lowest_sine < self._safe_sine:
            spots = [spot for spot in spots if self._stays_up(spot[2], start_utc, end_utc)]
        if self._light.meets_sector(centre, degrees(self.radius), start_utc, end_utc):
            places = [self._card.targets[goal.target].position for _, _, goal in spots]
            lights = self._light.exactly(places, start_utc, end_utc)
        else:
            across, up = dot(slope, frame.right) * self.pitch, dot(slope, frame.up) * self.pitch
            base = 1 - (across + up) * self._side / 2
            lights = [((share := base + across * x + up * y) * light, share * level) for x, y, _ in spots]
        program = self.band(level)
        scored = self._score(spots, lights, program, start_utc, end_utc)

        points = [(gain, x, y) for goal, x, y, score, _ in scored if (gain := score - prices[goal.number]) > 1e-9]
        options = self._options(frame, scored) if may_stay or not points else []
        if points:
            right, upward = (self.pitch * each for each in self._lanes.best_shift(points))
            (a, b, c), (d, e, f) = frame.right, frame.up
            shifted = moved(centre, (right * a + upward * d, right * b + upward * e, right * c + upward * f))
            others = self._options(frame_at(shifted, zenith), scored)
            if surplus(others, prices) >= surplus(options, prices):
                centre, options = shifted, others
        return Shot(start_utc, end_utc, centre, program, light, options)

    def _spots(self, frame: Frame) -> list[Spot]:
        """The goals within half a cell of the field, in cells from its corner."""
        (cx, cy, cz), (rx, ry, rz), (ux, uy, uz) = frame
        half, pitch = self._side / 2, self.pitch
        reach = (half + 0.5) * pitch
        return [
            (right / depth + half, up / depth + half, goal)
            for x, y, z, goal in self.atlas.near(frame.centre)
            if -reach < (right := x * rx + y * ry + z * rz) < reach
            and -reach < (up := x * ux + y * uy + z * uz) < reach
            and (depth := (x * cx + y * cy + z * cz) * pitch) > 0
        ]

    def _stays_up(self, goal: Goal, start_utc: int, end_utc: int) -> bool:
        card = self._card
        lowest_deg = lowest_altitude_deg(card.sky, card.targets[goal.target].position, start_utc, end_utc)
        return lowest_deg >= card.minimum_altitude_deg

    def _score(
        self,
        spots: list[Spot],
        lights: list[tuple[float, float]],
        program: str,
        start_utc: int,
        end_utc: int,
    ) -> list[Scored]:
        edges = [1e99, self._dark, min(self._dark, self._bright), 0.0]
        high, low = edges[PROGRAMS.index(program)], edges[PROGRAMS.index(program) + 1]
        matched, mismatch, scored = self._multipliers[program], self._mismatch, []
        for (x, y, goal), (light, level) in zip(spots, lights):
            _, target, _, flux, weight, prize = goal
            factor = flux * light
            score = weight * (factor if factor < 1 else 1) * (matched if low <= level < high else mismatch)
            if prize and prize.start_utc <= start_utc and end_utc <= prize.end_utc:
                if abs(factor - prize.threshold) < DOUBT * factor:
                    factor = flux * self._light.exactly([self._card.targets[target].position], start_utc, end_utc)[0][0]
                score += prize.points * (factor > prize.threshold * (1 + 1e-9) or prize.threshold == 0)
            if score > 0:
                scored.append((goal, x, y, score, factor))
        return scored

    def _options(self, frame: Frame, scored: list[Scored]) -> list[Option]:
        (cx, cy, cz), (rx, ry, rz), (ux, uy, uz) = frame
        side, pitch, low, high, options = self._side, self.pitch, self._dead, 1 - self._dead, []
        half = side / 2
        for goal, _, _, score, factor in scored:
            x, y, z = goal.direction
            depth = (x * cx + y * cy + z * cz) * pitch
            column = (x * rx + y * ry + z * rz) / depth + half
            if 0 < column < side and low < column % 1 < high:
                row = (x * ux + y * uy + z * uz) / depth + half
                if 0 < row < side and low < row % 1 < high:
                    options.append((int(row) * side + int(column), goal.number, score, factor))
        return options


def surplus(options: list[Option], prices: list[float]) -> float:
    """What the fibres gain over the prices, if each takes its best goal."""
    best: dict[int, float] = {}
    for fibre, goal, score, _ in options:
        if (gain := score - prices[goal]) > best.get(fibre, 0.0):
            best[fibre] = gain
    return sum(best.values())
