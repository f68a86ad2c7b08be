"""One side of a comparison. Its source is read once, so that editing a file cannot mix two versions in one result."""

from __future__ import annotations

import ast
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import KitError, Warn, file_error, ignore
from ...files import MIB
from ...game import AnyGame
from ...games import GAMES
from ...paths import COMPARISON_FILE, RUN_FILE
from ...run.agents import strategy_game
from ...run.environment import read_dotenv
from ..store.cache import CACHE_TAG
from ..store.digests import digest_of
from .adapters import adapter_game, adapter_source, find_adapter
from .constants import assignments, literal_of, override, parse_source
from .registry import REGISTRY, resolve_agent

MAX_AGENT_FILES, MAX_AGENT_BYTES = 2_000, 50 * MIB  # the platform's limits for a zip
_LEFT_OUT = re.compile(r"\..*|__pycache__|venv|scratch|.*_output|.*\.(pyc|zip)")


@dataclass(frozen=True)
class Contestant:
    name: str  # as the user gave it
    path: Path  # where the entry script or the strategy came from
    files: dict[str, bytes] = field(repr=False)  # by name below the agent's folder; a strategy is one file
    game: AnyGame | None  # the one that a bare strategy is for; None for a whole agent
    settings: dict[str, str] = field(default_factory=dict)
    repertoire: tuple[str, ...] | None = None
    deterministic: bool | None = None  # None is not known
    dotenv: dict[str, str] = field(default_factory=dict, repr=False)  # may hold keys: never written anywhere
    imported: dict[Path, bytes] = field(default_factory=dict, repr=False)  # an adapter's files, which run in place
    source_digests: dict[str, str] = field(default_factory=dict)  # of the files before any setting

    @property
    def is_strategy(self) -> bool:
        return self.game is not None

    @property
    def entry(self) -> str:
        """The name in `files` of the strategy, or of a whole agent's script."""
        return self.game.wrapper.strategy_name if self.game else self.path.name

    @property
    def label(self) -> str:
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.settings.items())])

    @property
    def digest(self) -> str:
        return digest_of([self.source_digests, _digests(self.files), self.entry, self.dotenv])

    def check_unchanged(self) -> None:
        for path, source in self.imported.items():
            if path.read_bytes() != source:
                raise file_error(path, None, "changed during the comparison; run the command again")


def find_contestant(name: str | Path, settings: Mapping[str, object] | None = None, warn: Warn = ignore) -> Contestant:
    """The contestant that an id, a path or `module:Class` means, with its constants overridden by `settings`."""
    name = str(name)
    if adapter := find_adapter(name):
        if settings:
            raise KitError(f"{name} is an adapter, and only a strategy file's or an agent's constants can be set")
        its_game = adapter_game(adapter)
        files = {its_game.wrapper.strategy_name: adapter_source(adapter, its_game.wrapper.hooks)}
        digests = _digests({path.relative_to(adapter.root).as_posix(): each for path, each in adapter.files.items()})
        return Contestant(name, Path(f"<{name}>"), files, its_game, imported=adapter.files, source_digests=digests)

    agent, entry = resolve_agent(name), REGISTRY.get(name)
    if game := strategy_game(agent.path):
        files, dotenv = {game.wrapper.strategy_name: agent.path.read_bytes()}, {}
    else:
        files = {**_read_folder(agent.path.parent), agent.path.name: agent.path.read_bytes()}
        dotenv = read_dotenv(agent.path.with_name(".env"), warn)
    found = Contestant(name, agent.path, files, game, dotenv=dotenv, source_digests=_digests(files))
    parse_source(files[found.entry], agent.path)
    for constant, value in (settings or {}).items():
        found = _with_setting(found, constant, value if isinstance(value, str) else repr(value))
    if entry:
        return replace(found, repertoire=entry.repertoire, deterministic=entry.deterministic)
    return replace(found, repertoire=_declared_repertoire(found))


def as_contestant(agent: str | Path | Contestant) -> Contestant:
    return agent if isinstance(agent, Contestant) else find_contestant(agent)


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(source).hexdigest() for name, source in files.items()}


def _read_folder(folder: Path) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    size = 0
    for path in _agent_files(folder):
        size += path.stat().st_size
        if len(files) == MAX_AGENT_FILES or size > MAX_AGENT_BYTES:
            limit = f"{MAX_AGENT_FILES:,} files or {MAX_AGENT_BYTES // MIB} MiB"
            raise KitError(f"{folder} holds more than the platform's {limit}; give the agent a folder of its own")
        files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def _agent_files(folder: Path) -> Iterator[Path]:
    """What an upload would hold: no hidden file, no virtual environment and none of our results."""
    for parent, folders, names in os.walk(folder):
        if Path(parent) != folder and {RUN_FILE, COMPARISON_FILE, CACHE_TAG, "pyvenv.cfg"} & set(names):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _LEFT_OUT.fullmatch(name)]
        yield from filter(Path.is_file, (Path(parent, name) for name in names if not _LEFT_OUT.fullmatch(name)))


def _origin(contestant: Contestant, file_name: str) -> Path:
    return contestant.path if contestant.is_strategy else contestant.path.parent / file_name


def _with_setting(contestant: Contestant, name: str, text: str) -> Contestant:
    files = contestant.files
    modules = [each for each in files if each.endswith(".py") and "/" not in each]
    names = {each: assignments(files[each], _origin(contestant, each)) for each in modules}
    file_name, _, constant = name.rpartition(".")
    owners = [each for each in modules if constant in names[each] and file_name in ("", each.removesuffix(".py"))]
    if not owners:
        strategies = [game.wrapper.strategy_name for game in GAMES.values()]
        known = ", ".join(key for each in strategies for key in names.get(each, ()) if key.isupper()) or "none"
        raise KitError(f"{contestant.name} has no top-level constant {name}; its strategy's constants are: {known}")
    if len(owners) > 1:
        choices = " or ".join(f"{each.removesuffix('.py')}.{constant}" for each in sorted(owners))
        raise KitError(f"several files of {contestant.name} set {name}; write {choices}")
    changed = override(files[owners[0]], _origin(contestant, owners[0]), constant, text)
    return replace(contestant, files={**files, owners[0]: changed}, settings={**contestant.settings, name: text})


def _declared_repertoire(contestant: Contestant) -> tuple[str, ...] | None:
    """The `REPERTOIRE` constant of the strategy file, or of a whole agent's entry script."""
    source = contestant.files[contestant.entry]
    node: ast.Assign | ast.AnnAssign | None = assignments(source, contestant.path).get("REPERTOIRE")
    if node is None:
        return None
    kinds = literal_of(node.value)
    games = [contestant.game] if contestant.game else GAMES.values()
    known = list(dict.fromkeys(kind for game in games for kind in game.kinds))
    if not isinstance(kinds, (tuple, list)) or not all(kind in known for kind in kinds):
        raise file_error(contestant.path, node.lineno, f"REPERTOIRE must be a list of some of {', '.join(known)}")
    return tuple(kinds)
