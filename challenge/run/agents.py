"""Finding the agent that a path or a command means, and the games that it is written for."""

from __future__ import annotations

import atexit
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from ..formats.errors import KitError, Warn, quote
from ..formats.sources import imported_modules, parse_source
from ..games import GAMES
from ..interface.game import AnyGame
from .agent_files import is_program, project_root, read_zip, write_files
from .manifest import MANIFEST_FILE

ENTRY_NAMES = ("minimal_agent.py", "agent.py", "main.py")
_READS_REQUESTS = re.compile(rb"\bsys\.stdin\b|\bimport .*\bstdin\b|\binput\(\)")


class Agent(NamedTuple):
    path: Path  # a manifest, an entry script or a bare strategy file; or the folder in which `command` runs
    is_strategy: bool
    command: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return self.path if self.command else self.path.parent

    @property
    def lacks_entry(self) -> bool:
        """Whether it is a folder with a strategy but no entry script, which its game's wrapper completes."""
        return not self.path.exists()


def find_agent(path: Path) -> Agent:
    """The agent at `path`: an entry script, a bare strategy file, or a folder or zip."""
    if path.is_dir():
        return _agent_in(path, path)
    if not path.is_file():
        raise KitError(f"there is no agent at {path}; give a script, a folder or a strategy file")
    if path.suffix.lower() == ".zip":
        unpacked = Path(tempfile.mkdtemp(prefix="agent-observer-"))
        atexit.register(shutil.rmtree, unpacked, ignore_errors=True)
        write_files(read_zip(path), unpacked)
        return _agent_in(unpacked, path)
    return Agent(path.resolve(), is_strategy=strategy_game(path) is not None)


def _agent_in(folder: Path, named: Path) -> Agent:
    root = project_root(folder).resolve()
    for name in (MANIFEST_FILE, *ENTRY_NAMES):
        if (root / name).is_file():
            return Agent(root / name, is_strategy=False)
    agent = Agent(root / ENTRY_NAMES[0], is_strategy=False)
    if not games_meant(agent):
        names = (MANIFEST_FILE, *ENTRY_NAMES, *(game.wrapper.strategy_name for game in GAMES.values()))
        raise KitError(f"{named} has no entry script or strategy at its top: none of {', '.join(names)}")
    return agent


def is_command(text: str) -> bool:
    """Whether it is a program with arguments, or the path of a program that is no Python script."""
    if not os.path.exists(text):
        program, _, arguments = text.strip().partition(" ")
        return bool(arguments and shutil.which(program))
    if not os.path.isfile(text) or text.endswith(".py"):
        return False
    with open(text, "rb") as file:
        first_line = file.readline(200)
    return is_program(first_line) and b"python" not in first_line


def command_agent(command: str, folder: Path) -> Agent:
    """The agent that a command starts in `folder`. It is split as a shell would split it, and run without one."""
    if not folder.is_dir():
        raise KitError(f"{folder} is not a folder; check --agent-cwd")
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise KitError(f"the command {quote(command)} cannot be split into words: {error}") from None
    if not words:
        raise KitError("the agent's command is empty")
    return Agent(folder.resolve(), is_strategy=False, command=tuple(words))


def strategy_game(path: Path) -> AnyGame | None:
    """The game for which a file is a bare strategy; None for a script that speaks the protocol itself."""
    for game in GAMES.values():
        if path.name == game.wrapper.strategy_name:
            return game
    if not path.is_file():
        return None
    source = path.read_bytes().replace(b"\r", b"\n")
    if path.name not in (*ENTRY_NAMES, MANIFEST_FILE) and not _READS_REQUESTS.search(source):
        for game in GAMES.values():
            hooks = "|".join(game.wrapper.hooks).encode()
            if re.search(rb"(?m)^(\xef\xbb\xbf)?(def |from .* import .*)?\b(%s)\b" % hooks, source):
                return game
    return None


def check_game(name: object, written_for: AnyGame | None, game: AnyGame) -> None:
    if written_for and written_for.name != game.name:
        hooks = " or ".join(game.wrapper.hooks)
        raise KitError(
            f"{name} is a strategy for {written_for.name}, and this scenario is one of {game.name}, where a strategy "
            f"defines {hooks}; choose a scenario such as {written_for.check_scenario}"
        )


def games_meant(agent: Agent) -> list[AnyGame]:
    """The games for which it is or holds a strategy file. A whole agent may play others too."""
    if agent.is_strategy:
        return list(filter(None, [strategy_game(agent.path)]))
    return [game for game in GAMES.values() if (agent.folder / game.wrapper.strategy_name).is_file()]


def wrapper_files(agent: Agent) -> dict[str, Path]:
    """What must be added to a strategy, or to a folder that lacks an entry script, to make a whole agent."""
    games = games_meant(agent) if agent.is_strategy or agent.lacks_entry else ()
    return {name: path for game in reversed(games) for name, path in game.wrapper.files().items()}


def warn_of_unhosted_imports(agent: Agent, warn: Warn) -> None:
    """The website's wrapper has modules of the organisers' own, which ours lacks."""
    hosted = wrapper_files(agent)
    for game in games_meant(agent) if hosted else ():
        path = agent.path if agent.is_strategy else agent.folder / game.wrapper.strategy_name
        try:
            imported = {name.partition(".")[0] for name in imported_modules(parse_source(path.read_bytes(), path))}
        except KitError:
            continue  # the run's log will show it
        for module in sorted(imported.intersection(game.wrapper.website_modules)):
            if f"{module}.py" not in hosted and (agent.is_strategy or not path.with_name(f"{module}.py").exists()):
                warn(
                    f"{path} imports {module}, a module of the organisers' wrapper that this kit does not have, so "
                    f"the import fails here; put the strategy in a folder with their {module}.py, and name the folder"
                )
