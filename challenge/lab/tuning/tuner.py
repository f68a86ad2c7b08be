"""A search of an agent's constants on a suite's tuning seeds, and its winner's test on the confirmation seeds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Callable

from ...agents.contestants import constant_value, find_contestant, is_retired, locate_constant, with_settings
from ...agents.record import Agent
from ...formats.errors import KitError, Warn, ignore
from ...formats.files import Json, write_json
from ...paths import TUNING_FILE, TUNING_PAGE_FILE
from ..comparing.arena import Arena, Match, open_arena
from ..comparing.comparison import clear_comparison, compare, describe_selection, remove_if_empty
from ..comparing.judging import find_term, judged_totals
from ..comparing.results import Pair, identical_caveat, trouble_of
from ..comparing.statistics import paired_statistics
from ..comparing.suites import Selection, select_cases
from ..store.cache import DEFAULT_CACHE
from .parameters import Choice, Parameter, Point, Range, parse_parameter
from .search import Search, Trial
from .worth import describe_parameters

DEFAULT_TRIALS = 40
MAX_TRIALS = 500  # the surface's cost grows with the cube of the trials
MAX_PARAMETERS = 30
CONFIRMATION_DIR = "confirmation"

Status = Callable[[str], None]  # gets a line that says how far the search is


def tune(
    agent: str | Path | Agent,
    parameters: Mapping[str, str],
    suite: str | Sequence[str | Path] | None = None,
    *,
    trials: int = DEFAULT_TRIALS,
    seed: int = 0,
    confirm: bool = True,
    limit: int | None = None,
    seeds: int | None = None,
    judge: str | None = None,
    stop_early: bool = False,
    executor: Executor | None = None,
    out: str | Path | None = None,
    cache: str | Path = DEFAULT_CACHE,
    pipe: bool = False,
    status: Status = ignore,
    warn: Warn = ignore,
) -> Json:
    """Return what `tune --json` prints. `parameters` has, by constant, a text such as 0.0:1.0, 0:10 or a,b."""
    if not 1 <= trials <= MAX_TRIALS or not 1 <= len(parameters) <= MAX_PARAMETERS:
        raise KitError(f"a search takes from 1 to {MAX_TRIALS} trials, and from 1 to {MAX_PARAMETERS} constants")
    agent = find_contestant(agent)
    selection = select_cases(suite, agent.meant_for, False, limit, seeds)
    term = find_term(selection.game, judge)
    agent.check_plays(selection.game)
    if not (parameters := {name: text for name, text in parameters.items() if not is_retired(agent, name, warn)}):
        raise KitError("every constant to be searched is retired; name another")
    space = _Space(agent, parameters, warn)
    with open_arena(selection.game, cache, out, pipe, executor) as arena:
        race = _Race(arena, space, selection, term, status)
        search = Search(space.parameters, race.untouched, race.play, seed)
        race.heading = f"0/{trials} trials"
        for _ in search.rounds(trials):
            lead = race.describe(search.leader)["mean_difference"]
            race.heading = f"{len(search.trials) - 1}/{trials} trials  best so far {lead:+,.1f}"
            status(race.heading)
        result = {"schema_version": "agent-observer-tuning-v1", **describe_selection(selection), **race.result(search)}
        if out is not None:
            remove_search_files(Path(out))
        if obstacle := _obstacle_to_confirming(confirm, selection, search.leader):
            result["caveats"].append(obstacle)
        else:
            result["confirmation"] = confirmation = compare(
                space.contestant(search.leader.point),
                agent,
                suite,
                confirm=True,
                limit=limit,
                seeds=seeds,
                judge=term,
                stop_early=stop_early,
                executor=arena.executor,
                out=out and Path(out, CONFIRMATION_DIR),
                cache=cache,
                pipe=pipe,
                progress=lambda pairs, count: status(f"{race.heading}  confirming: {len(pairs)}/{count} scenarios"),
            )
            for key in ("runs_played", "runs_reused"):
                result[key] += confirmation[key]
    if out is not None:
        write_json(Path(out, TUNING_FILE), result)
    return result


def remove_search_files(out: Path) -> None:
    """An earlier search's page and confirmation would pass for those of the next result."""
    (out / TUNING_PAGE_FILE).unlink(missing_ok=True)
    clear_comparison(out / CONFIRMATION_DIR)
    remove_if_empty(out / CONFIRMATION_DIR)


def _obstacle_to_confirming(confirm: bool, selection: Selection, winner: Trial) -> str | None:
    flattered = "the winner's gain is flattered by having been chosen on these scenarios"
    if winner.number == 0:
        return "no trial beat the untouched agent, so there is nothing to confirm"
    if not selection.suite:
        return f"only a suite has confirmation seeds, and {flattered}"
    return None if confirm else f"the confirmation seeds were not played, and {flattered}"


class _Space:
    """The agent's constants that are searched. A choice's value in a point is its text, as `--set` takes it."""

    def __init__(self, agent: Agent, texts: Mapping[str, str], warn: Warn) -> None:
        self.agent = agent
        self.parameters = [parse_parameter(name, text) for name, text in texts.items()]
        if len({locate_constant(agent, name, warn) for name in texts}) < len(texts):
            raise KitError(f"two of {', '.join(texts)} are the same constant; name each once")
        self.untouched = tuple(self._present(parameter, warn) for parameter in self.parameters)

    def contestant(self, point: Point) -> Agent:
        return with_settings(self.agent, {parameter.name: value for parameter, value in zip(self.parameters, point)})

    def _present(self, parameter: Parameter, warn: Warn) -> object:
        name, present = parameter.name, constant_value(self.agent, parameter.name)
        if isinstance(parameter, Range):
            if parameter.is_whole and isinstance(present, float):
                ends = f"{parameter.low}.0:{parameter.high}.0"
                warn(f"{name} is {present} in the file, but only whole numbers are tried; for all, write {name}={ends}")
            return present if parameter.holds(present) else None
        matches = [text for text in parameter.choices if self.value(parameter, text) == present]  # it checks them all
        return matches[0] if matches else None

    def value(self, parameter: Parameter, value: object) -> object:
        """As the agent sees it. None stands for an untouched value that the search cannot take."""
        if value is None:
            return constant_value(self.agent, parameter.name)
        if isinstance(parameter, Choice):
            return constant_value(with_settings(self.agent, {parameter.name: value}), parameter.name)
        return value


class _Race:
    """Plays the search's trials, and keeps count."""

    def __init__(self, arena: Arena, space: _Space, selection: Selection, term: str, status: Status) -> None:
        self._arena, self._space, self._term, self._status = arena, space, term, status
        self.heading = "the untouched agent"
        self._runs: Counter[str] = Counter()
        self._flagged_runs: Counter[Trial] = Counter()
        pairs, self._caveats = arena.play_suite([space.agent], selection.cases, self._show)
        self._cases = [selection.cases[index] for index in pairs]
        self._baselines = [pair.facts[0] for pair in pairs.values()]
        self._traces = {facts["trace_sha256"] for facts in self._baselines}
        self._has_differed = False
        self.untouched = Trial(0, space.untouched)
        self.untouched.totals += self._totals(self.untouched, list(pairs.values()))

    def play(self, trials: Sequence[Trial], scenarios: range) -> list[list[float]]:
        contestants = [self._space.contestant(trial.point) for trial in trials]
        matches = [Match([each], self._cases[index]) for each in contestants for index in scenarios]
        pairs = (pair for pair in self._arena.play(matches, self._show) if isinstance(pair, Pair))
        return [self._totals(trial, [next(pairs) for _ in scenarios]) for trial in trials]

    def _show(self, pairs: Sequence[Pair], count: int) -> None:
        self._status(f"{self.heading}  runs {sum(self._runs.values()) + len(pairs)}")

    def _totals(self, trial: Trial, pairs: Sequence[Pair]) -> list[float]:
        self._runs.update("runs_played" if pair.played else "runs_reused" for pair in pairs)
        self._flagged_runs[trial] += sum(bool(trouble_of(pair.facts[0])) for pair in pairs)
        runs = [pair.facts[0] for pair in pairs]
        self._has_differed |= any(run["trace_sha256"] not in self._traces for run in runs)
        return judged_totals(self._term, runs, self._baselines[len(trial.totals) :])

    def describe(self, trial: Trial) -> Json:
        return paired_statistics(trial.totals, self.untouched.totals[: len(trial.totals)])

    def result(self, search: Search) -> Json:
        space = self._space
        rows = [
            {
                "number": trial.number,
                "values": {each.name: space.value(each, value) for each, value in zip(space.parameters, trial.point)},
                "scenarios": len(trial.totals),
                "dropped": not search.is_complete(trial),
                "flagged_runs": self._flagged_runs[trial],
                **self.describe(trial),
            }
            for trial in search.ranked()
        ]
        flagged = sum(self._flagged_runs.values())
        caveats = [f"{flagged} runs crashed or fell back to rank 1, and count as they scored"] if flagged else []
        if not self._has_differed:
            caveats.append(identical_caveat(self._arena.game, "every trial and the untouched agent"))
        return {
            "agent": space.agent.label,
            "judge": self._term,
            "settings": space.agent.settings,
            "scenarios": len(self._cases),
            "best": rows[0]["values"],
            "trials": rows,
            "parameters": describe_parameters(search, space.value),
            "confirmation": None,
            **{key: self._runs[key] for key in ("runs_played", "runs_reused")},
            "caveats": [*self._caveats, *caveats],
        }
