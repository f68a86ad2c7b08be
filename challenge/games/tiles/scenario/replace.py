"""Replacing a scenario folder without ever losing a user's other files, or leaving half a scenario."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ....errors import KitError
from . import columns
from .config import Configs, config_path
from .manifest import MANIFEST_FILE

_TABLE_FILES = [table.file_name for table in vars(columns).values() if isinstance(table, columns.Table)]
_SCENARIO_FILES = {
    MANIFEST_FILE,
    *(config_path(Path(), name) for name in Configs._fields),
    *(columns.TABLES_DIR / name for name in (*_TABLE_FILES, columns.WINDOWS_FILE)),
    *(
        columns.TABLES_DIR / f"{name}_metadata.json"
        for name in ("calendar", "catalog", "observation_request", "weather")
    ),
}
_DESKTOP_LITTER = (".DS_Store", "Thumbs.db")


def check_replaceable(folder: Path) -> None:
    """Refuse any folder that holds more than a scenario."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise KitError(f"{folder} is a file, not a scenario folder; choose another --out")
    if folder.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise KitError(f"{folder} is or holds the current folder, so it is not replaced; choose another --out")
    for path in folder.rglob("*"):
        inner = path.relative_to(folder)
        if not path.is_dir() and inner not in _SCENARIO_FILES and path.name not in _DESKTOP_LITTER:
            raise KitError(f"{folder} holds {inner}, which is no part of a scenario; move it, or choose another --out")


@contextmanager
def replacing_scenario(folder: Path) -> Iterator[Path]:
    """An empty folder to fill. It takes the place of `folder` if the block ends without an error."""
    check_replaceable(folder)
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
