"""The facts of all logs so far. Each statement is set against the others, and the last word counts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf

from . import facts
from .facts import Fact
from .nights import DAY, HOUR, Calendar
from .passages import read_lines
from .spans import SAME_SECONDS
from .statements import (
    DROP,
    HILL,
    JOB,
    SECTOR,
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
from .text import MAX_CODE_PHRASES, clean, codes_in, decoded

MAX_LOG_CHARACTERS = 50_000  # the longest known log has 4,400
MAX_LINE_CHARACTERS = 1000  # and its longest line 250; a longer line is read in pieces
MAX_LINES_OF_FACT = 12
MEMORY_SECONDS = 7 * DAY  # what ended longer before a log is not changed by it
SLOT_SECONDS = 900
FACT_KINDS = {
    JOB: facts.FAULT,
    DROP: facts.FAULT,
    TEST: facts.PAUSE,
    STOP: facts.PAUSE,
    SECTOR: facts.SECTOR,
    HILL: facts.HILL,
}
QUOTED = re.compile(r'"([^"]{3,60})"')


@dataclass(eq=False)
class Entry:
    claim: Claim
    lines: tuple[Line, ...]
    by_model: bool = False
    first_utc: float | None = None  # its start before it was moved

    def fact(self) -> Fact:
        claim, line = self.claim, self.lines[0]
        return Fact(
            FACT_KINDS[claim.kind],
            claim.start_utc,
            claim.end_utc,
            quote=line.raw.strip(),
            is_sure=claim.is_sure and not self.by_model and (claim.kind == DROP or not claim.lacks),
            is_drop=claim.kind == DROP,
            is_vague=claim.is_vague,
            by_model=self.by_model,
            from_az_deg=claim.from_az_deg,
            to_az_deg=claim.to_az_deg,
            top_deg=claim.top_deg,
            issued_utc=min(each.issued_utc for each in self.lines),
            lines=tuple(dict.fromkeys((each.request_id, each.number) for each in self.lines)),
        )


class Notebook:
    def __init__(self, calendar: Calendar) -> None:
        self.calendar = calendar
        self.unread: list[Line] = []  # they have a time, and gave no fact
        self.code_lines: list[Line] = []
        self._codes: dict[re.Pattern[str], str] = {}
        self._entries: list[Entry] = []
        self._past: list[Fact] = []
        self._struck: list[tuple[str, Window, Line]] = []  # kinds and starts that a line withdrew
        self._waiting: list[tuple[Said, bool]] = []  # for a test, a job or the rain; with whether the model found it
        self._rain: dict[int, tuple[Line, ...]] = {}

    def facts(self) -> tuple[Fact, ...]:
        standing = (*self._past, *(entry.fact() for entry in self._entries))
        return tuple(sorted(standing, key=lambda fact: (fact.start_utc, fact.kind, fact.from_az_deg)))

    def read(self, request_id: str, issued_utc: float, reason: str) -> list[Line]:
        """Take in one log. Returns the lines with a time whose subject the rules did not know."""
        self._forget(issued_utc - MEMORY_SECONDS)
        lines = list(self._lines(request_id, issued_utc, reason))
        reading = read_lines([line for line in lines if not self._takes_back_quote(line)], self.calendar)
        self.take(reading.said)
        self.unread += reading.unread
        return reading.unknown

    def take(self, said: Iterable[Said], *, by_model: bool = False) -> None:
        for statement, lines in said:
            if isinstance(statement, Claim):
                self._claim(Entry(statement, lines, by_model))
            elif isinstance(statement, Withdrawal):
                self._withdraw(statement.kind, statement.window, lines, by_model)
            elif isinstance(statement, Rain):
                self._hear_of_rain(statement, lines)
            elif not (
                isinstance(statement, Move)
                and statement.if_rain_on is None
                and self._settle((statement, lines), by_model)
            ):
                self._waiting.append(((statement, lines), by_model))
        while settled := [each for each in self._waiting if self._settle(*each)]:
            self._waiting = [each for each in self._waiting if each not in settled]

    def _lines(self, request_id: str, issued_utc: float, reason: str) -> Iterator[Line]:
        for number, raw in enumerate(reason[:MAX_LOG_CHARACTERS].split("\n"), 1):
            for first in range(0, len(raw.strip()), MAX_LINE_CHARACTERS):
                piece = raw.strip()[first : first + MAX_LINE_CHARACTERS]
                line = Line(request_id, number, issued_utc, piece, clean(piece)[: 2 * MAX_LINE_CHARACTERS])
                if codes := codes_in(line.text):
                    self._codes = dict([*self._codes.items(), *codes.items()][-MAX_CODE_PHRASES:])
                    self.code_lines.append(line)
                elif line.text:
                    yield line._replace(text=decoded(line.text, self._codes))

    def _forget(self, before_utc: float) -> None:
        def is_past(claim: Claim) -> bool:
            return claim.kind != HILL and (claim.start_utc if claim.end_utc == inf else claim.end_utc) < before_utc

        self._past += [entry.fact() for entry in self._entries if is_past(entry.claim)]
        self._entries = [entry for entry in self._entries if not is_past(entry.claim)]
        self._struck = [each for each in self._struck if each[1][1] >= before_utc]
        self._waiting = [each for each in self._waiting if each[0][1][0].issued_utc >= before_utc - MEMORY_SECONDS]

    def _takes_back_quote(self, line: Line) -> bool:
        """Quoted words such as "tomorrow at ten" mean what they meant in the log that they come from."""
        from . import vocabulary as v

        quote = QUOTED.search(line.text)
        if (
            not quote
            or not re.search(r"\d", quote[1])
            or not any(each.search(line.text) for each in (v.CANCELLED, v.CORRECTION, v.WRONG_BEFORE))
        ):
            return False
        quoted = [entry for entry in self._entries if any(quote[1] in each.text for each in entry.lines)]
        if quoted:
            self._entries.remove(quoted[-1])
        return not re.search(r"\d", QUOTED.sub("", line.text))

    def _starting(self, kind: str, window: Window) -> list[Entry]:
        kinds = (kind,) if kind else (JOB, TEST, STOP, SECTOR)
        return [
            each for each in self._entries if each.claim.kind in kinds and window[0] <= each.claim.start_utc < window[1]
        ]

    def _claim(self, new: Entry) -> None:
        claim = new.claim
        for kind, window, line in self._struck:
            is_as_late = line.issued_utc >= new.lines[0].issued_utc and line not in new.lines and not claim.overrules
            is_same_word = line in new.lines and window[1] - window[0] < HOUR and claim.kind == JOB
            if (
                kind in ("", claim.kind)
                and window[0] <= claim.start_utc < window[1]
                and (
                    is_same_word
                    or (is_as_late and window[1] - window[0] < HOUR and claim.kind == JOB)
                    or not claim.is_sure
                )
            ):
                return
        for old in [each for each in self._entries if _are_rivals(each.claim, claim)]:
            if _repeats(old.claim, claim):
                _merge(old, new)
                return
            if _weight(old) > _weight(new):
                if claim.kind != JOB or not claim.is_sure or abs(old.claim.start_utc - claim.start_utc) < HOUR:
                    return
            elif (
                claim.kind != JOB
                or _weight(old) < _weight(new)
                or (
                    claim.overrules
                    and old.lines != new.lines
                    and abs(old.claim.start_utc - claim.start_utc) <= 3 * HOUR
                )
            ):
                if claim.lacks == "end" and old.claim.end_utc > claim.start_utc:
                    new.claim = claim = claim._replace(end_utc=old.claim.end_utc, lacks=old.claim.lacks)
                elif claim.lacks == "start" and claim.kind == STOP:
                    new.claim = claim = claim._replace(start_utc=old.claim.start_utc, lacks=old.claim.lacks)
                self._entries.remove(old)
                new.lines = (*new.lines, *old.lines)[:MAX_LINES_OF_FACT]
        self._entries.append(new)

    def _withdraw(self, kind: str, window: Window, lines: tuple[Line, ...], by_model: bool) -> None:
        struck = self._referred_to(kind, window)
        for entry in struck:
            if by_model and not entry.by_model:
                entry.claim = entry.claim._replace(is_sure=False)
            else:
                self._entries.remove(entry)
        if not by_model:
            self._struck.append((kind, window, lines[0]))

    def _referred_to(self, kind: str, window: Window) -> list[Entry]:
        """A day alone may be that of the calendar or that of the evening."""
        found = self._starting(kind, window)
        if window[1] - window[0] < DAY:
            return found
        found = found or self._starting(kind, (window[0] + DAY / 2, window[1] + DAY / 2))
        return found if kind else [each for each in found if each.claim.kind == JOB][:1] if len(found) == 1 else []

    def _hear_of_rain(self, rain: Rain, lines: tuple[Line, ...]) -> None:
        evenings = [
            each.if_rain_on
            for (each, told), _ in self._waiting
            if isinstance(each, Move) and each.if_rain_on is not None and told[0].issued_utc == lines[0].issued_utc
        ]
        evening = rain.evening if rain.evening is not None else evenings[-1] if evenings else None
        if evening is not None and rain.fell:
            self._rain[evening] = lines

    def _settle(self, said: Said, by_model: bool) -> bool:
        """False while what it depends on is unknown."""
        statement, lines = said
        if isinstance(statement, Move):
            return self._move(statement, lines, by_model)
        if isinstance(statement, AfterTest):
            noon_utc = self.calendar.midnight_utc(statement.evening) + DAY / 2
            others = sorted(self._starting(TEST, (noon_utc, noon_utc + DAY)), key=lambda each: each.claim.start_utc)
            if len(others) <= max(0, statement.index_in_night):
                return False
            other = others[statement.index_in_night]
            start_utc = (other.claim.start_utc if statement.from_its_start else other.claim.end_utc) + statement.seconds
        else:
            assert isinstance(statement, ByClock)
            if not (others := self._referred_to(JOB, statement.other)):
                return False
            other = max(others, key=lambda each: (_weight(each), _nearness(each, lines[0])))
            midnight_utc = self.calendar.midnight_utc(statement.day)
            start_utc = midnight_utc + (other.claim.start_utc + statement.seconds - midnight_utc) % DAY
        claim = Claim(JOB, start_utc, is_sure=statement.is_sure and other.claim.is_sure)
        self._claim(Entry(claim, (*lines, other.lines[0]), by_model or other.by_model))
        return True

    def _move(self, move: Move, lines: tuple[Line, ...], by_model: bool) -> bool:
        if move.if_rain_on is not None:
            if move.if_rain_on not in self._rain:
                return False
            lines = (*lines, *self._rain[move.if_rain_on])
        is_hour = move.window[1] - move.window[0] < DAY
        if is_hour and move.is_sure and not by_model:
            self._struck.append((move.kind, move.window, lines[0]._replace(text="")))
        moved_before = [
            each
            for each in self._entries
            if each.first_utc is not None and move.window[0] <= each.first_utc < move.window[1]
        ]
        olds = moved_before or self._referred_to(move.kind, move.window)
        for old in olds if move.kind == TEST else olds[-1:]:
            claim = old.claim
            from_utc = old.first_utc if moved_before and old.first_utc else claim.start_utc
            shift = (from_utc + move.shift_seconds if move.to_utc is None else move.to_utc) - claim.start_utc
            if move.is_sure and (old.by_model or not by_model):
                self._entries.remove(old)
            claim = claim._replace(
                start_utc=claim.start_utc + shift, end_utc=claim.end_utc + shift, is_sure=move.is_sure, overrules=False
            )
            self._claim(Entry(claim, (*lines, *old.lines)[:MAX_LINES_OF_FACT], by_model or old.by_model, from_utc))
        return bool(olds) or is_hour


def _weight(entry: Entry) -> int:
    """The rules' sure word outweighs the model's, and either outweighs a doubtful one."""
    return 0 if not entry.claim.is_sure else 1 if entry.by_model else 2


def _nearness(entry: Entry, line: Line) -> tuple[float, bool, int]:
    """Greatest for what stands just above the line."""
    return max((each.issued_utc, each.number <= line.number, -abs(each.number - line.number)) for each in entry.lines)


def _are_rivals(old: Claim, new: Claim) -> bool:
    """Whether two claims may be about one thing."""
    if FACT_KINDS[old.kind] != FACT_KINDS[new.kind]:
        return False
    apart_seconds = abs(old.start_utc - new.start_utc)
    if DROP in (old.kind, new.kind):
        return apart_seconds <= SAME_SECONDS
    if new.kind == JOB:
        return apart_seconds <= (SAME_SECONDS if old.is_sure and new.is_sure and not new.overrules else 3 * HOUR)
    turn_deg = abs((old.from_az_deg - new.from_az_deg + 180) % 360 - 180)
    slack_seconds = 2 * DAY if new.overrules and new.kind == STOP and new.lacks else 0
    overlaps = old.start_utc < new.end_utc + slack_seconds and new.start_utc < old.end_utc
    return old.kind == new.kind and overlaps and turn_deg < (1 if new.kind == HILL else 45)


def _repeats(old: Claim, new: Claim) -> bool:
    if new.kind == HILL:
        return old.top_deg == new.top_deg
    is_same_start = abs(old.start_utc - new.start_utc) <= SAME_SECONDS
    if new.end_utc == inf or (is_same_start and abs(old.end_utc - new.end_utc) <= SAME_SECONDS):
        return is_same_start
    is_inside = old.start_utc <= new.start_utc and new.end_utc <= old.end_utc
    return (
        is_inside
        and not new.overrules
        and old.is_sure
        and not old.lacks
        and (new.is_vague or bool(new.lacks) or old.is_vague)
    )


def _merge(old: Entry, new: Entry) -> None:
    """Work starts with a slot, so of two times for one job that one is meant."""
    is_rounder = new.claim.start_utc % SLOT_SECONDS == 0 != old.claim.start_utc % SLOT_SECONDS
    if _weight(new) > _weight(old) or (
        _weight(new) == _weight(old) and (is_rounder or (old.claim.lacks and not new.claim.lacks))
    ):
        old.claim, old.by_model, old.lines = new.claim, new.by_model, (*new.lines, *old.lines)
    old.lines = tuple(dict.fromkeys((*old.lines, *new.lines)))[:MAX_LINES_OF_FACT]
    old.first_utc = old.first_utc or new.first_utc
