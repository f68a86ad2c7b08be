"""A bare strategy in our own process: the website's wrapper, with no pipe and no JSON."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from ..errors import quote
from ..files import Json
from ..rules.snapshots import Publisher
from .agents import WRAPPER_FILES
from .environment import run_variables
from .responses import AgentError

_WRAPPER_MODULES = ("scoring_preview", "decision_graph", "anomalies")  # in the order of their imports


def load_module(name: str, path: Path) -> ModuleType:
    """Run a source file as a new module, so that no state is left from an earlier run."""
    module = ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module
    exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    return module


def strategy_loader(path: Path) -> Callable[[], Any]:
    return lambda: load_module("my_strategy", path).choose_action


@contextmanager
def _restoring(table: Any, names: list[str]) -> Iterator[None]:
    saved = {name: table[name] for name in names if name in table}
    try:
        yield
    finally:
        for name in names:
            table.pop(name, None)
        table.update(saved)


class HostedPlayer:
    """A `Player` for the `choose_action` that `load_strategy` returns.

    It borrows the process's stdout, stderr and environment, so one process plays one run at a time.
    """

    def __init__(self, load_strategy: Callable[[], Any], detector: Path = WRAPPER_FILES["anomalies.py"]) -> None:
        self.log = io.StringIO()  # the strategy's stderr
        self.cpu_seconds = 0.0  # spent inside the strategy
        self._load_strategy = load_strategy
        self._files = {**WRAPPER_FILES, "anomalies.py": detector}
        self._stdout = io.StringIO()
        self._borrowed = ExitStack()

    def start(self, publisher: Publisher, wallclock_seconds: float) -> None:
        self._publisher = publisher
        variables = run_variables(publisher, wallclock_seconds)
        self._borrowed.enter_context(_restoring(os.environ, list(variables)))
        self._borrowed.enter_context(_restoring(sys.modules, [*_WRAPPER_MODULES, "my_strategy"]))
        os.environ.update(variables)
        _, graph, anomalies = (load_module(name, self._files[f"{name}.py"]) for name in _WRAPPER_MODULES)
        with self._as_agent():
            self._graph = graph.DecisionGraph(publisher.initial_publication(), self._load_timed, anomalies.Detector)

    def respond(self, sequence: int, timeout_seconds: float) -> Json | None:
        snapshot = self._publisher.snapshot(sequence)
        with self._as_agent():
            response: Json = self._graph.decide(snapshot)
        if printed := self._stdout.getvalue():
            raise AgentError(f"the strategy printed to stdout, which ends a run; print to stderr: {quote(printed)}")
        return response

    def stop(self) -> None:
        self._borrowed.close()

    @contextmanager
    def _as_agent(self) -> Iterator[None]:
        try:
            with redirect_stdout(self._stdout), redirect_stderr(self.log):
                yield
        except SystemExit as stop:
            raise AgentError(f"the strategy exited ({quote(stop.code)}) before the survey ended") from None

    def _load_timed(self) -> Callable[..., Any]:
        choose_action = self._load_strategy()

        def timed(*arguments: Any) -> Any:
            started = time.process_time()
            try:
                return choose_action(*arguments)
            finally:
                self.cpu_seconds += time.process_time() - started

        return timed
