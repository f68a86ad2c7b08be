"""Reading Python source without running it."""

from __future__ import annotations

import ast
import warnings
from pathlib import Path

from .errors import file_error


def parse_source(source: bytes, path: Path, version: tuple[int, int] | None = None) -> ast.Module:
    """`version` is the newest Python whose syntax is allowed."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source, str(path), feature_version=version)
    except SyntaxError as error:
        raise file_error(path, error.lineno, f"not valid Python: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise file_error(path, None, "cannot be read as Python; save it as UTF-8, and nest it less deeply") from None


def imported_modules(tree: ast.Module) -> set[str]:
    """The dotted names in its import statements. Those of a relative import start with a dot."""
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.update(f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names)
    return names
