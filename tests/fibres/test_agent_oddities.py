"""Legal cards and messages that are far from the usual ones: the agent plays them all, and loses little."""

import contextlib
import copy
import dataclasses
import io
import unittest
from types import SimpleNamespace
from unittest import mock

from challenge.games.fibres.cards.designs import changed
from challenge.games.fibres.rules import messages
from challenge.games.fibres.rules.survey import Survey
from challenge.interface.clocks import CpuClock
from tests.fibres.odd_cards import odd_card, with_holes
from tests.fibres.ranker import action_of, agent, calm, planted, play, publication
from tests.support import FULL

STEPS = 300


def science(run):
    return run.report["components"]["sum_best_scores"]


def scored(**changes):
    return dataclasses.replace(calm(), scoring=changed(calm().scoring, changes))


def retargeted(change):
    return dataclasses.replace(calm(), targets=[change(number, each) for number, each in enumerate(calm().targets)])


class OddCardsTest(unittest.TestCase):
    def test_no_legal_card_draws_an_invalid_answer_or_a_fallback(self):
        observed = 0
        for seed in range(200 if FULL else 15):
            with self.subTest(seed=seed), contextlib.redirect_stderr(log := io.StringIO()):
                run = play(odd_card(seed), STEPS, tamper=with_holes(seed))  # an invalid answer raises
                self.assertEqual((run.fallbacks, log.getvalue()), (0, ""))
                observed += bool(run.exposures)
        self.assertGreater(observed, 7)

    def test_prices_are_set_in_a_season_before_1970(self):
        card = next(card for card in map(odd_card, range(200)) if card.start_utc < 0)
        reserves = agent.planning.reserves.Reserves
        with mock.patch.object(reserves, "reprice", autospec=True, side_effect=reserves.reprice) as reprice:
            play(card, STEPS)
        self.assertGreaterEqual(reprice.call_count, 1)

    def test_targets_with_no_flux_cost_the_others_nothing(self):
        dark = retargeted(lambda number, target: target if number % 3 else target._replace(feature_flux=0.0))
        absent = dataclasses.replace(calm(), targets=[each for each in dark.targets if each.feature_flux])
        self.assertGreater(science(play(dark, STEPS)), 0.93 * science(play(absent, STEPS)))

    def test_required_targets_are_taken_though_nothing_else_scores(self):
        missed = play(calm(), STEPS).report["counts"]["required_missing"]
        weightless = retargeted(lambda number, target: target._replace(science_weight=0.0))
        for card in (weightless, scored(program={"mismatch_multiplier": 0})):
            run = play(card, STEPS)
            self.assertEqual(run.fallbacks, 0)
            self.assertLessEqual(run.report["counts"]["required_missing"], missed + 2)

    def test_a_hole_in_a_message_changes_no_action(self):
        def tamper(payload):
            if "now_utc" in payload:
                return {key: payload[key] for key in ("now_utc", "last_result", "new_messages", "running_total")}
            reporting = {key: payload["scoring"]["reporting"][key] for key in ("correct_reward", "false_penalty")}
            instrument = {**payload["instrument"], "n_fibers": 16.0}
            del instrument["gap_deg"]
            return {**payload, "instrument": instrument, "scoring": {**payload["scoring"], "reporting": reporting}}

        card = planted(calm(), notices=lambda slot: [("haze", None)])
        self.assertEqual(play(card, STEPS, tamper=tamper).responses, play(planted(calm()), STEPS).responses)


class TwinTest(unittest.TestCase):
    def test_a_deep_copy_in_mid_run_goes_on_as_the_agent_does(self):
        def actions(responder, survey, count):
            for _ in range(count):
                survey.apply(action := action_of(responder.decide(messages.snapshot(survey, CpuClock(900)))))
                yield action

        with mock.patch.object(agent.pace, "MAX_STEPS_PER_DECISION", STEPS):
            responder, survey = agent.responder.Responder(publication(calm()), SimpleNamespace), Survey(calm())
            list(actions(responder, survey, 8))
            twin = copy.deepcopy(responder), copy.deepcopy(survey)
            self.assertEqual(list(actions(responder, survey, 8)), list(actions(*twin, 8)))
