"""Importing an agent's files into our own process, by their bare names, as they import each other in their folder."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Callable

from ..interface.game import Wrapper

StandIn = Callable[[Callable[[], ModuleType]], ModuleType]  # from a call that runs a file to what its importer gets


@lru_cache(maxsize=256)
def _compiled(source: bytes, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


class _Loader(SourceFileLoader):
    """Runs a source with its settings under its own file's name, so that tracebacks show the user's file."""

    def __init__(self, name: str, path: Path, source: bytes | None, stand_in: StandIn | None) -> None:
        super().__init__(name, str(path))
        self._source, self._stand_in = source, stand_in
        self.is_running = False

    def get_code(self, name: str) -> CodeType | None:
        return _compiled(self.get_data(self.path) if self._source is None else self._source, self.path)

    def exec_module(self, module: ModuleType) -> None:
        def run() -> ModuleType:
            self.is_running = True
            try:
                SourceFileLoader.exec_module(self, module)
            finally:
                self.is_running = False
            return module

        if self._stand_in:
            sys.modules[self.name] = self._stand_in(run)
        else:
            run()


class _Finder(dict[str, _Loader]):
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        """Not a file that is running: an adapter's own module may have the name of the strategy that imports it."""
        loader = self.get(name)
        return spec_from_file_location(name, loader.path, loader=loader) if loader and not loader.is_running else None


@contextmanager
def setting_aside(table: Any, names: list[str]) -> Iterator[None]:
    saved = {name: table.pop(name) for name in names if name in table}
    try:
        yield
    finally:
        for name in names:
            table.pop(name, None)
        table.update(saved)


@contextmanager
def importing(
    paths: Mapping[str, Path], sources: Mapping[str, bytes], stand_ins: Mapping[str, StandIn]
) -> Iterator[None]:
    """In this block the files import afresh. All three tables go by a file's name in the agent's folder."""
    finder: Any = _Finder()
    for name, path in paths.items():
        if name.endswith(".py"):
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            finder[module] = _Loader(module, path, sources.get(name), stand_ins.get(name))
    with setting_aside(sys.modules, list(finder)):
        sys.meta_path.insert(0, finder)
        try:
            yield
        finally:
            sys.meta_path[:] = [each for each in sys.meta_path if each is not finder]


def wrapper_imports(wrapper: Wrapper) -> AbstractContextManager[None]:
    """How the kit itself uses the code of agent/."""
    return importing(wrapper.files(), {}, {})
