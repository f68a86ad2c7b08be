"""From an agent to the command, folder and environment that start it."""

from __future__ import annotations

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..formats.errors import KitError
from ..run.model_log import MODEL_LOG_FILE, REPLAYED_LOG_FILE
from .contestants import with_source
from .environment import base_environment
from .files import write_files
from .record import ENTRY_NAMES, Agent

COPY_DIR = "website"  # below the scratch folder


class Launch(NamedTuple):
    command: tuple[str, ...]
    folder: Path
    environment: dict[str, str]
    dotenv: dict[str, str]  # it overrides the run's own variables too


def prepare_launch(agent: Agent, scratch: Path, python: str = sys.executable, inherit_env: bool = False) -> Launch:
    """An agent that is wrapped, or whose source has been read, runs from a copy; any other where it lies."""
    folder, environment = agent.folder, base_environment(scratch, inherit=inherit_env)
    python = os.path.abspath(found) if (found := shutil.which(python)) else python
    if agent.is_wrapped or agent.files:
        files, folder = with_source(agent).files, scratch / COPY_DIR
        shutil.rmtree(folder, ignore_errors=True)  # an earlier run's modules must not be importable
        write_files(files, folder)
    command = agent.command or (python, "-B", str(folder / (ENTRY_NAMES[0] if agent.is_wrapped else agent.entry)))
    if manifest := agent.manifest:
        program, *arguments = manifest["run"]
        command = (python if program in ("python3", "python") else program, *arguments)
        folder /= manifest.get("working_directory", ".")
        environment.update(manifest.get("environment", {}))
    return Launch(command, folder, environment, agent.dotenv)


def logging_to(folder: Path, launch: Launch, replayed_log: Path | None = None) -> Launch:
    """The launch, with the variables that put its model's log in `folder`, and may replay an earlier one.

    That one is copied first, since it may be the log that this run replaces.
    """
    log = folder.resolve() / MODEL_LOG_FILE
    dotenv = dict(launch.dotenv)
    if not replayed_log and (named := dotenv.get("MODEL_REPLAY") or launch.environment.get("MODEL_REPLAY")):
        replayed_log = launch.folder / named
    if replayed_log:
        source = replayed_log / MODEL_LOG_FILE if replayed_log.is_dir() else replayed_log
        if not source.is_file():
            raise KitError(f"there is no {source}; give the folder or the log of a run that used a model")
        dotenv["MODEL_REPLAY"] = str(log.with_name(REPLAYED_LOG_FILE))
        with suppress(shutil.SameFileError):
            shutil.copyfile(source, dotenv["MODEL_REPLAY"])
    log.unlink(missing_ok=True)
    return launch._replace(environment={**launch.environment, "MODEL_LOG": str(log)}, dotenv=dotenv)
