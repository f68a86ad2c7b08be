"""A smooth surface through the trials' scores: a Gaussian process, with a length scale for each parameter.

The formulas are those of Rasmussen and Williams, Gaussian Processes for Machine Learning, chapters 2 and 5.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import dist, exp, expm1, log, log1p, sqrt
from operator import mul
from statistics import NormalDist, fmean, median, pstdev
from typing import NamedTuple

from .parameters import Parameter, Point

USUAL_LENGTH = 0.8  # in ranges: most constants have one broad optimum
LENGTH_DOUBT = 1.0  # the prior's deviation of a length's logarithm
LENGTH_STEP = 1.6
FITTING_PASSES = 2
SIGNAL_VARIANCE = 2.0  # in variances of the scores: a smooth surface swings wider than the part that was sampled
ROUGHNESS = 1e-3  # the variance that no smooth surface explains, in the same unit
_NORMAL = NormalDist()


class Sample(NamedTuple):
    point: Point
    score: float
    variance: float  # of the score, from its seeds


class _Scale:
    """Scores to a mean of 0 and a deviation of 1. Those below the median are drawn in, or one crash would be all."""

    def __init__(self, scores: Sequence[float]) -> None:
        self._knee = median(scores)
        self._width = max(scores) - self._knee or pstdev(scores) or 1.0
        bent = [self._bend(score) for score in scores]
        self._centre, self._spread = fmean(bent), pstdev(bent) or 1.0
        self._lowest = min(bent)

    def _bend(self, score: float) -> float:
        above = (score - self._knee) / self._width
        return above if above > 0 else -log1p(-above)

    def height(self, score: float) -> float:
        return (self._bend(score) - self._centre) / self._spread

    def variance(self, sample: Sample) -> float:
        return sample.variance / (self._spread * (self._width + max(0.0, self._knee - sample.score))) ** 2

    def score(self, height: float) -> float:
        """Never below the worst score seen: the way back would magnify any guess beyond it."""
        bent = max(self._lowest, height * self._spread + self._centre)
        return self._knee + self._width * (bent if bent > 0 else -expm1(-bent))


class _Guess(NamedTuple):
    place: list[float]
    height: float
    loadings: list[float]  # its covariances with the samples, made independent

    @property
    def variance(self) -> float:
        return max(SIGNAL_VARIANCE - _dot(self.loadings, self.loadings), 1e-12)


class Surface:
    def __init__(self, parameters: Sequence[Parameter], samples: Sequence[Sample], lengths: Sequence[float]) -> None:
        self.lengths = lengths
        self._parameters, self._samples = parameters, samples
        self._scale = _Scale([sample.score for sample in samples])
        self._places = [self._place(sample.point) for sample in samples]
        self._factor: list[list[float]] = []  # the Cholesky factor of the samples' covariances
        for place, sample in zip(self._places, samples):
            row = self._solve([_covariance(place, other) for other in self._places[: len(self._factor)]])
            variance = SIGNAL_VARIANCE + ROUGHNESS + self._scale.variance(sample)
            self._factor.append([*row, sqrt(variance - _dot(row, row))])
        self._weights = self._solve([self._scale.height(sample.score) for sample in samples])

    def refitted(self) -> Surface:
        """The same samples under likelier lengths."""
        best = self
        for index in [*range(len(self.lengths))] * FITTING_PASSES:
            for step in (LENGTH_STEP, 1 / LENGTH_STEP):
                lengths = [length * (step if each == index else 1) for each, length in enumerate(best.lengths)]
                other = Surface(self._parameters, self._samples, lengths)
                if other._surprise() < best._surprise():
                    best = other
                    break
        return best

    def score_at(self, point: Point, deviations: float = 0.0) -> float:
        guess = self._guess(point)
        return self._scale.score(guess.height + deviations * sqrt(guess.variance))

    def most_promising(self, points: Sequence[Point]) -> Iterator[Point]:
        """By expected improvement. Each is chosen as if those before it had scored as expected, so they differ."""
        record = max(self._guess(sample.point).height for sample in self._samples)
        guesses = dict(enumerate(map(self._guess, points)))
        while guesses:
            index = max(guesses, key=lambda each: _expected_improvement(guesses[each], record))
            yield points[index]
            chosen = guesses.pop(index)
            record, deviation = max(record, chosen.height), sqrt(chosen.variance + ROUGHNESS)
            for guess in guesses.values():
                shared = _covariance(guess.place, chosen.place) - _dot(guess.loadings, chosen.loadings)
                guess.loadings.append(shared / deviation)

    def _place(self, point: Point) -> list[float]:
        parts = zip(self._parameters, point, self.lengths)
        return [each / length for parameter, value, length in parts for each in parameter.coordinates(value)]

    def _solve(self, column: Sequence[float]) -> list[float]:
        solved: list[float] = []
        for row, value in zip(self._factor, column):
            solved.append((value - _dot(row, solved)) / row[-1])
        return solved

    def _guess(self, point: Point) -> _Guess:
        place = self._place(point)
        loadings = self._solve([_covariance(place, other) for other in self._places])
        return _Guess(place, _dot(loadings, self._weights), loadings)

    def _surprise(self) -> float:
        """The negative logarithm of the lengths' posterior, but for a constant."""
        prior = sum((log(length / USUAL_LENGTH) / LENGTH_DOUBT) ** 2 for length in self.lengths)
        return (_dot(self._weights, self._weights) + prior) / 2 + sum(log(row[-1]) for row in self._factor)


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    product: float = sum(map(mul, first, second))
    return product


def _covariance(first: Sequence[float], second: Sequence[float]) -> float:
    """Matern's, of order 5/2."""
    distance = sqrt(5) * dist(first, second)
    return SIGNAL_VARIANCE * (1 + distance + distance * distance / 3) * exp(-distance)


def _expected_improvement(guess: _Guess, record: float) -> float:
    deviation = sqrt(guess.variance)
    lead = (guess.height - record) / deviation
    return deviation * (lead * _NORMAL.cdf(lead) + _NORMAL.pdf(lead))
