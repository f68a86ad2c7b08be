"""Zipping an agent folder: the same bytes for the same files, and only once the zip is seen to run."""

from __future__ import annotations

import io
import re
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..agents.environment import read_dotenv
from ..agents.files import DOTENV_FILE, agent_files, file_mode, read_files, write_files
from ..agents.finding import find_agent
from ..agents.manifest import MANIFEST_FILE, python_manifest
from ..agents.record import ENTRY_NAMES
from ..formats.errors import KitError, Warn, file_error
from ..formats.files import MIB, Json, format_json
from ..games import GAMES, game_of, open_scenario
from ..interface.game import NATURAL_ENDINGS, AnyGame, Scenario
from .imports import local_modules, missing_imports, parse_for_platform
from .limits import MAX_ZIP_BYTES
from .requirements import REQUIREMENTS_FILE, normal_name, provided_modules
from .trial import Trial, play_trial, try_games

MAX_STORED_BYTES = 16 * MIB  # up to here nothing is compressed, since builds of zlib give different bytes
TRIAL_SECONDS = 60.0
# The platform installs nothing by itself, and lets a build write only inside the project.
PACKAGES_DIR = ".packages"
INSTALL_COMMAND = [
    "python3",
    "-m",
    "pip",
    "install",
    "--no-cache-dir",
    "--target",
    PACKAGES_DIR,
    "-r",
    REQUIREMENTS_FILE,
]


class Package(NamedTuple):
    manifest: Json
    names: list[str]  # sorted, with forward slashes
    provided: set[str]  # the modules that requirements.txt provides
    content: bytes

    @property
    def dotenv_names(self) -> list[str]:
        return [name for name in self.names if name.rpartition("/")[2] == DOTENV_FILE]


def build_package(folder: Path, warn: Warn, *, with_env: bool = False, allow_large: bool = False) -> Package:
    """Check the folder and zip it, in memory. It gets the wrapper and the manifest, if it lacks them."""
    if not folder.is_dir():
        raise KitError(f"{folder} is not a folder; give --agent an agent's folder, which the init command can make")
    agent = find_agent(folder)
    agent.check_manifest()
    try:
        own = agent_files(agent.folder, with_env=with_env, limited=not allow_large)
    except KitError as error:
        raise KitError(f"{error}, or pack it anyway with --allow-large") from None
    paths = {**agent.wrapper_files, **own}
    _check_names(paths)
    if DOTENV_FILE in paths:
        read_dotenv(paths[DOTENV_FILE], warn)
    files, provided = read_files(paths), set()
    manifest = agent.manifest or python_manifest(agent.path.name)
    if manifest["image"].startswith("python:") and not manifest.get("build"):  # else we cannot know what it will have
        provided = provided_modules(agent.folder / REQUIREMENTS_FILE)
        _check_sources(agent.folder, paths, manifest["run"], provided, warn)
    if provided:
        environment = {"PYTHONPATH": PACKAGES_DIR, **manifest.get("environment", {})}
        manifest = {**manifest, "build": [INSTALL_COMMAND], "environment": environment}
    if provided or MANIFEST_FILE not in files:
        files[MANIFEST_FILE] = format_json(manifest).encode()
    content = _zip(files)
    if len(content) > MAX_ZIP_BYTES and not allow_large:
        size = f"{len(content):,} bytes zipped, and the platform takes {MAX_ZIP_BYTES:,}"
        raise KitError(f"{folder} has {size}; --allow-large packs it anyway")
    return Package(manifest, sorted(files), provided, content)


def _check_names(paths: Mapping[str, Path]) -> None:
    spellings: dict[str, str] = {}
    for name, path in paths.items():
        if not path.is_file():
            raise file_error(path, None, "a zip cannot hold a link to a folder, a broken link or a special file")
        if not name.isprintable() or re.search(r"[\\:]", name):
            raise KitError(f"the platform cannot unpack a file named {name!a}; rename it")
        if (other := spellings.setdefault(name.casefold(), name)) != name:
            raise KitError(f"the platform refuses names that differ only in case; rename {other} or {name}")


def _check_sources(folder: Path, paths: Mapping[str, Path], command: list[str], provided: set[str], warn: Warn) -> None:
    local, problems = local_modules(paths), []
    wrappers = [game.wrapper for game in GAMES.values()]
    of_any_game = local_modules(name for each in wrappers for name in (*each.files(), each.strategy_name))
    for name, path in paths.items():
        if not name.endswith(".py"):
            continue
        try:
            tree = parse_for_platform(path)
        except KitError as error:
            if name in command:
                raise
            warn(str(error))  # the trial tells whether the agent needs this file
            continue
        importable = local | of_any_game if name == ENTRY_NAMES[0] else local  # our entry names every game's
        for needed in missing_imports(tree, importable, provided, depth=name.count("/")):
            problems.append(f"\n  {path}, line {needed.line}: {needed.module}")
        if name in command and b"__main__" not in path.read_bytes():
            warn(f"{path} has no __main__ block; the platform runs it as a script")
    if problems:
        raise KitError(
            f"the platform could not import these; copy them into {folder}, or list their packages in "
            f"{REQUIREMENTS_FILE} (as `package  # import module` if the names differ):{''.join(problems)}"
        )


def _zip(files: Mapping[str, bytes]) -> bytes:
    is_large = sum(map(len, files.values())) > MAX_STORED_BYTES
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)  # dated 1980, whatever the file's own time
            member.create_system, member.external_attr = 3, (0o100000 | file_mode(files[name])) << 16  # Unix, a file
            member.compress_type = zipfile.ZIP_DEFLATED if is_large else zipfile.ZIP_STORED
            archive.writestr(member, files[name])
    return content.getvalue()


def try_package(package: Package, scenario: Scenario | None, python: str, warn: Warn) -> dict[str, int]:
    """Play the unpacked zip by its manifest, by default on a tiny scenario of each game.

    Returns the decisions made, by game. A trial that needs what only the platform's build would make is left out.
    """
    with tempfile.TemporaryDirectory(prefix="agent-observer-") as name:
        unpacked = Path(name, "agent")
        with zipfile.ZipFile(io.BytesIO(package.content)) as archive:
            write_files({each: archive.read(each) for each in archive.namelist()}, unpacked)
        agent = find_agent(unpacked)

        def play_game(game: AnyGame) -> Trial:
            folder = Path(name, f"trial-{game.name}")
            game.generate_trial(folder)
            return play_trial(open_scenario(folder), agent, python=python, wallclock_seconds=TRIAL_SECONDS)

        if scenario:
            trials = {game_of(scenario): play_trial(scenario, agent, python=python)}
        else:
            trials = try_games(agent, play_game, warn)
    return {game.name: trial.answers for game, trial in trials.items() if _has_passed(game, trial, package, warn)}


def _has_passed(game: AnyGame, trial: Trial, package: Package, warn: Warn) -> bool:
    """Raises KitError if it failed; False if it could not be tried here."""
    run = trial.run
    if not run.error and not run.fallbacks and trial.answers:
        if run.termination_reason not in NATURAL_ENDINGS:
            warn(f"the trial ran out of time after {trial.answers} decisions; the check command measures the pace")
        return True
    for module in re.findall(r"No module named '([\w.]+)'", trial.log):
        if normal_name(module) in package.provided:
            warn(f"the zip is untried, since {module} is not installed; install {REQUIREMENTS_FILE}, or use --python")
            return False
    cause = run.error or (f"the strategy failed {run.fallbacks} times" if run.fallbacks else "the agent never answered")
    if package.manifest.get("build") and not package.provided and not trial.has_spoken:
        warn(f"the zip is untried on {game.name}, since its build steps are not run here: {cause}")
        return False
    lines = [f"the unpacked zip failed its trial on {game.name}, so none is written: {cause}", *trial.log_tail()]
    raise KitError("\n  ".join(lines))


def check_destination(out: Path, folder: Path) -> None:
    if folder.resolve() in out.resolve().parents:
        raise KitError(f"{out} is inside {folder}; choose an --out outside the agent's folder")
    if out.exists() and not (out.is_file() and (out.suffix.lower() == ".zip" or zipfile.is_zipfile(out))):
        raise KitError(f"{out} exists and is not a zip, so it is not replaced; choose another --out")
