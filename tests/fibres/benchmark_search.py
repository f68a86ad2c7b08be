"""The fibre agent's case of the benchmark: how many pointings its search scores in a second of CPU time."""

import itertools
import time

from challenge.games.fibres.cards.designs import bundled_spec
from tests.fibres.cards import card_of
from tests.fibres.ranker import agent, strategy_at

SEARCHES, PLAIN_POINTINGS = 30, 300
LEAST_RATIO = 20


def search(name, work):
    """The baseline is the same job in plain loops: project one pointing, and sum its fibres for each duration."""
    card = card_of(bundled_spec("month-a"))
    strategy, view = strategy_at(card, card.start_utc + 4 * 3600)
    steps = agent.pace.MAX_STEPS_PER_DECISION
    best = strategy.search.candidates(view, [], 10 * steps)[0]  # this one fills the caches
    before, started = strategy.search.pointings_searched, time.process_time()
    for _ in range(SEARCHES):
        strategy.search.candidates(view, [], steps)
    rate = (strategy.search.pointings_searched - before) / (time.process_time() - started)

    near = agent.atlas.Atlas(strategy.targets, strategy.card.field_rad).near(best.centre)
    lights = [200 * agent.search.raster.LANE_RATIO**lane for lane in range(agent.search.raster.LANES)]
    surpluses = {each: [strategy.reserves.worth(each.number).surplus(light, 1.2) for light in lights] for each in near}
    started = time.process_time()
    for step in range(PLAIN_POINTINGS):
        cells = {}
        for x, y, target in agent.search.field.project(
            strategy.card, view.sky, (best.alt_deg + step / 1e3, best.az_deg), near, 0
        ):
            cells[int(x), int(y)] = list(map(max, cells.get((int(x), int(y)), itertools.repeat(0)), surpluses[target]))
        max(map(sum, zip(*cells.values())))
    plain_rate = PLAIN_POINTINGS / (time.process_time() - started)
    print(
        f"{name}: {rate:,.0f} pointings a second, with {len(lights)} durations each, against {plain_rate:,.0f}"
        f" in plain loops = {rate / plain_rate:.0f}x; target {LEAST_RATIO}x"
    )
    return rate > LEAST_RATIO * plain_rate
