"""The loop of a run: ask the player, commit its decision, and watch the wall clock."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Callable, Protocol

from ..files import Json
from ..games.tiles.rules import publisher_for, start_survey
from ..games.tiles.rules.decisions import row_id
from ..games.tiles.rules.responses import AgentError, decisions_of
from ..games.tiles.rules.snapshots import Publisher
from ..games.tiles.rules.survey import Survey
from ..games.tiles.scenario import limits
from ..games.tiles.scenario.records import Scenario
from .interrupts import Interrupts

AGENT_FAILURES = ("agent_error", "agent_initialization_error")
MAX_SOURCE_CHARACTERS = 40  # a source is one word


class Player(Protocol):
    """An agent, in its own process or in ours. Both calls may raise AgentError."""

    def start(self, publisher: Publisher, wallclock_seconds: float) -> None: ...

    def respond(self, sequence: int, timeout_seconds: float) -> Json | None:
        """The response to the survey's present snapshot; None if the time ran out."""

    def stop(self) -> None: ...


@dataclass
class Run:
    """A run, in progress or over."""

    survey: Survey
    wallclock_seconds: float
    termination_reason: str = ""
    error: str = ""  # why the agent failed
    interrupted: bool = False  # by Ctrl-C
    accounted_seconds: float = 0.0
    ignored_in_flight_response: bool = False
    commit_log: list[Json] = field(default_factory=list)
    sources: Counter[str] = field(default_factory=Counter)  # responses by their optional `decision_source`
    model: Json | None = None  # the last response's optional `model`: its settings and counts

    @property
    def fallbacks(self) -> int:
        return self.sources["fallback"]


Watcher = Callable[[Run], None]  # called before the first decision and after each one


def play(
    scenario: Scenario,
    player: Player,
    wallclock_seconds: float | None = None,
    watchers: Sequence[Watcher] = (),
    *,
    survive_termination: bool = False,
) -> Run:
    """Play until the survey or the wall clock ends. An agent's failure or Ctrl-C ends the run and raises nothing.

    With `survive_termination`, SIGTERM and SIGHUP do the same as Ctrl-C.
    """
    run = Run(start_survey(scenario), wallclock_seconds or scenario.wallclock_seconds)
    started = False
    with Interrupts(terminations=survive_termination) as interrupts:
        try:
            interrupts.allow(player.start, publisher_for(run.survey), run.wallclock_seconds)
            started = True
            run.termination_reason = _decide_all(run, player, watchers, interrupts)
        except AgentError as error:
            run.termination_reason = "agent_error" if started else "agent_initialization_error"
            run.error = str(error)
            run.commit_log.append({"sequence": len(run.commit_log) + started, "committed": False, "error": run.error})
        except KeyboardInterrupt:
            run.termination_reason, run.interrupted = "trace_complete", True
        finally:
            player.stop()
    run.interrupted |= interrupts.received
    return run


def _decide_all(run: Run, player: Player, watchers: Sequence[Watcher], interrupts: Interrupts) -> str:
    started_at = time.monotonic()

    def seconds_left() -> float:
        run.accounted_seconds = min(time.monotonic() - started_at, run.wallclock_seconds)
        return run.wallclock_seconds - run.accounted_seconds

    while True:
        for watcher in watchers:
            watcher(run)
        if run.survey.finished:
            return "survey_complete"
        if not (timeout_seconds := seconds_left()):
            return "global_wallclock_expired"
        try:
            response = interrupts.allow(player.respond, len(run.commit_log) + 1, timeout_seconds)
        finally:
            in_time = seconds_left() > 0
        if response is None or not in_time:
            run.ignored_in_flight_response = True
            return "global_wallclock_expired"
        _commit(run, response)


def _commit(run: Run, response: Json) -> None:
    sequence = len(run.commit_log) + 1
    decisions, dropped_reports = decisions_of(response, run.survey)
    if len(run.survey.actions) + len(decisions) > limits.MAX_DECISIONS:
        raise AgentError(f"the answer to request {sequence} takes the run past {limits.MAX_DECISIONS:,} rows")
    action, *reports = map(run.survey.apply, decisions)
    entry = {
        "sequence": sequence,
        "committed": True,
        "completed_wallclock_seconds": round(run.accounted_seconds, 6),
        "decision_id": row_id(sequence),
        "outcome": action.outcome,
    }
    if reports:
        entry["reports"] = [report.report_result for report in reports]
    if dropped_reports:
        entry["dropped_reports"] = dropped_reports
    run.commit_log.append(entry)
    if isinstance(source := response.get("decision_source"), str):
        run.sources[source[:MAX_SOURCE_CHARACTERS]] += 1
    if isinstance(response.get("model"), dict):
        run.model = response["model"]
