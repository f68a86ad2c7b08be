"""The reading test: sample duty logs, and the marks that a reader's facts get against the true ones."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import parse_utc
from ..cards.designs import station_design
from ..cards.generate.draft import draw_card
from ..cards.troubles import FAULTS, PAUSES, Trouble, told_troubles, trouble_of
from ..suites import Case, miniature, varied

FIRST_SEED = 77_000  # of no suite
NIGHTS = 14
TOLERANCE_SECONDS = 600
FACT_KINDS = {**dict.fromkeys(FAULTS, "fault"), **dict.fromkeys(PAUSES, "pause")}


class Sample(NamedTuple):
    logs: list[Json]  # each with what its lines tell
    utc_offset_hours: float
    nights: list[tuple[int, int]]
    is_whole: bool  # the card has no later log


class Marks(NamedTuple):
    true: int
    found: int
    right: int


def samples(log_count: int, *, reworded: bool) -> Iterator[Sample]:
    """So many logs, card by card. They are always the same."""
    for seed, letter in zip(itertools.count(FIRST_SEED), itertools.cycle("abcd")):
        if log_count <= 0:
            return
        design = varied(station_design(miniature(letter, NIGHTS), letter), *["reworded"] * reworded)
        draft = draw_card(Case("sample", seed, design).recipe())
        assert draft.station
        logs = [
            {**log, "request_id": f"{seed - FIRST_SEED + 1}.{number}"}
            for number, log in enumerate(draft.station.logs, 1)
        ]
        nights = [(night.start_utc, night.end_utc) for night in draft.calendar.nights]
        yield Sample(logs[:log_count], draft.spec.weather["site"]["utc_offset_hours"], nights, len(logs) <= log_count)
        log_count -= len(logs)


def mark(sample: Sample, facts: Sequence[Json]) -> Marks:
    """Only faults and pauses count. `facts` are as `read-notes --json` has them."""
    true = [trouble for trouble in told_troubles(sample.logs) if trouble.kind in FACT_KINDS]
    found = [fact for fact in facts if fact["kind"] in FACT_KINDS.values()]
    if not sample.is_whole:  # what only a later log takes back is no misreading
        claimed = [
            trouble_of(fact)
            for log in sample.logs
            for line in log["lines"]
            for fact in line["facts"]
            if not fact["holds"]
        ]
        found = [fact for fact in found if not any(_is_same(each, fact) for each in claimed)]
    return Marks(len(true), len(found), sum(any(_is_same(each, fact) for fact in found) for each in true))


def _is_same(trouble: Trouble, fact: Json) -> bool:
    edges = {"start_utc": trouble.start_utc, **({"end_utc": trouble.end_utc} if trouble.kind in PAUSES else {})}
    return FACT_KINDS.get(trouble.kind) == fact["kind"] and all(
        abs(parse_utc(fact[edge]) - when_utc) <= TOLERANCE_SECONDS for edge, when_utc in edges.items()
    )
