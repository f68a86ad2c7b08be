"""Observers watch a run. All that they get is a copy, so they cannot change it."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from importlib import import_module
from typing import Any, Callable, NamedTuple

from ...files import Json
from ...games.tiles.rules.snapshots import Publisher
from ...run.hosted import wrapper_imports
from ...run.play import Player, Run, Watcher
from ...timestamps import format_utc


class Step(NamedTuple):
    """What `observe` gets: where the run stands."""

    number: int  # of decisions made; 0 after the reset
    timestamp_utc: str
    outcome: str  # of the last decision
    completed_tiles: int
    score_so_far: float  # science and bonus, less the penalties charged while playing
    finished: bool


class Audience:
    def __init__(self, observers: Sequence[object]) -> None:
        for observer in observers:
            if not _methods([observer], "observe") + _methods([observer], "observe_decision"):
                raise TypeError(f"{observer!r} is no observer: it needs an observe or an observe_decision method")
        self._on_step, self._on_decision = _methods(observers, "observe"), _methods(observers, "observe_decision")
        self.watchers: list[Watcher] = [self._show_step] if self._on_step else []

    def watching(self, player: Player) -> Player:
        return _WatchedPlayer(player, self._on_decision) if self._on_decision else player

    def _show_step(self, run: Run) -> None:
        survey = run.survey
        score = survey.base_science + survey.program_bonus - sum(survey.penalties.values())
        outcome = run.commit_log[-1]["outcome"] if run.commit_log else ""
        now = format_utc(survey.now_utc)
        for observe in self._on_step:
            observe(Step(len(run.commit_log), now, outcome, len(survey.banked), score, survey.finished))


def _methods(observers: Sequence[object], name: str) -> list[Callable[..., Any]]:
    return [method for observer in observers if callable(method := getattr(observer, name, None))]


class _WatchedPlayer:
    def __init__(self, player: Player, on_decision: list[Callable[..., Any]]) -> None:
        self._player, self._on_decision = player, on_decision
        with wrapper_imports():
            self._preview = import_module("scoring_preview").preview_actions
            self._candidates_of = import_module("decision_graph").candidates_of

    def start(self, publisher: Publisher, wallclock_seconds: float) -> None:
        self._publisher = publisher
        self._contract = publisher.initial_publication()["scoring_contract"]
        self._player.start(publisher, wallclock_seconds)

    def respond(self, sequence: int, timeout_seconds: float) -> Json | None:
        response = self._player.respond(sequence, timeout_seconds)
        best_scores = {tile_id: sum(scores) for tile_id, scores in self._publisher.survey.banked.items()}
        for observe_decision in self._on_decision if response else ():
            snapshot = self._publisher.snapshot(sequence)
            candidates = self._candidates_of(self._preview(snapshot, self._contract, best_scores))
            observe_decision(snapshot, candidates, copy.deepcopy(response))
        return response

    def stop(self) -> None:
        self._player.stop()
