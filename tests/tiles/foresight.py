"""What knowing the coming nights' true weather would be worth to the full tile agent. No fair agent has it.

python3 -m tests.tiles.foresight [SEEDS]     plays that many confirmation seeds of `season`, five runs each
"""

import sys
from importlib import import_module
from math import exp, log
from statistics import fmean, stdev

from challenge.games.tiles.scenario.load import load_scenario
from challenge.games.tiles.suites import suite_cases
from tests.lab_support import played
from tests.support import scratch
from tests.tiles.test_strategy import GREEDY, facts
from tests.tiles.wrappers import full_agent

HORIZONS_NIGHTS = (0, 1, 3, 10)


def with_foresight(scenario, horizon_nights):
    """A run in which the plan's next nights have the site's true weather, hour by hour."""

    def true_prospect(strategy, usual):
        qualities, open_chances = [], []
        for hour in usual.night.hours:
            pairs = zip(scenario.slots, scenario.site_weather)
            skies = [sky for slot, sky in pairs if slot.start_utc < hour.end and hour.start < slot.end_utc] or [None]
            logs = [
                log(sky.instrument_efficiency * sky.transparency * sky.sky_quality / sky.seeing_arcsec)
                for sky in filter(None, skies)
            ]
            qualities.append([strategy.quality_index(exp(fmean(logs or [-9])))] * len(strategy.LEVELS))
            open_chances.append(max(0.01, len(logs) / len(skies)))
        return usual._replace(qualities=qualities, open_chances=open_chances)

    def reveal(candidates, snapshot, memory):
        if memory:
            return
        strategy = import_module("my_strategy")
        worth_after_tonight = strategy.Plan.worth_after_tonight

        def informed(plan, tile):
            tonight = plan._survey.tonight.number
            if revealed[:1] != [tonight] or revealed[1] is not plan._prospects:
                plan._prospects = [
                    true_prospect(strategy, each) if 0 < each.night.number - tonight <= horizon_nights else each
                    for each in plan._prospects
                ]
                plan._worths, revealed[:] = {}, [tonight, plan._prospects]
            return worth_after_tonight(plan, tile)

        revealed = []
        strategy.Plan.worth_after_tonight = informed

    return full_agent(scenario, watch=reveal if horizon_nights else None)


def main(seeds):
    stock, totals = [], {nights: [] for nights in HORIZONS_NIGHTS}
    for case in suite_cases("season", confirm=True)[:seeds]:
        folder = scratch() / "scenario"
        case.generate(folder)
        scenario = load_scenario(folder)
        stock.append(facts(played(GREEDY, scenario))["total"])
        for nights, each in totals.items():
            run = with_foresight(scenario, nights)
            assert not run.fallbacks, run.log
            each.append(facts(run)["total"])
        print(case.name, round(stock[-1]), *(round(each[-1]) for each in totals.values()), flush=True)
    for nights, each in totals.items():
        worths = [100 * (total - blind) / fmean(stock) for total, blind in zip(each, totals[0])]
        error = stdev(worths) / seeds**0.5 if seeds > 1 else float("nan")
        gain = 100 * (sum(each) / sum(stock) - 1)
        print(f"{nights:2} nights: {gain:+.1f} % over stock; worth {fmean(worths):+.1f} ± {error:.1f} points of that")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
