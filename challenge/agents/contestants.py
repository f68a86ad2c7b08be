"""An agent whose source has been read: one side of a comparison, or one with overridden constants."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import replace

from ..formats.errors import KitError, Warn, file_error, ignore
from ..games import GAMES
from .constants import assignments, json_value, literal_of, override
from .files import agent_files, digests_of, read_files
from .finding import find_agent
from .record import ENTRY_NAMES, Agent

# Constants of our agent that the manual once offered to --set, each with what has become of it. Setting one only warns.
RETIRED_CONSTANTS = {
    "hours.WET_NIGHT_SHARE": "forecasts of rain gained nothing, and are no longer used",
    **dict.fromkeys(
        (
            "pace.LEAST_STEPS_TO_PLAN",
            "pace.STEPS_BESIDE_PLAN",
            "pace.PLAN_STEPS_PER_SKY_SECOND",
            "pace.PLAN_STEPS_PER_CARD",
        ),
        "an auction has replaced the standing plan, and pace.AUCTION_RATIO sets its work",
    ),
}


def find_contestant(name: object, settings: Mapping[str, object] | None = None, warn: Warn = ignore) -> Agent:
    """The agent that an id, a path, `module:Class` or an object means, with its constants overridden by `settings`."""
    agent = with_settings(with_source(find_agent(name, warn)), settings or {}, warn)
    return agent if agent.is_live or agent.repertoire else replace(agent, repertoire=_declared_repertoire(agent))


def with_source(agent: Agent) -> Agent:
    if agent.origins or agent.is_live:
        return agent
    if agent.command:
        raise KitError(f"{agent.name} is a command; --set, --debug, compare and tune need a file or a folder")
    own = {} if agent.is_strategy else agent_files(agent.folder)
    if agent.is_strategy or not agent.is_wrapped:
        own[agent.entry] = agent.path
    origins = {**agent.wrapper_files, **own}
    files = {**read_files(origins), **agent.files}
    digests = agent.source_digests or digests_of({agent.entry: files[agent.entry]} if agent.is_strategy else files)
    return replace(agent, files=files, origins=origins, source_digests=digests)


def with_settings(agent: Agent, settings: Mapping[str, object], warn: Warn = ignore) -> Agent:
    """A value that is text is read as on the command line."""
    names: dict[tuple[str, str], str] = {}
    for name, value in settings.items():
        agent, text = with_source(agent), value if isinstance(value, str) else repr(value)
        if is_retired(agent, name, warn):
            continue
        place = owner, constant = locate_constant(agent, name, warn)
        if names.setdefault(place, name) != name:
            warn(f"{names[place]} and {name} are the same constant; the last value, {text}, is used")
        changed = override(agent.files[owner], agent.origins[owner], constant, text)
        agent = replace(agent, files={**agent.files, owner: changed}, settings={**agent.settings, name: text})
    return agent


class _Retired(KitError):
    pass


def is_retired(agent: Agent, name: str, warn: Warn) -> bool:
    """If so it warns, by Python's own means where the caller shows no warnings."""
    try:
        locate_constant(agent, name)
    except _Retired as retired:
        (warnings.warn if warn is ignore else warn)(f"{retired}; the setting is ignored")
        return True
    return False


def constant_value(agent: Agent, name: str) -> object:
    """As JSON; the source text of what JSON cannot hold."""
    owner, constant = locate_constant(agent, name)
    return json_value(assignments(agent.files[owner], agent.origins[owner])[constant])


def locate_constant(agent: Agent, name: str, warn: Warn = ignore) -> tuple[str, str]:
    """The file and the constant that `name` means: it may be LIMIT, search.LIMIT or fibres.search.LIMIT."""
    if agent.imported or agent.is_live:
        raise KitError(f"{agent.name} runs in place; only a strategy file's or an agent's constants can be set")
    files, (qualifier, _, constant) = agent.files, name.rpartition(".")

    def constants(file_name: str) -> list[str]:
        return list(assignments(files[file_name], agent.origins[file_name]))

    modules = {each: each.removesuffix(".py").replace("/", ".") for each in files if each.endswith(".py")}
    meant = [each for each, module in modules.items() if not qualifier or _names_module(qualifier, module)]
    owners = [each for each in meant if constant.encode() in files[each] and constant in constants(each)]
    if agent.is_strategy and agent.entry in owners:  # its own comes before its wrapper's
        return agent.entry, constant
    if not owners:
        for retired, fate in RETIRED_CONSTANTS.items():
            if f".{name}".endswith(f".{retired}") or retired.endswith(f".{name}"):
                raise _Retired(f"{name} is retired: {fate}")
        strategies = [game.wrapper.strategy_name for game in agent.games]
        whose, listed = (f"{qualifier}.py's", meant) if qualifier and meant else ("its strategy's", strategies)
        known = ", ".join(key for each in listed if each in files for key in constants(each) if key.isupper())
        raise KitError(f"{agent.name} has no top-level constant {name}; {whose} constants are: {known or 'none'}")
    owner, *others = [each for each in owners if "/" not in each] or owners
    choices = " or ".join(f"{modules[each]}.{constant}" for each in sorted(owners))
    if others:
        raise KitError(f"several files of {agent.name} set {name}; write {choices}")
    if len(owners) > 1 and not qualifier:
        warn(f"several files of {agent.name} set {name}, and only {owner} is changed; to choose, write {choices}")
    return owner, constant


def _names_module(qualifier: str, module: str) -> bool:
    """Any of the module's folders may be left out."""
    (*wanted, wanted_name), (*folders, name) = qualifier.split("."), module.split(".")
    return wanted_name == name and wanted == [folder for folder in folders if folder in wanted]


def _declared_repertoire(agent: Agent) -> tuple[str, ...] | None:
    """The `REPERTOIRE` constant of the strategy file, or of a whole agent's entry script."""
    name = next((each for each in (ENTRY_NAMES if agent.manifest else [agent.entry]) if each in agent.files), None)
    node = assignments(agent.files[name], agent.origins[name]).get("REPERTOIRE") if name else None
    if node is None:
        return None
    kinds = literal_of(node.value)
    known = list(dict.fromkeys(kind for game in agent.games or GAMES.values() for kind in game.kinds))
    if not isinstance(kinds, (tuple, list)) or not all(kind in known for kind in kinds):
        raise file_error(agent.path, node.lineno, f"REPERTOIRE must be a list of some of {', '.join(known)}")
    return tuple(kinds)
