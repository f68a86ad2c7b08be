"""Reading text and JSON with errors that name the place, and writing files whole or not at all."""

from __future__ import annotations

import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any, Callable

from .errors import file_error

Json = dict[str, Any]

MIB = 1 << 20
MAX_FILE_BYTES = 256 * MIB  # the platform's own limit for a file; 1,600 tiles need 20 MiB
_SCALARS = frozenset((str, int, float, bool, type(None)))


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
    """Write beside `path` and rename, so that a full disk or a kill leaves no half-written file."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        os.replace(partial, path)
    except OSError as error:
        raise file_error(path, None, f"cannot be written: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)


class Formatted:
    """A large value that `format_json` meets more than once, and so formats once."""

    def __init__(self, content: object) -> None:
        self.text = format_json(content)


def format_json(content: object) -> str:
    """JSON as the competition prints and stores it: the text of `json.dumps(content, indent=2, sort_keys=True)`."""
    return _indented(content, "\n") + "\n"


def _indented(value: Any, margin: str) -> str:
    """Before Python 3.13 `indent` turns json's fast encoder off. Here it writes each container's own level."""
    inner = margin + "  "
    if isinstance(value, Formatted):
        return value.text[:-1].replace("\n", margin)
    if not (value and isinstance(value, (dict, list, tuple))):
        return _flat_encoder(inner)(value)
    members = value.items() if isinstance(value, dict) else enumerate(value)
    nested = {key: each for key, each in members if type(each) not in _SCALARS and each != []}
    if not nested:
        text = _flat_encoder(inner)(value)
    elif isinstance(value, dict):  # write null for each nested value, and then put its text there
        lines = _flat_encoder(inner)({**value, **dict.fromkeys(nested)})[1:-1].split("," + inner)
        for index, key in enumerate(sorted(value)):
            if key in nested:
                lines[index] = lines[index].removesuffix("null") + _indented(nested[key], inner)
        text = "{" + f",{inner}".join(lines) + "}"
    else:
        text = "[" + f",{inner}".join([_indented(each, inner) for each in value]) + "]"
    return f"{text[0]}{inner}{text[1:-1]}{margin}{text[-1]}"


@cache
def _flat_encoder(margin: str) -> Callable[[Any], str]:
    return json.JSONEncoder(sort_keys=True, separators=("," + margin, ": "), check_circular=False).encode


def write_json(path: Path, content: object) -> None:
    write_text(path, format_json(content))


def sha256_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
