"""The reading test: the adviser's first stage reads sample notes, and its facts are marked against the true ones."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from ....formats.files import Json
from .lines import DIRECTIONS
from .wording import DAY, HOUR, QUARTER_HOUR
from .writing import Happening, Night, write_notes

# A month at Paranal, with as much going on as on a card of `fibre-notes`.
OFFSET_SECONDS = -4 * HOUR
FIRST_DUSK_UTC = 1_793_579_400  # 2026-11-02T00:30:00Z
NIGHTS: list[Night] = [(FIRST_DUSK_UTC + day * DAY, FIRST_DUSK_UTC + day * DAY + 8 * HOUR) for day in range(30)]
COUNTS = {"instrument_work": 6, "closure": 3, "sector": 2, "terrain": 2}
MARKED_KEYS = ("kind", "start_utc", "end_utc", "direction", "top_altitude_deg")


def sample_months(note_count: int) -> Iterator[list[Json]]:
    """So many notes with their true facts, month by month. They are always the same."""
    for seed in itertools.count():
        if note_count <= 0:
            return
        rng = Random(seed)
        happenings = [_draw(rng, kind) for kind, count in COUNTS.items() for _ in range(count)]
        notes = write_notes(rng, NIGHTS, OFFSET_SECONDS, happenings)[:note_count]
        yield [{"request_id": f"{seed + 1}.{number}", **note.record()} for number, note in enumerate(notes, 1)]
        note_count -= len(notes)


def _draw(rng: Random, kind: str) -> Happening:
    start_utc = rng.randrange(*rng.choice(NIGHTS), QUARTER_HOUR)
    if kind == "instrument_work":
        return Happening(kind, start_utc, start_utc)
    if kind == "closure":
        return Happening(kind, start_utc, start_utc + rng.randint(3, 8) * HOUR)
    span = (NIGHTS[0][0], NIGHTS[-1][1]) if kind == "terrain" else (start_utc, start_utc + HOUR)
    return Happening(kind, *span, rng.choice(list(DIRECTIONS)), rng.randint(35, 55))


class Marks(NamedTuple):
    notes: int
    notes_read: int  # the reply came, and fitted the schema
    true_facts: int
    found_facts: int
    right_facts: int  # in kind, times, direction and height
    right_certainties: int  # of the right facts
    true_withdrawals: int
    found_withdrawals: int
    right_withdrawals: int


def mark(truths: Sequence[Json], readings: Sequence[Json]) -> Marks:
    """`readings` are the `notes` of the model's log, in the same order."""
    counts: Counter[str] = Counter()
    by_id: dict[str, Json] = {}
    for truth, reading in zip(truths, readings):
        withdrawn = [by_id[fact_id] for fact_id in reading["withdrawn"]]
        by_id.update((fact["id"], fact) for fact in reading["facts"])
        counts.update(
            notes=1,
            notes_read=int(reading["read"]),
            true_facts=len(truth["facts"]),
            found_facts=len(reading["facts"]),
            right_facts=_shared(truth["facts"], reading["facts"], MARKED_KEYS),
            right_certainties=_shared(truth["facts"], reading["facts"], (*MARKED_KEYS, "certainty")),
            true_withdrawals=len(truth["withdrawn"]),
            found_withdrawals=len(withdrawn),
            right_withdrawals=_shared(truth["withdrawn"], withdrawn, MARKED_KEYS),
        )
    return Marks(*(counts[name] for name in Marks._fields))


def _shared(true: Sequence[Json], found: Sequence[Json], keys: Sequence[str]) -> int:
    ours, theirs = (Counter(tuple(fact[key] for key in keys) for fact in facts) for facts in (true, found))
    return sum((ours & theirs).values())
