"""From a scenario to a plan and a bound."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import ceil
from statistics import fmean
from typing import NamedTuple

from ...errors import KitError
from ...rules.decisions import Decision
from ...scenario.records import Scenario
from .bound import upper_bound
from .exposures import Exposures
from .prices import Choice, Prices
from .search import FIRST, Search, steps_of
from .shares import MAX_SHARING_TILES
from .steering import Visit, choose_visits, move_coverage
from .trace import decisions_for

DEFAULT_EFFORT = 4
MAX_EFFORT = 100
STEPS_PER_EFFORT = 30
MIN_WIDTH, MAX_WIDTH = 10, 100  # of the beam, for each unit of effort
WIDTH_BUDGET = 15_000_000  # of width x ticks x tiles: a small scenario gets a wide beam for a second or two
REPRICING_STEPS_PER_EFFORT = 2
STEPS_PER_DRAW = 8  # prices hardly leave a shortlist behind in so few
MAX_STAGES = 30  # each reads the whole table once
STAGE_TILE_TICKS = 5_000_000  # a stage of this size takes about 100 MB

# As shares of a typical tile's best value:
HOT = 0.12  # the temperature at which tiles hardly mind the weather
WARM = 0.04  # the one at which prices can still move far
COLD = 0.002
MARGIN = 0.06  # the most that the search gives up on one start

Progress = Callable[[str, float], None]  # takes a phase's name, and how much of it is done, from 0 to 1


class Hindsight(NamedTuple):
    decisions: list[Decision]
    upper_bound: float


def check_plannable(scenario: Scenario) -> None:
    if scenario.rules.finals:
        raise KitError(
            f"{scenario.folder} has the finals rules, and hindsight plans only under the practice rules; "
            "give a practice scenario such as dev-reference"
        )
    amounts = {
        "a tile's science weights": [tile.science_value for tile in scenario.tiles.values()],
        "a request": [min(each.completion_reward, each.miss_penalty) for each in scenario.requests.values()],
        "the weather": [min(weather) for weather in scenario.site_weather if weather],
    }
    for place, values in amounts.items():
        if min(values, default=0) < 0:
            raise KitError(f"{scenario.folder} has a negative amount in {place}; the bound holds only without any")


def plan(scenario: Scenario, effort: int = DEFAULT_EFFORT, progress: Progress = lambda phase, done: None) -> Hindsight:
    check_plannable(scenario)
    exposures = Exposures(scenario, partial(progress, "scoring every start"))
    return Planner(exposures, effort, progress).run()


class Planner:
    def __init__(self, exposures: Exposures, effort: int, progress: Progress) -> None:
        self.prices, self.effort, self.progress = Prices(exposures), effort, progress
        self.typical_value = fmean([max(row.values) for row in exposures.rows if row.values] or [0.0]) or 1.0

    def run(self) -> Hindsight:
        prices, steps = self.prices, STEPS_PER_EFFORT * self.effort
        choices = self._cool(HOT, steps, prices.move_promptness, "pricing for the bound")
        bound = upper_bound(prices)
        visits = choose_visits(prices, choices)
        heat, steps = (WARM, steps) if prices.rules.coverage_bonus_weight else (COLD, steps // 8)
        self._cool(heat, steps, partial(move_coverage, prices), "pricing for the plan")
        return Hindsight(self._search(visits), bound)

    def _cool(
        self, heat: float, steps: int, also_move: Callable[[dict[int, Choice], float], None], phase: str = ""
    ) -> dict[int, Choice]:
        """Improve the prices while the temperature falls from `heat` to COLD."""
        for step in range(steps):
            if phase:
                self.progress(phase, step / steps)
            now = heat * (COLD / heat) ** (step / max(1, steps - 1))
            temperature = now * self.typical_value
            if step % STEPS_PER_DRAW == 0:
                self.prices.draw_shortlists(temperature, stride=7 if now > 16 * COLD else 5 if now > 4 * COLD else 1)
            choices = self.prices.step(temperature)
            also_move(choices, temperature)
        return choices

    def _search(self, visits: list[Visit]) -> list[Decision]:
        prices, scenario = self.prices, self.prices.exposures.scenario
        width = max(MIN_WIDTH, min(MAX_WIDTH, WIDTH_BUDGET // (prices.ticks.count * len(prices.rows))))
        search = Search(prices, visits, width * self.effort, MARGIN * self.typical_value)
        crowded = len(prices.rows) > MAX_SHARING_TILES  # then early choices move the prices, and steps are quick
        stages = MAX_STAGES if crowded else 1 + prices.ticks.count * len(prices.rows) // STAGE_TILE_TICKS
        nights = scenario.nights[:: ceil(len(scenario.nights) / stages)]
        cuts = [*(night.slot_indices.start for night in nights), len(scenario.slots)]
        for first, stop in zip(cuts, cuts[1:]):
            prices.now = prices.ticks.slot_starts[first]
            if first and crowded:
                prices.done = {step.number: step.start for step in search.leader(prices.now) if step.kind == FIRST}
                self._cool(COLD, REPRICING_STEPS_PER_EFFORT * self.effort, partial(move_coverage, prices))
            search.advance(range(first, stop), lambda slot: self.progress("searching", slot / len(scenario.slots)))
        return decisions_for(prices, steps_of(search.best_ending[1]))
