"""The scenarios that a comparison plays: a game's suite, or folders."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...formats.errors import KitError
from ...games import DEFAULT_GAME, GAMES, find_scenario
from ...interface.game import AnyGame, Case

SUITE_GAMES = {name: game for game in GAMES.values() for name in game.suites}


class Selection(NamedTuple):
    game: AnyGame
    cases: Sequence[Case | Path]
    suite: str | None  # None for folders
    confirm: bool
    limit: int | None
    is_full: bool  # whether it is a whole suite


def select_cases(
    suite: str | Sequence[str | Path] | None, meant_for: AnyGame | None, confirm: bool, limit: int | None
) -> Selection:
    """With no suite, it is the default one of the game that the agent is meant for."""
    if limit is not None and limit < 1:
        raise KitError("the limit must be at least 1")
    suite = (meant_for or DEFAULT_GAME).default_suite if suite is None else suite
    if isinstance(suite, str) and suite in SUITE_GAMES:
        cases = SUITE_GAMES[suite].cases(suite, confirm)
        return Selection(SUITE_GAMES[suite], cases[:limit], suite, confirm, limit, len(cases[:limit]) == len(cases))
    game, folders = _find_folders(suite, confirm)
    return Selection(game, folders[:limit], None, confirm, limit, is_full=False)


def _find_folders(suite: str | Sequence[str | Path], confirm: bool) -> tuple[AnyGame, list[Path]]:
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
