"""One side of a comparison. Its source is read once, so that editing a file cannot mix two versions in one result."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import KitError, Warn, file_error, ignore
from ...game import AnyGame
from ...games import GAMES
from ...run.agent_files import DOTENV_FILE, agent_files, read_files
from ...run.agents import ENTRY_NAMES, strategy_game, warn_of_unhosted_imports, wrapper_files
from ...run.environment import read_dotenv
from ...run.manifest import MANIFEST_FILE, read_manifest
from ...sources import parse_source
from ..store.digests import digest_of
from .adapters import adapter_game, adapter_source, find_adapter
from .constants import assignments, literal_of, override
from .registry import REGISTRY, resolve_agent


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
        """The name in `files` of the strategy, or of a whole agent's script or manifest."""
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
        named = {} if agent.lacks_entry else {agent.path.name: agent.path}
        files = read_files({**wrapper_files(agent), **agent_files(agent.folder), **named})
        dotenv = read_dotenv(agent.folder / DOTENV_FILE, warn)
    found = Contestant(name, agent.path, files, game, dotenv=dotenv, source_digests=_digests(files))
    if found.entry == MANIFEST_FILE:
        read_manifest(agent.path)
    else:
        parse_source(files[found.entry], agent.path)
    warn_of_unhosted_imports(agent, warn)
    for constant, value in (settings or {}).items():
        found = _with_setting(found, constant, value if isinstance(value, str) else repr(value), warn)
    if entry:
        return replace(found, repertoire=entry.repertoire, deterministic=entry.deterministic)
    return replace(found, repertoire=_declared_repertoire(found))


def as_contestant(agent: str | Path | Contestant) -> Contestant:
    return agent if isinstance(agent, Contestant) else find_contestant(agent)


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(source).hexdigest() for name, source in files.items()}


def _origin(contestant: Contestant, file_name: str) -> Path:
    return contestant.path if contestant.is_strategy else contestant.path.parent / file_name


def _with_setting(contestant: Contestant, name: str, text: str, warn: Warn) -> Contestant:
    """`name` is a constant, perhaps after the end of its module's name: LIMIT, search.LIMIT or fibres.search.LIMIT."""
    files, (qualifier, _, constant) = contestant.files, name.rpartition(".")

    def constants(file_name: str) -> Iterable[str]:
        return assignments(files[file_name], _origin(contestant, file_name))

    modules = {each: each.removesuffix(".py").replace("/", ".") for each in files if each.endswith(".py")}
    owners = [
        each
        for each, module in modules.items()
        if (not qualifier or f".{module}".endswith(f".{qualifier}"))
        and constant.encode() in files[each]
        and constant in constants(each)
    ]
    if not owners:
        strategies = [game.wrapper.strategy_name for game in GAMES.values() if game.wrapper.strategy_name in files]
        known = ", ".join(key for each in strategies for key in constants(each) if key.isupper()) or "none"
        raise KitError(f"{contestant.name} has no top-level constant {name}; its strategy's constants are: {known}")
    owner, *others = [each for each in owners if "/" not in each] or owners
    choices = " or ".join(f"{modules[each]}.{constant}" for each in sorted(owners))
    if others:
        raise KitError(f"several files of {contestant.name} set {name}; write {choices}")
    if len(owners) > 1 and not qualifier:
        warn(f"several files of {contestant.name} set {name}, and only {owner} is changed; to choose, write {choices}")
    changed = override(files[owner], _origin(contestant, owner), constant, text)
    return replace(contestant, files={**files, owner: changed}, settings={**contestant.settings, name: text})


def _declared_repertoire(contestant: Contestant) -> tuple[str, ...] | None:
    """The `REPERTOIRE` constant of the strategy file, or of a whole agent's entry script."""
    names = ENTRY_NAMES if contestant.entry == MANIFEST_FILE else [contestant.entry]
    name = next((each for each in names if each in contestant.files), None)
    node = assignments(contestant.files[name], _origin(contestant, name)).get("REPERTOIRE") if name else None
    if node is None:
        return None
    kinds = literal_of(node.value)
    games = [contestant.game] if contestant.game else GAMES.values()
    known = list(dict.fromkeys(kind for game in games for kind in game.kinds))
    if not isinstance(kinds, (tuple, list)) or not all(kind in known for kind in kinds):
        raise file_error(contestant.path, node.lineno, f"REPERTOIRE must be a list of some of {', '.join(known)}")
    return tuple(kinds)
