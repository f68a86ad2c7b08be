"""The upper bound that a set of prices proves."""

from __future__ import annotations

from bisect import bisect_left
from itertools import accumulate
from math import ceil, fsum, inf

from .prices import Prices, cheapest_tiles

ROUNDING_ALLOWANCE = 1e-9  # of the amounts summed: far above what floating point loses on them


def upper_bound(prices: Prices) -> float:
    """No trace scores more. The cases are the stretches between deadlines in which a trace may end."""
    ticks, rules, scenario = prices.ticks, prices.rules, prices.exposures.scenario
    deadlines = sorted({each.request.deadline_utc for each in prices.requests if each.possible})
    deadlines = [when for when in deadlines if when <= scenario.slots[-1].end_utc]
    cases = list(zip([-inf, *deadlines], [*deadlines, inf]))
    stops = [bisect_left(ticks.utc, until) for _, until in cases]
    terms: list[list[float]] = [[-rules.flexible_quota * sum(prices.quota.values())] for _ in cases]
    costs = prices.time_costs()
    for number, row in enumerate(prices.rows):
        starts = row.starts.tolist()
        profits = prices.profits(number, starts, row.values.tolist(), costs[row.length])
        cuts = [0, *(bisect_left(starts, stop) for stop in stops)]
        bests = accumulate((max(profits[a:b], default=-inf) for a, b in zip(cuts, cuts[1:])), max)
        for case, best in zip(terms, bests):
            case.append(max(prices.never(number), best + prices.reward(number)))
    for case, (after, _), stop in zip(terms, cases, stops):
        case.append(fsum(prices.time[:stop]))
        case += _request_terms(prices, after, stop)
    return ceil(max(fsum(case) + ROUNDING_ALLOWANCE * fsum(map(abs, case)) for case in terms) * 1e6) / 1e6


def _request_terms(prices: Prices, ends_after_utc: float, stop: int) -> list[float]:
    """Each request at its best: met by the tiles that it pays least, or left."""
    terms = []
    for each, paid in zip(prices.requests, prices.promptness):
        request = each.request
        reward = round(request.completion_reward, 6)  # as the settlement does
        term = -each.penalty if max(request.issued_utc, request.deadline_utc) <= ends_after_utc else 0.0
        if each.possible and each.ticks.start < stop:
            term = max(term, reward - sum(paid[number] for number in cheapest_tiles(each, paid)))
        terms.append(term)
    return terms
