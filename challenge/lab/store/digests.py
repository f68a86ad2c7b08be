"""Digests of everything that can change a run's result."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path

from ...formats.files import sha256_of
from ...interface.game import AnyGame
from ...paths import PACKAGE_DIR

# What reads a scenario, plays it and measures the run. Commands, pages and statistics are left out.
_ENGINE_SOURCES = (
    *("formats/*.py", "interface/*.py", "world/*.py"),
    *("run/*.py", "lab/playing/*.py"),
)
_NOT_ENGINE = ("progress.py", "stored.py")


def digest_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def digest_of_files(files: Iterable[Path], root: Path) -> str:
    """One SHA-256 of the files' contents and their names below `root`."""
    return digest_of({path.relative_to(root).as_posix(): sha256_of(path) for path in files})


def _sources_digest(patterns: Iterable[str]) -> str:
    sources = (path for pattern in patterns for path in PACKAGE_DIR.glob(pattern) if path.name not in _NOT_ENGINE)
    return digest_of_files(sources, PACKAGE_DIR)


def generator_digest(game: AnyGame) -> str:
    return _sources_digest(("world/*.py", *game.generator_sources))


def scenario_digest(game: AnyGame, folder: Path) -> str:
    return digest_of_files(game.scenario_files(folder), folder)


def engine_digest(game: AnyGame) -> str:
    """Python's minor version counts, since it can change a strategy's floats: `sum` did in 3.12."""
    return digest_of([_sources_digest((*_ENGINE_SOURCES, *game.engine_sources)), sys.version_info[:2]])


def wrapper_digest(game: AnyGame) -> str:
    return digest_of({name: sha256_of(path) for name, path in game.wrapper.files().items()})
