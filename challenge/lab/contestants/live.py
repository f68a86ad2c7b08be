"""A function, an object or a class of the caller's own process as a strategy."""

from __future__ import annotations

from types import SimpleNamespace

from ...games import GAMES
from ...interface.game import AnyGame


def live_name(strategy: object) -> str:
    return str(getattr(strategy, "__name__", type(strategy).__name__))


def live_game(strategy: object) -> AnyGame | None:
    """The game whose hooks it has or is named after. None for any other function, which may play either."""
    for game in GAMES.values():
        if any(hasattr(strategy, hook) or hook == live_name(strategy) for hook in game.wrapper.hooks):
            return game
    if isinstance(strategy, type) or not callable(strategy):
        hooks = ", ".join(hook for game in GAMES.values() for hook in game.wrapper.hooks)
        raise TypeError(f"{strategy!r} is no agent: give an id, a path, a function, or an object with one of {hooks}")
    return None


def with_hooks(strategy: object, game: AnyGame) -> object:
    """What stands for the strategy's module in one run. A function is the hook of its name, or else the first."""
    hooks, name = game.wrapper.hooks, live_name(strategy)
    if isinstance(strategy, type):
        return strategy()
    if any(hasattr(strategy, hook) for hook in hooks):
        return strategy
    return SimpleNamespace(**{name if name in hooks else hooks[0]: strategy})
