"""The organisers' stock anomaly detector, under which the website hosts a bare strategy in the finals.

The runner puts this file in the place of `agent/anomalies.py`, so it imports as the agent's files do.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from math import acos, cos, degrees, radians, sin
from typing import NamedTuple

from decision_graph import Choice, PassiveDetector
from scoring_preview import CandidatePreview, Json

# All of these are the organisers' published settings.
LABEL_RATIOS = {"NOVA": (1.30, 1.65), "Reddening": (0.70, 0.87)}
READS_FOR_A_TAG, SHARE_FOR_A_TAG, NIGHTS_FOR_A_TAG = 5, 0.8, 2
FAULT_RATIO, FAULT_WINDOW, LOW_READS_FOR_A_FAULT = 0.60, 6, 2
OVERRIDE_REASON = "repeat observation to confirm an anomalous realized-score deviation"


class _Exposure(NamedTuple):
    tile_id: str
    expected: float
    cold: bool


class Detector(PassiveDetector):
    """Timestamps are compared as text, which sorts as they do."""

    def __init__(self, publication: Json) -> None:
        super().__init__(publication)
        self._bonuses = publication["scoring_contract"]["score_config"]["program_bonus"]
        self._tiles = {tile["tile_id"]: tile for tile in publication["tile_catalog"]["tiles"]}
        self._read_counts: Counter[str] = Counter()  # by tile
        self._last_labels: dict[str, str | None] = {}
        self._label_nights: dict[tuple[str, str], list[str]] = {}  # the night of each read, by (tile, label)
        self._reported: set[tuple[str, str]] = set()
        self._ratios: deque[float] = deque(maxlen=FAULT_WINDOW)
        self._awaiting_status = False
        self._fault: Json | None = None
        self._forecasts: list[Json] = []
        self._last_finished: Json | None = None
        self._pending: _Exposure | None = None

    def reports(self, snapshot: Json) -> list[Json]:
        if status := snapshot.get("fault_status"):
            self._awaiting_status = False
            self._ratios.clear()
            if status["status"] == "fault":
                self._fault = status
        finished = snapshot["tile_last_finished"]
        if not finished or finished == self._last_finished:
            return []
        self._last_finished = dict(finished)
        exposure, self._pending = self._pending, None
        if not exposure or exposure.tile_id != finished["tile_id"] or exposure.expected <= 0:
            return []
        self._raise_best(exposure.tile_id, finished["score"])
        if not finished["score"] or exposure.cold:
            return []
        ratio = finished["score"] / exposure.expected
        return self._tag_reports(snapshot, exposure.tile_id, ratio) + self._fault_reports(snapshot, ratio)

    def prepare(self, snapshot: Json) -> Json:
        if fault := self._fault_under_repair(snapshot):
            clear = [tile for tile in snapshot["candidate_tiles"] if not _in_scope(self._tiles[tile["tile_id"]], fault)]
            return {**snapshot, "candidate_tiles": clear or snapshot["candidate_tiles"]}
        return snapshot

    def review(self, snapshot: Json, rows: Sequence[CandidatePreview], choice: Choice) -> Choice:
        if rows and rows[0].estimated_gain_per_second <= 0:
            suspects = (Choice(row, OVERRIDE_REASON, "detector") for row in rows if self._is_suspect(row.tile_id))
            choice = next(suspects, choice)
        self._pending = None
        if row := choice.row:
            expected = row.tile_science_value * row.combined_quality * (1 + self._bonuses[row.quality_band])
            self._raise_best(row.tile_id, expected)
            if snapshot["weekly"]:
                self._forecasts = snapshot["weekly"]["weather_forecast"]
            now = snapshot["cursor"]["timestamp_utc"]
            cold = any(
                each["condition"] == "cold_wave" and each["predicted_start_utc"] <= now < each["predicted_end_utc"]
                for each in self._forecasts
            )
            self._pending = _Exposure(row.tile_id, expected, cold)
        return choice

    def _raise_best(self, tile_id: str, score: float) -> None:
        self.best_scores[tile_id] = max(self.best_scores.get(tile_id, 0.0), score)

    def _fault_under_repair(self, snapshot: Json) -> Json | None:
        running = self._fault and snapshot["cursor"]["timestamp_utc"] < self._fault["repair_complete_utc"]
        return self._fault if running else None

    def _is_suspect(self, tile_id: str) -> bool:
        label = self._last_labels.get(tile_id)
        return label is not None and (tile_id, label) not in self._reported

    def _tag_reports(self, snapshot: Json, tile_id: str, ratio: float) -> list[Json]:
        label = next((name for name, (low, high) in LABEL_RATIOS.items() if low <= ratio <= high), None)
        self._read_counts[tile_id] += 1
        self._last_labels[tile_id] = label
        if label is None or (tile_id, label) in self._reported:
            return []
        nights, reads = self._label_nights.setdefault((tile_id, label), []), self._read_counts[tile_id]
        nights.append(snapshot["cursor"]["night_id"])
        if reads < READS_FOR_A_TAG or len(nights) / reads < SHARE_FOR_A_TAG or len(set(nights)) < NIGHTS_FOR_A_TAG:
            return []
        self._reported.add((tile_id, label))
        return [{"kind": label, "tile_id": tile_id}]

    def _fault_reports(self, snapshot: Json, ratio: float) -> list[Json]:
        self._ratios.append(ratio)
        low_reads = sum(each <= FAULT_RATIO for each in self._ratios)
        if low_reads < LOW_READS_FOR_A_FAULT or self._awaiting_status or self._fault_under_repair(snapshot):
            return []
        self._awaiting_status = True
        self._ratios.clear()
        return [{"kind": "Instrument_Failure"}]


def _in_scope(tile: Json, fault: Json) -> bool:
    scope = fault["spatial_scope_payload"]
    if fault["spatial_scope_type"] == "REGION_SET":
        return tile["region_id"] in scope["region_ids"]
    if fault["spatial_scope_type"] != "SKY_CAP_ICRS":
        return False
    dec, cap_dec = radians(float(tile["dec_deg"])), radians(scope["dec_deg"])
    cosine = sin(dec) * sin(cap_dec) + cos(dec) * cos(cap_dec) * cos(radians(float(tile["ra_deg"]) - scope["ra_deg"]))
    return bool(degrees(acos(max(-1.0, min(1.0, cosine)))) <= scope["radius_deg"])
