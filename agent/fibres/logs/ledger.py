"""The claims that stand. Each statement is set against the others, and the last word counts."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from .entries import Entry, repeats, rivals
from .facts import Fact
from .nights import DAY, NOON, Calendar
from .statements import (
    END,
    HILL,
    JOB,
    SECTOR,
    START,
    STOP,
    TEST,
    AfterTest,
    ByClock,
    Claim,
    Line,
    Move,
    Rain,
    Said,
    Window,
    Withdrawal,
)

MEMORY_SECONDS = 7 * DAY  # what ended longer before a log is not changed by it
MAX_OPEN = 1000  # claims of the last week and the future; a station card has fewer than a hundred


class Struck(NamedTuple):
    """A start that a line called wrong."""

    kind: str
    window: Window
    issued_utc: float


class Waiting(NamedTuple):
    """A statement that depends on a test, a job or the rain, of which no log has told yet."""

    statement: AfterTest | ByClock | Move
    lines: tuple[Line, ...]
    by_model: bool


class Ledger:
    def __init__(self, calendar: Calendar) -> None:
        self.entries: list[Entry] = []
        self.disputes: list[tuple[Entry, Line]] = []  # the model read a line as taking back what the rules are sure of
        self._calendar = calendar
        self._past: list[Fact] = []
        self._struck: list[Struck] = []
        self._waiting: list[Waiting] = []
        self._rain: dict[int, tuple[Line, ...]] = {}  # the lines that say so, by the day of the evening

    def facts(self) -> tuple[Fact, ...]:
        standing = (*self._past, *(entry.fact() for entry in self.entries))
        return tuple(sorted(standing, key=lambda fact: (fact.start_utc, fact.kind, fact.from_az_deg)))

    def turn_to(self, now_utc: float) -> None:
        """Set aside what is over, so that a season's last log costs no more than its first."""
        before_utc, entries, self.entries = now_utc - MEMORY_SECONDS, self.entries[::-1], []
        for entry in entries:
            claim = entry.claim
            is_over = claim.kind != HILL and (claim.start_utc if claim.end_utc == inf else claim.end_utc) < before_utc
            if is_over or len(self.entries) == MAX_OPEN:
                self._past.append(entry.fact())
            else:
                self.entries.append(entry)
        self.entries.reverse()
        self._struck = [each for each in self._struck if each.window[1] >= before_utc][-MAX_OPEN:]
        self._waiting = [each for each in self._waiting if each.lines[0].issued_utc >= before_utc - MEMORY_SECONDS]

    def take(self, said: Iterable[Said], *, by_model: bool = False) -> None:
        """The statements of one log, in order."""
        for statement, lines in said:
            if isinstance(statement, Claim):
                self._enter(Entry(statement, lines, by_model))
            elif isinstance(statement, Withdrawal):
                self._strike(statement.kind, statement.window, lines[0], by_model)
                meant = self._referred_to(statement.kind, statement.window)
                if statement.only_index is not None:
                    meant = sorted(meant, key=lambda each: each.claim.start_utc)[statement.only_index :][:1]
                for entry in meant:
                    self._remove(entry, lines[0], by_model)
            elif isinstance(statement, Rain):
                self._hear_of_rain(statement, lines)
            elif not (isinstance(statement, Move) and self._move(statement, lines, by_model)):
                self._waiting = [*self._waiting[-MAX_OPEN // 10 :], Waiting(statement, lines, by_model)]
        while settled := [each for each in self._waiting if self._settle(*each)]:
            self._waiting = [each for each in self._waiting if each not in settled]

    def _enter(self, new: Entry) -> None:
        if self._is_struck(new):
            return
        if same := next((old for old in self.entries if repeats(old.claim, new.claim)), None):
            same.absorb(new)
            return
        others = [old for old in self.entries if rivals(old.claim, new.claim)]
        if any(old.weight > new.weight for old in others):
            return
        for old in others:
            if new.claim.lacks == END and old.claim.end_utc > new.claim.start_utc:
                new.claim = new.claim._replace(end_utc=old.claim.end_utc, lacks=old.claim.lacks)
            elif new.claim.lacks == START:
                new.claim = new.claim._replace(start_utc=old.claim.start_utc, lacks=old.claim.lacks)
            self.entries.remove(old)
            new.add_lines(old.lines)
        self.entries.append(new)

    def _is_struck(self, new: Entry) -> bool:
        """Within one log a job's correction may stand above what it corrects. A later log may bring a job back."""
        claim = new.claim
        return any(
            not claim.is_sure or (claim.kind == JOB and not claim.overrules and issued_utc >= new.lines[0].issued_utc)
            for kind, (first_utc, last_utc), issued_utc in self._struck
            if kind in ("", claim.kind) and first_utc <= claim.start_utc < last_utc
        )

    def _strike(self, kind: str, window: Window, line: Line, by_model: bool) -> None:
        if _is_hour(window) and not by_model:
            self._struck.append(Struck(kind, window, line.issued_utc))

    def _remove(self, entry: Entry, line: Line, by_model: bool) -> None:
        if by_model and entry.weight == 2:
            self.disputes.append((entry, line))
        else:
            self.entries.remove(entry)

    def _starting(self, kind: str, window: Window) -> list[Entry]:
        kinds = (kind,) if kind else (JOB, TEST, STOP, SECTOR)
        return [
            each for each in self.entries if each.claim.kind in kinds and window[0] <= each.claim.start_utc < window[1]
        ]

    def _referred_to(self, kind: str, window: Window) -> list[Entry]:
        """A day alone may be that of the calendar or of the evening. With no kind it must be the day of one job."""
        if _is_hour(window):
            return self._starting(kind, window)
        found = self._starting(kind or JOB, window) or self._starting(kind or JOB, (window[0] + NOON, window[1] + NOON))
        return found if kind or len(found) == 1 else []

    def _hear_of_rain(self, rain: Rain, lines: tuple[Line, ...]) -> None:
        asked = [
            each.statement.if_rain_on
            for each in self._waiting
            if isinstance(each.statement, Move) and each.lines[0].issued_utc == lines[0].issued_utc
        ]
        evening = rain.evening or next(filter(None, reversed(asked)), None)
        if evening and rain.fell:
            self._rain[evening] = lines

    def _settle(self, statement: AfterTest | ByClock | Move, lines: tuple[Line, ...], by_model: bool) -> bool:
        """False while what it depends on is unknown."""
        if isinstance(statement, Move):
            return self._move(statement, lines, by_model)
        found = self._after_test(statement) if isinstance(statement, AfterTest) else self._by_clock(statement, lines[0])
        if found:
            start_utc, other = found
            claim = Claim(JOB, start_utc, is_sure=statement.is_sure and other.claim.is_sure)
            self._enter(Entry(claim, (*lines, other.lines[0]), by_model or other.by_model))
        return bool(found)

    def _after_test(self, job: AfterTest) -> tuple[float, Entry] | None:
        noon_utc = self._calendar.midnight_utc(job.evening) + NOON
        tests = sorted(self._starting(TEST, (noon_utc, noon_utc + DAY)), key=lambda each: each.claim.start_utc)
        if len(tests) <= max(0, job.index_in_night):
            return None
        test = tests[job.index_in_night]
        return (test.claim.start_utc if job.from_its_start else test.claim.end_utc) + job.seconds, test

    def _by_clock(self, job: ByClock, line: Line) -> tuple[float, Entry] | None:
        """Of several jobs on the other day, the one that was told just above is meant."""

        def nearness(entry: Entry) -> tuple[int, float, bool, int]:
            return max(
                (entry.weight, each.issued_utc, each.number <= line.number, -abs(each.number - line.number))
                for each in entry.lines
            )

        other = max(self._referred_to(JOB, job.other), key=nearness, default=None)
        midnight_utc = self._calendar.midnight_utc(job.day)
        return (midnight_utc + (other.claim.start_utc + job.seconds - midnight_utc) % DAY, other) if other else None

    def _move(self, move: Move, lines: tuple[Line, ...], by_model: bool) -> bool:
        """A postponement that is told twice counts from the same planned start."""
        if move.if_rain_on is not None:
            if move.if_rain_on not in self._rain:
                return False
            lines = (*lines, *self._rain[move.if_rain_on])
        first_utc, last_utc = move.window
        postponed = [each for each in self.entries if each.planned_utc and first_utc <= each.planned_utc < last_utc]
        olds = postponed or self._referred_to(move.kind, move.window)
        if move.is_sure and (olds or move.kind):
            self._strike(move.kind, move.window, lines[0], by_model)
        for old in olds if move.kind == TEST else olds[-1:]:
            claim, planned_utc = old.claim, (old.planned_utc if postponed else None) or old.claim.start_utc
            start_utc = planned_utc + move.shift_seconds if move.to_utc is None else move.to_utc
            if move.is_sure and start_utc != claim.start_utc:
                self._remove(old, lines[0], by_model)
            end_utc = claim.end_utc + start_utc - claim.start_utc
            claim = claim._replace(start_utc=start_utc, end_utc=end_utc, is_sure=move.is_sure, overrules=False)
            new = Entry(claim, lines, by_model or old.by_model, planned_utc if move.to_utc is None else None)
            new.add_lines(old.lines)
            self._enter(new)
        return bool(olds) or (bool(move.kind) and _is_hour(move.window))


def _is_hour(window: Window) -> bool:
    return window[1] - window[0] < DAY
