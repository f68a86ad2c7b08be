"""The cache of generated scenarios and finished runs, which comparisons share."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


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
