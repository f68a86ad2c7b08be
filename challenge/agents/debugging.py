"""What `--debug` changes for an agent in our own process."""

from __future__ import annotations

import os
import sys
import traceback
from bdb import BdbQuit
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, Callable

from ..formats.errors import AgentError, KitError
from ..formats.files import Json
from ..interface.game import AnyEpisode
from ..interface.responses import as_sent
from .constants import top_level_names
from .launch import Launch
from .record import ENTRY_NAMES, Agent

_DEBUGGER_VARIABLES = ("PYTHONBREAKPOINT", "HOME", "TERM")


class _Escape(BaseException):
    """Carries the strategy's exception past the wrapper, which catches any ordinary one."""


def check_debuggable(agent: Agent) -> None:
    """Its source must have been read."""
    entry = ENTRY_NAMES[0]
    if entry not in agent.files or "start" not in top_level_names(agent.files[entry], agent.origins[entry]):
        raise KitError(
            f"--debug needs a strategy file, or a folder whose {entry} defines start(payload) as ours does; "
            f"{agent.name} reads stdin itself, so step it with Env, or use --show-agent-stderr"
        )


@contextmanager
def as_launched(agent: Agent, launch: Launch, variables: dict[str, str]) -> Iterator[None]:
    """In this block our process has the agent's folder and environment."""
    ours, our_folder, folder = dict(os.environ), os.getcwd(), launch.folder if agent.is_strategy else agent.folder
    kept = {name: ours[name] for name in _DEBUGGER_VARIABLES if name in ours}
    _set_environment({**launch.environment, **kept, **variables, **launch.dotenv})
    os.chdir(folder)
    sys.path.insert(0, str(folder))
    try:
        with redirect_stdout(sys.stdout if sys.stdout.isatty() else sys.stderr):  # a pipe wants the summary alone
            yield
    finally:
        sys.path.remove(str(folder))
        os.chdir(our_folder)
        _set_environment(ours)


def _set_environment(variables: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(variables)


def escaping(call: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return call(*arguments)
    except (Exception, SystemExit) as error:
        raise _Escape from error


def stopping(call: Callable[[], Any]) -> Any:
    """An exception ends the run with its traceback, and quitting the debugger ends it as Ctrl-C does."""
    try:
        return call()
    except (Exception, SystemExit, _Escape) as raised:
        error = raised.__cause__ if isinstance(raised, _Escape) and raised.__cause__ else raised
    if isinstance(error, BdbQuit):
        raise KeyboardInterrupt
    traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
    raise AgentError(f"--debug stops at {traceback.format_exception_only(type(error), error)[-1].strip()}")


def checked(response: Json, episode: AnyEpisode) -> Json:
    if (sent := as_sent(response, episode)).get("decision_source") == "fallback":
        raise AgentError(f"--debug stops at the fallback in request {episode.sequence}; its cause is above")
    return sent
