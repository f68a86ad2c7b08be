"""Digests that key what is cached."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from ..paths import PACKAGE_DIR
from .files import sha256_of


def digest_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def digest_of_files(files: Iterable[Path], root: Path) -> str:
    """One SHA-256 of the files' contents and their names below `root`."""
    return digest_of({path.relative_to(root).as_posix(): sha256_of(path) for path in files})


def kit_digest() -> str:
    """Of all the kit's source. An edit that changes no result costs a cache, but none that does is ever missed."""
    sources = {}
    for folder, _, names in os.walk(PACKAGE_DIR):  # a sweep asks for each run, and pathlib takes five times as long
        for path in (os.path.join(folder, name) for name in names if name.endswith(".py") and name[0] != "."):
            with open(path, "rb") as file:
                sources[path.removeprefix(str(PACKAGE_DIR))] = hashlib.sha256(file.read()).hexdigest()
    return digest_of(sources)
