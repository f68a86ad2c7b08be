"""The open time that is left, by sidereal time. A direction is up in the same bins on every night."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import floor
from typing import NamedTuple

from ..card import Card
from ..sky import DAY_SECONDS, SIDEREAL_DEG_PER_DAY, sidereal_deg

BINS = 48  # half an hour each
BIN_DEG = 360 / BINS
BIN_SECONDS = BIN_DEG / SIDEREAL_DEG_PER_DAY * DAY_SECONDS


class OpenTime(NamedTuple):
    """By sidereal bin."""

    seconds: list[float]
    qualities: list[float]  # the mean over those seconds


def open_time(
    card: Card,
    start_utc: float,
    end_utc: float,
    share: float,
    qualities: Sequence[float],
    pauses: Sequence[tuple[float, float]] = (),
) -> OpenTime:
    """`share` is the part of a usual night that is open, and `qualities` has what each night should give.

    `pauses` are the starts and ends of times that are known to be lost, in order.
    """
    seconds, quality_sums = [0.0] * BINS, [0.0] * BINS
    nights = slice(card.night_index(start_utc), card.night_index(end_utc) + 1)
    for night, quality in zip(card.nights[nights], qualities[nights]):
        for from_utc, to_utc in _between(pauses, max(start_utc, night.start_utc), min(end_utc, night.end_utc)):
            first = sidereal_deg(card, from_utc) / BIN_DEG
            last = first + (to_utc - from_utc) / BIN_SECONDS
            for index in range(floor(first), floor(last) + 1):
                part = BIN_SECONDS * share * (min(last, index + 1) - max(first, index))
                seconds[index % BINS] += part
                quality_sums[index % BINS] += part * quality
    return OpenTime(seconds, [total / left if left else 0.0 for total, left in zip(quality_sums, seconds)])


def _between(pauses: Sequence[tuple[float, float]], start_utc: float, end_utc: float) -> Iterator[tuple[float, float]]:
    """The stretches of this time that no pause covers."""
    for pause_start_utc, pause_end_utc in pauses:
        if pause_start_utc >= end_utc:
            break
        if pause_start_utc > start_utc:
            yield start_utc, pause_start_utc
        start_utc = max(start_utc, pause_end_utc)
    if start_utc < end_utc:
        yield start_utc, end_utc
