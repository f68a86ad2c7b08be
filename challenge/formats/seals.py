"""Telling whether a cached folder is still as it was written."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Callable

from .errors import KitError
from .files import Json, read_json, sha256_of, write_json
from .folders import publishing


def seal_of(folder: Path) -> Json:
    """Each file's digest, by its name below the folder."""
    return {path.relative_to(folder).as_posix(): sha256_of(path) for path in folder.rglob("*") if path.is_file()}


def matches_seal(folder: Path, seal: Json) -> bool:
    return all((folder / name).is_file() and sha256_of(folder / name) == digest for name, digest in seal.items())


def generate_sealed(folder: Path, generate: Callable[[Path], object]) -> None:
    """Publish what `generate` writes, with its seal beside it. Any writer of this folder must write the same."""
    with publishing(folder) as draft:
        generate(draft)
        write_json(_seal_path(folder), seal_of(draft))


def first_unspoiled(folders: Iterable[Path]) -> Path:
    """The first that is as `generate_sealed` left it, or is still free. An edited one is passed over, and so kept."""
    for folder in folders:
        with suppress(KitError):
            if not folder.exists() or matches_seal(folder, read_json(_seal_path(folder))):
                break
    return folder


def _seal_path(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.sha256.json")
