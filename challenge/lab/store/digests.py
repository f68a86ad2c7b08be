"""Digests of everything that can change a run's result."""

from __future__ import annotations

import sys
import uuid
from pathlib import Path

from ...agents.files import digests_of
from ...agents.record import Agent
from ...formats.digests import digest_of, digest_of_files, kit_digest
from ...interface.game import AnyGame


def scenario_digest(game: AnyGame, folder: Path) -> str:
    return digest_of_files(game.scenario_files(folder), folder)


def engine_digest() -> str:
    """Python's minor version counts, since it can change a strategy's floats: `sum` did in 3.12."""
    return digest_of([kit_digest(), sys.version_info[:2]])


def run_key(agent: Agent, scenario_sha256: str, pipe: bool) -> str:
    """Nothing tells what a function or an object depends on, so its key is always new."""
    if agent.is_live:
        return uuid.uuid4().hex
    source = [agent.source_digests, digests_of(agent.files), agent.entry, agent.dotenv]
    return digest_of([source, scenario_sha256, engine_digest(), pipe and agent.is_strategy])
