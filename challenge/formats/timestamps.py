"""Timestamps: text such as 2026-09-08T02:45:00Z at the edges, Unix seconds inside."""

from __future__ import annotations

import re
from datetime import datetime, timedelta
from functools import lru_cache

DAY_SECONDS = 86_400
EPOCH = datetime(1970, 1, 1)
# pandas ends a time with +00:00, strftime with +0000, and PostgreSQL with +00.
_TIMESTAMP = re.compile(r"([1-3]\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:\.0+)?(?:Z|([+-]\d\d)(?::?(\d\d))?)")


@lru_cache(maxsize=4096)  # a week of slot starts and midpoints, which messages repeat
def format_utc(unix_seconds: float) -> str:
    return (EPOCH + timedelta(seconds=unix_seconds)).isoformat(timespec="seconds") + "Z"


@lru_cache(maxsize=1 << 14)  # slots.csv and weather.csv hold the same times
def parse_utc(text: str) -> int:
    if not (match := _TIMESTAMP.fullmatch(text)):
        raise ValueError("must be a time such as 2026-09-08T02:45:00Z")
    return int(datetime.fromisoformat(f"{match[1]}{match[2] or '+00'}:{match[3] or '00'}").timestamp())
