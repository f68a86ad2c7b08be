"""What an adviser may tell the ranker. These are claims: the ranker tests each one before it costs much."""

from __future__ import annotations

from typing import NamedTuple

PROBE_SECONDS = 450  # after a claimed fault: long enough to read the quality


class Advice(NamedTuple):
    """Times are Unix seconds."""

    closures: tuple[tuple[float, float], ...] = ()  # start and end
    sectors: tuple[tuple[float, float, float, float, float], ...] = ()  # start, end, two azimuths and the top altitude
    fault_times_utc: tuple[float, ...] = ()

    def is_closed(self, when_utc: float) -> bool:
        return any(start <= when_utc < end for start, end in self.closures)

    def changes_utc(self) -> list[float]:
        """The times at which an exposure had better end."""
        probe_ends_utc = (when_utc + PROBE_SECONDS for when_utc in self.fault_times_utc)
        return [*(start for start, _ in self.closures), *self.fault_times_utc, *probe_ends_utc]
