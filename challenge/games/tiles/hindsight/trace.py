"""From the search's exposures to the rows of a decisions.csv."""

from __future__ import annotations

from ..rules.decisions import Decision, row_id
from .prices import Prices
from .search import FAILING, FIRST, Step


def decisions_for(prices: Prices, steps: list[Step]) -> list[Decision]:
    """One row for each exposure and each wait, as a live run writes them."""
    exposures, ticks, slots = prices.exposures, prices.ticks, prices.exposures.scenario.slots
    decisions: list[Decision] = []
    now = 0
    for step in steps:
        row, slot = prices.rows[step.number], ticks.slot_of[step.start]
        for idle in range(ticks.slot_of[now], slot):
            decisions.append(Decision(row_id(len(decisions) + 1), slots[idle].slot_id, "wait"))
        _, program = exposures.conditions.best_score(row.tile, slot, ticks.utc[step.start])
        fields = row.tile.tile_id, program, _tag(prices, step), _reason(step)
        decisions.append(Decision(row_id(len(decisions) + 1), slots[slot].slot_id, "observe", *fields))
        now = step.start + row.length
        if step.kind == FAILING:
            now = next(end for end, tiles in exposures.interrupted[step.start].items() if tiles >> step.number & 1)
    return decisions


def _tag(prices: Prices, step: Step) -> str:
    """The request that a step visits. Any other takes a tag if it can: a repeat needs one, and it never harms."""
    if step.request_index is not None:
        return prices.requests[step.request_index].request.request_id
    open_now = (each for each in prices.requests if step.start in each.ticks and step.number in each.last_slots)
    return next((each.request.request_id for each in open_now), "")


def _reason(step: Step) -> str:
    if step.kind == FIRST:
        return "first exposure"
    if step.kind == FAILING:
        return "fills time until the weather stops it"
    return "repeat that fills time" if step.request_index is None else "repeat for the request"
