"""Digests of everything that can change a run's result."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ..paths import PACKAGE_DIR


def digest_of_files(files: Iterable[Path], root: Path) -> str:
    """One SHA-256 of the files' contents and their names below `root`."""
    digest = hashlib.sha256()
    for name, path in sorted((path.relative_to(root).as_posix(), path) for path in files):
        digest.update(name.encode() + b"\0" + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


@cache
def generator_digest() -> str:
    return digest_of_files([PACKAGE_DIR / "sky.py", *PACKAGE_DIR.glob("scenario/generate/*.py")], PACKAGE_DIR)
