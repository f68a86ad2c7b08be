"""That the ranker's parts reach its decisions."""

import unittest
from unittest import mock

from tests.fibres.ranker import STEADY, agent, calm, hours_of, planted, play, publication


class WiringTest(unittest.TestCase):
    def test_prices_are_set_again_every_night(self):
        prices = set()

        def note_prices(strategy):
            prices.add(tuple(patch.price for patch in strategy.market.patches))
            return 900.0

        play(calm(nights=3), steps=300, budget_left=note_prices)
        self.assertGreaterEqual(len(prices), 1 + 3)  # with those from before the first decision

    def test_prices_that_are_dear_to_set_do_not_use_up_the_budget(self):
        reserves = agent.planning.reserves.Reserves
        with mock.patch.object(reserves, "reprice", autospec=True, side_effect=reserves.reprice) as reprice:
            run = play(calm(nights=3), steps=300, budget_left=lambda _: 60.0 - 8 * reprice.call_count)
        self.assertEqual(reprice.call_count, 4)
        self.assertGreater(run.exposures[-1].end_utc, calm(nights=3).end_utc - 3600)

    def test_an_exposure_saves_more_where_fibre_time_is_dear(self):
        def surplus(open_share):
            card = agent.card.Card(publication(calm()))
            strategy = agent.strategy.Strategy(card, publication(calm())["targets"])
            strategy.market.survey(strategy.conditions.obstacles)
            strategy.reserves.reprice(hours_of(card, calm().start_utc, calm().end_utc, open_share))
            return sum(
                strategy.reserves.worth(each.number).surplus(each.need_seconds, 1.0) for each in strategy.targets
            )

        self.assertGreater(surplus(open_share=0.1), 1.3 * surplus(open_share=10.0))

    def test_the_program_follows_the_sky_and_not_the_instrument(self):
        dull = planted(calm(), lambda slot: STEADY._replace(instrument_efficiency=0.55))
        right = [exposure.program == hit.band for exposure in play(dull, steps=300).exposures for hit in exposure.hits]
        self.assertGreater(sum(right) / len(right), 0.8)
