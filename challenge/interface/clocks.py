"""The clocks that limit a run."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Callable, NamedTuple, Optional

from ..formats.files import Json

CpuMeter = Callable[[], Optional[float]]  # the agent's CPU seconds so far; None where they cannot be read

REAL_TIME_BUDGETS = 2  # the CPU clock's cap on real time, in budgets
POLL_SECONDS = 0.05  # how often a waiting agent with next to no budget left is looked at


class RealTime(NamedTuple):
    """How a run imitates the platform's real time. Its delays are counted, and nobody waits for them."""

    slow_engine: bool = False  # each decision takes as long as it would in the organisers' engine
    turn_delay_seconds: float = 0.0  # and this much longer
    cap_seconds: float | None = None  # in place of REAL_TIME_BUDGETS budgets


class Clock:
    """Charges all real time from the first request on. Until `start` it stands still, as it does in a replay."""

    def __init__(self, budget_seconds: float) -> None:
        self.budget_seconds = budget_seconds
        self.longest_seconds = budget_seconds  # of real time
        self.charged_seconds = 0.0  # at most the budget
        self.charges_real_time = True  # not while a debugger may hold the agent up
        self._started_at: float | None = None

    def start(self, meter: CpuMeter) -> None:
        self._started_at = time.monotonic()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """From sending a request to receiving its response."""
        yield

    def patience_seconds(self) -> float:
        """Bring the charges up to date, and say how long to wait before asking again; 0 once the time is up."""
        self.charged_seconds = min(self.real_seconds(), self.budget_seconds)
        return self.budget_seconds - self.charged_seconds

    def real_seconds(self) -> float:
        return 0.0 if self._started_at is None or not self.charges_real_time else time.monotonic() - self._started_at


class CpuClock(Clock):
    """Charges each turn the agent's CPU time, or the turn's length if that is less, over the machine's speed factor."""

    def __init__(self, budget_seconds: float, speed_factor: float = 1.0) -> None:
        super().__init__(budget_seconds)
        self.speed_factor = speed_factor
        self.turn_seconds = 0.0  # the length of the finished turns
        self.cpu_seconds = 0.0  # the part of it that is charged
        self._run_seconds = 0.0
        self.delay_seconds = 0.0  # real time that counts as having passed between turns
        self.longest_seconds = REAL_TIME_BUDGETS * budget_seconds
        self._is_metered = False
        self._meter: CpuMeter = lambda: None
        self._open_turn: tuple[float, float | None] | None = None  # its start, in real and in CPU time

    def start(self, meter: CpuMeter) -> None:
        super().start(meter)
        self._meter, self._is_metered = meter, meter() is not None

    @contextmanager
    def turn(self) -> Iterator[None]:
        cpu_before = self._meter()
        self._open_turn = time.monotonic(), cpu_before
        try:
            yield
        finally:
            length, cpu = self._spent_in_turn()
            self.turn_seconds += length
            self.cpu_seconds += cpu
            self._open_turn = None

    def patience_seconds(self) -> float:
        cpu_seconds = self.cpu_seconds + self._spent_in_turn()[1]
        self.charged_seconds = min(cpu_seconds / self.speed_factor, self.budget_seconds)
        self._run_seconds = self.real_seconds() + self.delay_seconds
        cpu_left = (self.budget_seconds - self.charged_seconds) * self.speed_factor
        return max(0.0, min(cpu_left and max(cpu_left, POLL_SECONDS), self.longest_seconds - self._run_seconds))

    def _spent_in_turn(self) -> tuple[float, float]:
        """The open turn's length so far, and the part of it that is charged."""
        if not self._open_turn:
            return 0.0, 0.0
        started_at, before = self._open_turn
        length, now = time.monotonic() - started_at, self._meter()
        return length, length if before is None or now is None else min(max(0.0, now - before), length)

    def readings(self) -> Json:
        """The `wallclock` of a request."""
        remaining = self.budget_seconds - self.charged_seconds
        seconds = {
            "elapsed_seconds": self.charged_seconds,
            "remaining_seconds": remaining,
            "remaining_real_cpu_seconds": remaining * self.speed_factor,
            "cpu_seconds": self.cpu_seconds,
            "wait_seconds": self.turn_seconds - self.cpu_seconds,
            "wall_remaining_seconds": max(0.0, self.longest_seconds - self._run_seconds),
        }
        return {**_rounded(seconds), "speed_factor": round(self.speed_factor, 4), "clock_mode": "cpu"}

    def record(self) -> Json:
        """The `fair_clock` of a run's result. The speed factor is stated, not measured, so it has no samples."""
        seconds = {
            "budget_seconds": self.budget_seconds,
            "charged_seconds": self.charged_seconds,
            "window_seconds": self.turn_seconds,
            "cpu_seconds": self.cpu_seconds,
            "wait_seconds": self.turn_seconds - self.cpu_seconds,
            "run_wall_seconds": self._run_seconds,
            "hard_cap_seconds": self.longest_seconds,
        }
        return {
            "schema_version": "fair-clock-v1",
            "mode": "cpu",
            **_rounded(seconds),
            **dict.fromkeys(("speed_factor", "speed_factor_min", "speed_factor_max"), round(self.speed_factor, 4)),
            "speed_samples": 0,
            "hard_cap_reached": self._run_seconds >= self.longest_seconds,
            "cpu_meter": "cpu" if self._is_metered else "none",
        }


def _rounded(seconds: dict[str, float]) -> Json:
    return {key: round(float(value), 3) for key, value in seconds.items()}
