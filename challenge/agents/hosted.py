"""An agent in our own process, with no pipe and no JSON: its entry's `start(payload)` returns what decides."""

from __future__ import annotations

import io
import os
import sys
import time
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from types import ModuleType, SimpleNamespace
from typing import Any, Callable

from ..formats.errors import AgentError, quote
from ..formats.files import Json
from ..games import game_of
from ..interface.game import AnyEpisode
from . import debugging
from .contestants import with_source
from .environment import NO_MODEL, run_variables
from .importing import importing, setting_aside
from .launch import Launch
from .process import MAX_LOG_BYTES
from .record import ENTRY_NAMES, Agent


class _CappedBytes(io.BytesIO):
    def write(self, chunk: Any) -> int:
        super().write(chunk[: max(0, MAX_LOG_BYTES - self.tell())])
        return len(chunk)


class HostedPlayer:
    """A `Player` that borrows the process's streams and environment, so one process plays one run at a time.

    With `debug` nothing is contained: the debugger and `print` work, real time is not charged, and any failure stops
    the run. The agent then has the folder and the environment of that launch.
    """

    def __init__(self, agent: Agent, debug: Launch | None = None) -> None:
        self.log = _CappedBytes()  # the agent's stderr
        self.cpu_seconds = 0.0  # spent inside the strategy, its import included
        self._agent, self._debug = with_source(agent), debug
        self._printed = _CappedBytes()
        self._streams = [
            io.TextIOWrapper(kept, "utf-8", "backslashreplace", write_through=True)
            for kept in (self._printed, self.log)
        ]
        self._borrowed = ExitStack()

    def start(self, episode: AnyEpisode) -> None:
        self._episode, self._wrapper = episode, game_of(episode.scenario).wrapper
        agent, borrow, variables = self._agent, self._borrowed.enter_context, run_variables(episode)
        if self._debug:
            episode.clock.charges_real_time = False
            borrow(debugging.as_launched(agent, self._debug, variables))
        else:
            borrow(setting_aside(os.environ, [*variables, *NO_MODEL]))
            os.environ.update(variables, **NO_MODEL)  # a bare file must not spend the user's keys
        strategy = self._wrapper.strategy_name
        paths = agent.origins or {**self._wrapper.files(), strategy: agent.path}
        borrow(importing(paths, agent.files, {strategy: self._load_strategy}))
        payload = episode.initial_payload()
        self._decide = self._as_agent(lambda: import_module(ENTRY_NAMES[0].removesuffix(".py")).start(payload))

    def read_cpu_seconds(self) -> float:
        return time.process_time()

    def respond(self) -> Json | None:
        snapshot = self._episode.snapshot()
        with self._episode.clock.turn():
            response: Json = self._as_agent(partial(self._decide, snapshot))
        if self._printed.tell():
            printed = quote(self._printed.getvalue().decode("utf-8", "replace"))
            raise AgentError(f"the strategy printed to stdout, which ends a run; print to stderr: {printed}")
        return debugging.checked(response, self._episode) if self._debug else response

    def finish(self, termination_reason: str) -> None:
        """A strategy has nothing to do at the end."""

    def stop(self) -> None:
        self._borrowed.close()

    def _as_agent(self, call: Callable[[], Any]) -> Any:
        """Whatever would end the agent's process becomes an AgentError."""
        if self._debug:
            return debugging.stopping(call)
        ours = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = self._streams
        try:
            return call()
        except SystemExit as stop:
            raise AgentError(f"the strategy exited ({quote(stop.code)}) before the survey ended") from None
        except Exception as error:
            raise AgentError(f"the wrapper failed on what the strategy left it: {quote(error)}") from None
        finally:
            sys.stdout, sys.stderr = ours

    def _as_strategy(self, call: Callable[..., Any], *arguments: Any) -> Any:
        started = time.process_time()
        try:
            return debugging.escaping(call, *arguments) if self._debug else call(*arguments)
        finally:
            self.cpu_seconds += time.process_time() - started

    def _load_strategy(self, run_file: Callable[[], ModuleType]) -> ModuleType:
        """The strategy's module, but that its hooks are called through `_as_strategy`."""
        strategy = self._as_strategy(self._live_strategy if self._agent.is_live else run_file)
        module = ModuleType(self._wrapper.strategy_name.removesuffix(".py"))
        if isinstance(strategy, ModuleType):
            vars(module).update(vars(strategy))
        for hook in self._wrapper.hooks:
            if hasattr(strategy, hook):
                setattr(module, hook, partial(self._as_strategy, getattr(strategy, hook)))
        return module

    def _live_strategy(self) -> object:
        """A class is built anew. A function is the hook of its name, or else the first."""
        live, name, hooks = self._agent.live, self._agent.name, self._wrapper.hooks
        if isinstance(live, type):
            return live()
        if any(hasattr(live, hook) for hook in hooks):
            return live
        return SimpleNamespace(**{name if name in hooks else hooks[0]: live})
