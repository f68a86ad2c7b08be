"""A bare strategy in our own process: the website's wrapper, with no pipe and no JSON."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from ..errors import quote
from ..files import Json
from ..games.tiles.rules.responses import AgentError
from ..games.tiles.rules.snapshots import Publisher
from .agents import WRAPPER_FILES
from .environment import run_variables
from .process import MAX_LOG_BYTES

_WRAPPER_MODULES = {Path(name).stem: path for name, path in WRAPPER_FILES.items() if name.endswith(".py")}


def load_module(name: str, path: Path, source: bytes | None = None) -> ModuleType:
    """Run a source file as a new module, so that no state is left from an earlier run."""
    module = ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module
    exec(compile(path.read_bytes() if source is None else source, str(path), "exec", dont_inherit=True), vars(module))
    return module


def strategy_loader(path: Path, source: bytes | None = None) -> Callable[[], Any]:
    return lambda: load_module("my_strategy", path, source).choose_action


class _WrapperFinder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return spec_from_file_location(name, _WRAPPER_MODULES[name]) if name in _WRAPPER_MODULES else None


@contextmanager
def _setting_aside(table: Any, names: list[str]) -> Iterator[None]:
    saved = {name: table.pop(name) for name in names if name in table}
    try:
        yield
    finally:
        for name in names:
            table.pop(name, None)
        table.update(saved)


@contextmanager
def wrapper_imports() -> Iterator[None]:
    """In this block the wrapper's files import by their bare names, fresh, as they do beside a strategy."""
    finder: Any = _WrapperFinder()
    with _setting_aside(sys.modules, [*_WRAPPER_MODULES, "my_strategy"]):
        sys.meta_path.insert(0, finder)
        try:
            yield
        finally:
            sys.meta_path.remove(finder)


class _CappedBytes(io.BytesIO):
    def write(self, chunk: Any) -> int:
        super().write(chunk[: max(0, MAX_LOG_BYTES - self.tell())])
        return len(chunk)


class HostedPlayer:
    """A `Player` for the `choose_action` that `load_strategy` returns.

    It borrows the process's stdout, stderr and environment, so one process plays one run at a time.
    """

    def __init__(self, load_strategy: Callable[[], Any]) -> None:
        self.log = _CappedBytes()  # the strategy's stderr
        self.cpu_seconds = 0.0  # spent inside the strategy, its import included
        self._load_strategy = load_strategy
        self._printed = _CappedBytes()
        self._streams = [
            io.TextIOWrapper(kept, "utf-8", "backslashreplace", write_through=True)
            for kept in (self._printed, self.log)
        ]
        self._borrowed = ExitStack()

    def start(self, publisher: Publisher, wallclock_seconds: float) -> None:
        self._publisher = publisher
        variables = run_variables(publisher, wallclock_seconds)
        self._borrowed.enter_context(_setting_aside(os.environ, list(variables)))
        self._borrowed.enter_context(wrapper_imports())
        os.environ.update(variables)
        graph, detector = import_module("decision_graph").DecisionGraph, import_module("anomalies").Detector
        self._graph = self._as_agent(graph, publisher.initial_publication(), self._load_timed, detector)

    def respond(self, sequence: int, timeout_seconds: float) -> Json | None:
        response: Json = self._as_agent(self._graph.decide, self._publisher.snapshot(sequence))
        if self._printed.tell():
            printed = quote(self._printed.getvalue().decode("utf-8", "replace"))
            raise AgentError(f"the strategy printed to stdout, which ends a run; print to stderr: {printed}")
        return response

    def stop(self) -> None:
        self._borrowed.close()

    def _as_agent(self, call: Callable[..., Any], *arguments: Any) -> Any:
        """Whatever would end the agent's process becomes an AgentError."""
        ours = sys.stdout, sys.stderr
        sys.stdout, sys.stderr = self._streams
        try:
            return call(*arguments)
        except SystemExit as stop:
            raise AgentError(f"the strategy exited ({quote(stop.code)}) before the survey ended") from None
        except Exception as error:
            raise AgentError(f"the wrapper failed on what the strategy left it: {quote(error)}") from None
        finally:
            sys.stdout, sys.stderr = ours

    def _timed(self, call: Callable[..., Any], *arguments: Any) -> Any:
        started = time.process_time()
        try:
            return call(*arguments)
        finally:
            self.cpu_seconds += time.process_time() - started

    def _load_timed(self) -> Callable[..., Any]:
        choose_action = self._timed(self._load_strategy)
        return lambda *arguments: self._timed(choose_action, *arguments)
