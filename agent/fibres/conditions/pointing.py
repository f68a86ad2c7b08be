"""The telescope's pointing offset, found from targets that were missed though they lay on their fibres.

Each assignment says that the offset is inside a rectangle (a hit) or outside it (a miss). The estimate is the middle
of the offsets that agree with the most of them.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Container
from math import cos, degrees, fsum, radians
from typing import NamedTuple

from ..card import Card
from ..exposure import Exposure

KEPT_CLUES = 120  # old ones were drawn round a worse estimate
NEAR_EDGE = 0.94  # of the glass. Once there are enough clues, a hit is only news beyond this
GRID_STEPS = 6  # to each side of the estimate
ZOOMS, ZOOM = 5, 3.5  # down to a thousandth of a cell
WIDEST_DEG, WIDEST_CELLS = 5.0, 25  # forty times the published offsets, unless the cells are tiny
UNSETTLED_MISS_SHARE = 0.2  # a settled estimate misses one target in a hundred


class Clue(NamedTuple):
    """The target is hit by offsets within a half-height and a half-width of this one. All are degrees."""

    alt: float
    az: float
    half_height: float
    half_width: float
    was_hit: bool


class Pointing:
    def __init__(self, card: Card) -> None:
        self.offset_deg = 0.0, 0.0  # in altitude and in azimuth
        self.is_unsettled = False  # many were missed just now, so a long exposure would be wasted
        self._pitch_deg = degrees(card.pitch_rad)
        self._half_glass_deg = self._pitch_deg * card.glass_share / 2
        self._clues: deque[Clue] = deque(maxlen=KEPT_CLUES)
        self._blind_exposures = 0  # in a row, with no hit at all

    def command(self, exposure: Exposure) -> dict[str, float]:
        alt_deg = min(90.0, max(0.0, exposure.alt_deg - self.offset_deg[0]))
        return {"alt_deg": round(alt_deg, 5), "az_deg": round((exposure.az_deg - self.offset_deg[1]) % 360, 5) % 360}

    def learn(self, exposure: Exposure, hit_ids: Container[str]) -> None:
        alt_deg, az_deg = self.offset_deg
        on_glass = self._half_glass_deg / self._pitch_deg
        placed, misses = [each for each in exposure.placed if max(abs(each.x), abs(each.y)) <= on_glass], 0
        for _, target, x, y in placed:  # a hook may have assigned others
            stretch = 1 / max(0.01, cos(radians(exposure.alt_deg + y * self._pitch_deg)))
            middle = alt_deg + y * self._pitch_deg, az_deg + x * self._pitch_deg * stretch
            half_deg, was_hit = self._half_glass_deg, target.target_id in hit_ids
            is_near_edge = max(abs(x), abs(y)) * self._pitch_deg > NEAR_EDGE * half_deg
            if not was_hit or is_near_edge or len(self._clues) < KEPT_CLUES:
                self._clues.append(Clue(*middle, half_deg, half_deg * stretch, was_hit))
            misses += not was_hit
        self.is_unsettled = misses > UNSETTLED_MISS_SHARE * len(placed)
        self._blind_exposures = self._blind_exposures + 1 if misses == len(placed) else 0
        if misses:
            self._estimate()

    def _estimate(self) -> None:
        if not any(clue.was_hit for clue in self._clues):
            self.offset_deg = self._next_guess()
            return
        step_deg = 2 * self._half_glass_deg / GRID_STEPS
        for _ in range(ZOOMS):
            best = self._best_round(self.offset_deg, step_deg)
            alt, az = (fsum(each) / len(best) for each in zip(*best))
            self.offset_deg = min(best, key=lambda each: (each[0] - alt) ** 2 + (each[1] - az) ** 2)
            step_deg /= ZOOM

    def _best_round(self, middle: tuple[float, float], step_deg: float) -> list[tuple[float, float]]:
        """The grid's points that the fewest clues contradict. Each clue is one bit of an integer."""
        shifts = [step * step_deg for step in range(-GRID_STEPS, GRID_STEPS + 1)]
        clues = list(enumerate(self._clues))
        hits = sum(clue.was_hit << bit for bit, clue in clues)
        alts, azs = ([centre + shift for shift in shifts] for centre in middle)
        rows = [sum((abs(alt - clue.alt) < clue.half_height) << bit for bit, clue in clues) for alt in alts]
        columns = [sum((abs(az - clue.az) < clue.half_width) << bit for bit, clue in clues) for az in azs]
        contradictions = {
            (alt, az): bin((row & column) ^ hits).count("1")
            for alt, row in zip(alts, rows)
            for az, column in zip(azs, columns)
        }
        fewest = min(contradictions.values())
        return [offset for offset, count in contradictions.items() if count == fewest]

    def _next_guess(self) -> tuple[float, float]:
        """With no hit to go by, try the cells round the nominal pointing, the nearest first."""
        step_deg = 2 * self._half_glass_deg
        widest = min(WIDEST_CELLS, round(WIDEST_DEG / step_deg))
        reach = range(-widest, widest + 1)
        cells = sorted((row * row + column * column, row, column) for row in reach for column in reach)
        _, row, column = cells[self._blind_exposures % len(cells)]
        return row * step_deg, column * step_deg
