"""A station card's two truth files: its troubles, and what each line of its duty logs tells. No run reads them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ....formats.configs import read_json_lines
from ....formats.files import Json
from ....formats.timestamps import format_utc, parse_utc
from ....world.nights import Night
from . import config_shapes
from .layout import LOGS_FILE, TROUBLES_FILE
from .records import Sector

JOB, DROP, LAMP_TEST, STOP = "job", "drop", "lamp_test", "stop"
WIND, CLOUD, ALERT, HILL, LAUNCH = "wind", "cloud", "alert", "hill", "launch"
FAULTS, PAUSES, CLOSED_SECTORS = (JOB, DROP), (LAMP_TEST, STOP), (WIND, LAUNCH)


class Trouble(NamedTuple):
    trouble_id: str  # that of its event or request, if it is one; empty for what a log only claims
    kind: str
    start_utc: int
    end_utc: int  # a fault lasts until the next one starts
    sector: Sector | None = None
    light: float = 0.0  # the share of the usual light that gets through
    is_announced: bool = False  # by the bulletins

    def overlaps(self, start_utc: float, end_utc: float) -> bool:
        return self.start_utc < end_utc and start_utc < self.end_utc

    def record(self) -> Json:
        return {
            **self._asdict(),
            "start_utc": format_utc(self.start_utc),
            "end_utc": format_utc(self.end_utc),
            "sector": [round(bound, 6) for bound in self.sector] if self.sector else None,
        }


def trouble_of(record: Json) -> Trouble:
    times = parse_utc(record["start_utc"]), parse_utc(record["end_utc"])
    sector = Sector(*record["sector"]) if record["sector"] else None
    return Trouble(record["trouble_id"], record["kind"], *times, sector, record["light"], record["is_announced"])


def working_nights(nights: list[Night], troubles: list[Trouble]) -> list[Night]:
    """Those that no stop takes whole."""
    stops = [trouble for trouble in troubles if trouble.kind == STOP]
    return [n for n in nights if not any(s.start_utc <= n.start_utc and n.end_utc <= s.end_utc for s in stops)]


def read_troubles(folder: Path) -> list[Trouble]:
    """In time order. Only a station card has any."""
    return list(map(trouble_of, _records(folder / TROUBLES_FILE, config_shapes.TROUBLE)))


def read_logs(folder: Path) -> list[Json]:
    """Each log's `request_id`, `issued_at_utc`, `reason` and `lines`."""
    return _records(folder / LOGS_FILE, config_shapes.DUTY_LOG)


def told_troubles(logs: Iterable[Json]) -> list[Trouble]:
    """What a perfect reader would believe after all corrections, each once and in time order."""
    told = (trouble_of(fact) for log in logs for line in log["lines"] for fact in line["facts"] if fact["holds"])
    return sorted(dict.fromkeys(told), key=lambda trouble: trouble.start_utc)


def _records(path: Path, shape: Json) -> list[Json]:
    return [record for _, record in read_json_lines(path, shape)] if path.is_file() else []
