"""The suites: fixed lists of scenarios, each with seeds to tune on and other seeds to confirm on."""

from __future__ import annotations

from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from ...paths import SCENARIOS_DIR
from .scenario.config import Configs, read_configs
from .scenario.generate.folder import derive_configs, generate_scenario
from .variations import VARIATIONS

# Not a whole thousand: the generator draws its tables from seed, seed + 1000, seed + 2000 and so on. For the same
# reason a suite of more than 50 seeds moves its confirmation seeds further.
CONFIRMATION_OFFSET = 1050
COMPETITION_START = "2026-10-05"
COMPETITION_COVERAGE_WEIGHT = 0.35


class Kind(NamedTuple):
    """A scenario but for its seed. What is None stays as the base has it."""

    nights: int
    start_date: str | None = COMPETITION_START
    tiles_per_region: int | None = None
    variations: tuple[str, ...] = ()
    coverage_weight: float | None = None
    wallclock_seconds: int = 7200
    base: str = "dev-reference"


class Case(NamedTuple):
    name: str
    seed: int
    kind: Kind

    def recipe(self) -> Configs:
        return case_configs(self)

    def generate(self, folder: Path) -> None:
        generate_scenario(case_configs(self), folder)


class Suite(NamedTuple):
    summary: str
    first_seed: int
    size: int
    kinds: tuple[Kind, ...]  # taken in turn, so that the first few cases are already a mix


def _crowded(nights: int, base: str = "dev-reference") -> Kind:
    return Kind(nights, COMPETITION_START, 200, (), COMPETITION_COVERAGE_WEIGHT, 3600, base)


_SHIFTED = (
    Kind(45, "2027-01-12", 20, ("wet",)),
    Kind(60, "2027-03-20", 8, ("south",)),
    Kind(14, "2027-06-08", 60, ("steady", "lenient")),
    Kind(90, "2026-11-15", 8, ("poor", "strict")),
    Kind(21, "2027-08-25", 40, (), COMPETITION_COVERAGE_WEIGHT),
    Kind(10, "2027-04-18", 12, ("north", "changeable")),
    Kind(30, "2027-07-01", 30, ("south", "wet", "strict")),
    Kind(120, "2027-02-10", 8, ("steady", "lenient")),
    Kind(5, "2026-12-17", 50, ("poor",), 0.15),
    Kind(40, "2027-05-05", 5, ("tropical", "changeable", "strict")),
    Kind(25, "2027-11-02", 60, ("north", "wet", "lenient")),
    Kind(75, "2027-09-14", 20, ("tropical",)),
)

# Climates and penalties vary apart from each other here, so that neither tells anything about the other.
_HARSH = (
    Kind(1),
    Kind(2),
    Kind(3),
    Kind(7, variations=("shut",)),
    Kind(14, "2027-02-01", variations=("showery",)),
    Kind(60, variations=("south", "reversed")),
    Kind(60, variations=("waiting-x20",)),
    Kind(21, "2027-01-12", variations=("poor",)),
    Kind(14, "2027-05-05", variations=("fine", "strict")),
    Kind(30, "2027-03-20", variations=("reversed", "waiting-x5")),
)

_FINALS_HARSH = tuple(
    Kind(7, variations=variations, base="finals-preview")
    for variations in (
        ("jitter-85",),
        ("jitter-80",),
        ("jitter-70",),
        ("jitter-78-92",),
        ("bitter-cold",),
        ("jitter-80", "mild-cold"),
    )
)

_COMPETITION = _crowded(30, "finals-preview")._replace(variations=("competition",))

SUITES = {
    "season": Suite("dev-reference's configuration: 64 tiles, 180 nights", 100, 20, (Kind(180, None),)),
    "short": Suite("64 tiles over 7, 14 and 30 nights", 200, 30, (Kind(7), Kind(14), Kind(30))),
    "crowded": Suite("1,600 tiles over 10 and 30 nights, with coverage", 300, 12, (_crowded(10), _crowded(30))),
    "shifted": Suite("other dates, lengths, climates, sites, densities and penalties", 400, 24, _SHIFTED),
    "harsh": Suite("1 to 3 nights, a mostly closed dome, and odd climates and penalties", 10_000, 120, _HARSH),
    "finals-short": Suite("finals rules: 64 tiles, 7 nights", 500, 30, (Kind(7, base="finals-preview"),)),
    "finals-crowded": Suite("finals rules: 1,600 tiles, 30 nights", 600, 6, (_crowded(30, "finals-preview"),)),
    "finals-harsh": Suite("finals rules: other ranges of jitter, and other cold waves", 800, 36, _FINALS_HARSH),
    "finals-competition": Suite("finals rules with the competition's published settings", 900, 6, (_COMPETITION,)),
}


def suite_cases(suite: str, confirm: bool = False) -> list[Case]:
    """A suite's cases on its tuning seeds, or on its confirmation seeds."""
    _, first_seed, size, kinds_in_turn = SUITES[suite]
    first_seed += max(CONFIRMATION_OFFSET, 20 * size) if confirm else 0
    kinds = islice(cycle(kinds_in_turn), size)
    return [Case(f"{suite}-{seed}-{kind.nights}n", seed, kind) for seed, kind in enumerate(kinds, first_seed)]


def case_configs(case: Case) -> Configs:
    kind = case.kind
    configs = derive_configs(
        read_configs(SCENARIOS_DIR / kind.base),
        scenario_id=case.name,
        seed=case.seed,
        days=kind.nights,
        wallclock_seconds=kind.wallclock_seconds,
        start_date=kind.start_date,
        tiles_per_region=kind.tiles_per_region,
        coverage_weight=kind.coverage_weight,
    )
    for variation in kind.variations:
        VARIATIONS[variation](configs)
    return configs
