"""Tonight's scarce duties, each put as late as the others allow.

The ranker is free to take any of them sooner. The schedule only tells it when the present exposure has to end, so that
no long exposure runs through the only minutes in which a duty can be done.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from ..targets import Target


class Task(NamedTuple):
    """An exposure of so many seconds, which has to lie between two times."""

    target: Target
    points: float
    seconds: float
    from_utc: float
    to_utc: float


class Appointment(NamedTuple):
    start_utc: float
    task: Task

    def is_due(self, now_utc: float) -> bool:
        """Whether it can begin now, and there is no time for another exposure as long before it."""
        return self.task.from_utc <= now_utc > self.start_utc - self.task.seconds


def schedule(tasks: Iterable[Task]) -> list[Appointment]:
    """In order of time. The tasks that pay most a second are fitted in first, and one that does not fit is left out."""
    appointments: list[Appointment] = []
    for task in sorted(tasks, key=lambda task: -task.points / task.seconds):
        appointments = _packed_late([*(each.task for each in appointments), task]) or appointments
    return appointments


def _packed_late(tasks: list[Task]) -> list[Appointment]:
    """Going back in time, always take the task that can begin last. Empty if they do not all fit."""
    appointments: list[Appointment] = []
    end_utc = inf
    while tasks:
        end_utc = min(end_utc, max(task.to_utc for task in tasks))
        task = max((task for task in tasks if task.to_utc >= end_utc), key=lambda task: task.from_utc)
        end_utc -= task.seconds
        if end_utc < task.from_utc:
            return []
        tasks.remove(task)
        appointments.insert(0, Appointment(end_utc, task))
    return appointments
