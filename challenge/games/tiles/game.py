"""The tile game behind the interface of `challenge.interface.game`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ...formats.errors import KitError, Warn
from ...formats.files import Json, sha256_of
from ...interface.game import Closeup, Game, Run, Season, Shown
from ...paths import DECISIONS_FILE, SCENARIOS_DIR
from . import generator, outputs
from .audit import text
from .audit.closeups import night_closeup, tile_closeup
from .audit.points import audit_run
from .baselines import BASELINES
from .episode import TileEpisode
from .facts import TERMS, run_facts
from .page.replay import write_replay
from .repertoire import FINALS_KINDS, KINDS
from .rules import play_decisions, start_survey
from .rules.decisions import read_decisions
from .rules.responses import OBSERVE_KEYS
from .rules.settlement import score_report
from .scenario.columns import TABLES_DIR
from .scenario.config import Configs, config_path, read_configs
from .scenario.load import load_scenario
from .scenario.records import Scenario
from .suites import SUITES, suite_cases
from .wrapper import WRAPPER, candidate_lister

_CLOSEUPS = {
    "night": Closeup("N", "one night: its number from 1, its id or its date", night_closeup, text.night_lines),
    "tile": Closeup("ID", "one tile", tile_closeup, text.tile_lines),
}


class TileGame(Game[Scenario, TileEpisode]):
    name = "tiles"
    scenario_type = Scenario
    marker = "config/workflow_config.json"
    bundled = ("demo-week", "dev-reference", "finals-preview")
    wrapper = WRAPPER
    generator_flags = generator.FLAGS
    trace_file = DECISIONS_FILE
    output_files = outputs.OUTPUT_FILES
    is_on_website = False
    baselines = BASELINES
    default_opponent = "greedy-v1"
    suites = SUITES
    default_suite = "short"
    terms = TERMS
    kinds = KINDS
    count_keys = ("completed_tiles", "required_missing", "invalid_actions", "unsafe_observations", "fallbacks")
    tallies = ("finals",)
    candidate_keys = OBSERVE_KEYS
    closeups = _CLOSEUPS
    check_scenario = "demo-week"
    season = Season("dev-reference", 7_943, 7_200)

    load = staticmethod(load_scenario)
    generate = staticmethod(generator.generate)
    generate_trial = staticmethod(generator.generate_trial)
    describe = staticmethod(generator.describe)
    write_files = staticmethod(outputs.write_files)
    summary = staticmethod(outputs.summarise)
    cases = staticmethod(suite_cases)
    facts = staticmethod(run_facts)
    candidate_lister = staticmethod(candidate_lister)
    audit = staticmethod(audit_run)
    audit_lines = staticmethod(text.audit_lines)

    def recognises(self, folder: Path) -> bool:
        """Any of the configs will do, so that loading can say which one is missing."""
        return any(config_path(folder, name).is_file() for name in Configs._fields)

    def bundled_folder(self, name: str) -> Path:
        return SCENARIOS_DIR / name

    def start(
        self, scenario: Scenario, wallclock_seconds: float | None = None, speed_factor: float = 1.0
    ) -> TileEpisode:
        if speed_factor != 1.0:
            raise KitError("--speed-factor is for a CPU clock, and a tile scenario has a wall clock; use --wallclock")
        return TileEpisode(start_survey(scenario), wallclock_seconds)

    def replay(self, scenario: Scenario, trace: Path) -> TileEpisode:
        return TileEpisode(play_decisions(scenario, read_decisions(trace, scenario, as_played=True)))

    def report(self, run: Run[TileEpisode]) -> Json:
        return score_report(run.episode.survey, run.termination_reason)

    def read_report(self, report: Json) -> tuple[object, object]:
        score = report.get("score")
        return score.get("total") if isinstance(score, dict) else None, report.get("termination_reason")

    def is_of_other_trace(self, report: Json, trace: Path) -> bool:
        digests = report.get("input_sha256")
        return isinstance(digests, dict) and digests.get("decisions") != sha256_of(trace)

    def score(
        self, scenario: Scenario, trace: Path, termination_reason: str | None, as_played: bool, warn: Warn
    ) -> tuple[Json, Json]:
        reason = termination_reason or "trace_complete"
        _, report = outputs.score_file(scenario, trace, reason, as_played=as_played, warn=warn)
        return report, {
            "termination_reason": reason,
            "score": report["score"],
            "completed_tiles": len(report["completion"]["completed_tiles"]),
            "required_missing": report["completion"]["required_missing"],
        }

    def seed_of(self, folder: Path) -> int:
        return int(read_configs(folder).scenario["seed"])

    def scenario_files(self, folder: Path) -> Iterable[Path]:
        return [*folder.glob("config/*.json"), *(folder / TABLES_DIR).glob("*.csv")]

    def offered_kinds(self, tallies: Json) -> tuple[str, ...]:
        return tuple(kind for kind in KINDS if tallies["finals"] or kind not in FINALS_KINDS)

    def write_page(self, path: Path, shown: Shown, other: Shown | None) -> None:
        write_replay(path, shown, other)
