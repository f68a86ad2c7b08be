"""From a card, and perhaps a run to start from, to a plan and a bound."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import fsum
from typing import NamedTuple

from ....formats.errors import KitError
from ....formats.files import Json
from ....world.sky import unit_vector
from ..cards.records import Card
from ..episode import FibreEpisode
from .bound import upper_bound
from .goals import Goal, Prize, target_goals
from .light import Light, position_of
from .reach import chances
from .search import anneal
from .timeline import Timeline
from .trace import Booking, actions_for

# For each unit of effort:
SWEEPS = 15
LOOKS = 3  # for fields that the bound must allow for
LEAST_LOOKS, MOST_LOOKS = 4, 30  # fewer leave the prices wild, and more do not lower the bound

Progress = Callable[[str, float], None]  # takes a phase's name, and how much of it is done, from 0 to 1


class Hindsight(NamedTuple):
    episode: FibreEpisode  # the plan, as the ordinary scorer played it
    upper_bound: float


def check_plannable(card: Card) -> None:
    if card.scoring["reporting"]["false_penalty"] > 0:
        raise KitError(
            f"{card.folder} pays for false reports, so no total is the highest; make false_penalty 0 or less"
        )


def plan(card: Card, effort: int, run: FibreEpisode | None = None, progress: Progress = lambda *_: None) -> Hindsight:
    """The search starts from the run's fields, and the plan is the run itself if nothing better is found."""
    check_plannable(card)
    light, goals = Light(card), target_goals(card)
    goals += _request_goals(light, len(goals))
    timeline = Timeline(light, goals, run.survey.ledger.exposures if run else [])
    anneal(timeline, SWEEPS * effort, partial(progress, "searching"))
    episode = _played(card, actions_for(card, list(_bookings(timeline))))
    if run and run.total() > episode.total():
        episode = _played(card, map(json.loads, run.actions))
    looks = max(LEAST_LOOKS, min(MOST_LOOKS, LOOKS * effort))
    return Hindsight(episode, upper_bound(episode.survey, looks, partial(progress, "bounding")))


def _played(card: Card, actions: Iterable[Json]) -> FibreEpisode:
    episode = FibreEpisode(card)
    for action in actions:
        episode.commit({**action, "decision_source": "hindsight"})
    return episode


def _request_goals(light: Light, first_number: int) -> list[Goal]:
    """Of each request that pays and can be met, just enough targets: those that need the least time."""
    card, stretches, goals = light.card, light.stretches(), list[Goal]()
    for request in (each for each in card.requests if each.reward):
        prize = Prize(request.reward, request.factor_threshold, request.issued_utc, request.deadline_utc)
        spans = prize.clip(stretches)
        factors = {i: max((c.factor for c, _ in chances(light, i, spans)), default=-1.0) for i in request.targets}
        chosen = sorted(factors, key=factors.__getitem__, reverse=True)[: request.minimum_completed]
        for index in chosen if factors[chosen[-1]] >= prize.threshold else ():
            _, spot, _, flux, *_ = card.targets[index]
            goals.append(Goal(first_number + len(goals), index, unit_vector(spot), flux, 0.0, prize))
    return goals


def _bookings(timeline: Timeline) -> Iterator[Booking]:
    card = timeline.light.card
    alt_offset_deg, az_offset_deg = card.pointing_offset_deg
    for start_utc, end_utc, centre, program, *_ in timeline.shots:
        alt_deg, az_deg = card.sky.alt_az_deg(position_of(centre), card.sky.sidereal_deg(start_utc))
        alt_deg, az_deg = round(alt_deg - alt_offset_deg, 8), round((az_deg - az_offset_deg) % 360, 8) % 360
        if (held := sorted(timeline.book.held[start_utc])) and 0 <= alt_deg <= 90:
            targets = [card.targets[timeline.goals[goal].target].target_id for _, goal, _, _ in held]
            action = {
                "action": "observe",
                "pointing": {"alt_deg": alt_deg, "az_deg": az_deg},
                "assignments": {str(option[0]): target_id for option, target_id in zip(held, targets)},
                "duration_seconds": end_utc - start_utc,
                "program": program,
            }
            yield Booking(start_utc, end_utc - start_utc, action, fsum(score for _, _, score, _ in held))
