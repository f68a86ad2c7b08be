"""The suites: fixed lists of cards, each with seeds to tune on and other seeds to confirm on."""

from __future__ import annotations

from datetime import date, timedelta
from pathlib import Path
from typing import Callable, NamedTuple

from ...formats.files import Json
from .cards.designs import (
    MONTHS,
    SEASONS,
    TERRAIN,
    changed,
    data_loss,
    event_counts,
    final_design,
    spec_of,
    station_design,
)
from .cards.generate.folder import generate_card
from .cards.spec import STATION_VARIANTS, Spec
from .quick import quick_kinds
from .variations import VARIATIONS

CONFIRMATION_OFFSET = 1000
SHORT_NIGHTS = {"a": 12, "b": 12, "c": 12, "d": 8}  # d's month is half as long as the others'
MOON_DAYS = 30

Kinds = list[tuple[str, Json]]  # a label and a design for each seed; the first few are already a mix


class Case(NamedTuple):
    name: str
    seed: int
    design: Json

    def recipe(self) -> Spec:
        return spec_of(self.name, self.seed, self.design)

    def generate(self, folder: Path) -> None:
        generate_card(self.recipe(), folder)


class Suite(NamedTuple):
    summary: str
    first_seed: int
    size: int
    kinds: Callable[[], Kinds]  # a call, since every command's start would pay for building them
    confirmation_kinds: Callable[[], Kinds] | None = None  # None keeps the kinds, and changes only the seeds


def miniature(letter: str, nights: int) -> Json:
    """A month card over fewer nights, with as many targets to a night and to a square degree."""
    month = MONTHS[letter]
    share = nights / month["nights"]
    return changed(
        month,
        {"nights": nights, "weather": event_counts(1, 1, 1, 0, 0, 1, 1, 1)},
        {"weather": {"earthquake": {"decay_nights": 2}}},  # or one earthquake would spoil half of the card
        {"footprint": {"total_area_deg2": round(month["footprint"]["total_area_deg2"] * share)}},
        {"targets": {key: round(month["targets"][key] * share) for key in ("total_count", "n_cluster_centers")}},
    )


def _rounds(designs: dict[str, Json], rounds: int) -> Kinds:
    """Each instrument in turn. Every round starts at another phase of the Moon, and every other card has stress."""
    kinds = []
    for turn in range(rounds):
        for place, (letter, design) in enumerate(designs.items()):
            start = date.fromisoformat(design["start_date"]) + timedelta(days=turn * MOON_DAYS // rounds)
            is_stressed = (turn + place) % 2 == 1
            change = {"start_date": str(start), "card": {"stress": is_stressed}}
            kinds.append((letter + "-stress" * is_stressed, changed(design, TERRAIN, change)))
    return kinds


_STAFF_NOTES = {
    "card": {"staff_notes": {"closure_count": 3}},
    "weather": {"instrument_fault": {"count": 6, "placement": "random"}},
}


def _noted() -> Kinds:
    months = {  # at most four weeks, with a month card's events
        letter: changed(miniature(letter, min(28, month["nights"])), {"weather": month["weather"]})
        for letter, month in MONTHS.items()
    }
    return [(label, changed(design, _STAFF_NOTES)) for label, design in _rounds(months, 2)[:6]]


def _shorts() -> dict[str, Json]:
    return {letter: miniature(letter, nights) for letter, nights in SHORT_NIGHTS.items()}


def _shifted(*labels: str) -> Kinds:
    """A label is an instrument's letter and the names of variations."""
    shorts, words = _shorts(), [label.split("-") for label in labels]
    return [("-".join(each), changed(shorts[each[0]], *(VARIATIONS[name] for name in each[1:]))) for each in words]


def varied(design: Json, *variants: str) -> Json:
    """A station card's design, changed by these STATION_VARIANTS."""
    return changed(design, *({"card": {"station": STATION_VARIANTS[name]}} for name in variants))


def _stations() -> Kinds:
    """The cards of the fourth instrument lose much more to a data loss."""
    months = [(label, station_design(design, label[0])) for label, design in _rounds(MONTHS, 2)]
    return [(label, changed(design, data_loss(0.2, 0.4) if label[0] == "d" else {})) for label, design in months]


def _finals() -> Kinds:
    """The hidden cards had a stop of four nights, a poor sky, and a loss of half of the exposures."""
    long_stop = {"card": {"station": {"long_stops": {"count": 1, "nights": [4, 4]}}}}
    changes = {"a": long_stop, "b": {}, "c": VARIATIONS["poor"], "d": data_loss(0.3, 0.5)}
    return [(label, changed(final_design(design), changes[label[0]])) for label, design in _rounds(MONTHS, 2)]


def _logged(summary: str, first_seed: int, kinds: Callable[[], Kinds], *variants: str) -> Suite:
    """Its confirmation seeds have wordings of their own. Suites with the same first seed have the same skies."""

    def worded(*more: str) -> Kinds:
        return [(label, varied(design, *variants, *more)) for label, design in kinds()]

    return Suite(summary, first_seed, 8, worded, lambda: worded("confirmation"))


SUITES = {
    "fibre-quick": Suite(
        "the four instruments over 5 nights with no rare trouble, to measure small gains",
        1900,
        20,
        quick_kinds,
    ),
    "fibre-short": Suite(
        "the four instruments over 8 to 12 nights, with about 3,500 targets", 1100, 16, lambda: _rounds(_shorts(), 4)
    ),
    "fibre-month": Suite(
        "the four instruments over 20 to 38 nights, with about 10,000 targets", 1200, 8, lambda: _rounds(MONTHS, 2)
    ),
    "fibre-season": Suite(
        "the trial cards' designs, with terrain: 121 to 365 nights", 1300, 4, lambda: _rounds(SEASONS, 1)
    ),
    "fibre-shifted": Suite(
        "short cards of other sites, instruments, climates and amounts; new kinds to confirm on",
        1400,
        12,
        lambda: _shifted(
            *("a-north-wet", "b-fibres4", "c-south60-faults3", "d-seams", "a-brief-requests", "b-poor-strict"),
            *("c-fibres49-offset", "d-equator-wet", "a-sparse-slow", "b-faults3-offset", "c-hills-strict", "d-faint"),
        ),
        lambda: _shifted(
            *("a-south80", "b-gaps", "c-fibre1", "d-long", "a-closed", "b-amounts", "c-faults6", "d-askew"),
            *("b-south80-faults6-closed", "c-gaps-askew-amounts", "a-fibre1-long-amounts", "d-south72-gaps-faults6"),
        ),
    ),
    "fibre-notes": Suite(
        "cards of 20 to 28 nights with six faults, three long unannounced closures, and model-written staff notes",
        1500,
        6,
        _noted,
    ),
    "fibre-station": _logged("month cards with jobs by appointment, lamp tests and duty logs", 1600, _stations),
    "fibre-silent": _logged("the cards of fibre-station with no log", 1600, _stations, "silent"),
    "fibre-reworded": _logged("those cards with logs that use other names and tables", 1600, _stations, "reworded"),
    "fibre-false": _logged("those cards with logs whose facts are all false", 1600, _stations, "false"),
    "fibre-twin": _logged("those cards with no faults, and with pauses announced as closures", 1600, _stations, "twin"),
    "fibre-final": _logged("month cards whose logs tell of faults after they have begun", 1700, _finals),
}


def suite_cases(suite: str, confirm: bool = False) -> list[Case]:
    """A suite's cases on its tuning seeds, or on its confirmation seeds."""
    chosen = SUITES[suite]
    kinds = (chosen.confirmation_kinds if confirm else None) or chosen.kinds
    seeded = enumerate(kinds(), chosen.first_seed + CONFIRMATION_OFFSET * confirm)
    return [Case(f"{suite}-{seed}-{label}", seed, design) for seed, (label, design) in seeded]
