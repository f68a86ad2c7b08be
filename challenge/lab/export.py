"""A run as JSON Lines: one record for each decision."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from ..formats.files import Json, write_chunks
from ..formats.timestamps import format_utc
from ..games import game_of
from ..interface.game import AnyEpisode
from .stepping import Rewards, action_of, retrace


def export_episode(played: AnyEpisode, path: Path, is_over: bool = True) -> None:
    """If the run `is_over`, the last reward holds the settlement, so that the rewards add up to its total."""
    write_records(path, _records(played, is_over))


def write_records(path: Path, records: Iterator[Json]) -> None:
    write_chunks(path, (json.dumps(record, separators=(",", ":")).encode() + b"\n" for record in records))


def _records(played: AnyEpisode, is_over: bool) -> Iterator[Json]:
    episode, rewards = game_of(played.scenario).start(played.scenario), Rewards()
    record: Json | None = None  # it waits for its reward, which is known once the next decision is open
    for decided in retrace(played, episode):
        standing = episode.standing()
        if record:
            yield {**record, "reward": rewards.collect(standing.score_so_far)}
        record = {
            "decision_sequence": episode.sequence,
            "decision_id": next(iter(decided.row_ids), None),
            "night": standing.night,
            "now_utc": format_utc(standing.now_utc),
            "observation": episode.snapshot(),
            "action": action_of(decided.response),
            "reason": decided.response["reason"],
        }
    if record:
        yield {**record, "reward": rewards.collect(episode.total() if is_over else episode.standing().score_so_far)}
