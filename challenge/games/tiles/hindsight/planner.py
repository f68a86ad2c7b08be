"""From a scenario to a plan and a bound."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import ceil
from statistics import fmean
from typing import NamedTuple

from ....formats.errors import KitError
from ..rules import play_decisions
from ..rules.decisions import Decision
from ..rules.settlement import settle
from ..scenario.records import Scenario
from .bound import upper_bound
from .exposures import Exposures
from .prices import Choice, Prices
from .search import FIRST, Search, steps_of
from .steering import Visit, choose_visits, move_coverage
from .trace import decisions_for

DEFAULT_EFFORT = 4
MAX_EFFORT = 100

# For each unit of effort:
PRICING_STEPS = 30
STAGES = 8  # of a search that reprices, a night at the least; each reads the rest of the table once
REPRICING_STEPS = 6  # before each stage; on crowded nights this pays better than a wider beam
MIN_WIDTH, MAX_WIDTH = 10, 100  # of the beam
WIDTH_BUDGET = 15_000_000  # of width x ticks x tiles: a small scenario gets a wide beam for a second or two

MAX_STEPS_PER_DRAW = 8  # prices hardly leave a shortlist behind in so few
STAGE_TILE_TICKS = 5_000_000  # a stage of this size takes about 100 MB
MAX_REPRICED_SHARES = 40_000  # a season has more: its steps are slow, and its prices hold to the end

# As shares of a typical tile's best value:
HOT = 0.12  # the temperature at which tiles hardly mind the weather
WARM = 0.04  # the one at which prices can still move far
COLD, COLDEST = 0.004, 0.0005  # the last one at effort 1, and the limit as effort divides it
STRIDES = ((0.032, 7), (0.008, 5), (0.0, 1))  # above this temperature, a draw reads one start in so many
MARGIN = 0.06  # the most that the search gives up on one start
MARGIN_BUDGET = 500_000  # of ticks x tiles: a smaller scenario has fewer second chances, and gets a wider margin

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
        self.scenario = exposures.scenario
        self.size = exposures.ticks.count * len(exposures.rows)
        self.cold = max(COLDEST, COLD / effort)
        self.typical_value = fmean([max(row.values) for row in exposures.rows if row.values] or [0.0]) or 1.0

    def run(self) -> Hindsight:
        prices, steps = self.prices, PRICING_STEPS * self.effort
        choices = self._cool(HOT, steps, prices.move_promptness, "pricing for the bound")
        bound = upper_bound(prices)
        visits = choose_visits(prices, choices)
        heat, steps = (WARM, steps) if prices.rules.coverage_bonus_weight else (self.cold, steps // 8)
        self._cool(heat, steps, partial(move_coverage, prices), "pricing for the plan")
        plans = []
        can_reprice = prices.shares.count <= MAX_REPRICED_SHARES
        if self.size <= STAGE_TILE_TICKS or not can_reprice:
            plans.append(self._search(visits, ceil(self.size / STAGE_TILE_TICKS), reprice=False))
        if can_reprice:
            plans.append(self._search(visits, STAGES * self.effort, reprice=True))
        return Hindsight(plans[0] if len(plans) == 1 else max(plans, key=self._total), bound)

    def _total(self, decisions: list[Decision]) -> float:
        return float(settle(play_decisions(self.scenario, decisions))["score"]["total"])

    def _cool(
        self, heat: float, steps: int, also_move: Callable[[dict[int, Choice], float], None], phase: str = ""
    ) -> dict[int, Choice]:
        """Improve the prices while the temperature falls from `heat` to its last."""
        for step in range(steps):
            if phase:
                self.progress(phase, step / steps)
            now = heat * (self.cold / heat) ** (step / max(1, steps - 1))
            temperature = now * self.typical_value
            if step % min(MAX_STEPS_PER_DRAW, 4 * self.effort) == 0:
                self.prices.draw_shortlists(temperature, next(stride for above, stride in STRIDES if now > above))
            choices = self.prices.step(temperature)
            also_move(choices, temperature)
        return choices

    def _search(self, visits: list[Visit], stages: int, *, reprice: bool) -> list[Decision]:
        """With `reprice`, the prices follow what the best state has done before each stage."""
        prices, nights, slot_count = self.prices, self.scenario.nights, len(self.scenario.slots)
        width = self.effort * max(MIN_WIDTH, min(MAX_WIDTH, WIDTH_BUDGET // self.size))
        margin = MARGIN * self.typical_value * max(1.0, MARGIN_BUDGET / self.size)
        search = Search(prices, visits, width, margin)
        phase = "searching and repricing" if reprice else "searching"
        cuts = [*(night.slot_indices.start for night in nights[:: ceil(len(nights) / stages)]), slot_count]
        for first, stop in zip(cuts, cuts[1:]):
            prices.now = prices.ticks.slot_starts[first]
            if first and reprice:
                prices.done = {step.number: step.start for step in search.leader(prices.now) if step.kind == FIRST}
                self._cool(self.cold, REPRICING_STEPS * self.effort, partial(move_coverage, prices))
            search.advance(range(first, stop), lambda slot: self.progress(phase, slot / slot_count))
        return decisions_for(prices, steps_of(search.best_ending[1]))
