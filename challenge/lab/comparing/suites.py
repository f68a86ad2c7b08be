"""The scenarios that a comparison plays: a game's suite, or folders."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...formats.errors import KitError
from ...games import DEFAULT_GAME, GAMES, find_scenario
from ...games.seeds import extended
from ...interface.game import AnyGame, Case

SUITE_GAMES = {name: game for game in GAMES.values() for name in game.suites}
MAX_SEEDS = 10_000
WEATHERS_OF = "weathers of "
FIRST_WEATHER_SEED, WEATHER_CONFIRMATION_OFFSET = 1, 50_000


class Selection(NamedTuple):
    game: AnyGame
    cases: Sequence[Case | Path]
    suite: str | None  # a suite's name, or WEATHERS_OF and the cards' names; None for folders as they are
    confirm: bool
    limit: int | None
    is_full: bool  # whether it is a whole suite
    seeds: int | None


def select_cases(
    suite: str | Sequence[str | Path] | None,
    meant_for: AnyGame | None,
    confirm: bool,
    limit: int | None,
    seeds: int | None = None,
) -> Selection:
    """With no suite, it is the default one of the game that the agent is meant for.

    `seeds` is how many scenarios of a suite to play, or how many weathers of scenario folders, which take turns.
    """
    if limit is not None and limit < 1:
        raise KitError("the limit must be at least 1")
    if seeds is not None and not 1 <= seeds <= MAX_SEEDS:
        raise KitError(f"the number of seeds must be from 1 to {MAX_SEEDS:,}")
    suite = (meant_for or DEFAULT_GAME).default_suite if suite is None else suite
    if isinstance(suite, str) and suite in SUITE_GAMES:
        usual = SUITE_GAMES[suite].cases(suite, confirm)
        cases = extended(usual, seeds or len(usual))[:limit]
        return Selection(SUITE_GAMES[suite], cases, suite, confirm, limit, len(cases) >= len(usual), seeds)
    game, folders = _find_folders(suite)
    if seeds:
        first = FIRST_WEATHER_SEED + WEATHER_CONFIRMATION_OFFSET * confirm
        cases = [game.weather_case(folders[index % len(folders)], first + index) for index in range(seeds)[:limit]]
        return Selection(
            game, cases, WEATHERS_OF + ", ".join(each.name for each in folders), confirm, limit, False, seeds
        )
    if confirm:
        raise KitError("only a suite has confirmation seeds, or a card whose weather --seeds draws again")
    return Selection(game, folders[:limit], None, confirm, limit, False, None)


def _find_folders(suite: str | Sequence[str | Path]) -> tuple[AnyGame, list[Path]]:
    games: dict[Path, AnyGame] = {}  # a scenario named twice would narrow the interval for nothing
    for name in [suite] if isinstance(suite, (str, Path)) else suite:
        if name in SUITE_GAMES and not Path(name).exists():
            raise KitError(f"{name} is a suite, and a suite is compared alone; run one command for each")
        try:
            game, folder = find_scenario(name)
        except KitError as error:
            raise KitError(f"{error}; or name one suite of {', '.join(SUITE_GAMES)}") from None
        games[folder.resolve()] = game
    if not games:
        raise KitError("name a suite or some scenario folders")
    if len(set(games.values())) > 1:
        raise KitError("these scenarios are of different games, whose scores cannot be mixed; compare each alone")
    return game, list(games)
