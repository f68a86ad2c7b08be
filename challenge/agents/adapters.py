"""`module:Class` adapters. Each becomes a few lines of strategy file, so it is hosted like any other."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import NamedTuple

from ..formats.errors import KitError, file_error
from ..formats.sources import imported_modules, parse_source
from ..paths import PACKAGE_DIR

_ADAPTER = re.compile(r"(?P<module>.+\.py|\w+(\.\w+)*):(?P<name>\w+)")
INSTALLED_FOLDERS = {"site-packages", "dist-packages"}


class Adapter(NamedTuple):
    root: Path  # the folder that it is imported from
    module: str
    class_name: str
    files: dict[Path, bytes]  # its module, and what that imports from the same folder

    @property
    def address(self) -> str:
        """Its name from any folder; empty for one that is part of a package."""
        path = self.root / f"{self.module}.py"
        return f"{path}:{self.class_name}" if path in self.files else ""

    def strategy_source(self, hooks: tuple[str, ...]) -> bytes:
        return f"""import importlib, sys
if {str(self.root)!a} not in sys.path:
    sys.path.insert(0, {str(self.root)!a})
this = sys.modules.pop(__name__)  # the adapter's module may have this one's name
try:
    strategy = getattr(importlib.import_module({self.module!a}), {self.class_name!a})()
finally:
    sys.modules[__name__] = this
globals().update((hook, getattr(strategy, hook)) for hook in {hooks!a} if hasattr(strategy, hook))
""".encode()


def find_adapter(name: str) -> Adapter | None:
    """None when `name` does not have an adapter's form."""
    match = _ADAPTER.fullmatch(name)
    if not match or Path(name).exists():
        return None
    module, roots = match["module"], [Path.cwd(), *map(Path, sys.path)]
    if module.endswith(".py"):
        module, roots = Path(module).stem, [Path(module).parent]
    inner = Path(*module.split("."))
    for root in map(Path.resolve, roots):
        for path in (root / inner / "__init__.py", root / f"{inner}.py"):
            if path.is_file():
                files = _local_sources(root, inner.parts[0])
                if not re.search(rb"\b%s\b|import \*" % match["name"].encode(), path.read_bytes()):
                    raise file_error(path, None, f"has no class {match['name']}")
                return Adapter(root, module, match["name"], files)
    raise KitError(f"there is no module {match['module']} here or on PYTHONPATH; write module:Class or file.py:Class")


def _local_sources(root: Path, top_name: str) -> dict[Path, bytes]:
    files: dict[Path, bytes] = {}
    names, seen = [top_name], set()
    while names:
        name = names.pop()
        if name in seen or root / name == PACKAGE_DIR:
            continue
        seen.add(name)
        for path in filter(Path.is_file, [root / f"{name}.py", *(root / name).rglob("*.py")]):
            files[path] = path.read_bytes()
            if not INSTALLED_FOLDERS & set(root.parts):  # there the neighbours are other libraries
                names += {each.partition(".")[0] for each in imported_modules(parse_source(files[path], path))} - {""}
    return files
