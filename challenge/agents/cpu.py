"""The CPU time of a process, with all its threads and descendants. Only Linux tells it while they run."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from typing import NamedTuple


class _Status(NamedTuple):
    parent: int
    session: int
    reaped_seconds: float  # of the children that it has waited for, in ticks of 10 ms


def _status(pid: int) -> _Status:
    with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
        fields = file.read().rpartition(b")")[2].split()  # the name before them may hold anything
    return _Status(int(fields[1]), int(fields[3]), (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK"))


def _own_seconds(pid: int) -> float:
    """All its threads, to the nanosecond. The id is what C's `clock_getcpuclockid` gives, which Python lacks."""
    return time.clock_gettime(~pid << 3 | 2)


class FamilyMeter:
    """Follows the leader of a session, the session's other members, and the children of all of these."""

    def __init__(self, pid: int) -> None:
        self._leader = pid
        self._known: set[str] = set()  # the entries of /proc that have been looked at
        self._members = {pid: 0.0}  # each one's own seconds when last read
        self._departed_seconds = 0.0
        self._total = 0.0

    def read(self) -> float | None:
        if sys.platform != "linux" or not os.path.isdir("/proc/self"):
            return None
        self._adopt_newcomers()
        reaped_seconds = 0.0
        for pid in list(self._members):
            try:
                self._members[pid] = _own_seconds(pid)
                reaped_seconds += _status(pid).reaped_seconds
            except (OSError, IndexError):
                self._departed_seconds += self._members.pop(pid)
        # Both count the dead: the first misses those that nobody waited for, the second those that were never seen.
        dead_seconds = max(reaped_seconds, self._departed_seconds)
        self._total = max(self._total, sum(self._members.values()) + dead_seconds)
        return self._total

    def _adopt_newcomers(self) -> None:
        listed = set(os.listdir("/proc"))
        for pid in sorted(int(name) for name in listed - self._known if name.isdigit()):  # parents before children
            with suppress(OSError, IndexError):
                status = _status(pid)
                if status.session == self._leader or status.parent in self._members:
                    self._members.setdefault(pid, 0.0)
        self._known = listed
