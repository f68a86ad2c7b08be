"""Strategy ids. An id never changes its behaviour: a revision gets a new one."""

from __future__ import annotations

import os
from pathlib import Path

from ...formats.errors import KitError
from ...games import GAMES
from ...run.agents import Agent, command_agent, find_agent, is_command

REGISTRY = {name: baseline for game in GAMES.values() for name, baseline in game.baselines.items()}


def resolve_agent(name: str) -> Agent:
    """The agent that a strategy id or a path means."""
    if name in REGISTRY:
        return find_agent(REGISTRY[name].path)
    if not Path(name).exists():
        raise KitError(
            f"there is no agent {name}; give a script, a folder, a strategy file or one of {', '.join(REGISTRY)}"
        )
    return find_agent(Path(name))


def address_of(name: str) -> str:
    """What means the same agent from any folder."""
    return name if name in REGISTRY else os.path.abspath(name)


def resolve_agent_or_command(name: str, cwd: Path | None) -> Agent:
    """Also a command, which it always is if it comes with a folder to run in."""
    return command_agent(name, cwd or Path()) if cwd or is_command(name) else resolve_agent(name)
