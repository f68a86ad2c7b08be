"""Which files of a folder are the agent's: what is uploaded, compared and checked."""

from __future__ import annotations

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ..formats.errors import KitError, file_error, quote
from ..formats.files import MIB, read_json
from ..formats.sources import imported_modules, parse_source
from ..games import game_at
from ..paths import CACHE_TAG, COMPARISON_FILE, RUN_FILE, TUNING_FILE

MAX_FILES, MAX_UNPACKED_BYTES = 10_000, 300 * MIB  # the platform's limits
DOTENV_FILE = ".env"

_LITTER = re.compile(
    r".*\.(pyc|pyo|zip)|\._.*|\.env\.(?!example$).*|experiments\.jsonl|Thumbs\.db|__pycache__|__MACOSX"
    r"|\.(DS_Store|git|venv|idea|vscode|(pytest|mypy|ruff|compare)_cache)"
)
_WORKING_FOLDERS = ("scratch", "venv", "run_output")
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")  # a script, and the binaries of Linux and macOS


def agent_files(folder: Path, *, with_env: bool = False, limited: bool = True) -> dict[str, Path]:
    """The agent's files by their sorted names below `folder`. Links to folders are listed, and not followed.

    Results, caches, scenarios and virtual environments are left out, unless the agent imports from that folder.
    """
    files: dict[str, Path] = {}
    doubtful: list[Path] = []
    folders, size = [folder], 0
    while folders:
        for path in _walk(folders.pop(), doubtful):
            if with_env or path.name != DOTENV_FILE:
                files[path.relative_to(folder).as_posix()] = path
                size += path.stat().st_size if path.is_file() else 0
                if limited:
                    _check_size(folder, len(files), size)
        if doubtful and not folders:
            imported = {f".{name}." for path in files.values() for name in _imports_of(path)}
            folders = [each for each in doubtful if _is_imported(each, imported)]
            doubtful = [each for each in doubtful if each not in folders]
    return dict(sorted(files.items()))


def _walk(folder: Path, doubtful: list[Path]) -> Iterator[Path]:
    for path in folder.iterdir():
        if _LITTER.fullmatch(path.name):
            continue
        if path.is_dir() and _is_working_folder(path):
            doubtful.append(path)
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path, doubtful)
        else:
            yield path


def _is_working_folder(folder: Path) -> bool:
    if folder.name in _WORKING_FOLDERS or any((folder / name).exists() for name in (CACHE_TAG, "pyvenv.cfg")):
        return True
    for name in (RUN_FILE, COMPARISON_FILE, TUNING_FILE):
        with suppress(KitError):
            if str(read_json(folder / name).get("schema_version")).startswith("agent-observer-"):
                return True
    return game_at(folder) is not None


def _is_imported(folder: Path, imported: set[str]) -> bool:
    """`imported` has a dot at both ends of each name. One must name a module of the folder, and not just a namesake."""
    if not any(f".{folder.name}." in name for name in imported):
        return False
    paths = (path.relative_to(folder.parent).with_suffix("") for path in folder.rglob("*.py"))
    modules = (".".join(path.parts).removesuffix(".__init__") for path in paths)
    return any(f".{module}." in name for module in modules for name in imported)


def _imports_of(path: Path) -> set[str]:
    with suppress(KitError):
        if path.suffix == ".py" and path.is_file():
            return imported_modules(parse_source(path.read_bytes(), path))
    return set()


def _check_size(source: Path, count: int, size: int) -> None:
    if count > MAX_FILES or size > MAX_UNPACKED_BYTES:
        raise KitError(
            f"{source} holds more than the platform's {MAX_FILES:,} files or {MAX_UNPACKED_BYTES // MIB} MiB; "
            "give the agent a folder of its own"
        )


def read_files(files: Mapping[str, Path]) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in files.items() if path.is_file()}


def digests_of(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(source).hexdigest() for name, source in files.items()}


def read_zip(path: Path) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _check_size(path, len(members), sum(member.file_size for member in members))
            for name in (member.filename for member in members):
                if re.search(r"^/|[\\:]", name) or ".." in PurePosixPath(name).parts:
                    raise file_error(path, None, f"the platform refuses a zip with a file named {quote(name)}")
            return {member.filename: archive.read(member) for member in members}
    except (zipfile.BadZipFile, RuntimeError, zlib.error) as error:
        raise file_error(path, None, f"cannot be unpacked ({error})") from None


def is_program(content: bytes) -> bool:
    return content.startswith(_PROGRAM_STARTS)


def file_mode(content: bytes) -> int:
    """By the content, so that it is the same on every system."""
    return 0o755 if is_program(content) else 0o644


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        (folder / name).chmod(file_mode(content))


def project_root(folder: Path) -> Path:
    """The folder itself or, as on the platform, the single outer folder that is all that it holds."""
    inside = [path for path in folder.iterdir() if not _LITTER.fullmatch(path.name)]
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else folder
