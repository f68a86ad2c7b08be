"""The record of an agent, in whichever form it came."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from ..formats.errors import KitError, file_error
from ..formats.files import Json
from ..games import GAMES
from ..interface.game import AnyGame
from .manifest import platform_objection

ENTRY_NAMES = ("minimal_agent.py", "agent.py", "main.py")  # the first is ours, and so that of every wrapper


@dataclass(frozen=True)
class Agent:
    """It runs where it lies until its `files` have been read. From then on no edit can mix two versions in a result."""

    name: str  # as the user gave it
    path: Path  # a manifest, an entry script or a bare strategy file; or the folder in which `command` runs
    address: str = ""  # what `find_agent` takes for it, from any folder
    game_names: tuple[str, ...] = ()  # those that it is or holds a strategy for; a whole agent may play others too
    is_strategy: bool = False
    is_wrapped: bool = False  # a strategy, or a folder with no entry script: a game's wrapper completes it
    command: tuple[str, ...] = ()
    manifest: Json | None = None
    dotenv: dict[str, str] = field(default_factory=dict, repr=False)  # may hold keys: never written anywhere
    live: object = None  # a function, an object or a class, in place of a strategy file
    imported: dict[Path, bytes] = field(default_factory=dict, repr=False)  # an adapter's files, which run in place
    repertoire: tuple[str, ...] | None = None
    deterministic: bool | None = None  # None is not known
    files: dict[str, bytes] = field(default_factory=dict, repr=False)  # by name in its folder, with the wrapper's
    origins: dict[str, Path] = field(default_factory=dict, repr=False)  # where each of `files` was read
    source_digests: dict[str, str] = field(default_factory=dict, repr=False)  # of the files before any setting
    settings: dict[str, str] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.path if self.command else self.path.parent

    @property
    def is_live(self) -> bool:
        return self.live is not None

    @property
    def games(self) -> list[AnyGame]:
        return [GAMES[name] for name in self.game_names]

    @property
    def meant_for(self) -> AnyGame | None:
        """The one game that it can play, if that is known."""
        is_bound = self.is_wrapped or self.deterministic is not None  # only an id says the latter
        return self.games[0] if is_bound and len(self.games) == 1 else None

    @property
    def entry(self) -> str:
        """The name in `files` of the strategy, or of a whole agent's script or manifest."""
        return self.games[0].wrapper.strategy_name if self.is_strategy else self.path.name

    @property
    def wrapper_files(self) -> dict[str, Path]:
        games = reversed(self.games) if self.is_wrapped else ()
        return {name: path for game in games for name, path in game.wrapper.files().items()}

    @property
    def label(self) -> str:
        return " ".join([self.name, *(f"{name}={value}" for name, value in self.settings.items())])

    @property
    def record(self) -> Json:
        """What a run's run.json keeps, so that the agent can be asked again."""
        return {"address": self.address, "settings": self.settings}

    def check_manifest(self) -> None:
        if self.manifest and (objection := platform_objection(self.manifest)):
            raise file_error(self.path, None, objection)

    def check_plays(self, game: AnyGame) -> None:
        if (meant := self.meant_for) and meant.name != game.name:
            raise KitError(
                f"{self.name} is a strategy for {meant.name}, and this scenario is one of {game.name}, where a strategy"
                f" defines {' or '.join(game.wrapper.hooks)}; choose a scenario such as {meant.check_scenario}"
            )
