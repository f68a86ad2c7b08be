"""The open time that is left, by sidereal time. A direction is up in the same bins on every night."""

from __future__ import annotations

from collections.abc import Container, Sequence
from math import floor
from typing import NamedTuple

from ..card import Card
from ..sky import DAY_SECONDS, SIDEREAL_DEG_PER_DAY, sidereal_deg

BINS = 48  # half an hour each
BIN_DEG = 360 / BINS
BIN_SECONDS = BIN_DEG / SIDEREAL_DEG_PER_DAY * DAY_SECONDS
WET_NIGHT_SHARE = 0.55  # what stays open of a night for which rain or a storm is forecast


class OpenTime(NamedTuple):
    """By sidereal bin."""

    seconds: list[float]
    qualities: list[float]  # the mean over those seconds


def open_time(
    card: Card, start_utc: float, end_utc: float, share: float, wet_dates: Container[str], qualities: Sequence[float]
) -> OpenTime:
    """`share` is the part of a usual night that is open, and `qualities` has what each night should give."""
    seconds, lights = [0.0] * BINS, [0.0] * BINS
    nights = slice(card.night_index(start_utc), card.night_index(end_utc) + 1)
    for night, quality in zip(card.nights[nights], qualities[nights]):
        begin_utc = max(start_utc, night.start_utc)
        first = sidereal_deg(card, begin_utc) / BIN_DEG
        last = first + (min(end_utc, night.end_utc) - begin_utc) / BIN_SECONDS
        weight = BIN_SECONDS * share * (WET_NIGHT_SHARE if night.date in wet_dates else 1.0)
        for index in range(floor(first), floor(last) + 1) if last > first else ():
            part = weight * (min(last, index + 1) - max(first, index))
            seconds[index % BINS] += part
            lights[index % BINS] += part * quality
    return OpenTime(seconds, [light / left if left else 0.0 for light, left in zip(lights, seconds)])
