"""A scenario to step through, by Gymnasium's conventions."""

from __future__ import annotations

import copy
import json
import warnings
from dataclasses import replace
from pathlib import Path

from ..formats.errors import AgentError, KitError
from ..formats.files import Json
from ..games import game_of, open_scenario
from ..interface.game import AnyRun, Run
from ..interface.responses import as_sent
from .export import export_episode
from .playing.runs import AgentWarning
from .stepping import Rewards


class Env:
    """`scenario` is a bundled name or a folder. With `nights`, the episode is truncated after so many."""

    def __init__(self, scenario: str | Path, nights: int | None = None) -> None:
        if nights is not None and nights < 1:
            raise KitError("nights must be at least 1")
        self._scenario, self._nights = open_scenario(scenario), nights
        self._game = game_of(self._scenario)
        self._start()

    def _start(self) -> None:
        self._run: AnyRun = Run(self._game.start(self._scenario))
        self._rewards = Rewards()
        self._snapshot = self._run.episode.snapshot()

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Json, Json]:
        """The first snapshot, and the payload of `initialize`. A scenario is fixed, so the arguments change nothing."""
        self._start()
        return self._snapshot, json.loads(self._run.episode.initialize_line())["payload"]

    def snapshot(self) -> Json:
        """A new copy of the snapshot to be answered; at the end, of the last one."""
        return copy.deepcopy(self._snapshot) if self._run.termination_reason else self._run.episode.snapshot()

    def step(self, action: Json) -> tuple[Json, float, bool, bool, Json]:
        """Carry out a response's fields. One that is invalid ends the episode, as on the platform, with a warning."""
        run, episode = self._run, self._run.episode
        if run.termination_reason:
            raise KitError(f"the episode has ended ({run.termination_reason}); call reset() to start again")
        try:
            episode.commit(as_sent(action, episode))
        except AgentError as error:
            run.termination_reason, run.error = "agent_error", str(error)
            warnings.warn(f"the episode ends: {error}", AgentWarning, stacklevel=2)
        standing = episode.standing()
        run.termination_reason = run.termination_reason or episode.ending
        terminated = bool(run.termination_reason)
        truncated = not terminated and standing.night > (self._nights or standing.night)
        if truncated:
            run.termination_reason = "trace_complete"
        if not episode.ending:
            self._snapshot = episode.snapshot()
        reward = self._rewards.collect(episode.total() if terminated or truncated else standing.score_so_far)
        info = {
            "outcome": "invalid" if run.error else standing.outcome,
            "night": standing.night,
            "termination_reason": run.termination_reason,
            "error": run.error,
        }
        return self.snapshot() if episode.ending else self._snapshot, reward, terminated, truncated, info

    def fork(self, seed: int | None = None) -> Env:
        """An independent copy. With a seed it has the same past, and a future that is drawn again."""
        twin = copy.copy(self)
        twin._run = replace(self._run, episode=self._run.episode.fork(seed))
        twin._rewards = copy.copy(self._rewards)
        return twin

    def report(self) -> Json:
        """The score report, were the run to end now."""
        return self._game.report(
            replace(self._run, termination_reason=self._run.termination_reason or "trace_complete")
        )

    def export(self, path: str | Path) -> None:
        """Write the decisions so far as JSON Lines."""
        export_episode(self._run.episode, Path(path), is_over=bool(self._run.termination_reason))
