"""The search: propose a few points, race them against the leader on the same scenarios, and learn from all.

It knows no agent and no game. The same arguments and totals give the same trials, which is what lets it resume.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import inf, sqrt
from operator import sub
from random import Random
from statistics import fmean, pvariance, stdev
from typing import Callable

from .parameters import Parameter, Point
from .surface import USUAL_LENGTH, Sample, Surface

ROUND_SIZE = 3  # trials in play at once; not the number of workers, so that the result is the same on any machine
FIRST_STAGE = 3  # scenarios before a trial can be dropped; each later stage doubles them
DROP_ERRORS = 1.0  # how many standard errors behind the leader is hopeless
FAR_POINTS, NEAR_POINTS = 150, 250  # looked at in each round: anywhere, and round the best trials
NEAR_TRIALS = 4
# In the best trial's leads over the median. A deeper crash would bend the surface, and hide an optimum at its edge.
FLOOR_DEPTH = 2.0
REACHES = (0.03, 0.1, 0.3)  # of the near points, in ranges


@dataclass(eq=False)
class Trial:
    number: int  # 0 is the untouched agent
    point: Point
    totals: list[float] = field(default_factory=list)  # on the first scenarios, which are the same for all


Play = Callable[[Sequence[Trial], range], Sequence[Sequence[float]]]  # each trial's totals on these scenarios


class Search:
    def __init__(self, parameters: Sequence[Parameter], untouched: Trial, play: Play, seed: int = 0) -> None:
        """`untouched` has played every scenario. Its point may lie outside the parameters' ranges."""
        self.parameters = parameters
        self.trials = [untouched]
        self._scenario_count = len(untouched.totals)
        self._play = play
        self._rng = Random(seed)
        self._lengths: Sequence[float] = [USUAL_LENGTH] * len(parameters)

    def is_complete(self, trial: Trial) -> bool:
        return len(trial.totals) == self._scenario_count

    @property
    def leader(self) -> Trial:
        """Of equals, the earliest."""
        return self.ranked()[0]

    def ranked(self) -> list[Trial]:
        """The leader first. Those that were dropped come last, by their difference from the untouched agent."""
        untouched = self.trials[0].totals
        return sorted(
            self.trials, key=lambda each: (not self.is_complete(each), fmean(map(sub, untouched, each.totals)))
        )

    def holds(self, point: Point) -> bool:
        return all(parameter.holds(value) for parameter, value in zip(self.parameters, point))

    def rounds(self, trial_count: int) -> Iterator[None]:
        """Play up to `trial_count` trials, pausing after each round. It ends early if every point has been tried."""
        opening = self._untried(self._spread(min(trial_count, len(self.parameters) + ROUND_SIZE)))
        while (left := trial_count + 1 - len(self.trials)) > 0:
            points = list(islice(opening or self._proposals(), min(left, ROUND_SIZE)))
            del opening[:ROUND_SIZE]
            if not points:
                return
            self._race([Trial(number, point) for number, point in enumerate(points, len(self.trials))])
            yield

    def surface(self) -> Surface:
        """The mean difference from the untouched agent, as the trials so far suggest it."""
        return self._fit(self._samples())

    def _fit(self, samples: Sequence[Sample]) -> Surface:
        surface = Surface(self.parameters, samples, self._lengths).refitted()
        self._lengths = surface.lengths
        return surface

    def _samples(self) -> list[Sample]:
        """A scenario's own level is taken out, so that trials which played fewer scenarios can stand beside others."""
        complete = [trial.totals for trial in self.trials if self.is_complete(trial)]
        levels = [fmean(totals) for totals in zip(*complete)]
        offset = fmean(levels) - fmean(self.trials[0].totals)
        residuals = {trial: list(map(sub, trial.totals, levels)) for trial in self.trials if self.holds(trial.point)}
        variances = {trial: pvariance(each) for trial, each in residuals.items()}
        usual = sorted(variances.values())[len(variances) // 2]
        return [
            Sample(trial.point, fmean(each) + offset, max(usual, variances[trial]) / len(each))
            for trial, each in residuals.items()
        ]

    def _spread(self, count: int) -> list[Point]:
        """A Latin hypercube: each parameter has one value in each of `count` equal parts of its range."""
        rng = self._rng
        columns = [
            [parameter.at((part + rng.random()) / count) for part in rng.sample(range(count), count)]
            for parameter in self.parameters
        ]
        return list(zip(*columns))

    def _proposals(self) -> Iterator[Point]:
        rng, points = self._rng, self._spread(FAR_POINTS)
        samples = sorted(self._samples(), key=lambda sample: -sample.score)
        for _ in range(NEAR_POINTS):
            centre, reach = rng.choice(samples[:NEAR_TRIALS]).point, rng.choice(REACHES)
            points.append(tuple(each.near(value, reach, rng) for each, value in zip(self.parameters, centre)))
        best, middle = samples[0].score, samples[len(samples) // 2].score
        floor = middle - FLOOR_DEPTH * (best - middle) if best > middle else -inf
        floored = [sample._replace(score=max(floor, sample.score)) for sample in samples]
        return self._fit(floored).most_promising(self._untried(points))

    def _untried(self, points: Sequence[Point]) -> list[Point]:
        tried = {trial.point for trial in self.trials}
        return [point for point in dict.fromkeys(points) if point not in tried]

    def _race(self, trials: list[Trial]) -> None:
        leader, played = self.leader, 0
        self.trials += trials
        while trials and played < self._scenario_count:
            stage = range(played, min(self._scenario_count, max(FIRST_STAGE, 2 * played)))
            for trial, totals in zip(trials, self._play(trials, stage)):
                trial.totals += totals
            played = stage.stop
            if played < self._scenario_count:
                rivals = [leader, *trials]
                trials = [trial for trial in trials if not any(_is_behind(trial, rival) for rival in rivals)]


def _is_behind(trial: Trial, rival: Trial) -> bool:
    differences: list[float] = list(map(sub, trial.totals, rival.totals))
    return fmean(differences) + DROP_ERRORS * stdev(differences) / sqrt(len(differences)) < 0
