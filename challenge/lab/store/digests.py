"""Digests of everything that can change a run's result."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path

from ...files import sha256_of
from ...games.tiles.scenario.columns import TABLES_DIR
from ...paths import PACKAGE_DIR
from ...run.agents import WRAPPER_FILES

# What reads a scenario, plays it and measures the run. Commands, pages and statistics are left out.
_ENGINE_PATTERNS = (
    *("sky.py", "tables.py", "timestamps.py", "scenario/*.py", "rules/*.py", "run/*.py"),
    *("lab/facts.py", "lab/repertoire.py", "lab/runs.py"),
)
_NOT_ENGINE = ("ledger.py", "progress.py", "replace.py")


def digest_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def digest_of_files(files: Iterable[Path], root: Path) -> str:
    """One SHA-256 of the files' contents and their names below `root`."""
    return digest_of({path.relative_to(root).as_posix(): sha256_of(path) for path in files})


def generator_digest() -> str:
    sources = [*PACKAGE_DIR.glob("scenario/generate/*.py"), PACKAGE_DIR / "scenario/windows.py", PACKAGE_DIR / "sky.py"]
    return digest_of_files(sources, PACKAGE_DIR)


def scenario_digest(folder: Path) -> str:
    return digest_of_files([*folder.glob("config/*.json"), *(folder / TABLES_DIR).glob("*.csv")], folder)


def engine_digest() -> str:
    """Python's minor version counts, since it can change a strategy's floats: `sum` did in 3.12."""
    sources = (path for each in _ENGINE_PATTERNS for path in PACKAGE_DIR.glob(each) if path.name not in _NOT_ENGINE)
    wrapper = {name: sha256_of(path) for name, path in WRAPPER_FILES.items()}
    return digest_of([digest_of_files(sources, PACKAGE_DIR), wrapper, sys.version_info[:2]])
