"""Reading JSON of a declared shape: a config file, or a file with one record on each line."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from pathlib import Path

from .errors import file_error
from .files import MIB, Json, read_json, read_text
from .shapes import Shape, ShapeError, check_shape, nesting_depth

MAX_CONFIG_BYTES = MIB  # the largest shipped config is 4 KiB
MAX_CONFIG_DEPTH = 32  # the shipped configs nest five deep


def read_config(path: Path, shape: Shape) -> Json:
    config = read_json(path, MAX_CONFIG_BYTES)
    if problem := _too_deep(config):
        raise file_error(path, None, problem)
    try:
        check_shape(config, shape)
    except ShapeError as error:
        raise file_error(path, _line_of(read_text(path), error.keys), str(error)) from None
    return config


def read_json_lines(path: Path, shape: Shape) -> Iterator[tuple[int, Json]]:
    """Each record's line number and content. Blank lines are skipped."""
    for line, text in enumerate(io.StringIO(read_text(path), newline=None), 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except json.JSONDecodeError as error:
            raise file_error(path, line, f"not valid JSON ({error.msg}); each line must hold one object") from None
        except (RecursionError, ValueError):
            raise file_error(path, line, "JSON nested too deeply, or with a number too long to read") from None
        if text.count("{") + text.count("[") > MAX_CONFIG_DEPTH and (problem := _too_deep(record)):
            raise file_error(path, line, problem)
        try:
            check_shape(record, shape)
        except ShapeError as error:
            raise file_error(path, line, str(error)) from None
        yield line, record


def _too_deep(content: object) -> str | None:
    is_too_deep = nesting_depth(content) > MAX_CONFIG_DEPTH
    return f"nested deeper than the limit of {MAX_CONFIG_DEPTH} levels" if is_too_deep else None


def _line_of(text: str, keys: tuple[str, ...]) -> int:
    """The line of the innermost of these nested keys that the text has."""
    offset = 0
    for key in keys:
        offset = max(offset, text.find(f'"{key}"', offset))
    return text.count("\n", 0, offset) + 1
