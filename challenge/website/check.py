"""An agent's test in named steps, each with its evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Callable, NamedTuple

from ..agents.record import Agent
from ..formats.errors import KitError, quote
from ..formats.files import MIB
from ..games import game_of
from ..interface.game import NATURAL_ENDINGS, Wrapper
from .imports import local_modules, missing_imports, parse_for_platform
from .limits import MAX_MEMORY_BYTES
from .trial import Trial

PASSED, FAILED, SKIPPED = "ok", "FAILED", "skipped"


class Verdict(NamedTuple):
    status: str
    summary: str
    evidence: Sequence[str] = ()


_UNFINISHED = Verdict(SKIPPED, "needs a finished run")


def check_agent(agent: Agent, trial: Trial, play_again: Callable[[], Trial]) -> Iterator[tuple[str, Verdict]]:
    """Each step's name and verdict, as soon as it is known."""
    finished = trial.run.termination_reason in NATURAL_ENDINGS
    yield "starts", _starts(trial)
    yield "protocol", _protocol(trial)
    yield "clean stdout", _clean_stdout(trial)
    yield "no fallback", _no_fallback(agent, trial)
    yield "same trace twice", _same_trace(trial, play_again()) if finished else _UNFINISHED
    yield "time", _time(trial)
    yield "memory", _memory(trial)


def _starts(trial: Trial) -> Verdict:
    if trial.has_spoken:
        return Verdict(PASSED, "read initialize and wrote to stdout")
    silence = f"no answer to the first request in {trial.seconds:.1f} s; end each answer with a newline"
    return Verdict(FAILED, trial.run.error or silence, trial.log_tail())


def _protocol(trial: Trial) -> Verdict:
    if not trial.has_spoken or trial.has_chattered:
        return _UNFINISHED
    if trial.run.error:
        return Verdict(FAILED, trial.run.error, trial.log_tail())
    if objection := trial.run.episode.objection():
        summary, *evidence = objection.splitlines()
        return Verdict(FAILED, summary, evidence)
    return Verdict(PASSED, f"{trial.answers:,} valid answers")


def _clean_stdout(trial: Trial) -> Verdict:
    if trial.has_chattered:
        return Verdict(FAILED, trial.run.error)
    if trial.run.termination_reason not in NATURAL_ENDINGS:
        return _UNFINISHED
    if trial.stray_line:
        stray = quote(trial.stray_line.decode(errors="replace").rstrip())
        return Verdict(FAILED, "more lines than requests; write exactly one line for each", [f"left over: {stray}"])
    return Verdict(PASSED, "one line for each request")


def _no_fallback(agent: Agent, trial: Trial) -> Verdict:
    if trial.run.fallbacks:
        summary = f"the strategy failed {trial.run.fallbacks:,} times; the website would silently take rank 1"
        return Verdict(FAILED, summary, trial.log_tail())
    is_bare_file = agent.is_strategy and not agent.imported
    if is_bare_file and (problems := _bare_file_problems(agent, game_of(trial.run.episode.scenario).wrapper)):
        return Verdict(FAILED, "the website could not load this file, and would silently take rank 1", problems)
    if not trial.answers:
        return _UNFINISHED
    if not trial.run.sources:
        return Verdict(SKIPPED, "the answers have no decision_source to tell it by")
    return Verdict(PASSED, "the strategy never failed")


def _bare_file_problems(agent: Agent, wrapper: Wrapper) -> list[str]:
    try:
        missing = missing_imports(
            parse_for_platform(agent.path), wrapper.website_modules or local_modules(wrapper.files()), ()
        )
    except KitError as error:
        return [str(error)]
    return [f"{agent.path}, line {needed.line}: a bare file has no {needed.module}" for needed in missing]


def _same_trace(first: Trial, second: Trial) -> Verdict:
    traces = [trial.run.episode.trace() for trial in (first, second)]
    ended = f"ended: {second.run.error or second.run.termination_reason}"
    for number, (one, other) in enumerate(zip_longest(*traces, fillvalue=ended), 1):
        if one != other:
            summary = f"the runs part at row {number}; look for an unseeded random, the clock, or the order of a set"
            return Verdict(FAILED, summary, [f"first run:  {one}", f"second run: {other}"])
    return Verdict(PASSED, f"{len(traces[0]):,} equal rows")


def _time(trial: Trial) -> Verdict:
    run, clock = trial.run, trial.run.episode.clock
    if run.error or not trial.answers:
        return _UNFINISHED
    used = f"{clock.charged_seconds:.1f} s of {clock.budget_seconds:g} s"
    if run.termination_reason not in NATURAL_ENDINGS:
        return Verdict(FAILED, f"request {trial.answers + 1} was still unanswered after {used}", trial.log_tail())
    season = game_of(run.episode.scenario).season
    if run.episode.scenario.folder.name == season.name:
        return Verdict(PASSED, used)
    seconds = clock.charged_seconds / trial.answers * season.decisions
    pace = f"at this pace a season takes {seconds:,.0f} s of {season.budget_seconds:,} s"
    doubt = "an agent that weighs the whole sky or all the nights left can take several times that"
    return Verdict(PASSED, f"{used}; {pace}", [doubt, f"to measure it, add --scenario {season.name}"])


def _memory(trial: Trial) -> Verdict:
    if trial.peak_bytes is None:
        return Verdict(SKIPPED, "not measured: needs Linux or macOS, and an agent that is still running")
    summary = f"{trial.peak_bytes / MIB:,.0f} MiB of {MAX_MEMORY_BYTES // MIB:,} MiB"
    if trial.peak_bytes > MAX_MEMORY_BYTES:
        return Verdict(FAILED, f"{summary}; the platform would stop it")
    return Verdict(PASSED, summary)
