"""The files that belong to a scenario, and so may go when it is replaced."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path

from ....formats.folders import replacing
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


def replacing_scenario(folder: Path) -> AbstractContextManager[Path]:
    return replacing(folder, _SCENARIO_FILES.__contains__)
