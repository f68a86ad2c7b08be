"""The one interface between a game and the tools that run, compare, show and check it.

A `Game` knows its scenario folders and starts an `Episode`, which is one survey in progress. The table of games is in
`challenge.games`.
"""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Generic, NamedTuple, Protocol, TypeVar

from ..formats.errors import KitError, Warn
from ..formats.files import Json
from .clocks import Clock

NATURAL_ENDINGS = ("survey_complete", "agent_finished")
AGENT_FAILURES = ("agent_error", "agent_initialization_error")


class Scenario(Protocol):
    """A loaded scenario folder. Nothing changes it."""

    @property
    def folder(self) -> Path: ...

    @property
    def scenario_id(self) -> str: ...


S = TypeVar("S", bound=Scenario)
E = TypeVar("E", bound="Episode[Any]")


class Standing(NamedTuple):
    """Where an episode stands. It is asked for after every decision, so it must be cheap."""

    now_utc: int
    night: int  # from 1; in the daytime, the coming one
    outcome: str  # of the last decision, in a word
    completed: int  # tiles or targets
    score_so_far: float  # without what is only settled at the end
    progress: str  # such as "night 3/7  tiles 20/64"


class Decided(NamedTuple):
    """A committed response, as far as it counts for the score, with its `reason`."""

    response: Json
    row_ids: list[str]  # of the rows of decisions.csv that it made


class Episode(ABC, Generic[S]):
    """One survey in progress. Only `commit` changes it."""

    protocol_version: str
    max_response_bytes: int

    def __init__(self, scenario: S, clock: Clock) -> None:
        self.scenario = scenario
        self.clock = clock
        self.answers = 0  # the responses committed

    @property
    def sequence(self) -> int:
        """The `decision_sequence` of the request that is open."""
        return self.answers + 1

    @property
    @abstractmethod
    def ending(self) -> str:
        """One of NATURAL_ENDINGS once nothing is left to decide; empty until then."""

    @abstractmethod
    def initial_payload(self) -> Json:
        """The payload of `initialize`. The caller may keep and change it, as it may a snapshot."""

    @abstractmethod
    def snapshot(self) -> Json:
        """The payload of the open request. Asking again gives the same."""

    def finish_payload(self, termination_reason: str, grace_seconds: float) -> Json | None:
        """The payload of the closing `finish`; None if the protocol has none, and the agent is stopped at once."""
        return None

    def line(self, message_type: str, **members: object) -> bytes:
        message = {"protocol_version": self.protocol_version, "message_type": message_type, **members}
        return json.dumps(message, separators=(",", ":"), check_circular=False).encode("ascii") + b"\n"

    def initialize_line(self) -> bytes:
        return self.line("initialize", payload=self.initial_payload())

    def request_line(self) -> bytes:
        return self.line("decision_request", decision_sequence=self.sequence, payload=self.snapshot())

    def work_ahead(self, is_answered: Callable[[], bool]) -> None:
        """Use the time in which the agent thinks."""

    @abstractmethod
    def parse_response(self, line: bytes) -> Json:
        """The answer to the open request, if its envelope is sound. Raises AgentError."""

    def commit(self, response: Json) -> None:
        """Carry out a response, with or without its envelope. Raises AgentError, and then nothing has happened."""
        self._apply(response)
        self.answers += 1

    @abstractmethod
    def _apply(self, response: Json) -> None: ...

    @abstractmethod
    def standing(self) -> Standing: ...

    @abstractmethod
    def total(self) -> float:
        """The score if the run ended now."""

    @abstractmethod
    def trace(self) -> list[str]:
        """A line for each decision, with all of it that counts for the score."""

    @abstractmethod
    def decisions(self) -> list[Decided]:
        """What would lead a new episode to the same place."""

    @abstractmethod
    def fork(self: E, seed: int | None = None) -> E:
        """An independent copy, which costs a few decisions' time.

        With a seed, all that follows the present slot is drawn again, from the past and what has been announced.
        """

    def platform_engine_seconds(self) -> float:
        """The real time that the organisers' engine would have taken to carry out the last response."""
        return 0.0

    def objection(self) -> str | None:
        """What the platform would refuse or drop among the committed responses. Further lines are the evidence."""
        return None

    def suspicion(self) -> str | None:
        """Why a replayed trace seems to belong to another scenario."""
        return None


@dataclass
class Run(Generic[E]):
    """An episode, and what the tools know about the agent that plays or played it."""

    episode: E
    termination_reason: str = ""  # one of NATURAL_ENDINGS, AGENT_FAILURES, global_wallclock_expired, trace_complete
    error: str = ""  # why the agent failed
    interrupted: bool = False  # by Ctrl-C
    ignored_in_flight_response: bool = False
    sources: Counter[str] = field(default_factory=Counter)  # responses by their optional `decision_source`
    model: Json | None = None  # the last response's optional `model`: its settings and counts
    agent: str = ""  # its name, as the user gave it
    contestant: Json | None = None  # how to ask it again: its `address` and `settings`, and the clock's flags
    first_fallback_utc: str | None = None  # the survey's time at that decision
    fallback_cause: str = ""  # the last line of the exception behind it

    @property
    def fallbacks(self) -> int:
        return self.sources["fallback"]


class Wrapper(NamedTuple):
    """What makes a whole agent of a bare strategy file."""

    strategy_name: str  # what the file is called there
    hooks: tuple[str, ...]  # a bare strategy defines at least one of these functions
    files: Callable[[], Mapping[str, Path]]  # the other files, by their names in the agent's folder
    website_modules: tuple[str, ...] = ()  # what a bare file can import there, if the website has a wrapper of its own


class Baseline(NamedTuple):
    """What a strategy id means. An id never changes its behaviour: a revision gets a new one."""

    path: Path  # a bare strategy file, or a whole agent's script
    summary: str
    deterministic: bool = True
    repertoire: tuple[str, ...] | None = None  # None declares nothing


class Suite(Protocol):
    @property
    def summary(self) -> str: ...

    @property
    def size(self) -> int: ...


class Case(Protocol):
    """One scenario of a suite, as a NamedTuple whose name holds its seed between dashes. It is pickled."""

    @property
    def name(self) -> str: ...

    @property
    def seed(self) -> int: ...

    def _replace(self, *, name: str, seed: int) -> Case: ...

    def recipe(self) -> object:
        """All the settings that decide its files, for `json.dumps`."""

    def generate(self, folder: Path) -> None:
        """Fill the empty `folder`. Raises UnfitSeed if this seed gives no scenario, which a comparison then skips."""


class Flag(NamedTuple):
    """An option of a game's generator."""

    name: str  # such as --days
    parse: Callable[[str], object]
    help: str
    metavar: str | None = None


class Closeup(NamedTuple):
    """An option of `inspect` that looks at one thing in a run, such as `--night N`."""

    metavar: str
    help: str
    facts: Callable[[Run[Any], str], Json]
    lines: Callable[[Json], Iterable[str]]


class Season(NamedTuple):
    """A bundled scenario like the platform's longest."""

    name: str
    decisions: int  # of a strong agent
    budget_seconds: int


class Shown(NamedTuple):
    """A run on a page."""

    run: Run[Any]
    name: str
    model_log: Json | None = None  # what its language model was asked, and made of it
    model_trouble: str = ""


class Game(ABC, Generic[S, E]):
    """A game has no state."""

    name: str  # such as "tiles"
    scenario_type: type[S]
    marker: str  # the file by which a folder is known as one of its scenarios
    bundled: Sequence[str]  # the names of the scenarios that come with the kit
    wrapper: Wrapper

    # Scenarios

    generator_flags: Sequence[Flag]

    @abstractmethod
    def bundled_folder(self, name: str) -> Path:
        """The folder of one of `bundled`, which may have to be generated first."""

    @abstractmethod
    def load(self, folder: Path, warn: Warn) -> S: ...

    @abstractmethod
    def generate(self, base: Path, out: Path, options: Mapping[str, Any], warn: Warn) -> Json:
        """Write a scenario like `base`, replacing one in `out`, and return what make-scenario prints.

        `options` has those of `generator_flags` that were given, by names such as `start_date`.
        """

    @abstractmethod
    def describe(self, folder: Path, warn: Warn) -> Json:
        """Load a scenario, and return what `make-scenario --validate-only` prints."""

    def recognises(self, folder: Path) -> bool:
        return (folder / self.marker).is_file()

    # Playing and scoring

    trace_file: str  # the output file from which a run can be played again
    output_files: Mapping[str, str]  # all that `write_files` writes, by their keys in the printed `outputs`
    is_on_website: bool  # whether the website still runs it

    @abstractmethod
    def start(self, scenario: S, wallclock_seconds: float | None = None, speed_factor: float = 1.0) -> E:
        """An episode under the game's own clock, with the budget that the user asked for, if any."""

    @abstractmethod
    def replay(self, scenario: S, trace: Path) -> E:
        """The episode that a run's trace leaves. `trace` may also be its decisions.csv."""

    @abstractmethod
    def report(self, run: Run[E]) -> Json:
        """The score report as things stand."""

    @abstractmethod
    def read_report(self, report: Json) -> tuple[object, object]:
        """The total and the termination reason in a stored score report; None for what it lacks."""

    def is_of_other_trace(self, report: Json, trace: Path) -> bool:
        """Whether a stored report shows that it was not made from this trace as it now stands."""
        return False

    @abstractmethod
    def write_files(self, run: Run[E], out: Path, warn: Warn, keep_initial_publication: bool) -> Json:
        """Write `output_files` into `out`, and return the score report."""

    @abstractmethod
    def summary(self, run: Run[E], report: Json) -> Json:
        """What `run` prints, but for `outputs` and `runner_seconds`."""

    @abstractmethod
    def score(
        self, scenario: S, trace: Path, termination_reason: str | None, as_played: bool, warn: Warn
    ) -> tuple[Json, Json]:
        """A trace's score report, and what `score` prints of it."""

    # Comparing

    baselines: Mapping[str, Baseline]  # by strategy id
    default_opponent: str
    suites: Mapping[str, Suite]
    default_suite: str
    terms: tuple[str, ...]  # all that the facts' `terms` can hold, with science first
    kinds: tuple[str, ...]  # of decision, which a repertoire lists
    count_keys: tuple[str, ...]  # those of the facts' `counts`, in the order shown; `fallbacks` is one
    tallies: tuple[str, ...] = ()  # further keys of the facts, each None or a table of counts

    @abstractmethod
    def cases(self, suite: str, confirm: bool) -> Sequence[Case]:
        """A suite's cases on its tuning seeds, or on its confirmation seeds."""

    def weather_case(self, folder: Path, seed: int) -> Case:
        """The scenario in `folder` with other weather."""
        raise KitError(f"no other weather can be drawn for {folder}; give --seeds with a suite")

    @abstractmethod
    def seed_of(self, folder: Path) -> int | None: ...

    @abstractmethod
    def scenario_files(self, folder: Path) -> Iterable[Path]:
        """The files that decide how a scenario plays."""

    @abstractmethod
    def facts(self, run: Run[E], report: Json) -> Json:
        """What a comparison sums: `total`, the signed `terms` of it, `counts`, `repertoire` by kind, and `tallies`."""

    def offered_kinds(self, tallies: Json) -> tuple[str, ...]:
        """The kinds of decision that runs with these summed tallies could have made."""
        return self.kinds

    def candidate_lister(self, episode: E) -> Callable[[Json], list[Json]]:
        """From a snapshot to the candidates that observers are shown. The wrapper's files can be imported."""
        return lambda snapshot: []

    # Inspecting

    candidate_keys: tuple[str, ...]  # the fields of a response by which a candidate is known
    closeups: Mapping[str, Closeup]  # by option, without its dashes

    @abstractmethod
    def audit(self, run: Run[E]) -> Json:
        """What `inspect --json` prints, with at least `total` and `terms`."""

    @abstractmethod
    def audit_lines(self, audit: Json, show_all: bool) -> Iterable[str]: ...

    @abstractmethod
    def write_page(self, path: Path, shown: Shown, other: Shown | None) -> None:
        """Write a run's replay page, perhaps beside another run of the same scenario."""

    # Checking and packing

    check_scenario: str  # one of `bundled`
    season: Season

    @abstractmethod
    def generate_trial(self, folder: Path) -> None:
        """Write a scenario that any sound agent plays in a second or two."""


AnyGame = Game[Any, Any]
AnyEpisode = Episode[Any]
AnyRun = Run[AnyEpisode]
