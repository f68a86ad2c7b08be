"""The fibre agent in this process, on small cards with planted weather."""

import dataclasses
import functools
from types import SimpleNamespace
from unittest import mock

from challenge.agents.importing import wrapper_imports
from challenge.games.fibres.cards.designs import BUNDLED, changed, event_counts, spec_of
from challenge.games.fibres.cards.records import Notification
from challenge.games.fibres.rules import messages, settlement
from challenge.games.fibres.rules.survey import Survey
from challenge.games.fibres.wrapper import WRAPPER
from challenge.interface.clocks import CpuClock
from challenge.world.nights import Weather
from tests.fibres.cards import card_of

with wrapper_imports(WRAPPER):
    import fibres.responder

agent = fibres  # its modules are its attributes
STEADY = Weather(1.0, 0.9, 0.9, 0.95)
STEADY_QUALITY = 0.9 * 0.9 * 0.95 / 0.68
_CALM = changed(
    BUNDLED["v4-demo"][1],
    {"nights": 1, "weather": event_counts(0, 0, 0, 0, 0, 0, 0, 0), "card": {"observation_requests": {"count": 0}}},
    {"weather": {"terrain_obstruction": {"sector_count": [0, 0]}}},
    {"footprint": {"total_area_deg2": 120}, "targets": {"total_count": 700, "n_cluster_centers": 4}},
)


@functools.cache
def calm(nights=1):
    """A card with steady weather and no events."""
    card = card_of(spec_of("calm", 1, changed(_CALM, {"nights": nights})))
    return dataclasses.replace(card, weather=[STEADY] * len(card.slots))


def planted(card, weather=lambda slot: STEADY, notices=lambda slot: (), **changes):
    """The card with each slot's weather, and its bulletin's (kind, direction) pairs, given by the slot's index."""
    bulletins = [
        Notification(when, {**record, "notices": [{"event_kind": kind, "direction": to} for kind, to in notices(slot)]})
        for slot, (when, record) in enumerate(card.bulletins)
    ]
    return dataclasses.replace(card, weather=list(map(weather, range(len(card.slots)))), bulletins=bulletins, **changes)


def publication(card):
    return messages.initial_payload(card, CpuClock(900))


def hours_of(card, start_utc, end_utc, share=1.0):
    return agent.planning.hours.open_time(card, start_utc, end_utc, share, [1.0] * len(card.nights))


def strategy_at(card, now_utc):
    """A strategy with its prices set, and its view of the sky."""
    ours = agent.card.Card(publication(card))
    strategy = agent.strategy.Strategy(ours, publication(card)["targets"])
    strategy.market.survey(strategy.conditions.obstacles)
    strategy.reserves.reprice(hours_of(ours, card.start_utc, card.end_utc))
    outlook = agent.conditions.quality.Outlook(STEADY_QUALITY, STEADY_QUALITY)
    return strategy, agent.search.view.View(ours, now_utc, outlook, strategy.conditions.obstacles, 60, 3600)


def action_of(response):
    return {key: value for key, value in response.items() if key not in ("reason", "decision_source")}


def play(card, steps=800, budget_left=None, facts=None, tamper=None, **hooks):
    """`budget_left` makes up the clock: it is given the strategy, and returns the seconds that are left.

    `facts` stand for all that a duty log tells. `tamper` may change the publication, and then each snapshot.
    """
    survey, clock, responses = Survey(card), CpuClock(900), []
    with mock.patch.object(agent.pace, "MAX_STEPS_PER_DECISION", steps):
        tamper, told = tamper or (lambda payload: payload), tuple(facts or ())
        adviser = SimpleNamespace(advise=lambda snapshot: told) if told else None
        responder = agent.responder.Responder(tamper(publication(card)), lambda: SimpleNamespace(**hooks), adviser)
        while not survey.is_complete:
            snapshot = messages.snapshot(survey, clock)
            if budget_left:
                snapshot["wallclock"] = {"remaining_seconds": budget_left(responder.strategy)}
            responses.append(response := responder.decide(tamper(snapshot)))
            survey.apply(action_of(response))
    return SimpleNamespace(
        survey=survey,
        strategy=responder.strategy,
        responses=responses,
        report=settlement.score_report(survey, "survey_complete"),
        exposures=survey.ledger.exposures,
        reports=[row for row in survey.rows if row.verdict],
        fallbacks=sum(each["decision_source"] == "fallback" for each in responses),
    )
