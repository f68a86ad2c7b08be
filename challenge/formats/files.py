"""Reading text and JSON with errors that name the place, and writing files whole or not at all."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .errors import file_error

Json = dict[str, Any]

MIB = 1 << 20
MAX_FILE_BYTES = 256 * MIB  # the platform's own limit for a file; 1,600 tiles need 20 MiB


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES, errors: str = "strict") -> str:
    """A UTF-8 file's text, without a byte order mark."""
    if not path.is_file():
        raise file_error(path, None, "no such file; check the path")
    if path.stat().st_size > max_bytes:
        raise file_error(path, None, f"larger than the limit of {max_bytes // MIB} MiB")
    try:
        text = path.read_bytes().decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise file_error(path, line, "not UTF-8 text; save it with the UTF-8 encoding") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise file_error(path, line, "holds a NUL byte, as UTF-16 does; save it with the UTF-8 encoding")
    return text


def read_json(path: Path, max_bytes: int = MAX_FILE_BYTES) -> Json:
    """The JSON object in a file."""
    try:
        content = json.loads(read_text(path, max_bytes))
    except json.JSONDecodeError as error:
        raise file_error(path, error.lineno, f"not valid JSON ({error.msg}); correct that line") from None
    except (RecursionError, ValueError):
        raise file_error(path, None, "JSON nested too deeply, or with a number too long to read") from None
    if not isinstance(content, dict):
        raise file_error(path, 1, "must hold one JSON object, in { }")
    return content


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8"))


def write_bytes(path: Path, content: bytes) -> None:
    write_chunks(path, [content])


def write_chunks(path: Path, chunks: Iterable[bytes]) -> None:
    """Write beside `path` and rename, so that a full disk or a kill leaves no half-written file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        os.replace(partial, path)
    except OSError as error:
        raise file_error(path, None, f"cannot be written: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


def format_json(content: object) -> str:
    """JSON as the competition prints and stores it."""
    return json.dumps(content, indent=2, sort_keys=True, check_circular=False) + "\n"


def write_json(path: Path, content: object) -> None:
    write_text(path, format_json(content))


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
