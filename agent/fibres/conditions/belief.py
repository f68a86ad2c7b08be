"""A Kalman filter over a few logarithms, with a weight: one hypothesis of several."""

from __future__ import annotations

from collections.abc import Sequence
from math import erfc, exp, fsum, inf, pi, sqrt
from typing import NamedTuple

NEGLIGIBLE = 1e-12  # a chance below this is not worth a division


def normal_below(deviations: float) -> float:
    return erfc(-deviations / sqrt(2)) / 2


def normal_density(deviations: float) -> float:
    return exp(-deviations * deviations / 2) / sqrt(2 * pi)


class Belief(NamedTuple):
    """It never changes: each step returns a new one. A step's `parts` are the states whose sum is observed."""

    weight: float
    means: list[float]
    covariances: list[list[float]]

    def scaled(self, factor: float) -> Belief:
        return Belief(self.weight * factor, self.means, self.covariances)

    def sum_of(self, parts: Sequence[int]) -> tuple[float, float]:
        """Its mean and its variance."""
        rows = self.covariances
        return fsum([self.means[i] for i in parts]), fsum([rows[i][j] for i in parts for j in parts])

    def moved(self, state: int, kept: float, shift: float, variance: float) -> Belief:
        """After state = kept * state + shift + noise of that variance."""
        means, rows = self.means[:], [row[:] for row in self.covariances]
        means[state] = kept * means[state] + shift
        rows[state] = [kept * each for each in rows[state]]
        for row in rows:
            row[state] *= kept
        rows[state][state] += variance
        return Belief(self.weight, means, rows)

    def measured(self, parts: Sequence[int], value: float, noise: float) -> Belief:
        mean, variance = self.sum_of(parts)
        spread = sqrt(variance + noise * noise)
        deviations = (value - mean) / spread
        return self._updated(parts, spread, normal_density(deviations) / spread, deviations, 1.0)

    def bounded(self, parts: Sequence[int], low: float, high: float, noise: float) -> Belief:
        """Given that the sum lies between two values: the moments of a truncated normal."""
        mean, variance = self.sum_of(parts)
        spread = sqrt(variance + noise * noise)
        a, b = (low - mean) / spread, (high - mean) / spread
        chance = normal_below(b) - normal_below(a)
        if not NEGLIGIBLE < chance < 1 - NEGLIGIBLE:
            return self.scaled(round(chance))
        pull = (normal_density(a) - normal_density(b)) / chance
        tilt_a, tilt_b = (0.0 if abs(each) == inf else each * normal_density(each) for each in (a, b))
        return self._updated(parts, spread, chance, pull, min(1.0, max(0.0, pull * pull + (tilt_b - tilt_a) / chance)))

    def _updated(self, parts: Sequence[int], spread: float, likelihood: float, pull: float, shrink: float) -> Belief:
        links = [fsum([row[j] for j in parts]) / spread for row in self.covariances]
        means = [mean + link * pull for mean, link in zip(self.means, links)]
        rows = [[c - shrink * a * b for c, b in zip(row, links)] for row, a in zip(self.covariances, links)]
        return Belief(self.weight * likelihood, means, rows)


def merged(beliefs: Sequence[Belief]) -> Belief:
    """One belief with the weight, means and covariances of their mixture."""
    whole, *others = sorted(beliefs, key=lambda belief: -belief.weight)
    for other in others:
        if other.weight > whole.weight * sqrt(NEGLIGIBLE):
            share = other.weight / (whole.weight + other.weight)
            gaps = [b - a for a, b in zip(whole.means, other.means)]
            rows = [
                [a + share * (b - a + (1 - share) * gap * each) for a, b, each in zip(ours, theirs, gaps)]
                for ours, theirs, gap in zip(whole.covariances, other.covariances, gaps)
            ]
            whole = Belief(whole.weight + other.weight, [a + share * gap for a, gap in zip(whole.means, gaps)], rows)
    return whole
