"""The loop of a run: ask the player, commit its decision, and watch the clock."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Callable, Protocol

from ..formats.errors import AgentError, KitError
from ..formats.files import Json
from ..formats.timestamps import format_utc
from ..games import game_of
from ..interface.clocks import CpuClock, RealTime
from ..interface.game import AnyEpisode, AnyRun, Run, Scenario
from .interrupts import Interrupts

MAX_SOURCE_CHARACTERS = 40  # a source is one word

Watcher = Callable[[AnyRun], None]  # called before the first decision and after each one


class Player(Protocol):
    """An agent, in its own process or in ours. `start` and `respond` may raise AgentError."""

    def start(self, episode: AnyEpisode) -> None: ...

    def read_cpu_seconds(self) -> float | None:
        """A running count of the agent's CPU time; None if it cannot be read."""

    def respond(self) -> Json | None:
        """The response to the episode's open request, asked within a turn of its clock; None if the time ran out."""

    def finish(self, termination_reason: str) -> None:
        """Let the agent know that the run is over, if the game's protocol does."""

    def stop(self) -> None: ...


def play(
    scenario: Scenario,
    player: Player,
    wallclock_seconds: float | None = None,
    watchers: Sequence[Watcher] = (),
    *,
    speed_factor: float = 1.0,
    nights: int | None = None,
    real_time: RealTime | None = None,
    survive_termination: bool = False,
) -> AnyRun:
    """Play until the survey, its first `nights` or the clock ends.

    An agent's failure or Ctrl-C ends the run and raises nothing. With `survive_termination`, SIGTERM and SIGHUP do too.
    """
    run: AnyRun = Run(game_of(scenario).start(scenario, wallclock_seconds, speed_factor))
    if real_time:
        watchers = (_imitating(real_time, run.episode), *watchers)
    with Interrupts(terminations=survive_termination) as interrupts:
        try:
            interrupts.allow(player.start, run.episode)
            try:
                run.termination_reason = _decide_all(run, player, watchers, interrupts, nights)
            except AgentError as error:
                run.termination_reason, run.error = "agent_error", str(error)
            with suppress(KeyboardInterrupt):  # it only cuts the agent's grace short
                interrupts.allow(player.finish, run.termination_reason)
        except AgentError as error:
            run.termination_reason, run.error = "agent_initialization_error", str(error)
        except KeyboardInterrupt:
            run.termination_reason, run.interrupted = "trace_complete", True
        finally:
            player.stop()
    run.interrupted |= interrupts.received
    return run


def _imitating(real_time: RealTime, episode: AnyEpisode) -> Watcher:
    """Set the cap, and give a watcher that puts each decision's delay on the clock."""
    clock = episode.clock
    if not isinstance(clock, CpuClock):
        raise KitError(
            "--slow-engine, --turn-delay and --real-time-cap are for a card; a tile scenario's clock is --wallclock"
        )
    clock.longest_seconds = real_time.cap_seconds or clock.longest_seconds

    def delay(_: AnyRun) -> None:
        if episode.answers:
            clock.delay_seconds += real_time.turn_delay_seconds
        if real_time.slow_engine:
            clock.delay_seconds += episode.platform_engine_seconds()

    return delay


def _decide_all(
    run: AnyRun, player: Player, watchers: Sequence[Watcher], interrupts: Interrupts, nights: int | None
) -> str:
    episode, clock = run.episode, run.episode.clock
    clock.start(player.read_cpu_seconds)
    while True:
        for watcher in watchers:
            watcher(run)
        if episode.ending:
            return episode.ending
        if nights and episode.standing().night > nights:
            return "trace_complete"
        if not clock.patience_seconds():
            return "global_wallclock_expired"
        try:
            response = interrupts.allow(player.respond)
        finally:
            in_time = clock.patience_seconds() > 0
        if response is None or not in_time:
            run.ignored_in_flight_response = True
            return "global_wallclock_expired"
        commit(run, response)


def commit(run: AnyRun, response: Json) -> None:
    """Carry out a response, and count what it says of its maker."""
    if response.get("decision_source") == "fallback" and not run.fallbacks:
        run.first_fallback_utc = format_utc(run.episode.standing().now_utc)
    run.episode.commit(response)
    if isinstance(source := response.get("decision_source"), str):
        run.sources[source[:MAX_SOURCE_CHARACTERS]] += 1
    if isinstance(response.get("model"), dict):
        run.model = response["model"]
