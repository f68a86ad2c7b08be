"""Notes each source file that a process runs, so that the cache can tell when one has changed.

A piped agent gets this file as its `sitecustomize`, so it imports nothing of the kit.
"""

from __future__ import annotations

import os
import sys

NOTES_FILE = "imported"


def spy(notes_path: str) -> None:
    """For the rest of the process's life. The paths are parted by NUL bytes."""

    def note(event: str, arguments: tuple[object, ...]) -> None:
        if event == "exec" and os.path.isfile(path := getattr(arguments[0], "co_filename", "")):
            with open(notes_path, "ab") as notes:
                notes.write(os.fsencode(os.path.abspath(path)) + b"\0")

    sys.addaudithook(note)


if __name__ == "sitecustomize":
    spy(os.path.join(os.path.dirname(__file__), NOTES_FILE))
