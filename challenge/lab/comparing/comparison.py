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
from ...errors import KitError, UnfitSeed
from ...files import Json, read_json, write_json
from ...game import AnyGame, Case
from ...games import DEFAULT_GAME
from ...paths import COMPARISON_FILE, KIT_ROOT, LOG_FILE, RUN_FILE
from ...run.agents import check_game
from ...run.outputs import RESULT_FILES
from ..contestants.contestant import Contestant, as_contestant
from ..playing.isolation import ProcessDied, call_isolated
from ..playing.runs import store_run
from ..store.cache import DEFAULT_CACHE, Store, generate_case, open_store
from ..store.digests import digest_of, engine_digest, scenario_digest, wrapper_digest
from .results import SIDES, Pair, summarise_pairs
from .suites import SUITE_GAMES, find_cases

PAGE_FILE = "comparison.html"
RUNS_DIR = "runs"
Progress = Callable[[Sequence[Pair], int], None]  # the pairs finished so far, and how many there will be


def compare(
    agent: str | Path | Contestant,
    vs: str | Path | Contestant | None = None,
    suite: str | Sequence[str | Path] | None = None,
    *,
    confirm: bool = False,
    limit: int | None = None,
    executor: Executor | None = None,
    out: str | Path | None = None,
    cache: str | Path = DEFAULT_CACHE,
    pipe: bool = False,
    progress: Progress | None = None,
) -> Json:
    """Play both sides on a suite, or on a list of scenario folders, and return what `compare --json` prints.

    The suite defaults to that of a bare strategy's game, and `vs` to the default opponent of the suite's game.
    """
    agent = as_contestant(agent)
    suite = default_suite(agent) if suite is None else suite
    game, cases = find_cases(suite, confirm)
    sides = [agent, as_contestant(vs or game.default_opponent)]
    for side in sides:
        check_game(side.name, side.game, game)
    if limit is not None and limit < 1:
        raise KitError("the limit must be at least 1")
    is_named = isinstance(suite, str) and suite in SUITE_GAMES
    record = {
        "schema_version": "agent-observer-comparison-v1",
        "game": game.name,
        "suite": suite if is_named else "scenario folders",
        "confirm": confirm,
        "limit": limit,
        "full_suite": is_named and len(cases[:limit]) == len(cases),
        "provenance": _provenance(game),
    }
    for folder in (cache, out):
        if folder is not None and Path(folder).is_file():
            raise KitError(f"{folder} is a file; name a folder to write in")
    store = open_store(Path(cache))
    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
    pairs, skipped = _play_pairs(game, sides, cases[:limit], store, pipe, executor, progress)
    result = {**record, **summarise_pairs(game, sides, pairs, bool(record["full_suite"]))}
    result["caveats"] += skipped
    if out is not None:
        _write_out(Path(out), result, pairs)
    return result


def default_suite(agent: Contestant) -> str:
    return (agent.game or DEFAULT_GAME).default_suite


def _provenance(game: AnyGame) -> Json:
    commit = None
    if (KIT_ROOT / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        commit = subprocess.run(command, cwd=KIT_ROOT, capture_output=True, text=True, check=False).stdout.strip()
    return {
        "kit_version": __version__,
        "commit": commit or None,
        "engine_sha256": engine_digest(game),
        "python": platform.python_version(),
        "system": platform.system(),
    }


def _play_pairs(
    game: AnyGame,
    sides: list[Contestant],
    cases: Sequence[Case | Path],
    store: Store,
    pipe: bool,
    executor: Executor | None,
    progress: Progress | None,
) -> tuple[list[Pair], list[str]]:
    """The pairs, and a caveat for each seed that gave no scenario."""
    pool = executor or ThreadPoolExecutor(os.cpu_count())
    futures = [pool.submit(play_pair, game, sides, case, store, pipe) for case in cases]
    finished: list[Pair] = []
    count = len(cases)
    try:
        if progress:
            progress(finished, count)
        for future in as_completed(futures):
            if not isinstance(future.exception(), UnfitSeed):
                finished.append(future.result())
            else:
                count -= 1
            if progress:
                progress(finished, count)
    finally:
        for future in futures:
            future.cancel()
        if not executor:
            pool.shutdown(wait=False)
    skipped = [f"{case.name} is skipped: {error}" for case, each in zip(cases, futures) if (error := each.exception())]
    if not finished:
        raise KitError(f"no scenario is left to play; {skipped[0]}")
    return [future.result() for future in futures if not future.exception()], skipped


def play_pair(game: AnyGame, sides: list[Contestant], case: Case | Path, store: Store, pipe: bool) -> Pair:
    """One task of an executor. Each run is stored as it ends, so it outlives the comparison."""
    if isinstance(case, Path):
        folder, name, seed = case, case.name, game.seed_of(case)
    else:
        folder, name, seed = store.scenario_folder(game, case), case.name, case.seed
        if not folder.exists():
            call_isolated(generate_case, case, folder)
    digest = scenario_digest(game, folder)
    run_folders, played = [], 0
    for side in sides:
        hosting = side.is_strategy and [wrapper_digest(game), pipe]
        run_folder = store.run_folder(digest_of([side.digest, digest, engine_digest(game), hosting]))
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
            named = {"scenario": str(pair.scenario), "agent": result[side]["label"]}
            write_json(folder / RUN_FILE, {**read_json(stored / RUN_FILE), **named})
    write_json(out / COMPARISON_FILE, result)


def _clear_out(out: Path) -> None:
    """Remove an earlier comparison's files, and no others."""
    for name in (COMPARISON_FILE, PAGE_FILE):
        (out / name).unlink(missing_ok=True)
    for folder in [record.parent for side in SIDES for record in (out / RUNS_DIR / side).glob(f"*/{RUN_FILE}")]:
        for name in (*RESULT_FILES, LOG_FILE):
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
