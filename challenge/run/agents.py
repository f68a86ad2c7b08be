"""Finding the agent that a path means, and wrapping a bare strategy file as the website does."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from ..errors import KitError
from ..game import AnyGame
from ..games import GAMES

ENTRY_NAMES = ("minimal_agent.py", "agent.py", "main.py")
_READS_REQUESTS = re.compile(rb"\bsys\.stdin\b|\bimport .*\bstdin\b|\binput\(\)")


class Agent(NamedTuple):
    path: Path  # an entry script, or a bare strategy file
    is_strategy: bool


def find_agent(path: Path) -> Agent:
    """The agent at `path`: an entry script, a folder that holds one, or a bare strategy file."""
    if path.is_dir():
        for name in ENTRY_NAMES:
            if (path / name).is_file():
                return Agent((path / name).resolve(), is_strategy=False)
        raise KitError(f"{path} has none of {', '.join(ENTRY_NAMES)}; name the agent's script or strategy file itself")
    if not path.is_file():
        raise KitError(f"there is no agent at {path}; give a script, a folder or a strategy file")
    return Agent(path.resolve(), is_strategy=strategy_game(path) is not None)


def strategy_game(path: Path) -> AnyGame | None:
    """The game for which a file is a bare strategy; None for a script that speaks the protocol itself."""
    for game in GAMES.values():
        if path.name == game.wrapper.strategy_name:
            return game
    source = path.read_bytes()
    if path.name not in ENTRY_NAMES and not _READS_REQUESTS.search(source):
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


def entry_script(agent: Agent, game: AnyGame, scratch: Path) -> Path:
    """The script to start. A bare strategy is copied into the game's wrapper, under `scratch`."""
    if not agent.is_strategy:
        return agent.path
    check_game(agent.path, strategy_game(agent.path), game)
    package = scratch / "website"
    for name, source in {**game.wrapper.files(), game.wrapper.strategy_name: agent.path}.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, package / name)
    return package / ENTRY_NAMES[0]
