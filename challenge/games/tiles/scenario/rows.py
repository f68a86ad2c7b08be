"""Records as table rows, in the order of `columns.py`. Files and messages both use these."""

from __future__ import annotations

from ....formats.timestamps import format_utc
from .records import Request, Tile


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
