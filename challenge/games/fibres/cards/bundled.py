"""Where the bundled cards lie. Each is generated on first use, outside the kit, which may be read-only."""

from __future__ import annotations

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from ....formats.digests import digest_of, kit_digest
from ....formats.errors import KitError
from ....formats.seals import first_unspoiled, generate_sealed
from .designs import bundled_spec
from .generate.folder import generate_card


def bundled_folder(name: str) -> Path:
    spec = bundled_spec(name)
    key, failure = digest_of([spec, kit_digest()])[:12], ""
    for cache in _cache_folders():
        try:
            folder = first_unspoiled(cache / "cards" / f"{key}-{attempt}" / name for attempt in count(1))
            if not folder.exists():
                generate_sealed(folder, partial(generate_card, spec))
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
