"""Two contestants on the same scenarios: playing what the cache lacks, and writing the result."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path
from typing import Callable

from ... import __version__
from ...errors import KitError
from ...files import Json, read_json, write_json
from ...games.tiles.outputs import DECISIONS_FILE, LOG_FILE, REPLAY_FILE, REPORT_FILE, RUN_FILE
from ...games.tiles.scenario.config import read_configs
from ...games.tiles.suites import SUITES, Case, scenario_folder, scenario_path, suite_cases
from ...paths import KIT_ROOT, find_scenario
from ..contestants.contestant import RESULT_FILE, Contestant, find_contestant
from ..playing.isolation import ProcessDied, call_isolated
from ..playing.runs import store_run
from ..store.cache import DEFAULT_CACHE, Store, open_store
from ..store.digests import digest_of, engine_digest, scenario_digest
from .results import SIDES, Pair, summarise_pairs

PAGE_FILE = "comparison.html"
RUNS_DIR = "runs"
Progress = Callable[[Sequence[Pair], int], None]  # the pairs finished so far, and how many there will be


def compare(
    agent: str | Path | Contestant,
    vs: str | Path | Contestant = "greedy-v1",
    suite: str | Sequence[str | Path] = "short",
    *,
    confirm: bool = False,
    limit: int | None = None,
    executor: Executor | None = None,
    out: str | Path | None = None,
    cache: str | Path = DEFAULT_CACHE,
    pipe: bool = False,
    progress: Progress | None = None,
) -> Json:
    """Play both sides on a suite, or on a list of scenario folders, and return what `compare --json` prints."""
    sides = [each if isinstance(each, Contestant) else find_contestant(each) for each in (agent, vs)]
    cases = _cases(suite, confirm)
    if limit is not None and limit < 1:
        raise KitError("the limit must be at least 1")
    is_named = isinstance(suite, str) and suite in SUITES
    record = {
        "schema_version": "agent-observer-comparison-v1",
        "suite": suite if is_named else "scenario folders",
        "confirm": confirm,
        "limit": limit,
        "full_suite": is_named and len(cases[:limit]) == len(cases),
        "provenance": _provenance(),
    }
    for folder in (cache, out):
        if folder is not None and Path(folder).is_file():
            raise KitError(f"{folder} is a file; name a folder to write in")
    store = open_store(Path(cache))
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
    pairs = _play_pairs(sides, cases[:limit], store, pipe, executor, progress)
    result = {**record, **summarise_pairs(sides, pairs, bool(record["full_suite"]))}
    if out is not None:
        _write_out(Path(out), result, pairs)
    return result


def _cases(suite: str | Sequence[str | Path], confirm: bool) -> Sequence[Case | Path]:
    if isinstance(suite, str) and suite in SUITES:
        return suite_cases(suite, confirm)
    folders = []
    for name in [suite] if isinstance(suite, (str, Path)) else suite:
        if name in SUITES and not Path(name).exists():
            raise KitError(f"{name} is a suite, and a suite is compared alone; run one command for each")
        try:
            folders.append(find_scenario(name).resolve())
        except KitError as error:
            raise KitError(f"{error}; or name one suite of {', '.join(SUITES)}") from None
    if confirm or not folders:
        raise KitError("only a suite has confirmation seeds" if confirm else "name a suite or some scenario folders")
    return list(dict.fromkeys(folders))  # a scenario named twice would narrow the interval for nothing


def _provenance() -> Json:
    commit = None
    if (KIT_ROOT / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        commit = subprocess.run(command, cwd=KIT_ROOT, capture_output=True, text=True, check=False).stdout.strip()
    return {
        "kit_version": __version__,
        "commit": commit or None,
        "engine_sha256": engine_digest(),
        "python": platform.python_version(),
        "system": platform.system(),
    }


def _play_pairs(
    sides: list[Contestant],
    cases: Sequence[Case | Path],
    store: Store,
    pipe: bool,
    executor: Executor | None,
    progress: Progress | None,
) -> list[Pair]:
    pool = executor or ThreadPoolExecutor(os.cpu_count())
    futures = [pool.submit(play_pair, sides, case, store, pipe) for case in cases]
    finished: list[Pair] = []
    try:
        if progress:
            progress(finished, len(cases))
        for future in as_completed(futures):
            finished.append(future.result())
            if progress:
                progress(finished, len(cases))
    finally:
        for future in futures:
            future.cancel()
        if not executor:
            pool.shutdown(wait=False)
    return [future.result() for future in futures]


def play_pair(sides: list[Contestant], case: Case | Path, store: Store, pipe: bool) -> Pair:
    """One task of an executor. Each run is stored as it ends, so it outlives the comparison."""
    if isinstance(case, Path):
        folder, name, seed = case, case.name, read_configs(case).scenario["seed"]
    else:
        folder, name, seed = scenario_path(case, store.scenarios), case.name, case.seed
        if not folder.exists():
            call_isolated(scenario_folder, case, store.scenarios)
    digest = scenario_digest(folder)
    run_folders, played = [], 0
    for side in sides:
        run_folder = store.run_folder(digest_of([side.digest, digest, engine_digest(), pipe and side.is_strategy]))
        if not run_folder.exists():
            played += 1
            try:
                call_isolated(store_run, side, folder, run_folder, pipe)
            except ProcessDied:  # the strategy took its host down; behind a pipe it cannot, and gets its real score
                call_isolated(store_run, side, folder, run_folder, True)
        run_folders.append(run_folder)
    facts = [read_json(each / RUN_FILE)["facts"] for each in run_folders]
    return Pair(name, seed, folder, digest, run_folders, facts, played)


def _write_out(out: Path, result: Json, pairs: list[Pair]) -> None:
    _clear_out(out)
    for seed, pair in zip(result["seeds"], pairs):
        for side, stored in zip(SIDES, pair.run_folders):
            folder = out / RUNS_DIR / side / seed["name"]
            shutil.copytree(stored, folder, dirs_exist_ok=True)
            write_json(folder / RUN_FILE, {**read_json(stored / RUN_FILE), "scenario": str(pair.scenario)})
    write_json(out / RESULT_FILE, result)


def _clear_out(out: Path) -> None:
    """Remove an earlier comparison's files, and no others."""
    for name in (RESULT_FILE, PAGE_FILE):
        (out / name).unlink(missing_ok=True)
    for folder in [record.parent for side in SIDES for record in (out / RUNS_DIR / side).glob(f"*/{RUN_FILE}")]:
        for name in (DECISIONS_FILE, LOG_FILE, REPLAY_FILE, REPORT_FILE, RUN_FILE):
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
