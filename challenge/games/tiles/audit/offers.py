"""What a tile offered: the exposures of it that the engine would have completed. The page's rules.js does the same."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ....world.nights import Slot
from ..rules.conditions import Conditions
from ..scenario.records import Tile


class Offer(NamedTuple):
    points: float  # under the best program
    start_utc: int
    slot: Slot


def list_offers(conditions: Conditions, tile: Tile, own_starts_utc: Iterable[int]) -> list[Offer]:
    """From each slot's start, up to each slot's end, from the tile's rising, and from the run's own starts.

    Every stretch of possible starts begins with a slot or with the rising, so no night with an offer is left out.
    """
    slots, starts_utc = conditions.scenario.slots, set(own_starts_utc)
    for slot in slots:
        starts_utc |= {slot.start_utc, slot.end_utc - tile.exptime_seconds, _rise_utc(conditions, tile, slot)}
    offers = []
    for start_utc in sorted(starts_utc):
        index = bisect_right(conditions.slot_starts_utc, start_utc) - 1
        if index >= 0 and _would_complete(conditions, tile, index, start_utc):
            offers.append(Offer(conditions.best_score(tile, index, start_utc)[0], start_utc, slots[index]))
    return offers


def _rise_utc(conditions: Conditions, tile: Tile, slot: Slot) -> int:
    """The second at which the tile becomes legal in the slot; the slot's start if it does not."""
    before, after = slot.start_utc, slot.end_utc - 1
    if conditions.is_legal(tile, before) or not conditions.is_legal(tile, after):
        return before
    while after - before > 1:
        middle = (before + after) // 2
        before, after = (before, middle) if conditions.is_legal(tile, middle) else (middle, after)
    return after


def _would_complete(conditions: Conditions, tile: Tile, slot_index: int, start_utc: int) -> bool:
    """This asks less than `is_completable`, the test of an avoidable wait, which also looks at the midpoints."""
    spans = list(conditions.spans(tile, slot_index, start_utc))
    return (
        start_utc < conditions.scenario.slots[slot_index].end_utc
        and sum(span.seconds for span in spans) == tile.exptime_seconds
        and all(conditions.is_legal(tile, s.start_utc) and conditions.weather_for(tile, s.slot_index) for s in spans)
    )
