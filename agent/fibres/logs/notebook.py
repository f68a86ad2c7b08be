"""The rules' reading of all logs so far. It imports nothing from outside this folder, so the kit can load it too."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .facts import Fact
from .ledger import Ledger
from .nights import Calendar
from .passages import read_lines
from .statements import Line
from .subjects import is_change
from .text import clean, codes_in, decoded

MAX_LOG_CHARACTERS = 30_000  # the longest known log has 4,400; the rest of a longer one is not read
MAX_LINE_CHARACTERS = 1000  # the longest known line has 250; a longer one is read in pieces
MAX_CODE_PHRASES = 40
QUOTED_TIME = re.compile(r'"([^"]{0,40}\d[^"]{0,40})"')


class Notebook:
    def __init__(self, calendar: Calendar) -> None:
        self.calendar, self.ledger = calendar, Ledger(calendar)
        self.unread: list[Line] = []  # they have a time, and gave no fact
        self.legends: list[Line] = []  # they define code phrases or other terms
        self._codes: dict[re.Pattern[str], str] = {}

    def facts(self) -> tuple[Fact, ...]:
        return self.ledger.facts()

    def read(self, request_id: str, issued_utc: float, reason: str) -> tuple[list[Line], list[Line]]:
        """Take in one log. Returns its lines, and those that are left for a model: none, unless one has a time."""
        self.ledger.turn_to(issued_utc)
        lines = [line for line in self._lines(request_id, issued_utc, reason) if not self._takes_back_quote(line)]
        reading = read_lines(lines, self.calendar)
        before = set(self.ledger.entries)
        self.ledger.take(reading.said)
        has_removed = not before.issubset(self.ledger.entries)
        used = {line for entry in self.ledger.entries for line in entry.lines}
        self.unread += [
            line for line in reading.unread if line not in used and not (has_removed and line in reading.changes)
        ]
        self.legends += [line for line in reading.unknown if line.text.count('"') > 1 and line not in reading.unread]
        return lines, reading.unknown if set(reading.unknown) & set(reading.unread) else []

    def _lines(self, request_id: str, issued_utc: float, reason: str) -> Iterator[Line]:
        for number, whole in enumerate(reason[:MAX_LOG_CHARACTERS].split("\n"), 1):
            for raw in re.findall(
                rf".{{1,{MAX_LINE_CHARACTERS}}}(?:[。\r]|\. |$)|.{{1,{MAX_LINE_CHARACTERS}}}", whole.strip()
            ):
                line = Line(request_id, number, issued_utc, raw, clean(raw))
                if codes := codes_in(line.text):
                    self._codes = dict([*self._codes.items(), *codes.items()][-MAX_CODE_PHRASES:])
                    self.legends.append(line)
                elif line.text:
                    yield line._replace(text=decoded(line.text, self._codes))

    def _takes_back_quote(self, line: Line) -> bool:
        """Quoted words such as "tomorrow at ten" mean what they meant in the log that they come from."""
        quote = QUOTED_TIME.search(line.text)
        if not quote or not is_change(line.text) or re.search(r"\d", QUOTED_TIME.sub("", line.text)):
            return False
        quoted = [entry for entry in self.ledger.entries if any(quote[1] in each.text for each in entry.lines)]
        if quoted:
            self.ledger.entries.remove(quoted[-1])
        return True
