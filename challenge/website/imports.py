"""Finding the imports that would fail on the platform, without running the code."""

from __future__ import annotations

import ast
import sys
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..formats.sources import parse_source
from .limits import PYTHON_VERSION
from .requirements import normal_name
from .standard_library import STANDARD_MODULES

_IMPORT_FUNCTIONS = ("importlib.import_module", "import_module", "__import__")
_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


class Import(NamedTuple):
    line: int
    dotted_name: str
    level: int = 0  # the dots of a relative import

    @property
    def module(self) -> str:
        return "." * self.level + self.dotted_name.partition(".")[0]


def parse_for_platform(path: Path) -> ast.Module:
    return parse_source(path.read_bytes(), path, min(PYTHON_VERSION, sys.version_info[:2]))


def local_modules(names: Iterable[str]) -> set[str]:
    """The modules and packages among a zip's files. Any depth counts, since a script may extend sys.path."""
    paths = [path for path in map(PurePosixPath, names) if path.suffix in (".py", ".so")]
    return {part.partition(".")[0] for path in paths for part in path.parts}


def missing_imports(tree: ast.Module, local: Container[str], provided: Container[str], depth: int = 0) -> list[Import]:
    """What a file `depth` folders down imports that is not standard, `local`, or `provided` by a requirement."""

    def is_found(needed: Import) -> bool:
        if needed.level:
            return needed.level <= depth
        prefixes = accumulate(needed.dotted_name.split("."), "{}.{}".format)
        is_provided = any(normal_name(prefix) in provided for prefix in prefixes)
        return is_provided or needed.module in STANDARD_MODULES or needed.module in local

    missing = {(needed.line, needed.module): needed for needed in _needed_imports(tree) if not is_found(needed)}
    return sorted(missing.values())


def _needed_imports(tree: ast.Module) -> Iterator[Import]:
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            yield from (Import(node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield from (Import(node.lineno, prefix + alias.name, node.level) for alias in node.names)
        elif isinstance(node, ast.Call) and _dotted(node.func) in _IMPORT_FUNCTIONS and node.args:
            name = node.args[0]
            if isinstance(name, ast.Constant) and isinstance(name.value, str) and not name.value.startswith("."):
                yield Import(node.lineno, name.value)
        optional = set(_optional_statements(node))
        pending.extend(child for child in ast.iter_child_nodes(node) if child not in optional)


def _optional_statements(node: ast.AST) -> list[ast.stmt]:
    """The statements whose imports the code can do without."""
    if isinstance(node, ast.If) and _dotted(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING"):
        return node.body
    if isinstance(node, ast.Try) and any(map(_survives_failed_import, node.handlers)):
        return node.body
    return []


def _survives_failed_import(handler: ast.ExceptHandler) -> bool:
    catches = handler.type is None or any(_dotted(node) in _IMPORT_ERRORS for node in ast.walk(handler.type))
    return catches and not isinstance(handler.body[-1], ast.Raise)


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        return f"{node.value.id}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
