"""A bare strategy in our own process: its game's wrapper, with no pipe and no JSON."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from ..formats.errors import AgentError, quote
from ..formats.files import Json
from ..games import game_of
from ..interface.game import AnyEpisode, Wrapper
from .environment import NO_MODEL, run_variables
from .process import MAX_LOG_BYTES


def load_module(name: str, path: Path, source: bytes | None = None) -> ModuleType:
    """Run a source file as a new module, so that no state is left from an earlier run."""
    module = ModuleType(name)
    module.__file__ = str(path)
    sys.modules[name] = module
    exec(compile(path.read_bytes() if source is None else source, str(path), "exec", dont_inherit=True), vars(module))
    return module


def strategy_loader(path: Path, source: bytes | None = None, name: str = "my_strategy") -> Callable[[], ModuleType]:
    return lambda: load_module(name, path, source)


def module_name(file_name: str) -> str | None:
    """By which a file below an agent's folder is imported."""
    is_module = file_name.endswith(".py")
    return file_name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") if is_module else None


class _WrapperFinder(Loader):
    """Finds the wrapper's files by their module names, and is itself the loader of the strategy."""

    def __init__(self, wrapper: Wrapper, load_strategy: Callable[[], Any] | None) -> None:
        self.strategy, self._load_strategy = wrapper.strategy_name.removesuffix(".py"), load_strategy
        self.paths = {module: path for name, path in wrapper.files().items() if (module := module_name(name))}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == self.strategy and self._load_strategy:
            return ModuleSpec(name, self)
        return spec_from_file_location(name, self.paths[name]) if name in self.paths else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[self.strategy] = self.load_strategy()

    def load_strategy(self) -> Any:
        """Meanwhile it does not answer to the strategy's name, which an adapter's own module may have."""
        load, self._load_strategy = self._load_strategy, None
        assert load
        try:
            return load()
        finally:
            self._load_strategy = load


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
def wrapper_imports(wrapper: Wrapper, load_strategy: Callable[[], Any] | None = None) -> Iterator[_WrapperFinder]:
    """In this block the wrapper's files import by their bare names, fresh, as they do beside a strategy."""
    finder: Any = _WrapperFinder(wrapper, load_strategy)
    with _setting_aside(sys.modules, [*finder.paths, finder.strategy]):
        sys.meta_path.insert(0, finder)
        try:
            yield finder
        finally:
            sys.meta_path.remove(finder)


class _CappedBytes(io.BytesIO):
    def write(self, chunk: Any) -> int:
        super().write(chunk[: max(0, MAX_LOG_BYTES - self.tell())])
        return len(chunk)


class HostedPlayer:
    """A `Player` for the strategy that `load_strategy` returns: a module, or any object with the wrapper's hooks.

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

    def start(self, episode: AnyEpisode) -> None:
        self._episode, self._wrapper = episode, game_of(episode.scenario).wrapper
        variables = {**run_variables(episode), **NO_MODEL}  # a bare file must not spend the user's keys
        self._borrowed.enter_context(_setting_aside(os.environ, list(variables)))
        finder = self._borrowed.enter_context(wrapper_imports(self._wrapper, self._load_timed))
        os.environ.update(variables)
        self._decide = self._as_agent(self._wrapper.start, episode.initial_payload(), finder.load_strategy)

    def read_cpu_seconds(self) -> float:
        return time.process_time()

    def respond(self) -> Json | None:
        snapshot = self._episode.snapshot()
        with self._episode.clock.turn():
            response: Json = self._as_agent(self._decide, snapshot)
        if self._printed.tell():
            printed = quote(self._printed.getvalue().decode("utf-8", "replace"))
            raise AgentError(f"the strategy printed to stdout, which ends a run; print to stderr: {printed}")
        return response

    def finish(self, termination_reason: str) -> None:
        """A strategy has nothing to do at the end."""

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

    def _load_timed(self) -> ModuleType:
        strategy = self._timed(self._load_strategy)
        timed = ModuleType(self._wrapper.strategy_name.removesuffix(".py"))
        if isinstance(strategy, ModuleType):
            vars(timed).update(vars(strategy))
        for hook in self._wrapper.hooks:
            if hasattr(strategy, hook):
                setattr(timed, hook, partial(self._timed, getattr(strategy, hook)))
        return timed
