"""Records as table rows, in the order of `columns.py`. Files and messages both use these."""

from __future__ import annotations

from ....timestamps import format_utc
from .records import Night, Request, Tile


def night_row(night: Night) -> list[object]:
    times = map(format_utc, (night.dusk_utc, night.dawn_utc, night.start_utc, night.end_utc))
    return [night.night_id, night.night_date, *times, night.end_utc - night.start_utc, len(night.slot_indices)]


def tile_row(tile: Tile) -> list[object]:
    return [
        tile.tile_id,
        f"{tile.position.ra_deg:.6f}",
        f"{tile.position.dec_deg:.6f}",
        tile.exptime_seconds,
        tile.region_id,
        tile.scheduling_class,
        format_utc(tile.available_from_utc),
        format_utc(tile.available_until_utc),
        *tile.target_counts,
    ]


def request_row(request: Request) -> list[object]:
    return [
        request.request_id,
        *map(format_utc, (request.issued_utc, request.available_utc, request.deadline_utc)),
        request.deadline_class,
        request.completion_mode,
        request.required_tile_count,
        request.completion_reward,
        request.miss_penalty,
        request.reason,
    ]
