"""The rules of the survey: the one engine that runs, scores, compares and replays all step."""

from __future__ import annotations

from collections.abc import Iterable

from ..scenario.records import Scenario
from .decisions import Decision
from .finals import FinalsPublisher, FinalsSurvey
from .snapshots import Publisher
from .survey import Survey


def start_survey(scenario: Scenario) -> Survey:
    """A survey at its first slot, under the practice or the finals rules as the scenario's config says."""
    return FinalsSurvey(scenario, scenario.rules.finals) if scenario.rules.finals else Survey(scenario)


def publisher_for(survey: Survey) -> Publisher:
    return FinalsPublisher(survey) if isinstance(survey, FinalsSurvey) else Publisher(survey)


def play_decisions(scenario: Scenario, decisions: Iterable[Decision]) -> Survey:
    survey = start_survey(scenario)
    for decision in decisions:
        survey.apply(decision)
    return survey
