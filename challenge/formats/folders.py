"""Writing a folder whole or not at all, and without ever losing a user's other files."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Callable

from .errors import KitError

_DESKTOP_LITTER = (".DS_Store", "Thumbs.db")
LOCK_FILE = ".lock"


def _check_replaceable(folder: Path, belongs: Callable[[Path], bool]) -> None:
    """Refuse any folder that holds more than a scenario."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise KitError(f"{folder} is a file, not a scenario folder; choose another --out")
    if folder.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise KitError(f"{folder} is or holds the current folder, so it is not replaced; choose another --out")
    for path in folder.rglob("*"):
        inner = path.relative_to(folder)
        if not path.is_dir() and not belongs(inner) and path.name not in _DESKTOP_LITTER:
            raise KitError(f"{folder} holds {inner}, which is no part of a scenario; move it, or choose another --out")


@contextmanager
def replacing(folder: Path, belongs: Callable[[Path], bool]) -> Iterator[Path]:
    """An empty folder to fill. It takes the place of `folder` if the block ends without an error.

    `belongs` tells a scenario's files by their paths below it. A folder with any other file is not replaced.
    """
    _check_replaceable(folder, belongs)
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    workspace = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    new, old = workspace / "new", workspace / "old"
    try:
        new.mkdir()
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)
        shutil.rmtree(workspace)


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """An empty folder to fill, which then becomes `folder` at one stroke. Of two writers the first wins."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as workspace:
        draft = Path(workspace) / folder.name
        draft.mkdir()
        yield draft
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise


@contextmanager
def claiming(folder: Path) -> Iterator[None]:
    """Make an output folder, and keep other commands out of it. The system frees the lock however this one ends."""
    if folder.is_file():
        raise KitError(f"{folder} is a file; name a folder to write in")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOCK_FILE).open("ab") as file:
        try:
            _lock(file.fileno())
        except (BlockingIOError, PermissionError):
            raise KitError(f"another command is writing to {folder}; wait for it, or choose another --out") from None
        except OSError:
            pass  # some network drives have no locks
        try:
            yield
        finally:
            with suppress(OSError):  # Windows cannot remove an open file, and one that is left does no harm
                (folder / LOCK_FILE).unlink()


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
