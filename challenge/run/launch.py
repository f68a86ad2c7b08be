"""From an agent to the command, folder and environment that start it."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from ..formats.errors import Warn, ignore
from ..interface.game import AnyGame
from .agent_files import DOTENV_FILE, agent_files, read_files, write_files
from .agents import ENTRY_NAMES, Agent, check_game, games_meant, wrapper_files
from .environment import base_environment, read_dotenv
from .manifest import MANIFEST_FILE, read_manifest
from .process import Launch


def prepare_launch(
    agent: Agent,
    game: AnyGame,
    scratch: Path,
    *,
    python: str = sys.executable,
    inherit_env: bool = False,
    warn: Warn = ignore,
) -> Launch:
    """A strategy is copied into its game's wrapper, under `scratch`; any other agent runs where it lies."""
    environment = base_environment(scratch, inherit=inherit_env)
    dotenv = {} if agent.is_strategy else read_dotenv(agent.folder / DOTENV_FILE, warn)
    python = os.path.abspath(found) if (found := shutil.which(python)) else python
    if agent.command:
        return Launch(agent.command, agent.folder, environment, dotenv)
    if agent.path.name == MANIFEST_FILE:
        manifest = read_manifest(agent.path)
        program, *arguments = manifest["run"]
        command = (python if program in ("python3", "python") else program, *arguments)
        folder = agent.folder / manifest.get("working_directory", ".")
        if manifest.get("build"):
            warn(f"the build steps of {agent.path} are not run here; run them yourself if the agent needs them")
        return Launch(command, folder, {**environment, **manifest.get("environment", {})}, dotenv)
    script = _wrap(agent, game, scratch / "website") if agent.is_strategy or agent.lacks_entry else agent.path
    return Launch((python, "-B", str(script)), script.parent, environment, dotenv)


def _wrap(agent: Agent, game: AnyGame, folder: Path) -> Path:
    meant = games_meant(agent)
    if game.name not in [each.name for each in meant]:
        check_game(agent.path if agent.is_strategy else agent.folder, meant[0], game)
    own = {game.wrapper.strategy_name: agent.path} if agent.is_strategy else agent_files(agent.folder)
    files = read_files({**wrapper_files(agent), **own})
    shutil.rmtree(folder, ignore_errors=True)  # an earlier run's modules must not be importable
    write_files(files, folder)
    return folder / ENTRY_NAMES[0]
