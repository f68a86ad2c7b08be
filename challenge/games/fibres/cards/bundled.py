"""Where the bundled cards lie. Each is generated on first use, outside the kit, which may be read-only."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ....formats.errors import KitError
from ....formats.folders import publishing
from .designs import bundled_spec
from .generate.folder import generate_card
from .layout import EVERY_CARDS_FILES, LOGS_FILE, STRESS_FILE, TROUBLES_FILE


def bundled_folder(name: str) -> Path:
    spec = bundled_spec(name)
    version = hashlib.sha256(json.dumps(spec).encode()).hexdigest()[:12]
    files = [
        *EVERY_CARDS_FILES,
        *[STRESS_FILE] * spec.card["stress"],
        *[TROUBLES_FILE, LOGS_FILE] * ("station" in spec.card),
    ]
    failure = ""
    for cache in _cache_folders():
        folder = cache / "cards" / version / name
        try:
            if folder.exists() and not all((folder / each).is_file() for each in files):
                shutil.rmtree(folder)  # a cleaner has taken some of it
            if not folder.exists():
                with publishing(folder) as draft:
                    generate_card(spec, draft)
            return folder
        except OSError as error:
            failure = f"{cache}: {error.strerror}"
    raise KitError(f"the card {name} cannot be written ({failure}); set XDG_CACHE_HOME to a folder that you can write")


def _cache_folders() -> Iterator[Path]:
    """The user's own cache, and then, for a user with no home to write in, the temporary folder."""
    root = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    if os.path.isabs(root):
        yield Path(root, "agent-observer")
    yield Path(tempfile.gettempdir(), "agent-observer" if sys.platform == "win32" else f"agent-observer-{os.getuid()}")
