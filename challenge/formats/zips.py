"""Reading a zip as if it were a folder. Nothing is unpacked, so no name in it can lead anywhere."""

from __future__ import annotations

import atexit
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple, cast

from .errors import file_error
from .files import MIB

MAX_ZIP_BYTES = 1024 * MIB  # packed or unpacked; a year's run on 100 fibres leaves 100 MiB
MAX_ZIP_ENTRIES = 10_000  # a run has seven files
MAX_ZIP_DEPTH = 8  # nothing is looked for below the third level
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError, OSError)

Parts = tuple[str, ...]


class _Contents(NamedTuple):
    archive: zipfile.ZipFile
    files: dict[Parts, zipfile.ZipInfo]
    folders: dict[Parts, set[str]]  # the names in each


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def as_folder(path: Path) -> Path:
    """A zip becomes something that the readers of files take for a folder. Any other path stays as it is."""
    if not is_zip(path):
        return path
    if path.stat().st_size > MAX_ZIP_BYTES:
        raise file_error(path, None, f"larger than the limit of {MAX_ZIP_BYTES // MIB:,} MiB")
    try:
        archive = zipfile.ZipFile(path)
    except _DAMAGE as error:
        raise file_error(path, None, f"not a whole zip ({error}); download it again") from None
    atexit.register(archive.close)
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES:
        raise file_error(path, None, f"has more entries than the limit of {MAX_ZIP_ENTRIES:,}")
    if sum(entry.file_size for entry in entries) > MAX_ZIP_BYTES:
        raise file_error(path, None, f"would unpack to more than the limit of {MAX_ZIP_BYTES // MIB:,} MiB")
    files = {_parts(entry.filename): entry for entry in entries if not entry.filename.endswith(("/", "\\"))}
    folders: dict[Parts, set[str]] = {(): set()}
    for parts in files:
        for depth, name in enumerate(parts[:MAX_ZIP_DEPTH]):
            folders.setdefault(parts[:depth], set()).add(name)
    return cast(Path, _Member(_Contents(archive, files, folders), ()))


def _parts(name: str) -> Parts:
    return tuple(part for part in name.replace("\\", "/").split("/") if part not in ("", ".", ".."))


def folders_in(folder: Path) -> list[Path]:
    """Those directly in it, by name, without what a Mac adds to a zip."""
    inner = (each for each in folder.iterdir() if each.is_dir() and not each.name.startswith((".", "__MACOSX")))
    return sorted(inner, key=lambda each: (len(each.name.partition("-")[0]), each.name))  # 2-b before 10-c


class _Member:
    """The part of `Path` that reading needs. `zipfile.Path` lacks `stat`, and differs between versions of Python."""

    def __init__(self, contents: _Contents, parts: Parts) -> None:
        self._zip, self._parts = contents, parts

    def __str__(self) -> str:
        return str(Path(str(self._zip.archive.filename), *self._parts))

    def __truediv__(self, name: str) -> _Member:
        return _Member(self._zip, (*self._parts, *_parts(name)))

    @property
    def name(self) -> str:
        return self._parts[-1] if self._parts else Path(str(self)).stem

    @property
    def parent(self) -> _Member:
        return _Member(self._zip, self._parts[:-1])

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix

    def with_name(self, name: str) -> _Member:
        return self.parent / name

    def is_file(self) -> bool:
        return self._parts in self._zip.files

    def is_dir(self) -> bool:
        return self._parts in self._zip.folders

    def exists(self) -> bool:
        return self.is_file() or self.is_dir()

    def iterdir(self) -> Iterator[_Member]:
        return (self / name for name in self._zip.folders[self._parts])

    def stat(self) -> SimpleNamespace:
        return SimpleNamespace(st_size=self._zip.files[self._parts].file_size)

    def read_bytes(self) -> bytes:
        entry = self._zip.files[self._parts]
        try:
            with self._zip.archive.open(entry) as file:
                return file.read(entry.file_size)  # and no more, whatever it really unpacks to
        except _DAMAGE as error:
            raise file_error(cast(Path, self), None, f"cannot be unpacked ({error}); download it again") from None
        except RuntimeError:
            raise file_error(cast(Path, self), None, "is encrypted; unpack the zip, and give its folder") from None

    def open(self, encoding: str, newline: str) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.read_bytes()), encoding, newline=newline)
