"""Reading and overriding the constants at the top level of a source file, without running it."""

from __future__ import annotations

import ast
import codecs
import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from ..formats.errors import KitError, quote
from ..formats.sources import parse_source

_NOT_A_LITERAL = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


@lru_cache(maxsize=16)  # a search asks for the same file at every trial
def assignments(source: bytes, path: Path) -> Mapping[str, ast.Assign | ast.AnnAssign]:
    """Each name's last assignment at the top level."""
    found: dict[str, ast.Assign | ast.AnnAssign] = {}
    for node in parse_source(source, path).body:
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                names = target.elts if isinstance(target, ast.Tuple) else [target]
                found.update((name.id, node) for name in names if isinstance(name, ast.Name))
    return found


def top_level_names(source: bytes, path: Path) -> set[str]:
    """Those of its functions, and of what it assigns."""
    functions = (node.name for node in parse_source(source, path).body if isinstance(node, ast.FunctionDef))
    return {*functions, *assignments(source, path)}


def literal_of(expression: ast.expr | str | None) -> object:
    """The value of a literal; `...` for anything else."""
    try:
        return ast.literal_eval(expression or "...")
    except _NOT_A_LITERAL:
        return ...


def json_value(node: ast.Assign | ast.AnnAssign) -> object:
    """What is assigned; its source text if it is no literal, or none that JSON can hold."""
    assert node.value
    try:
        json.dumps(value := literal_of(node.value), allow_nan=False)
    except (TypeError, ValueError):
        return ast.unparse(node.value)
    return value


def override(source: bytes, path: Path, name: str, text: str) -> bytes:
    """`source` with `; name = value` after the constant's assignment: what derives from it follows, and lines stay."""
    node = assignments(source, path)[name]
    assert node.end_lineno
    lines = source.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    line, column = lines[node.end_lineno - 1], node.end_col_offset
    addition = f"; {name} = {_value_source(name, text.strip(), literal_of(node.value))}"
    lines[node.end_lineno - 1] = line[:column] + addition.encode("utf-8", "backslashreplace") + line[column:]
    return b"".join(lines)


def _value_source(name: str, text: str, present: object) -> str:
    value = literal_of(text)
    if isinstance(present, str):
        return ascii(value if isinstance(value, str) else text)  # a shell takes the quotes away
    if text.lower() in ("true", "false", "none"):
        return text.capitalize()
    if text.lower() in ("inf", "-inf"):
        return f"float({text!r})"
    if isinstance(present, (int, float)) and not isinstance(value, (int, float)):
        raise KitError(f"{name} is {present} in the file, and {quote(text)} is not of that kind; write it as 0.5 is")
    if value is ...:
        raise KitError(f"{name}={quote(text)} is not a Python literal, such as 0.5, True, 'text' or (1, 2)")
    return ast.unparse(ast.parse(text, mode="eval"))
