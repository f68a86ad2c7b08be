"""Reading a run back from its folder, by playing its trace again."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

from ..formats.errors import KitError, Warn, file_error
from ..formats.files import Json, read_json
from ..formats.shapes import POSITIVE, ShapeError, check_shape, rule
from ..formats.zips import is_zip
from ..games import GAMES, game_at, game_of, open_scenario, regenerate
from ..interface.game import AnyGame, AnyRun, Run, Scenario, Shown
from ..paths import COMPARISON_FILE, DECISIONS_FILE, REPORT_FILE, RUN_FILE
from .model_log import failure_warning, read_model_log

TRACE_FILES = tuple(dict.fromkeys((DECISIONS_FILE, *(game.trace_file for game in GAMES.values()))))
_CONTESTANT_SHAPE = {
    "address": rule(lambda value: isinstance(value, str), "text"),
    "settings": {},
    **dict.fromkeys(("wallclock_seconds?", "speed_factor?"), POSITIVE),
}
_RECORD_SHAPE = {"contestant?": _CONTESTANT_SHAPE}


class OtherScenario(KitError):
    """A run scores otherwise on this scenario than its own report says."""

    def __init__(self, difference: str) -> None:
        advice = f"Give the --scenario that the run was played on; if you have edited its trace, move its {REPORT_FILE}"
        super().__init__(f"{difference}. {advice}")
        self.difference = difference


def load_run(path: Path, scenario_name: str | Path | None, warn: Warn) -> AnyRun:
    """`path` is a run's folder, or a trace. The scenario is the one that the run recorded, unless one is named."""
    trace = _trace_at(path)
    recorded = str(_beside(trace, RUN_FILE).get("scenario"))
    folder = scenario_name or (recorded if game_at(Path(recorded)) else regenerate(recorded))
    if not folder:
        raise KitError(f"{path} has no {RUN_FILE}, or it names a scenario that has gone; add --scenario FOLDER")
    scenario = open_scenario(folder, warn)
    run, reported = _replay(trace, scenario, warn)
    if reported is not None and reported != (total := run.episode.total()):
        if not game_of(scenario).is_of_other_trace(_beside(trace, REPORT_FILE), trace):
            raise OtherScenario(f"{path} was not played on {folder}: it scores {total} there, and not {reported}")
        warn(f"{REPORT_FILE} says {reported}, but these decisions, which have changed since, give {total}")
    return run


def load_other_run(path: Path, scenario: Scenario, warn: Warn) -> Run[Any]:
    """The run named by a `--vs`. Its own report, if it has one, must confirm that it was played on this scenario."""
    run, reported = _replay(_trace_at(path), scenario, warn)
    if reported is not None and reported != (total := run.episode.total()):
        raise KitError(
            f"the decisions in {path} score {total} on {scenario.folder}, which is not what its {REPORT_FILE} "
            "says; give the --scenario that the run was played on"
        )
    return run


def as_shown(run: AnyRun, name: str, path: Path) -> Shown:
    """For a page: the run that is stored at `path`, with its model's log."""
    trace = _trace_at(path)
    log = read_model_log(trace.parent) if trace.name in TRACE_FILES else None
    return Shown(run, name, log, failure_warning(log or run.model))


def _replay(trace: Path, scenario: Scenario, warn: Warn) -> tuple[AnyRun, object]:
    """The run, and the total in its stored report, if there is one."""
    game, record = game_of(scenario), _beside(trace, RUN_FILE)
    if (played := _game_of_run(trace)) and played is not game:
        raise KitError(f"{trace.parent} is a run of {played.name}, and {scenario.folder} is a scenario of {game.name}")
    sources = record.get("decision_sources", {})
    if not isinstance(sources, dict) or not all(isinstance(count, int) for count in sources.values()):
        raise file_error(trace.with_name(RUN_FILE), None, "decision_sources must be a table of counts")
    try:
        check_shape({key: value for key, value in record.items() if value is not None}, _RECORD_SHAPE)
    except ShapeError as error:
        raise file_error(trace.with_name(RUN_FILE), None, str(error)) from None
    episode = game.replay(scenario, trace)
    total, reason = game.read_report(_beside(trace, REPORT_FILE))
    if total is None and (suspicion := episode.suspicion()):
        warn(f"{trace}: {suspicion}")
    run = Run(
        episode,
        termination_reason=str(reason or ""),
        error=str(record.get("error") or ""),
        interrupted=record.get("interrupted") is True,
        sources=Counter(sources),
        model=record["model"] if isinstance(record.get("model"), dict) else None,
        agent=str(record.get("agent") or ""),
        contestant=record.get("contestant"),
        first_fallback_utc=str(record.get("first_fallback_utc") or "") or None,
        fallback_cause=str(record.get("fallback_cause") or ""),
    )
    return run, total


def _game_of_run(trace: Path) -> AnyGame | None:
    """The one that can read the run's report."""
    report = _beside(trace, REPORT_FILE)
    return next((game for game in GAMES.values() if game.read_report(report)[0] is not None), None)


def _trace_at(path: Path) -> Path:
    if is_zip(path):
        raise KitError(f"{path} is a zip, which this command does not open; unpack it, and give one card's folder")
    for trace in (path, *(path / name for name in TRACE_FILES)):
        if trace.is_file():
            return trace
    if (path / COMPARISON_FILE).exists():
        raise KitError(f"{path} is a whole comparison; name one run, in {path / 'runs' / 'agent'}")
    if not path.exists():
        raise KitError(f"{path} does not exist; give the folder that a run wrote, or its {DECISIONS_FILE}")
    raise KitError(f"{path} has no {DECISIONS_FILE}; give the folder that a run wrote")


def _beside(trace: Path, name: str) -> Json:
    """Another file of the trace's run. Those beside a trace of any other name may be some other run's."""
    path = trace.with_name(name)
    return read_json(path) if trace.name in TRACE_FILES and path.exists() else {}
