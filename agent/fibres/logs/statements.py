"""What a line says, before it is set against the rest of the logs. Times are Unix seconds."""

from __future__ import annotations

from math import inf
from typing import NamedTuple, Union

JOB, DROP, TEST, STOP, SECTOR, HILL = "job", "drop", "test", "stop", "sector", "hill"

START, END = "start", "end"  # what a claim may lack

Window = tuple[float, float]  # in which something starts


class Line(NamedTuple):
    request_id: str
    number: int  # from 1
    issued_utc: float
    raw: str
    text: str  # clean


class Claim(NamedTuple):
    """Something happens."""

    kind: str
    start_utc: float
    end_utc: float = inf
    is_sure: bool = True
    is_vague: bool = False
    overrules: bool = False  # it is given as a correction
    lacks: str = ""  # START or END, which is then only a guess
    from_az_deg: float = 0.0
    to_az_deg: float = 0.0
    top_deg: float = 90.0


class Withdrawal(NamedTuple):
    """What was to start in a window does not. With no kind it is whatever that was."""

    kind: str
    window: Window
    only_index: int | None = None  # of those in the window: from 0, or -1 for the last


class Move(NamedTuple):
    """What was to start in a window starts later or earlier, perhaps only if a night has rain."""

    kind: str
    window: Window
    shift_seconds: float = 0.0
    to_utc: float | None = None
    if_rain_on: int | None = None  # the day of the evening
    is_sure: bool = True


class AfterTest(NamedTuple):
    """A job starts a length after one of a night's lamp tests."""

    evening: int
    index_in_night: int  # from 0, or -1 for the last
    seconds: float
    from_its_start: bool
    is_sure: bool


class ByClock(NamedTuple):
    """A job starts on a calendar day, later or earlier by the clock than another."""

    day: int
    other: Window
    seconds: float
    is_sure: bool


class Rain(NamedTuple):
    evening: int | None  # None for the night that was last spoken of
    fell: bool


Statement = Union[Claim, Withdrawal, Move, AfterTest, ByClock, Rain]
Said = tuple[Statement, tuple[Line, ...]]
