"""Observers watch a run. All that they get is a copy, so they cannot change it."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

from ...agents.importing import wrapper_imports
from ...formats.files import Json
from ...formats.timestamps import format_utc
from ...games import game_of
from ...interface.game import AnyEpisode, AnyRun
from ...run.play import Player, Watcher


class Step(NamedTuple):
    """What `observe` gets: where the run stands."""

    number: int  # of decisions made; 0 after the reset
    timestamp_utc: str
    outcome: str  # of the last decision
    completed_tiles: int  # or targets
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

    def _show_step(self, run: AnyRun) -> None:
        episode, now = run.episode, run.episode.standing()
        moment, finished = format_utc(now.now_utc), bool(episode.ending)
        for observe in self._on_step:
            observe(Step(episode.answers, moment, now.outcome, now.completed, now.score_so_far, finished))


def _methods(observers: Sequence[object], name: str) -> list[Callable[..., Any]]:
    return [method for observer in observers if callable(method := getattr(observer, name, None))]


class _WatchedPlayer:
    def __init__(self, player: Player, on_decision: list[Callable[..., Any]]) -> None:
        self._player, self._on_decision = player, on_decision
        self.read_cpu_seconds, self.finish, self.stop = player.read_cpu_seconds, player.finish, player.stop

    def start(self, episode: AnyEpisode) -> None:
        self._episode, game = episode, game_of(episode.scenario)
        with wrapper_imports(game.wrapper):
            self._list_candidates = game.candidate_lister(episode)
        self._player.start(episode)

    def respond(self) -> Json | None:
        response = self._player.respond()
        for observe_decision in self._on_decision if response else ():
            snapshot = self._episode.snapshot()
            observe_decision(snapshot, self._list_candidates(snapshot), copy.deepcopy(response))
        return response
