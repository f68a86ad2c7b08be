"""The table of games, and finding the game of a scenario. The first game is the default."""

from __future__ import annotations

import atexit
import re
import shutil
import tempfile
from pathlib import Path, PureWindowsPath

from ..formats.errors import KitError, Warn, ignore
from ..interface.game import AnyGame, Scenario
from ..paths import KIT_ROOT, SCENARIOS_DIR, WORK_ROOT
from .fibres.game import FibreGame
from .seeds import ROUND_STEP, in_round
from .tiles.game import TileGame

GAMES: dict[str, AnyGame] = {game.name: game for game in (TileGame(), FibreGame())}
DEFAULT_GAME = next(iter(GAMES.values()))
DEFAULT_SCENARIO = DEFAULT_GAME.bundled_folder("dev-reference")


def game_at(folder: Path) -> AnyGame | None:
    return next((game for game in GAMES.values() if game.recognises(folder)), None)


def game_of(scenario: Scenario) -> AnyGame:
    return next(game for game in GAMES.values() if isinstance(scenario, game.scenario_type))


def find_scenario(name: str | Path, *, generate: bool = True) -> tuple[AnyGame, Path]:
    """The game and the folder that `name` means: a path, or else a fetched or bundled name.

    Without `generate`, a bundled scenario that is only made on first use is given by its bare name.
    """
    for folder in (Path(name), WORK_ROOT / "scenarios" / name, SCENARIOS_DIR / name, KIT_ROOT / name):
        if game := game_at(folder):
            return game, folder
    for game in GAMES.values():
        if str(name) in game.bundled:
            return game, game.bundled_folder(str(name)) if generate else Path(name)
    markers = " or ".join(game.marker for game in GAMES.values())
    bundled = ", ".join(each for game in GAMES.values() for each in game.bundled)
    raise KitError(f"{name} is not a scenario: give a folder that holds {markers}, or one of {bundled}")


def regenerate(lost_folder: str) -> Path | None:
    """A bundled scenario, or a suite's from a cache that has gone, by its folder's name. The latter is temporary."""
    name = PureWindowsPath(lost_folder).name  # it takes either kind of slash
    for game in GAMES.values():
        if name in game.bundled:
            return game.bundled_folder(name)
        for suite in filter(name.startswith, game.suites):
            seed = re.match(r"-(\d{1,12})-", name[len(suite) :])
            for usual in (*game.cases(suite, False), *game.cases(suite, True)):
                case = in_round(usual, int(seed[1]) // ROUND_STEP if seed else 0)
                if name.rpartition("-")[0] == case.name:  # a cache adds a digest
                    folder = Path(tempfile.mkdtemp(prefix="agent-observer-"), case.name)
                    atexit.register(shutil.rmtree, folder.parent, ignore_errors=True)
                    folder.mkdir()
                    case.generate(folder)
                    return folder
    return None


def open_scenario(name: str | Path, warn: Warn = ignore) -> Scenario:
    game, folder = find_scenario(name)
    scenario: Scenario = game.load(folder, warn)
    return scenario
