"""Choices that the bound leaves open and a plan must make: which visits to pay, and how even to be."""

from __future__ import annotations

from typing import NamedTuple

from .prices import Choice, Prices

USUAL_PROGRAM_BONUS = 0.2  # only to estimate the base science from the values
COVERAGE_STEP = 0.2  # more than this, and the regions' counts swing


class Visit(NamedTuple):
    """One tagged exposure that the plan means to make, and its part of the request's reward and penalty."""

    request_index: int
    number: int
    value: float


def choose_visits(prices: Prices, choices: dict[int, Choice]) -> list[Visit]:
    """Take up the requests that the prices found worth it, each with the tiles likeliest to be done in time."""
    visits, costs = [], prices.time_costs()
    for index, each in enumerate(prices.requests):
        paid = prices.promptness[index]
        prices.promptness[index] = dict.fromkeys(paid, 0.0)
        if not each.possible or prices.uptake[index] < 0.5:
            continue
        repeat_costs = {
            n: max(0.0, min(costs[prices.rows[n].length][start] for start in prices.rows[n].starts_in(each.ticks)))
            for n in paid
        }
        lateness = {n: -round(prices.chance_by(choices.get(n), slot), 1) for n, slot in each.last_slots.items()}
        ranked = sorted(paid, key=lambda n: (lateness[n], paid[n] + repeat_costs[n]))
        numbers = ranked[: each.request.required_tile_count]
        value = (each.request.completion_reward + each.penalty) / len(numbers)
        for number in numbers:
            count = each.request.required_visits[prices.rows[number].tile.tile_id]
            saving = min(value, repeat_costs[number])
            prices.promptness[index][number] = value - saving
            prices.savings.setdefault(number, []).append((each.ticks, saving))
            visits += [Visit(index, number, value / count)] * count
    return visits


def move_coverage(prices: Prices, choices: dict[int, Choice], temperature: float) -> None:
    """Move each region's reward towards the slope of the coverage bonus."""
    weight = prices.rules.coverage_bonus_weight
    if not weight:
        return
    counts, value = dict.fromkeys(prices.coverage, 0.0), 0.0
    for number, (starts, chances) in choices.items():
        row, chance = prices.rows[number], sum(chances)
        counts[row.tile.region_id] += chance
        value += chance * row.value_at(starts[chances.index(max(chances))])
    total, squares = sum(counts.values()), sum(count**2 for count in counts.values())
    if total < 1:
        return
    bonus = weight * value / (1 + weight + USUAL_PROGRAM_BONUS) * total**2 / (len(counts) * squares)
    for region, count in counts.items():
        change = COVERAGE_STEP * (2 * bonus * (1 / total - count / squares) - prices.coverage[region])
        prices.coverage[region] += max(-temperature / 2, min(temperature / 2, change))
