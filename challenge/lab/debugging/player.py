"""An agent in our own process with nothing contained: the debugger and `print` work, and a failure stops the run."""

from __future__ import annotations

import json
import os
import sys
import time
import traceback
from bdb import BdbQuit
from contextlib import ExitStack, redirect_stdout
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Callable

from ...formats.errors import AgentError, KitError
from ...formats.files import Json, write_text
from ...interface.game import AnyEpisode, AnyGame
from ...run.agents import ENTRY_NAMES
from ...run.environment import run_variables
from ...run.hosted import module_name
from ...run.process import Launch
from ..contestants.constants import top_level_names
from ..contestants.contestant import Contestant, origin_of
from ..stepping import as_sent

ENTRY = ENTRY_NAMES[0]  # its `start(payload)` returns the function that decides
_DEBUGGER_VARIABLES = ("PYTHONBREAKPOINT", "HOME", "TERM")


class _Escape(BaseException):
    """Carries the strategy's exception past the wrapper, which catches any ordinary one."""


def _escaping(call: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        raise _Escape from error


class _Loader(SourceFileLoader):
    """Runs a source with its settings under its own file's name, so that a debugger shows the user's file."""

    def __init__(self, name: str, path: Path, source: bytes, hooks: tuple[str, ...]) -> None:
        super().__init__(name, str(path))
        self._source, self._hooks = source, hooks

    def get_code(self, name: str) -> CodeType:
        return compile(self._source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        if not self._hooks:
            super().exec_module(module)
            return
        _escaping(super().exec_module, module)
        names = vars(module)
        names.update({hook: partial(_escaping, names[hook]) for hook in self._hooks if hook in names})


class _Finder:
    """Each module is found once: an adapter's own module may have the name of the strategy that imports it."""

    def __init__(self, contestant: Contestant, game: AnyGame) -> None:
        wrapper = game.wrapper
        paths = dict(wrapper.files()) if contestant.is_strategy else {}
        paths.update((name, origin_of(contestant, name)) for name in contestant.files)
        self._loaders = {
            module: _Loader(
                module,
                path,
                contestant.files[name] if name in contestant.files else path.read_bytes(),
                wrapper.hooks if name == wrapper.strategy_name else (),
            )
            for name, path in paths.items()
            if (module := module_name(name))
        }

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        loader = self._loaders.pop(name, None)
        return spec_from_file_location(name, loader.path, loader=loader) if loader else None


def check_debuggable(contestant: Contestant) -> None:
    source = contestant.files.get(ENTRY, b"")
    if not (contestant.is_strategy or "start" in top_level_names(source, origin_of(contestant, ENTRY))):
        raise KitError(
            f"--debug needs a strategy file, or a folder whose {ENTRY} defines start(payload) as ours does; "
            f"{contestant.name} reads stdin itself, so step it with Env, or use --show-agent-stderr"
        )


class DebugPlayer:
    """A `Player` with the folder and the environment of `launch`. Real time is not charged."""

    def __init__(self, contestant: Contestant, game: AnyGame, launch: Launch, log_path: Path) -> None:
        self._finder: Any = _Finder(contestant, game)
        self._folder = launch.folder if contestant.is_strategy else contestant.path.parent
        self._launch = launch
        self._borrowed = ExitStack()
        write_text(log_path, "# under --debug the agent's stderr goes to the terminal\n")

    def start(self, episode: AnyEpisode) -> None:
        self._episode, launch, borrowed = episode, self._launch, self._borrowed
        episode.clock.charges_real_time = False
        ours = dict(os.environ)
        kept = {name: ours[name] for name in _DEBUGGER_VARIABLES if name in ours}
        borrowed.callback(_set_environment, ours)
        _set_environment({**launch.environment, **kept, **run_variables(episode), **launch.dotenv})
        if self._folder.is_dir():
            borrowed.callback(os.chdir, os.getcwd())
            os.chdir(self._folder)
        sys.meta_path.insert(0, self._finder)
        borrowed.callback(sys.meta_path.remove, self._finder)
        sys.path.insert(0, str(self._folder))
        borrowed.callback(sys.path.remove, str(self._folder))
        if not sys.stdout.isatty():  # whoever reads our stdout wants the summary alone
            borrowed.enter_context(redirect_stdout(sys.stderr))
        payload = json.loads(episode.initialize_line())["payload"]
        self._decide = _stopping(lambda: import_module(ENTRY.removesuffix(".py")).start(payload))

    def read_cpu_seconds(self) -> float:
        return time.process_time()

    def respond(self) -> Json | None:
        snapshot = self._episode.snapshot()
        with self._episode.clock.turn():
            response = as_sent(_stopping(lambda: self._decide(snapshot)), self._episode)
        if response.get("decision_source") == "fallback":
            raise AgentError(f"--debug stops at the fallback in request {self._episode.sequence}; its cause is above")
        return response

    def finish(self, termination_reason: str) -> None:
        """A strategy has nothing to do at the end."""

    def stop(self) -> None:
        self._borrowed.close()


def _set_environment(variables: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(variables)


def _stopping(call: Callable[[], Any]) -> Any:
    """An exception ends the run with its traceback, and quitting the debugger ends it as Ctrl-C does."""
    try:
        return call()
    except (Exception, SystemExit, _Escape) as raised:
        error = raised.__cause__ if isinstance(raised, _Escape) and raised.__cause__ else raised
    if isinstance(error, BdbQuit):
        raise KeyboardInterrupt
    traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
    raise AgentError(f"--debug stops at {traceback.format_exception_only(type(error), error)[-1].strip()}")
