"""What a run's hits and bulletins show of its card's sky, dome and faults."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from math import inf, sqrt
from statistics import median
from typing import NamedTuple

from ....formats.timestamps import DAY_SECONDS, parse_utc
from ..cards.generate.notices import COMPASS
from ..cards.records import TERRAIN, Card
from ..downloads.levels import zenith_quality
from ..downloads.reading import of_type
from ..downloads.records import Download
from ..rules.exposure import Exposure

Notice = tuple[str, str]  # an event's kind and direction

SECTOR_REACH_DEG = 85  # from a notice's compass point: half of the widest sector, and half a point
HILL_TOP_DEG = 60  # the highest that we know of is 47
CLOSING_KINDS, DIMMING_KINDS = {"rain", "storm"}, {"overcast", "haze"}
NEIGHBOURS = 3  # exposures on each side, whose median is the sky of the moment
DIMMED = 0.75  # of that sky: the weather moves by a tenth from slot to slot, so the dome was shut for the rest
SHALLOWEST_FAULT = 0.9  # a smaller step is the weather's
NEAR_SECONDS = 3600  # the sky hardly changes in so long
FAR_SECONDS = 2 * DAY_SECONDS  # and after so long it tells nothing


class Sample(NamedTuple):
    """An exposure that had hits, and began by night."""

    start_utc: float
    end_utc: float
    slots: range
    level: float  # its quality at the zenith with no Moon
    may_be_blocked: bool  # by something that was announced
    may_be_clouded: bool  # by an announced sector


class Fault(NamedTuple):
    start_utc: float  # estimated
    reported_utc: float
    efficiency: float | None  # None if the exposures around the report do not show it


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
    hills = {each for each in set().union(*notices[:1]) if each[0] == TERRAIN}
    for exposure in download.ledger.exposures:
        slots = card.slots_within(exposure.start_utc, exposure.end_utc)
        if exposure.hits and slots and card.slots[slots[0]].start_utc <= exposure.start_utc < exposure.end_utc:
            told = hills.union(*notices[slots.start : slots.stop])
            kinds = {kind for kind, direction in told if direction == "ALL"}
            ahead = {kind for kind, direction in told if _faces(exposure, direction)}
            level = zenith_quality(card, exposure) or 0.0
            may_be_blocked = bool(
                kinds & CLOSING_KINDS or ahead - {TERRAIN} or (ahead and exposure.alt_deg < HILL_TOP_DEG)
            )
            yield Sample(
                exposure.start_utc, exposure.end_utc, slots, level, may_be_blocked, bool(ahead & DIMMING_KINDS)
            )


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
        if sample.may_be_blocked:
            continue
        slot = card.slots[sample.slots[-1]]
        dawn_utc = card.nights[slot.night_index].end_utc
        next_utc = min(following.start_utc if following else sample.end_utc, dawn_utc)
        seconds, idle_seconds = sample.end_utc - sample.start_utc, max(0.0, next_utc - sample.end_utc)
        closed_seconds += (1 - share) * seconds
        watched_seconds += seconds
        if share < 1:
            same_slot_seconds = min(idle_seconds, slot.end_utc - sample.end_utc)
            is_still_closed = following and not following.level and not following.may_be_blocked
            unseen_seconds = idle_seconds if is_still_closed else same_slot_seconds
            closed_seconds += unseen_seconds
            watched_seconds += unseen_seconds
        number += was_open and share < 1
        was_open = share == 1 or next_utc == dawn_utc
    return Closures(number, closed_seconds, watched_seconds)


def faults_of(download: Download, samples: list[Sample]) -> Iterator[Fault]:
    """Those that were reported. The last exposure before a report shows the fault, and the next ones the repair."""
    lit = [sample for sample in samples if sample.level]
    starts_utc, first = [sample.start_utc for sample in lit], 0
    reports_utc = [row.start_utc for row in download.rows if row.verdict and row.verdict.correct]
    for when, next_utc in zip(reports_utc, [*reports_utc[1:], inf]):
        split = bisect_left(starts_utc, when)
        earlier, first = lit[first:split][::-1], split
        later = [each for each in lit[split : split + NEIGHBOURS] if each.end_utc <= min(next_utc, when + FAR_SECONDS)]
        usual = (
            median(each.level for each in later if each.start_utc <= later[0].start_utc + NEAR_SECONDS) if later else 0
        )
        if not (earlier and when - earlier[0].end_utc <= FAR_SECONDS and earlier[0].level < SHALLOWEST_FAULT * usual):
            yield Fault(when, when, None)
            continue
        # The dome may have dimmed the last one too, so the brighter of two is taken, if both show the fault.
        faulty = max(each.level for each in earlier[:2] if each.level < SHALLOWEST_FAULT * usual)
        yield Fault(_onset_utc(earlier, sqrt(faulty * usual)), when, faulty / usual)


def _onset_utc(backwards: list[Sample], halfway: float) -> float:
    """The fault began after the last two exposures in a row that were nearer to the usual level than to its own."""
    onset_utc = backwards[0].start_utc
    for later, earlier in zip(backwards[1:], backwards[2:]):
        if min(later.level, earlier.level) > halfway:
            break
        onset_utc = later.start_utc
    return onset_utc
