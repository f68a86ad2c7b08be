"""The cache of generated scenarios and finished runs, which comparisons share."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...files import write_text

DEFAULT_CACHE = Path(".compare_cache")
CACHE_TAG = "CACHEDIR.TAG"  # the convention by which backup tools, and we, know a cache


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


class Store(NamedTuple):
    root: Path

    @property
    def scenarios(self) -> Path:
        return self.root / "scenarios"

    def run_folder(self, key: str) -> Path:
        return self.root / "runs" / key[:32]


def open_store(root: Path) -> Store:
    root.mkdir(parents=True, exist_ok=True)
    if not any(root.iterdir()):
        write_text(root / CACHE_TAG, "Signature: 8a477f597d28d172789f06886806bc55\n")
        write_text(root / ".gitignore", "*\n")
    return Store(root.resolve())
