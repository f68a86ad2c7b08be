"""The fibre game behind the interface of `challenge.interface.game`."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from ...formats.configs import read_config
from ...formats.errors import KitError, Warn, ignore
from ...formats.files import Json
from ...interface.game import Closeup, Game, Season, Shown
from . import facts, generator, outputs
from .audit import text
from .audit.closeups import night_closeup, target_closeup
from .audit.points import audit_run
from .baselines import BASELINES
from .cards import config_shapes
from .cards.bundled import bundled_folder
from .cards.designs import BUNDLED
from .cards.layout import SCENARIO_FILE
from .cards.load import load_card, named_paths
from .cards.records import Card
from .cards.spec import is_spec_folder
from .downloads.public import has_public_tables, is_public_only
from .episode import FibreEpisode
from .like.weathers import weather_case
from .page.replay import write_replay
from .repertoire import KINDS
from .rules.settlement import Components
from .suites import SUITES, suite_cases
from .traces import ACTIONS_FILE, find_actions, replay_actions
from .wrapper import WRAPPER

_CLOSEUPS = {
    "night": Closeup("N", "one night: its number from 1, its id or its date", night_closeup, text.night_lines),
    "target": Closeup("ID", "one target of a card", target_closeup, text.target_lines),
}


class FibreGame(Game[Card, FibreEpisode]):
    name = "fibres"
    scenario_type = Card
    marker = SCENARIO_FILE
    bundled = tuple(BUNDLED)
    wrapper = WRAPPER
    generator_flags = generator.FLAGS
    trace_file = ACTIONS_FILE
    output_files = outputs.OUTPUT_FILES
    is_on_website = True
    baselines = BASELINES
    default_opponent = "fibre-greedy-v1"
    suites = SUITES
    default_suite = "fibre-short"
    terms = Components._fields
    kinds = KINDS
    count_keys = facts.COUNT_KEYS
    tallies = facts.TALLIES
    candidate_keys = ("pointing", "duration_seconds", "program")
    closeups = _CLOSEUPS
    check_scenario = "v4-demo"
    season = Season("v4-b", 6_000, 900)

    bundled_folder = staticmethod(bundled_folder)
    generate = staticmethod(generator.generate)
    generate_trial = staticmethod(generator.generate_trial)
    describe = staticmethod(generator.describe)
    report = staticmethod(outputs.full_report)
    write_files = staticmethod(outputs.write_files)
    summary = staticmethod(outputs.summarise)
    score = staticmethod(outputs.score_trace)
    cases = staticmethod(suite_cases)
    weather_case = staticmethod(weather_case)
    facts = staticmethod(facts.run_facts)
    audit = staticmethod(audit_run)
    audit_lines = staticmethod(text.audit_lines)

    def recognises(self, folder: Path) -> bool:
        """A spec folder, public files and a card with no marker too, so that loading can say what is wrong."""
        return any((folder / "config").glob("v4_*.json")) or is_spec_folder(folder) or has_public_tables(folder)

    def load(self, folder: Path, warn: Warn) -> Card:
        if is_spec_folder(folder) and not (folder / self.marker).exists():
            raise KitError(
                f"{folder} holds a card's settings; generate the card with make_scenario.py --base {folder} --out DIR"
            )
        if is_public_only(folder):
            raise KitError(
                f"{folder} cannot be played: it has no truth/ folder, which holds the weather and events that an"
                f" exposure is scored by. Draw some for it with make_scenario.py --base {folder} --out DIR"
            )
        return load_card(folder, warn)

    def start(self, scenario: Card, wallclock_seconds: float | None = None, speed_factor: float = 1.0) -> FibreEpisode:
        return FibreEpisode(scenario, wallclock_seconds, speed_factor)

    def replay(self, scenario: Card, trace: Path) -> FibreEpisode:
        return replay_actions(scenario, find_actions(trace), ignore).episode

    def read_report(self, report: Json) -> tuple[object, object]:
        termination = report.get("termination")
        return report.get("total"), termination.get("reason") if isinstance(termination, dict) else None

    def seed_of(self, folder: Path) -> None:
        """No file of a card holds it."""

    def scenario_files(self, folder: Path) -> Iterable[Path]:
        named = named_paths(folder, read_config(folder / self.marker, config_shapes.SCENARIO)).values()
        return [folder / self.marker, *filter(Path.is_file, named)]

    def write_page(self, path: Path, shown: Shown, other: Shown | None) -> None:
        write_replay(path, shown, other)
