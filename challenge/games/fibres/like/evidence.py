"""What a run's hits and bulletins show of its card's sky, dome and faults."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from math import log
from statistics import median
from typing import NamedTuple

from ....formats.timestamps import parse_utc
from ..cards.generate.notices import COMPASS
from ..cards.records import TERRAIN, Card
from ..downloads.levels import zenith_quality
from ..downloads.reading import of_type
from ..downloads.records import Download
from ..rules.exposure import Exposure

Notice = tuple[str, str]  # an event's kind and direction

SECTOR_REACH_DEG = 85  # from a notice's compass point: half of the widest sector, and half a point
HILL_TOP_DEG = 60  # the highest that we know of is 47
CLOSING_KINDS = ("rain", "storm")
NEIGHBOURS = 3  # exposures on each side, whose median is the sky of the moment
DIMMED = 0.75  # of that sky: the weather moves by a tenth from slot to slot, so the dome was shut for the rest
STEP_SECONDS = 3 * 3600  # the sky is about the same for so long before and after a report


class Sample(NamedTuple):
    """An exposure with hits, which no announced sector can have touched."""

    start_utc: float
    end_utc: float
    slots: range
    level: float  # its quality at the zenith with no Moon
    kinds: frozenset[str]  # announced for the whole sky


class Fault(NamedTuple):
    start_utc: float  # estimated
    reported_utc: float
    efficiency: float | None  # None if there is no exposure on one side of the report


class Closures(NamedTuple):
    """Those that no bulletin announced."""

    number: int
    closed_seconds: float
    watched_seconds: float


def notices_by_slot(download: Download, card: Card) -> list[set[Notice]]:
    """As far as the run got."""
    notices: list[set[Notice]] = []
    for bulletin in of_type(download.messages, "bulletin"):
        when = parse_utc(bulletin["issued_at_utc"])
        for index in card.slots_within(when, when + 1):
            notices += [set() for _ in range(index + 1 - len(notices))]
            notices[index] |= {
                (str(each.get("event_kind")), str(each.get("direction"))) for each in bulletin["notices"]
            }
    return notices


def samples_of(download: Download, card: Card, notices: list[set[Notice]]) -> Iterator[Sample]:
    hills = [direction for kind, direction in set().union(*notices[:1]) if kind == TERRAIN]
    for exposure in download.ledger.exposures:
        slots = card.slots_within(exposure.start_utc, exposure.end_utc)
        told = {each for index in slots if index < len(notices) for each in notices[index] if each[0] != TERRAIN}
        sectors = [*(direction for _, direction in told), *hills * (exposure.alt_deg < HILL_TOP_DEG)]
        is_by_night = slots and card.slots[slots[0]].start_utc <= exposure.start_utc < exposure.end_utc
        if exposure.hits and is_by_night and not any(_faces(exposure, each) for each in sectors):
            kinds = frozenset(kind for kind, direction in told if direction == "ALL")
            yield Sample(exposure.start_utc, exposure.end_utc, slots, zenith_quality(card, exposure) or 0.0, kinds)


def _faces(exposure: Exposure, direction: str) -> bool:
    return (
        direction in COMPASS
        and abs((exposure.az_deg - 45 * COMPASS.index(direction) + 180) % 360 - 180) < SECTOR_REACH_DEG
    )


def open_shares(samples: list[Sample]) -> list[float]:
    """For how much of each sample the dome was open. One that lies within a slot had all or nothing."""
    lit = [index for index, sample in enumerate(samples) if sample.level]
    shares = [0.0] * len(samples)
    for place, index in enumerate(lit):
        sample, around = samples[index], lit[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1]
        share = sample.level / median(samples[each].level for each in around)
        shares[index] = share if share < DIMMED and len(sample.slots) > 1 else 1.0
    return shares


def closures_of(card: Card, samples: list[Sample], shares: list[float]) -> Closures:
    """After an exposure in the dark, the rest of its slot was closed too, and a wait may have been, or not."""
    number, closed_seconds, watched_seconds, was_open = 0, 0.0, 0.0, True
    for sample, share, following in zip(samples, shares, [*samples[1:], None]):
        if not sample.kinds.isdisjoint(CLOSING_KINDS):
            continue
        slot = card.slots[sample.slots[-1]]
        dawn_utc = card.nights[slot.night_index].end_utc
        next_utc = min(following.start_utc if following else sample.end_utc, dawn_utc)
        seconds, idle_seconds = sample.end_utc - sample.start_utc, max(0.0, next_utc - sample.end_utc)
        closed_seconds += (1 - share) * seconds
        watched_seconds += seconds
        if share < 1:
            same_slot_seconds = min(idle_seconds, slot.end_utc - sample.end_utc)
            is_still_closed = following and not following.level and following.kinds.isdisjoint(CLOSING_KINDS)
            unseen_seconds = idle_seconds if is_still_closed else same_slot_seconds
            closed_seconds += unseen_seconds
            watched_seconds += unseen_seconds
        number += was_open and share < 1
        was_open = share == 1 or next_utc == dawn_utc
    return Closures(number, closed_seconds, watched_seconds)


def faults_of(download: Download, clear: list[Sample]) -> Iterator[Fault]:
    """Those that were reported. `clear` are the samples for which the dome was open throughout."""
    starts_utc, first = [sample.start_utc for sample in clear], 0
    reports_utc = [row.start_utc for row in download.rows if row.verdict and row.verdict.correct]
    for when, next_utc in zip(reports_utc, [*reports_utc[1:], float("inf")]):
        split = bisect_left(starts_utc, when)
        earlier = clear[first:split][::-1]
        after = [
            each.level
            for each in clear[split : split + NEIGHBOURS]
            if each.end_utc <= min(next_utc, when + STEP_SECONDS)
        ]
        first = split
        if not (after and earlier and when - earlier[0].start_utc <= STEP_SECONDS):
            yield Fault(when, when, None)
            continue
        usual = median(after)
        # It began where the exposures, read backwards, stop being nearer to the faulty level than to the usual one.
        halfway = (earlier[0].level * usual) ** 0.5
        evidence = list(accumulate(log(halfway / each.level) for each in earlier))
        during = earlier[: evidence.index(max(evidence)) + 1]
        efficiency = median(each.level for each in during[:NEIGHBOURS]) / usual
        yield Fault(during[-1].start_utc, when, efficiency if efficiency < 1 else None)
