"""What an adviser may tell the ranker. These are claims: the ranker tests each one before it costs much."""

from __future__ import annotations

from typing import NamedTuple


class Advice(NamedTuple):
    """Times are Unix seconds."""

    closures: tuple[tuple[float, float], ...] = ()  # start and end
    sectors: tuple[tuple[float, float, float, float, float], ...] = ()  # start, end, two azimuths and the top altitude
    fault_times_utc: tuple[float, ...] = ()

    def is_closed(self, when_utc: float) -> bool:
        return any(start <= when_utc < end for start, end in self.closures)

    def changes_utc(self) -> list[float]:
        """The times at which an exposure had better end."""
        return [*(start for start, _ in self.closures), *self.fault_times_utc]
