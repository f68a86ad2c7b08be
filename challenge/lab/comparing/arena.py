"""Playing many runs at once, each only if the cache lacks it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Callable, NamedTuple

from ...agents.record import Agent
from ...formats.errors import KitError, UnfitSeed
from ...formats.files import read_json
from ...formats.folders import claiming
from ...interface.game import AnyGame, Case
from ...paths import RUN_FILE
from ..playing.isolation import ProcessDied, call_isolated
from ..playing.keeping import store_live_run, store_run
from ..store.cache import Store, generate_case, open_store
from ..store.digests import run_key, scenario_digest
from .results import Pair

Progress = Callable[[Sequence[Pair], int], None]  # the matches finished so far, and how many there will be


class Match(NamedTuple):
    sides: Sequence[Agent]
    case: Case | Path


class Arena(NamedTuple):
    game: AnyGame
    store: Store
    pipe: bool
    executor: Executor

    def play(self, matches: Sequence[Match], progress: Progress | None = None) -> list[Pair | UnfitSeed]:
        """What came of each match. A function or an object cannot be sent away, so it plays here, after the rest."""
        progress = progress or (lambda pairs, count: None)
        if not any(side.is_live for match in matches for side in match.sides):
            return self._play_away(matches, progress)
        away = [Match([side for side in sides if not side.is_live], case) for sides, case in matches]
        outcomes = self._play_away(away, lambda pairs, count: None)
        fit = [(index, each) for index, each in enumerate(outcomes) if isinstance(each, Pair)]
        finished: list[Pair] = []
        for index, earlier in fit:
            pair = play_match(self.game, matches[index], self.store, self.pipe)
            outcomes[index] = pair = pair._replace(played=pair.played + earlier.played)
            finished.append(pair)
            progress(finished, len(fit))
        return outcomes

    def _play_away(self, matches: Sequence[Match], progress: Progress) -> list[Pair | UnfitSeed]:
        futures = [self.executor.submit(play_match, self.game, match, self.store, self.pipe) for match in matches]
        finished: list[Pair] = []
        count = len(matches)
        try:
            progress(finished, count)
            for future in as_completed(futures):
                if isinstance(future.exception(), UnfitSeed):
                    count -= 1
                else:
                    finished.append(future.result())
                progress(finished, count)
        finally:
            for future in futures:
                future.cancel()
        return [error if isinstance(error := each.exception(), UnfitSeed) else each.result() for each in futures]

    def play_suite(
        self, sides: Sequence[Agent], cases: Sequence[Case | Path], progress: Progress | None = None
    ) -> tuple[dict[int, Pair], list[str]]:
        """The pairs by the index of their case, and a caveat for each seed that gave no scenario."""
        outcomes = self.play([Match(sides, case) for case in cases], progress)
        pairs = {index: each for index, each in enumerate(outcomes) if isinstance(each, Pair)}
        skipped = [f"{case.name} is skipped: {outcomes[i]}" for i, case in enumerate(cases) if i not in pairs]
        if not pairs:
            raise KitError(f"no scenario is left to play; {skipped[0]}")
        return pairs, skipped


@contextmanager
def open_arena(
    game: AnyGame, cache: str | Path, out: str | Path | None, pipe: bool, executor: Executor | None
) -> Iterator[Arena]:
    """The folders are made first, so that a wrong name costs no runs."""
    for folder in (cache, out):
        if folder is not None and Path(folder).is_file():
            raise KitError(f"{folder} is a file; name a folder to write in")
    store = open_store(Path(cache))
    pool = executor or ThreadPoolExecutor(os.cpu_count())
    try:
        with nullcontext() if out is None else claiming(Path(out)):
            yield Arena(game, store, pipe, pool)
    finally:
        if not executor:
            pool.shutdown(wait=False)


def play_match(game: AnyGame, match: Match, store: Store, pipe: bool) -> Pair:
    """One task of an executor. Each run is stored as it ends, so it outlives the command."""
    sides, case = match
    if isinstance(case, Path):
        folder, name, seed = case, case.name, game.seed_of(case)
    else:
        folder, name, seed = store.scenario_folder(game, case), case.name, case.seed
        if not folder.exists():
            call_isolated(generate_case, case, folder)
    digest = scenario_digest(game, folder)
    run_folders, played = [], 0
    for side in sides:
        run_folder = store.run_folder(run_key(side, digest, pipe))
        if not run_folder.exists():
            played += 1
            _store(side, folder, run_folder, pipe)
        run_folders.append(run_folder)
    facts = [read_json(each / RUN_FILE)["facts"] for each in run_folders]
    return Pair(name, seed, folder, digest, run_folders, facts, played)


def _store(side: Agent, scenario: Path, run_folder: Path, pipe: bool) -> None:
    if side.is_live:
        store_live_run(side, scenario, run_folder)
        return
    try:
        call_isolated(store_run, side, scenario, run_folder, pipe)
    except ProcessDied:  # the strategy took its host down; behind a pipe it cannot, and gets its real score
        call_isolated(store_run, side, scenario, run_folder, True)
