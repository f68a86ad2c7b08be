"""What a duty log tells the ranker. The ranker sees only these facts, and knows nothing of text."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

FAULT, PAUSE, SECTOR, HILL = "fault", "pause", "sector", "hill"


class Fact(NamedTuple):
    """Times are Unix seconds. A sector or a hill runs clockwise from one azimuth to the other."""

    kind: str
    start_utc: float
    end_utc: float = inf  # a fault lasts until it is reported, and a hill for ever
    quote: str = ""  # the line that told of it
    is_sure: bool = True
    is_drop: bool = False  # a fault that was noticed afterwards, and not a job that was announced
    is_vague: bool = False  # its times may be hours off, as with "from Friday evening"
    by_model: bool = False  # only the language model found it
    from_az_deg: float = 0.0
    to_az_deg: float = 0.0
    top_deg: float = 90.0
    issued_utc: float = 0.0  # of the log that first told of it
    lines: tuple[tuple[str, int], ...] = ()  # all that told of it: a request's id, and a line of its reason from 1
