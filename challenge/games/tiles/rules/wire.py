"""Messages as the lines that go down the pipe.

Candidates are nine tenths of the bytes and most of their text never changes, so they are written
straight as text. A test holds every line equal to `Publisher.snapshot`.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from typing import Callable

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ..scenario import columns
from ..scenario.load import read_target_rows
from .snapshots import Publisher

TARGETS_PER_CHUNK = 10_000  # bounds the memory that the 58 MB line of a large catalogue takes

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def _members(content: Json) -> str:
    """An object's JSON without its braces."""
    return _encode(content)[1:-1]


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # a config may hold a lone surrogate, and \udXXX is its JSON


def target_catalog(publisher: Publisher) -> Iterator[Json]:
    header = list(columns.TARGETS.columns)
    return (dict(zip(header, cells)) for _, cells in read_target_rows(publisher.scenario.folder))


class Wire:
    def __init__(self, publisher: Publisher) -> None:
        self._publisher = publisher
        self._prepared_for: object = None
        self._prepared: list[tuple[str, str]] = []
        self._standing_key: object = None
        self._standing = ""
        self._tile_text = {
            tile.tile_id: _members(
                {
                    "tile_id": tile.tile_id,
                    "region_id": tile.region_id,
                    "scheduling_class": tile.scheduling_class,
                    "nominal_exptime_seconds": tile.exptime_seconds,
                    "tile_science_value": publisher.tile_values[tile.tile_id],
                }
            )
            for tile in publisher.scenario.tiles.values()
        }

    def _envelope(self, message_type: str) -> str:
        return f'{{"protocol_version":"{self._publisher.protocol_version}","message_type":"{message_type}"'

    def initialize_line(self) -> bytes:
        targets = target_catalog(self._publisher)
        chunks = []
        while chunk := list(islice(targets, TARGETS_PER_CHUNK)):
            chunks.append(_utf8(_encode(chunk)[1:-1]))
        head = f'{self._envelope("initialize")},"payload":{{{_members(self._publisher.initial_publication())}'
        return b"".join((_utf8(head), b',"target_catalog":[', b",".join(chunks), b"]}}\n"))

    def request_line(self, sequence: int) -> bytes:
        publisher, survey = self._publisher, self._publisher.survey
        candidates = ",".join(
            [
                text + ("true}" if tile_id in survey.banked else "false}")
                for tile_id, text in self._candidate_texts(survey.slot_index, survey.now_utc)
            ]
        )
        if (key := publisher.standing_key()) != self._standing_key:
            self._standing_key, self._standing = key, _members(publisher.standing())
        return _utf8(
            f'{self._envelope("decision_request")},"decision_sequence":{sequence},"payload":'
            f'{{"candidate_tiles":[{candidates}],{_members(publisher.moment(sequence))},{self._standing}}}}}\n'
        )

    def work_ahead(self, is_answered: Callable[[], bool]) -> None:
        """Use the time in which the agent thinks.

        First come the candidates that follow if it spends as long as it last did, then the windows of coming nights.
        """
        survey, slots = self._publisher.survey, self._publisher.scenario.slots
        last = survey.actions[-1] if survey.actions else None
        when_utc = survey.now_utc + last.elapsed_seconds if last and last.segments else survey.slot.end_utc
        index = next((i for i in range(survey.slot_index, len(slots)) if when_utc < slots[i].end_utc), None)
        if index is not None:
            self._candidate_texts(index, max(when_utc, slots[index].start_utc))
        while not is_answered() and self._publisher.prepare_windows():
            pass

    def _candidate_texts(self, slot_index: int, when_utc: int) -> list[tuple[str, str]]:
        """Each candidate's id, and its text up to the value of `already_completed`."""
        key = when_utc, list(self._publisher.survey.conditions.events_by_slot[slot_index])  # a repair ends an event
        if key != self._prepared_for:
            now, tile_text = format_utc(when_utc), self._tile_text
            listed = self._publisher.candidates(slot_index, when_utc, _members)
            self._prepared_for = key
            self._prepared = [
                (
                    tile_id := tile.tile_id,
                    f'{{{tile_text[tile_id]},"window_start_utc":"{window["window_start_utc"]}",'
                    f'"window_end_utc":"{window["window_end_utc"]}","geometry":{{"altitude_deg":{altitude!r},'
                    f'"azimuth_deg":{azimuth!r},"hour_angle_deg":{hour_angle!r},"airmass":{airmass!r},'
                    f'"moon_separation_deg":{moon!r},"lunar_quality_factor":{lunar!r},"tile_id":"{tile_id}",'
                    f'"timestamp_utc":"{now}"}},"effective_weather":{{{weather},"tile_id":"{tile_id}"}},'
                    '"already_completed":',
                )
                for (tile, _, _, window), (altitude, azimuth, hour_angle, airmass, moon, lunar), weather in listed
            ]
        return self._prepared
