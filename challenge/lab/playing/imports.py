"""What an agent imported from beyond its own files and the installed libraries."""

from __future__ import annotations

import os
import shutil
import sysconfig
import time
from collections.abc import Iterable
from pathlib import Path

from ...agents.adapters import INSTALLED_FOLDERS
from ...agents.launch import Launch
from ...formats.files import sha256_of
from ...paths import PACKAGE_DIR
from . import import_spy


class ImportWatch:
    def __init__(self, folder: Path) -> None:
        """`folder` is a temporary one. Whatever the agent imports from there is a copy, and is not watched."""
        self.folder = folder.resolve()
        self._notes = self.folder / import_spy.NOTES_FILE
        self._notes.touch()
        self._started_at = time.time()

    def watch_here(self) -> None:
        """For the rest of this process's life."""
        import_spy.spy(str(self._notes))

    def watching(self, launch: Launch) -> Launch:
        shutil.copyfile(import_spy.__file__, self.folder / "sitecustomize.py")
        paths = filter(None, [str(self.folder), launch.environment.get("PYTHONPATH")])
        return launch._replace(environment={**launch.environment, "PYTHONPATH": os.pathsep.join(paths)})

    def digests(self, keyed: Iterable[Path]) -> dict[str, str]:
        """By path, but for the files that the key has already. One that changed during the run matches nothing."""
        unwatched = {self.folder, PACKAGE_DIR, Path(sysconfig.get_path("stdlib")).resolve()}
        paths = {Path(os.fsdecode(name)).resolve() for name in self._notes.read_bytes().split(b"\0") if name}
        return {
            str(path): sha256_of(path) if self._is_untouched(path) else ""
            for path in paths.difference(map(Path.resolve, keyed))
            if unwatched.isdisjoint(path.parents) and INSTALLED_FOLDERS.isdisjoint(path.parts)
        }

    def _is_untouched(self, path: Path) -> bool:
        return path.is_file() and not self._started_at < path.stat().st_mtime <= time.time()
