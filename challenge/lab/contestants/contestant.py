"""One side of a comparison. Its source is read once, so that editing a file cannot mix two versions in one result."""

from __future__ import annotations

import hashlib
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...formats.errors import KitError, Warn, file_error, ignore
from ...formats.files import Json
from ...formats.sources import parse_source
from ...games import GAMES
from ...interface.game import AnyGame
from ...run.agent_files import DOTENV_FILE, agent_files, read_files
from ...run.agents import ENTRY_NAMES, strategy_game, warn_of_unhosted_imports, wrapper_files
from ...run.environment import read_dotenv
from ...run.manifest import MANIFEST_FILE, read_manifest
from ..store.digests import digest_of
from .adapters import adapter_game, adapter_source, find_adapter
from .constants import assignments, json_value, literal_of, override
from .live import live_game, live_name
from .registry import REGISTRY, address_of, resolve_agent


@dataclass(frozen=True)
class Contestant:
    name: str  # as the user gave it
    path: Path  # where the entry script or the strategy came from
    files: dict[str, bytes] = field(repr=False)  # by name below the agent's folder; a strategy is one file
    game: AnyGame | None  # the one that a bare strategy is for; None for a whole agent, or a function for either
    settings: dict[str, str] = field(default_factory=dict)
    repertoire: tuple[str, ...] | None = None
    deterministic: bool | None = None  # None is not known
    dotenv: dict[str, str] = field(default_factory=dict, repr=False)  # may hold keys: never written anywhere
    imported: dict[Path, bytes] = field(default_factory=dict, repr=False)  # an adapter's files, which run in place
    source_digests: dict[str, str] = field(default_factory=dict)  # of the files before any setting
    live: object = None  # a function, an object or a class, in place of the files
    address: str = ""  # what `find_contestant` takes for it, from any folder

    @property
    def is_live(self) -> bool:
        return self.live is not None

    @property
    def is_strategy(self) -> bool:
        return self.game is not None or self.is_live

    @property
    def meant_for(self) -> AnyGame | None:
        """The one game that it can play, if that is known."""
        return self.game or next((game for game in GAMES.values() if self.address in game.baselines), None)

    @property
    def entry(self) -> str:
        """The name in `files` of the strategy, or of a whole agent's script or manifest."""
        return self.game.wrapper.strategy_name if self.game else self.path.name

    @property
    def label(self) -> str:
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.settings.items())])

    @property
    def record(self) -> Json:
        """What a run's run.json keeps, so that the agent can be asked again."""
        return {"address": self.address, "settings": self.settings}

    @property
    def digest(self) -> str:
        """Nothing tells what a function or an object depends on, so its digest is always new."""
        if self.is_live:
            return uuid.uuid4().hex
        return digest_of([self.source_digests, _digests(self.files), self.entry, self.dotenv])

    def check_unchanged(self) -> None:
        for path, source in self.imported.items():
            if path.read_bytes() != source:
                raise file_error(path, None, "changed during the comparison; run the command again")


def find_contestant(name: str | Path, settings: Mapping[str, object] | None = None, warn: Warn = ignore) -> Contestant:
    """The contestant that an id, a path or `module:Class` means, with its constants overridden by `settings`."""
    name = str(name)
    if adapter := find_adapter(name):
        its_game = adapter_game(adapter)
        files = {its_game.wrapper.strategy_name: adapter_source(adapter, its_game.wrapper.hooks)}
        digests = _digests({path.relative_to(adapter.root).as_posix(): each for path, each in adapter.files.items()})
        found = Contestant(name, Path(f"<{name}>"), files, its_game, imported=adapter.files, source_digests=digests)
        return with_settings(replace(found, address=adapter.address or name), settings or {})

    agent, entry = resolve_agent(name), REGISTRY.get(name)
    if game := strategy_game(agent.path):
        files, dotenv = {game.wrapper.strategy_name: agent.path.read_bytes()}, {}
    else:
        named = {} if agent.lacks_entry else {agent.path.name: agent.path}
        files = read_files({**wrapper_files(agent), **agent_files(agent.folder), **named})
        dotenv = read_dotenv(agent.folder / DOTENV_FILE, warn)
    found = Contestant(
        name, agent.path, files, game, dotenv=dotenv, source_digests=_digests(files), address=address_of(name)
    )
    if found.entry == MANIFEST_FILE:
        read_manifest(agent.path)
    else:
        parse_source(files[found.entry], agent.path)
    warn_of_unhosted_imports(agent, warn)
    found = with_settings(found, settings or {}, warn)
    if entry:
        return replace(found, repertoire=entry.repertoire, deterministic=entry.deterministic)
    return replace(found, repertoire=_declared_repertoire(found))


def as_contestant(agent: object) -> Contestant:
    """From a name, a path, a function, an object or a class."""
    if isinstance(agent, Contestant):
        return agent
    if isinstance(agent, (str, Path)):
        return find_contestant(agent)
    name = live_name(agent)
    return Contestant(name, Path(f"<{name}>"), {}, live_game(agent), live=agent)


def with_settings(contestant: Contestant, settings: Mapping[str, object], warn: Warn = ignore) -> Contestant:
    """A value that is text is read as on the command line."""
    names: dict[tuple[str, str], str] = {}
    for name, value in settings.items():
        text = value if isinstance(value, str) else repr(value)
        place = owner, constant = locate_constant(contestant, name, warn)
        if names.setdefault(place, name) != name:
            warn(f"{names[place]} and {name} are the same constant; the last value, {text}, is used")
        changed = override(contestant.files[owner], origin_of(contestant, owner), constant, text)
        files, texts = {**contestant.files, owner: changed}, {**contestant.settings, name: text}
        contestant = replace(contestant, files=files, settings=texts)
    return contestant


def constant_value(contestant: Contestant, name: str) -> object:
    """As JSON; the source text of what JSON cannot hold."""
    owner, constant = locate_constant(contestant, name)
    return json_value(assignments(contestant.files[owner], origin_of(contestant, owner))[constant])


def _digests(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(source).hexdigest() for name, source in files.items()}


def origin_of(contestant: Contestant, file_name: str) -> Path:
    return contestant.path if contestant.is_strategy else contestant.path.parent / file_name


def locate_constant(contestant: Contestant, name: str, warn: Warn = ignore) -> tuple[str, str]:
    """The file and the constant that `name` means: it may be LIMIT, search.LIMIT or fibres.search.LIMIT."""
    if contestant.imported or contestant.is_live:
        raise KitError(f"{contestant.name} runs in place; only a strategy file's or an agent's constants can be set")
    files, (qualifier, _, constant) = contestant.files, name.rpartition(".")

    def constants(file_name: str) -> Iterable[str]:
        return assignments(files[file_name], origin_of(contestant, file_name))

    modules = {each: each.removesuffix(".py").replace("/", ".") for each in files if each.endswith(".py")}
    meant = [each for each, module in modules.items() if not qualifier or _names_module(qualifier, module)]
    owners = [each for each in meant if constant.encode() in files[each] and constant in constants(each)]
    if not owners:
        strategies = [game.wrapper.strategy_name for game in GAMES.values() if game.wrapper.strategy_name in files]
        whose, listed = (f"{qualifier}.py's", meant) if qualifier and meant else ("its strategy's", strategies)
        known = ", ".join(key for each in listed for key in constants(each) if key.isupper()) or "none"
        raise KitError(f"{contestant.name} has no top-level constant {name}; {whose} constants are: {known}")
    owner, *others = [each for each in owners if "/" not in each] or owners
    choices = " or ".join(f"{modules[each]}.{constant}" for each in sorted(owners))
    if others:
        raise KitError(f"several files of {contestant.name} set {name}; write {choices}")
    if len(owners) > 1 and not qualifier:
        warn(f"several files of {contestant.name} set {name}, and only {owner} is changed; to choose, write {choices}")
    return owner, constant


def _names_module(qualifier: str, module: str) -> bool:
    """Any of the module's folders may be left out."""
    (*wanted, wanted_name), (*folders, name) = qualifier.split("."), module.split(".")
    return wanted_name == name and wanted == [folder for folder in folders if folder in wanted]


def _declared_repertoire(contestant: Contestant) -> tuple[str, ...] | None:
    """The `REPERTOIRE` constant of the strategy file, or of a whole agent's entry script."""
    names = ENTRY_NAMES if contestant.entry == MANIFEST_FILE else [contestant.entry]
    name = next((each for each in names if each in contestant.files), None)
    node = assignments(contestant.files[name], origin_of(contestant, name)).get("REPERTOIRE") if name else None
    if node is None:
        return None
    kinds = literal_of(node.value)
    games = [contestant.game] if contestant.game else GAMES.values()
    known = list(dict.fromkeys(kind for game in games for kind in game.kinds))
    if not isinstance(kinds, (tuple, list)) or not all(kind in known for kind in kinds):
        raise file_error(contestant.path, node.lineno, f"REPERTOIRE must be a list of some of {', '.join(known)}")
    return tuple(kinds)
