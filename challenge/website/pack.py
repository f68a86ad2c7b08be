"""Zipping an agent folder: the same bytes for the same files, and only once the zip is seen to run."""

from __future__ import annotations

import io
import os
import re
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import KitError, Warn, file_error
from ..files import MIB
from ..game import NATURAL_ENDINGS, AnyGame, Scenario
from ..games import DEFAULT_GAME, open_scenario
from ..run.agents import ENTRY_NAMES, find_agent
from ..run.environment import read_dotenv
from .check import FALLBACK_MARKER
from .imports import local_modules, missing_imports, parse_source
from .limits import MAX_UNPACKED_BYTES, MAX_UPLOAD_BYTES, MAX_ZIP_FILES
from .requirements import REQUIREMENTS_FILE, normal_name, provided_modules
from .trial import Trial, play_trial

LEFT_OUT_FOLDERS = (
    *("__pycache__", ".venv", "venv", ".git", ".pytest_cache", ".mypy_cache", ".ruff_cache"),
    *("scratch", "run_output", ".idea", ".vscode", "__MACOSX"),
)
_LEFT_OUT_FILE = re.compile(r".*\.(pyc|pyo|zip)|\.DS_Store|Thumbs\.db|\._.*|\.env\.(?!example$).*")
MAX_STORED_BYTES = 16 * MIB  # up to here nothing is compressed, since builds of zlib give different bytes
TRIAL_SECONDS = 60.0


class Package(NamedTuple):
    folder: Path
    entry: str
    names: list[str]  # sorted, relative to the folder, with forward slashes
    provided: set[str]  # the modules that requirements.txt provides
    content: bytes

    @property
    def dotenv_names(self) -> list[str]:
        return [name for name in self.names if name.rpartition("/")[2] == ".env"]


def build_package(folder: Path, warn: Warn, *, with_env: bool = True, allow_large: bool = False) -> Package:
    """Check the folder and zip it, in memory."""
    if not folder.is_dir():
        raise KitError(f"{folder} is not a folder; give --agent an agent's folder, which the init command can make")
    entry = next((name for name in ENTRY_NAMES if (folder / name).is_file()), None)
    if not entry:
        raise KitError(f"{folder} has no entry script at its top: one of {', '.join(ENTRY_NAMES)}")
    names = sorted(_list_files(folder, with_env))
    unpacked_bytes = sum((folder / name).stat().st_size for name in names)
    if not allow_large:
        _check_limit(folder, len(names), MAX_ZIP_FILES, "files")
        _check_limit(folder, unpacked_bytes, MAX_UNPACKED_BYTES, "bytes unpacked")
    provided = provided_modules(folder / REQUIREMENTS_FILE)
    _check_sources(folder, entry, names, provided, warn)
    if ".env" in names:
        read_dotenv(folder / ".env", warn)
    content = _zip(folder, names, compress=unpacked_bytes > MAX_STORED_BYTES)
    if not allow_large:
        _check_limit(folder, len(content), MAX_UPLOAD_BYTES, "bytes zipped")
    return Package(folder, entry, names, provided, content)


def _list_files(folder: Path, with_env: bool, prefix: str = "") -> Iterator[str]:
    for path in folder.iterdir():
        if path.is_dir() and path.name in LEFT_OUT_FOLDERS:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _list_files(path, with_env, f"{prefix}{path.name}/")
        elif not _LEFT_OUT_FILE.fullmatch(path.name) and (with_env or path.name != ".env"):
            if not path.is_file():
                raise file_error(path, None, "a zip cannot hold a link to a folder, a broken link or a special file")
            if not (prefix + path.name).isprintable() or re.search(r"\\|^.:", prefix + path.name):
                raise KitError(f"the platform cannot unpack a file named {prefix + path.name!a}; rename it")
            yield prefix + path.name


def _check_limit(folder: Path, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise KitError(
            f"{folder} has {amount:,} {unit}, and the platform takes {limit:,}; --allow-large packs it anyway"
        )


def _check_sources(folder: Path, entry: str, names: list[str], provided: set[str], warn: Warn) -> None:
    local, problems = local_modules(names), []
    for name in (name for name in names if name.endswith(".py")):
        try:
            tree = parse_source(folder / name)
        except KitError as error:
            if name == entry:
                raise
            warn(str(error))  # the trial tells whether the agent needs this file
            continue
        for needed in missing_imports(tree, local, provided, depth=name.count("/")):
            problems.append(f"\n  {folder / name}, line {needed.line}: {needed.module}")
    if problems:
        raise KitError(
            f"the platform could not import these; copy them into {folder}, or list their packages in "
            f"{REQUIREMENTS_FILE} (as `package  # import module` if the names differ):{''.join(problems)}"
        )
    if b"__main__" not in (folder / entry).read_bytes():
        warn(f"{folder / entry} has no __main__ block; the platform runs it as a script")


def _zip(folder: Path, names: list[str], *, compress: bool) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in names:
            member = zipfile.ZipInfo(name)  # dated 1980, whatever the file's own time
            member.create_system, member.external_attr = 3, 0o100644 << 16  # Unix, a plain file
            member.compress_type = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
            archive.writestr(member, (folder / name).read_bytes())
    return content.getvalue()


def try_package(package: Package, scenario: Scenario | None, python: str, warn: Warn) -> Trial | None:
    """Play the unpacked zip, by default for one night. None if that needs a package that `python` lacks."""
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as name:
        unpacked = Path(name) / "agent"
        zipfile.ZipFile(io.BytesIO(package.content)).extractall(unpacked)
        trial = play_trial(
            scenario or _trial_scenario(DEFAULT_GAME, Path(name) / "trial"),
            find_agent(unpacked),
            python=python,
            wallclock_seconds=None if scenario else TRIAL_SECONDS,
        )
    run = trial.run
    if not run.error and not run.fallbacks and trial.answers:
        if run.termination_reason not in NATURAL_ENDINGS:
            warn(f"the trial ran out of time after {trial.answers} decisions; the check command measures the pace")
        return trial
    for module in re.findall(r"No module named '([\w.]+)'", trial.log):
        if normal_name(module) in package.provided:
            warn(f"the zip is untried, since {module} is not installed; install {REQUIREMENTS_FILE}, or use --python")
            return None
    cause = run.error or (f"the strategy failed {run.fallbacks} times" if run.fallbacks else "the agent never answered")
    lines = [f"the unpacked zip failed its trial, so none is written: {cause}", *trial.log_tail(FALLBACK_MARKER)]
    raise KitError("\n  ".join(lines))


def _trial_scenario(game: AnyGame, folder: Path) -> Scenario:
    game.generate_trial(folder)
    return open_scenario(folder)


def check_destination(out: Path, folder: Path) -> None:
    if folder.resolve() in out.resolve().parents:
        raise KitError(f"{out} is inside {folder}; choose an --out outside the agent's folder")
    if out.exists() and not (out.is_file() and (out.suffix.lower() == ".zip" or zipfile.is_zipfile(out))):
        raise KitError(f"{out} exists and is not a zip, so it is not replaced; choose another --out")


def write_package(package: Package, out: Path) -> None:
    """Write beside `out` and rename, so that an earlier zip outlives a failure."""
    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_name(f".{out.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(package.content)
        os.replace(partial, out)
    finally:
        partial.unlink(missing_ok=True)
