"""The scenarios that a comparison plays: a game's suite, or folders."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ...errors import KitError
from ...game import AnyGame, Case
from ...games import GAMES, find_scenario

SUITE_GAMES = {name: game for game in GAMES.values() for name in game.suites}


def find_cases(suite: str | Sequence[str | Path], confirm: bool) -> tuple[AnyGame, Sequence[Case | Path]]:
    if isinstance(suite, str) and suite in SUITE_GAMES:
        return SUITE_GAMES[suite], SUITE_GAMES[suite].cases(suite, confirm)
    games: dict[Path, AnyGame] = {}  # a scenario named twice would narrow the interval for nothing
    for name in [suite] if isinstance(suite, (str, Path)) else suite:
        if name in SUITE_GAMES and not Path(name).exists():
            raise KitError(f"{name} is a suite, and a suite is compared alone; run one command for each")
        try:
            game, folder = find_scenario(name)
        except KitError as error:
            raise KitError(f"{error}; or name one suite of {', '.join(SUITE_GAMES)}") from None
        games[folder.resolve()] = game
    if confirm or not games:
        raise KitError("only a suite has confirmation seeds" if confirm else "name a suite or some scenario folders")
    if len(set(games.values())) > 1:
        raise KitError("these scenarios are of different games, whose scores cannot be mixed; compare each alone")
    return game, list(games)
