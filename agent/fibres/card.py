"""What `initialize` says about the card, as typed values. Times are Unix seconds."""

from __future__ import annotations

from bisect import bisect_right
from datetime import datetime, timezone
from math import isqrt, radians, sqrt
from typing import Any, NamedTuple

Json = dict[str, Any]

PROGRAMS = ("DARK", "BRIGHT", "BACKUP")  # also the bands, best first
USUAL_FREE_REPORTS, USUAL_CONSECUTIVE_REPORTS = 2, 32  # for a publication that does not say


def parse_utc(text: str) -> float:
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def format_utc(when_utc: float) -> str:
    return datetime.fromtimestamp(when_utc, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Night(NamedTuple):
    date: str
    start_utc: float
    end_utc: float


class Card:
    def __init__(self, publication: Json) -> None:
        self.site: Json = publication["site"]
        self.scoring: Json = publication["scoring"]
        survey, instrument, program = publication["survey"], publication["instrument"], self.scoring["program"]

        self.slot_seconds = int(survey["slot_seconds"])
        self.nights = [
            Night(each["night_date"], parse_utc(each["observing_start_utc"]), parse_utc(each["observing_end_utc"]))
            for each in survey["nights"]
        ]
        self.end_utc = parse_utc(survey["end_utc"]) if "end_utc" in survey else self.nights[-1].end_utc
        self._night_ends_utc = [night.end_utc for night in self.nights]

        self.fibres = int(instrument["n_fibers"])
        self.grid_side = isqrt(self.fibres)
        glass_deg, gap_deg = sqrt(instrument["fiber_area_deg2"]), instrument.get("gap_deg") or 0.0
        self.pitch_rad = radians(glass_deg + gap_deg)
        self.field_rad = self.grid_side * self.pitch_rad
        self.glass_share = glass_deg / (glass_deg + gap_deg)  # of a cell's side
        self.min_seconds = int(instrument["exposure"]["min_duration_seconds"])
        self.max_seconds = int(instrument["exposure"]["max_duration_seconds"])

        self.band_floors: list[float] = [program["bands"]["DARK"], program["bands"]["BRIGHT"], 0.0]
        self.multipliers: list[float] = [program["multipliers"][name] for name in PROGRAMS]
        self.mismatch_multiplier: float = program["mismatch_multiplier"]

        reporting, limits = self.scoring["reporting"], publication.get("limits") or {}
        self.correct_report_reward: float = reporting["correct_reward"]
        self.false_report_cost: float = -reporting["false_penalty"]
        self.free_reports: int = reporting.get("false_report_free_allowance", USUAL_FREE_REPORTS)
        self.max_consecutive_reports: int = limits.get("max_consecutive_reports", USUAL_CONSECUTIVE_REPORTS)

    def night_index(self, now_utc: float) -> int:
        """Of the night in progress or, by day, the next one."""
        return min(bisect_right(self._night_ends_utc, now_utc), len(self.nights) - 1)

    def slot_end_utc(self, now_utc: float) -> float:
        night = self.nights[self.night_index(now_utc)]
        return min(night.end_utc, now_utc + self.slot_seconds - (now_utc - night.start_utc) % self.slot_seconds)

    def band(self, band_quality: float) -> int:
        """An index into PROGRAMS."""
        return 0 if band_quality >= self.band_floors[0] else 1 if band_quality >= self.band_floors[1] else 2
