"""Two contestants on the same scenarios: playing what the cache lacks, and writing the result."""

from __future__ import annotations

import platform
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path

from ... import __version__
from ...agents.contestants import find_contestant
from ...agents.record import Agent
from ...formats.errors import KitError
from ...formats.files import Json, read_json, write_json
from ...interface.game import Case
from ...paths import COMPARISON_FILE, KIT_ROOT, LOG_FILE, RUN_FILE
from ...run.outputs import RESULT_FILES
from ..playing.runs import warn_of_trouble
from ..store.cache import DEFAULT_CACHE
from ..store.digests import engine_digest
from .arena import Arena, Progress, open_arena
from .judging import find_term
from .looks import Look, plan_looks
from .results import SIDES, Pair, estimate, summarise_pairs, trouble_of
from .statistics import UNCLEAR
from .suites import Selection, select_cases

PAGE_FILE = "comparison.html"
RUNS_DIR = "runs"


def compare(
    agent: object,
    vs: object = None,
    suite: str | Sequence[str | Path] | None = None,
    *,
    confirm: bool = False,
    limit: int | None = None,
    seeds: int | None = None,
    judge: str | None = None,
    stop_early: bool = False,
    executor: Executor | None = None,
    out: str | Path | None = None,
    cache: str | Path = DEFAULT_CACHE,
    pipe: bool = False,
    progress: Progress | None = None,
) -> Json:
    """Play both sides on a suite, or on a list of scenario folders, and return what `compare --json` prints.

    The suite defaults to that of a bare strategy's game, and `vs` to the default opponent of the suite's game.
    """
    agent = find_contestant(agent)
    selection = select_cases(suite, agent.meant_for, confirm, limit, seeds)
    game = selection.game
    term = find_term(game, judge)
    sides = [agent, find_contestant(game.default_opponent if vs is None else vs)]
    for side in sides:
        side.check_plays(game)
        if pipe and side.is_live:
            raise KitError(f"{side.name} lives in this process, and cannot be piped; put it in a strategy file")
    record = {"schema_version": "agent-observer-comparison-v1", **describe_selection(selection)}
    with open_arena(game, cache, out, pipe, executor) as arena:
        pairs, look, skipped = _play_until_clear(arena, sides, selection.cases, term, stop_early, progress)
    stopped = look.scenarios < len(selection.cases)
    is_full = selection.is_full and not stopped
    result = {**record, "full_suite": is_full, "stopped_early": stopped}
    result.update(summarise_pairs(game, sides, pairs, is_full, term, look.confidence))
    result["caveats"] += skipped
    if stopped:
        result["caveats"].append(
            f"it stopped after {look.scenarios} of {len(selection.cases)} scenarios, since the verdict was clear; "
            "the intervals allow for that, but the mean may overstate the difference"
        )
    if out is not None:
        _write_out(Path(out), result, sides, pairs)
    for index, side in enumerate(sides):
        troubles = [(pair, trouble) for pair in pairs if (trouble := trouble_of(pair.facts[index]))]
        for pair, trouble in troubles[:1]:
            warn_of_trouble(side, f"on {pair.name}, {trouble}", (pair.run_folders[index] / LOG_FILE).read_bytes())
    return result


def _play_until_clear(
    arena: Arena,
    sides: Sequence[Agent],
    cases: Sequence[Case | Path],
    term: str,
    stop_early: bool,
    progress: Progress | None,
) -> tuple[list[Pair], Look, list[str]]:
    """The pairs, the look at which it stopped, and a caveat for each seed that gave no scenario."""
    pairs: list[Pair] = []
    skipped: list[str] = []

    def show(finished: Sequence[Pair], _: int) -> None:
        if progress:
            progress([*pairs, *finished], len(cases) - len(skipped))

    for look in plan_looks(len(cases), stop_early):
        by_case, unfit = arena.play_suite(sides, cases[len(pairs) + len(skipped) : look.scenarios], show)
        pairs += by_case.values()
        skipped += unfit
        if estimate(pairs, term, look.confidence)["verdict"] != UNCLEAR:
            break
    return pairs, look, skipped


def describe_selection(selection: Selection) -> Json:
    return {
        "game": selection.game.name,
        "suite": selection.suite or "scenario folders",
        "confirm": selection.confirm,
        "limit": selection.limit,
        "seed_count": selection.seeds,
        "full_suite": selection.is_full,
        "provenance": _provenance(),
    }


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


def _write_out(out: Path, result: Json, sides: list[Agent], pairs: list[Pair]) -> None:
    clear_comparison(out)
    for seed, pair in zip(result["seeds"], pairs):
        for side, contestant, stored in zip(SIDES, sides, pair.run_folders):
            folder = out / RUNS_DIR / side / seed["name"]
            shutil.copytree(stored, folder, dirs_exist_ok=True)
            named = {"scenario": str(pair.scenario), "agent": contestant.label, "contestant": contestant.record}
            write_json(folder / RUN_FILE, {**read_json(stored / RUN_FILE), **named})
    write_json(out / COMPARISON_FILE, result)


def clear_comparison(out: Path) -> None:
    """Remove an earlier comparison's files, and no others."""
    for name in (COMPARISON_FILE, PAGE_FILE):
        (out / name).unlink(missing_ok=True)
    for folder in [record.parent for side in SIDES for record in (out / RUNS_DIR / side).glob(f"*/{RUN_FILE}")]:
        for name in (*RESULT_FILES, LOG_FILE):
            (folder / name).unlink(missing_ok=True)
        remove_if_empty(folder)
    for folder in (*(out / RUNS_DIR / side for side in SIDES), out / RUNS_DIR):
        remove_if_empty(folder)


def remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
