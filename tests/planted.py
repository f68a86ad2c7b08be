"""Made-up agents with a planted optimum, on which a search is judged by the runs that it needs.

python3 -m tests.planted [--optuna] prints the table of docs/tuning.md. It counts runs, so a busy machine will do.
"""

import argparse
from math import exp, inf
from random import Random
from statistics import fmean, median

from challenge.formats.columns import aligned
from challenge.lab.tuning.parameters import Choice, Range
from challenge.lab.tuning.search import Search, Trial

SCENARIOS = 20
LUCK = 15.0  # the deviation of one run from its agent's usual score, in points
NEAR_ENOUGH = 10.0  # points below the optimum; the untouched agents are about 100 below it
MAX_RUNS = 40_000
MAX_TRIALS = 90


def real(name):
    return Range(name, 0.0, 1.0, is_whole=False)


def bowl(point, optimum):
    """One real, one whole number and one choice, as in the manual."""
    x, n, mode = point
    return 500 * (x - optimum[0]) ** 2 + 3 * (n - optimum[1]) ** 2 + 40 * (mode != optimum[2])


def valley(point, optimum):
    """Two constants that must move together, and three that do nothing."""
    x, y = point[0] - optimum[0], point[1] - optimum[1]
    return 900 * (x - y) ** 2 + 150 * (x + y) ** 2


def cliff(point, optimum):
    """A peak in a plain, beside a cliff where the agent breaks."""
    offsets = [value - best for value, best in zip(point, optimum)]
    return 5000 * (offsets[0] > 0.15) + 130 * (1 - exp(-4 * sum(each**2 for each in offsets)))


SHAPES = {
    "bowl": (bowl, [real("X"), Range("N", 0, 10, is_whole=True), Choice("MODE", ("a", "b", "c"))]),
    "valley": (valley, [real(name) for name in "ABCDE"]),
    "cliff": (cliff, [real(name) for name in "ABC"]),
}


class Planted:
    """A shape with its optimum and its scenarios drawn from a seed. It counts the runs."""

    def __init__(self, shape, seed):
        self._shape, self.parameters = SHAPES[shape]
        self.seed, self.runs, rng = seed, 0, Random(f"{shape} {seed}")
        self.optimum = tuple(each.at(rng.uniform(0.15, 0.85)) for each in self.parameters)
        self._levels = [(rng.gauss(7000, 1000), rng.uniform(0.5, 1.5)) for _ in range(SCENARIOS)]
        self.untouched = min((self.draw(rng) for _ in range(50)), key=lambda point: abs(self.loss(point) - 100))

    def draw(self, rng):
        return tuple(each.at(rng.random()) for each in self.parameters)

    def loss(self, point):
        return self._shape(point, self.optimum)

    def totals(self, point, scenarios=range(SCENARIOS)):
        self.runs += len(scenarios)
        luck = Random(f"{self.seed} {point}")
        totals = [level - stake * self.loss(point) + luck.gauss(0, LUCK) for level, stake in self._levels]
        return totals[scenarios.start : scenarios.stop]

    def search(self):
        def play(trials, scenarios):
            return [self.totals(trial.point, scenarios) for trial in trials]

        return Search(self.parameters, Trial(0, self.untouched, self.totals(self.untouched)), play, self.seed)


def our_leaders(planted):
    search = planted.search()
    return (search.leader.point for _ in search.rounds(MAX_TRIALS))


def random_leaders(planted):
    rng, point, best = Random(planted.seed), planted.untouched, (-inf, None)
    while planted.runs < MAX_RUNS:
        best = max(best, (fmean(planted.totals(point)), point))
        yield best[1]
        point = planted.draw(rng)


def optuna_leaders(planted):
    """With the pruner that Optuna's manual recommends for a mean over instances."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=planted.seed),
        pruner=optuna.pruners.WilcoxonPruner(p_threshold=0.1),
    )
    study.enqueue_trial({each.name: value for each, value in zip(planted.parameters, planted.untouched)})

    def suggest(trial, each):
        if isinstance(each, Choice):
            return trial.suggest_categorical(each.name, each.choices)
        return (trial.suggest_int if each.is_whole else trial.suggest_float)(each.name, each.low, each.high)

    best, levels = (-inf, None), []
    for _ in range(4 * MAX_TRIALS):
        trial, totals = study.ask(), []
        point = tuple(suggest(trial, each) for each in planted.parameters)
        while len(totals) < SCENARIOS and not (totals and trial.should_prune()):
            totals += planted.totals(point, range(len(totals), len(totals) + 1))
            levels += totals[len(levels) :]  # the untouched agent's
            trial.report(totals[-1] - levels[len(totals) - 1], len(totals))
        study.tell(trial, fmean(total - level for total, level in zip(totals, levels)))
        if len(totals) == SCENARIOS:
            best = max(best, (fmean(totals), point))
        yield best[1]


def runs_needed(leaders, shape, seed):
    """Until the point that the search would hand in is truly near the optimum."""
    planted = Planted(shape, seed)
    return next((planted.runs for point in leaders(planted) if planted.loss(point) <= NEAR_ENOUGH), inf)


def table(methods, seeds):
    rows = [["Median runs to a planted optimum", *methods]]
    for shape in SHAPES:
        needs = [[runs_needed(leaders, shape, seed) for seed in seeds] for leaders in methods.values()]
        rows.append([shape, *(f"{median(each):,.0f} ({each.count(inf)} never)" for each in needs)])
    return aligned(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--optuna", action="store_true", help="set Optuna beside them; it needs scipy too")
    parser.add_argument("--first-seed", type=int, default=2000)
    parser.add_argument("--seeds", type=int, default=21)
    args = parser.parse_args()
    methods = {"tune": our_leaders, "random search": random_leaders}
    if args.optuna:
        methods["Optuna"] = optuna_leaders
    print("\n".join(table(methods, range(args.first_seed, args.first_seed + args.seeds))))
