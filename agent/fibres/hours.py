"""The open time that is left, by sidereal time. A direction is up in the same bins on every night."""

from __future__ import annotations

from collections.abc import Container
from math import floor

from .card import Card
from .sky import DAY_SECONDS, SIDEREAL_DEG_PER_DAY, sidereal_deg

BINS = 48  # half an hour each
BIN_DEG = 360 / BINS
BIN_SECONDS = BIN_DEG / SIDEREAL_DEG_PER_DAY * DAY_SECONDS
WET_NIGHT_SHARE = 0.55  # what stays open of a night for which rain or a storm is forecast


def open_seconds(card: Card, start_utc: float, end_utc: float, share: float, wet_dates: Container[str]) -> list[float]:
    """`share` is the part of a usual night that is open."""
    seconds = [0.0] * BINS
    for night in card.nights[card.night_index(start_utc) : card.night_index(end_utc) + 1]:
        begin_utc = max(start_utc, night.start_utc)
        first = sidereal_deg(card, begin_utc) / BIN_DEG
        last = first + (min(end_utc, night.end_utc) - begin_utc) / BIN_SECONDS
        weight = BIN_SECONDS * share * (WET_NIGHT_SHARE if night.date in wet_dates else 1.0)
        for index in range(floor(first), floor(last) + 1) if last > first else ():
            seconds[index % BINS] += weight * (min(last, index + 1) - max(first, index))
    return seconds
