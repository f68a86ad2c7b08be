"""When a target can be observed: its window in each night, between the lowest altitude, the hills and the dawn."""

from __future__ import annotations

from math import acos, atan2, degrees, hypot
from typing import NamedTuple

from ..card import Card
from ..conditions.obstacles import Obstacles
from ..sky import DAY_SECONDS, SIDEREAL_DEG_PER_DAY, Horizon, Sky, sidereal_deg
from ..targets import Target

SECONDS_PER_DEG = DAY_SECONDS / SIDEREAL_DEG_PER_DAY  # of the sky's turn
HILL_STRIDE_DEG = 1.5  # of that turn, between two looks at the terrain
OPEN_ENOUGH = 0.3  # the chance of being clear of the hills from which a window counts, so that a doubt is tried out
RISEN_SECONDS = 2.0  # a window is this much shorter at each end, against rounding


class Window(NamedTuple):
    start_utc: float
    end_utc: float
    transit_utc: float  # when the target is highest, which may be outside the window

    @property
    def seconds(self) -> float:
        return self.end_utc - self.start_utc


class Windows:
    def __init__(self, card: Card) -> None:
        self._card = card
        self._horizon = Horizon(card, 0.0)
        self._obstacles = Obstacles()
        self._arcs: dict[Target, tuple[float, float]] = {}

    def survey(self, obstacles: Obstacles) -> None:
        """Take the terrain as it is now believed to be."""
        self._obstacles, self._arcs = obstacles, {}

    def within(self, target: Target, start_utc: float, end_utc: float) -> list[Window]:
        """Its windows in a part of one night: two if it sets and rises again, and none too short for an exposure."""
        rise_deg, set_deg = self.arc_deg(target)
        hour_angle_deg = (sidereal_deg(self._card, start_utc) - ra_deg_of(target) + 180) % 360 - 180
        windows = []
        for turn_deg in (0, 360):
            transit_utc = start_utc + (turn_deg - hour_angle_deg) * SECONDS_PER_DEG
            from_utc = max(start_utc, transit_utc + rise_deg * SECONDS_PER_DEG + RISEN_SECONDS)
            to_utc = min(end_utc, transit_utc + set_deg * SECONDS_PER_DEG - RISEN_SECONDS)
            if to_utc - from_utc >= self._card.min_seconds:
                windows.append(Window(from_utc, to_utc, transit_utc))
        return windows

    def arc_deg(self, target: Target) -> tuple[float, float]:
        """The hour angles at which it comes into view, and goes out of it."""
        if target not in self._arcs:
            self._arcs[target] = self._arc(target)
        return self._arcs[target]

    def most_light(self, target: Target, window: Window) -> float:
        """Of the best exposure in a window, at a site quality of 1 and under that night's Moon."""
        seconds = min(self._card.max_seconds, window.seconds)
        middle_utc = max(window.start_utc + seconds / 2, min(window.end_utc - seconds / 2, window.transit_utc))
        return seconds * Sky(self._card, middle_utc).clarity(target.direction)

    def _arc(self, target: Target) -> tuple[float, float]:
        (x, y, z), horizon = target.direction, self._horizon
        missing, swing = horizon.lowest_height - horizon.up[2] * z, horizon.north[2] * hypot(x, y)
        half_deg = 0.0 if missing >= swing else 180.0 if missing <= -swing else degrees(acos(missing / swing))
        rise_deg, set_deg = -half_deg, half_deg
        while rise_deg < set_deg and self._is_behind_hill(target, rise_deg):
            rise_deg += HILL_STRIDE_DEG
        while rise_deg < set_deg and self._is_behind_hill(target, set_deg):
            set_deg -= HILL_STRIDE_DEG
        return rise_deg, set_deg

    def _is_behind_hill(self, target: Target, hour_angle_deg: float) -> bool:
        place = Horizon(self._card, ra_deg_of(target) + hour_angle_deg).alt_az_deg(target.direction)
        return self._obstacles.above_terrain_chance(place) < OPEN_ENOUGH


def ra_deg_of(target: Target) -> float:
    return degrees(atan2(target.direction[1], target.direction[0]))
