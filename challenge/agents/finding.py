"""Finding the agent that an id, a path, a command or an object means, and the games that it is written for."""

from __future__ import annotations

import atexit
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..formats.errors import KitError, Warn, ignore, quote
from ..formats.sources import imported_modules, parse_source
from ..games import DEFAULT_GAME, GAMES
from .adapters import Adapter, find_adapter
from .environment import read_dotenv
from .files import DOTENV_FILE, digests_of, is_program, project_root, read_zip, write_files
from .manifest import MANIFEST_FILE, platform_objection, read_manifest
from .record import ENTRY_NAMES, Agent

REGISTRY = {name: baseline for game in GAMES.values() for name, baseline in game.baselines.items()}
_HOOKS = [hook for game in GAMES.values() for hook in game.wrapper.hooks]
_READS_REQUESTS = re.compile(rb"\bsys\.stdin\b|\bimport .*\bstdin\b|\binput\(\)")
_DEFINES_HOOK = re.compile(rf"(?m)^(?:\xef\xbb\xbf)?(?:def |from .* import .*)?\b({'|'.join(_HOOKS)})\b".encode())


def find_agent(given: object, warn: Warn = ignore, cwd: Path | None = None) -> Agent:
    """With a folder to run in, `given` is always a command."""
    if isinstance(given, Agent):
        return given
    if not isinstance(given, (str, Path)):
        return _live(given)
    name = str(given)
    if cwd or _is_command(name):
        agent = _command(name, cwd or Path())
    elif known := REGISTRY.get(name):
        agent = replace(_at(name, known.path), address=name, game_names=_guess_games([name]))
        agent = replace(agent, repertoire=known.repertoire, deterministic=known.deterministic)
    elif adapter := find_adapter(name):
        return _adapted(name, adapter)
    else:
        agent = replace(_at(name, Path(name)), address=os.path.abspath(name))
    if agent.manifest and (objection := platform_objection(agent.manifest)):
        warn(f"{agent.path}: {objection}")
    if agent.manifest and agent.manifest.get("build"):
        warn(f"the build steps of {agent.path} are not run here; run them yourself if the agent needs them")
    _warn_of_misplaced_hooks(agent, warn)
    _warn_of_unhosted_imports(agent, warn)
    return agent if agent.is_strategy else replace(agent, dotenv=read_dotenv(agent.folder / DOTENV_FILE, warn))


def _guess_games(names: Iterable[str]) -> tuple[str, ...]:
    """The games of which a strategy file's name, a hook or an id is among the names that an agent has."""
    its_names = set(names)
    return tuple(
        game.name
        for game in GAMES.values()
        if its_names.intersection((game.wrapper.strategy_name, *game.wrapper.hooks, *game.baselines))
    )


def _games_in(folder: Path) -> tuple[str, ...]:
    return _guess_games(path.name for path in folder.glob("*.py"))


def _at(name: str, path: Path) -> Agent:
    if path.is_dir():
        return _in_folder(name, path)
    if not path.is_file():
        forms = f"a script, a folder, a strategy file or one of {', '.join(REGISTRY)}"
        raise KitError(f"there is no agent {name}; give {forms}")
    if path.suffix.lower() == ".zip":
        unpacked = Path(tempfile.mkdtemp(prefix="agent-observer-"))
        atexit.register(shutil.rmtree, unpacked, ignore_errors=True)
        write_files(read_zip(path), unpacked)
        return _in_folder(name, unpacked)
    if games := _guess_games([path.name]) or _guess_games(_hooks_in(path)):
        return Agent(name, path.resolve(), game_names=games[:1], is_strategy=True, is_wrapped=True)
    return _whole(name, path.resolve())


def _hooks_in(path: Path) -> list[str]:
    """None for a script that speaks the protocol itself."""
    source = path.read_bytes().replace(b"\r", b"\n")
    if path.name in (*ENTRY_NAMES, MANIFEST_FILE) or _READS_REQUESTS.search(source):
        return []
    return [hook.decode() for hook in _DEFINES_HOOK.findall(source)]


def _in_folder(name: str, folder: Path) -> Agent:
    root = project_root(folder).resolve()
    for entry in (MANIFEST_FILE, *ENTRY_NAMES):
        if (root / entry).is_file():
            return _whole(name, root / entry)
    if not (agent := _whole(name, root / ENTRY_NAMES[0])).games:
        names = (MANIFEST_FILE, *ENTRY_NAMES, *(game.wrapper.strategy_name for game in GAMES.values()))
        raise KitError(f"{name} has no entry script or strategy at its top: none of {', '.join(names)}")
    return replace(agent, is_wrapped=True)


def _whole(name: str, entry: Path) -> Agent:
    manifest = read_manifest(entry) if entry.name == MANIFEST_FILE else None
    return Agent(name, entry, game_names=_games_in(entry.parent), manifest=manifest)


def _is_command(text: str) -> bool:
    """Whether it is a program with arguments, or the path of a program that is no Python script."""
    if not os.path.exists(text):
        program, _, arguments = text.strip().partition(" ")
        return bool(arguments and shutil.which(program))
    if not os.path.isfile(text) or text.endswith(".py"):
        return False
    with open(text, "rb") as file:
        first_line = file.readline(200)
    return is_program(first_line) and b"python" not in first_line


def _command(command: str, folder: Path) -> Agent:
    """It is split as a shell would split it, and run without one."""
    if not folder.is_dir():
        raise KitError(f"{folder} is not a folder; check --agent-cwd")
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise KitError(f"the command {quote(command)} cannot be split into words: {error}") from None
    if not words:
        raise KitError("the agent's command is empty")
    return Agent(command, folder.resolve(), game_names=_games_in(folder), command=tuple(words))


def _adapted(name: str, adapter: Adapter) -> Agent:
    words = (word.decode() for source in adapter.files.values() for word in re.findall(rb"\w+", source))
    games = _guess_games(words)[:1] or (DEFAULT_GAME.name,)
    agent = Agent(name, Path(f"<{name}>"), adapter.address or name, games, is_strategy=True, is_wrapped=True)
    own = {path.relative_to(adapter.root).as_posix(): source for path, source in adapter.files.items()}
    files = {agent.entry: adapter.strategy_source(agent.games[0].wrapper.hooks)}
    return replace(agent, imported=adapter.files, files=files, source_digests=digests_of(own))


def _live(strategy: object) -> Agent:
    """A function that is named after no hook may play either game."""
    name = str(getattr(strategy, "__name__", type(strategy).__name__))
    games = _guess_games(hook for hook in _HOOKS if hasattr(strategy, hook) or hook == name)[:1]
    if not games and (isinstance(strategy, type) or not callable(strategy)):
        forms = f"an id, a path, a function, or an object with one of {', '.join(_HOOKS)}"
        raise TypeError(f"{strategy!r} is no agent: give {forms}")
    return Agent(name, Path(f"<{name}>"), game_names=games, is_strategy=True, is_wrapped=True, live=strategy)


def _warn_of_misplaced_hooks(agent: Agent, warn: Warn) -> None:
    """A game looks for its hooks only in its own strategy file."""
    paths = {game: agent.folder / game.wrapper.strategy_name for game in GAMES.values()}
    for game, path in paths.items():
        if not path.is_file() or (agent.is_strategy and path != agent.path):
            continue
        hooks = _hooks_in(path)
        for other, right in paths.items():
            misplaced = [hook for hook in other.wrapper.hooks if hook in hooks and other is not game]
            imports_it = right.is_file() and re.search(rb"(from|import) %s\b" % path.stem.encode(), right.read_bytes())
            if misplaced and not imports_it:
                warn(f"{path} defines {' and '.join(misplaced)}, which is never called there; move it to {right.name}")


def _warn_of_unhosted_imports(agent: Agent, warn: Warn) -> None:
    """The website's wrapper has modules of the organisers' own, which ours lacks."""
    for game in agent.games if agent.is_wrapped else ():
        path = agent.path if agent.is_strategy else agent.folder / game.wrapper.strategy_name
        lacking = [name for name in game.wrapper.website_modules if f"{name}.py" not in agent.wrapper_files]
        try:
            imported = {name.partition(".")[0] for name in imported_modules(parse_source(path.read_bytes(), path))}
        except KitError:
            continue  # the run's log will show it
        for module in sorted(imported.intersection(lacking)):
            if agent.is_strategy or not path.with_name(f"{module}.py").exists():
                warn(
                    f"{path} imports {module}, a module of the organisers' wrapper that this kit does not have, so "
                    f"the import fails here; put the strategy in a folder with their {module}.py, and name the folder"
                )
