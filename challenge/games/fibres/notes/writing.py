"""Writing a card's notes from what will happen on it, each with its true facts beside it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from ....formats.files import Json
from ....formats.timestamps import format_utc
from . import lines
from .wording import DAY, HOUR, QUARTER_HOUR, word_length, word_time

NIGHTS_BETWEEN_NOTES = (2, 4)
LANGUAGES = (("en",), ("zh",), ("en", "zh"))  # of one note
LIKELY_SHARE = 0.2  # of the true closures and instrument work, announced as only likely
CORRECTED_SHARE = 0.25  # of them, first announced for the wrong time
RUMOURS_PER_NOTE = 0.4
DENIED_SHARE = 0.5  # of the rumours
ASIDES_PER_NOTE = (2, 4)

Night = tuple[int, int]  # when observing starts and ends


class Happening(NamedTuple):
    kind: str  # closure, sector, terrain or instrument_work
    start_utc: int
    end_utc: int  # for instrument work, its start again
    direction: str = "ALL"
    top_altitude_deg: int = 90


class Statement(NamedTuple):
    """A fact as a note gives it. A rumour, or a time that is later corrected, is still a fact of that note."""

    happening: Happening
    certainty: str
    start: str  # these three in the note's own words
    end: str
    height: str

    def record(self) -> Json:
        times = {"start_utc": format_utc(self.happening.start_utc), "end_utc": format_utc(self.happening.end_utc)}
        words = {"start": self.start, "end": self.end, "height": self.height}
        return {**self.happening._asdict(), **times, "certainty": self.certainty, "words": words}


@dataclass
class Note:
    issued_utc: int
    languages: tuple[str, ...]
    passages: list[str] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    withdrawn: list[Statement] = field(default_factory=list)  # of the note before

    @property
    def text(self) -> str:
        return "\n".join(self.passages)

    def record(self) -> Json:
        """The note with its true facts, as a card keeps it."""
        return {
            "issued_at_utc": format_utc(self.issued_utc),
            "text": self.text,
            "facts": [statement.record() for statement in self.statements],
            "withdrawn": [statement.record() for statement in self.withdrawn],
        }


def write_notes(
    rng: Random, nights: Sequence[Night], offset_seconds: int, happenings: Sequence[Happening]
) -> list[Note]:
    """A note at dusk every few nights. The last one before a happening gives it truly."""
    return _Writer(rng, nights, offset_seconds).write(happenings)


class _Writer:
    def __init__(self, rng: Random, nights: Sequence[Night], offset_seconds: int) -> None:
        self._rng, self._nights, self._offset_seconds = rng, nights, offset_seconds
        self._notes: list[Note] = []
        index = 0
        while index < len(nights):
            self._notes.append(Note(nights[index][0], rng.choice(LANGUAGES)))
            index += rng.randint(*NIGHTS_BETWEEN_NOTES)

    def write(self, happenings: Sequence[Happening]) -> list[Note]:
        rng = self._rng
        for happening in happenings:
            self._announce(happening)
        for note, next_note in zip(self._notes, [*self._notes[1:], None]):
            if rng.random() < RUMOURS_PER_NOTE:
                self._spread_rumour(note, next_note if rng.random() < DENIED_SHARE else None)
            asides = [(language, aside) for language in note.languages for aside in lines.ASIDES[language]]
            for language, aside in rng.sample(asides, rng.randint(*ASIDES_PER_NOTE)):
                start = self._word(note, language, self._some_moment(note))
                note.passages.append(self._spoken(language, aside.format(start=start)))
            rng.shuffle(note.passages)
        return self._notes

    def _announce(self, happening: Happening) -> None:
        rng = self._rng
        *earlier, note = (note for note in self._notes if note.issued_utc <= happening.start_utc)
        language, preface = rng.choice(note.languages), ""
        is_planned = happening.kind in ("closure", "instrument_work")
        if is_planned and earlier and rng.random() < CORRECTED_SHARE:
            wrong = self._moved(happening, self._some_moment(note))
            statement = self._state(earlier[-1], rng.choice(earlier[-1].languages), wrong, "confirmed")
            preface = self._withdraw(note, language, statement, lines.CORRECTIONS) + "\n"
        certainty = "likely" if is_planned and rng.random() < LIKELY_SHARE else "confirmed"
        self._state(note, language, happening, certainty, preface)

    def _spread_rumour(self, note: Note, denying_note: Note | None) -> None:
        rng = self._rng
        kind = rng.choice(("closure", "instrument_work"))
        story = Happening(kind, 0, rng.randint(2, 6) * HOUR if kind == "closure" else 0)
        story = self._moved(story, self._some_moment(denying_note or note))
        statement = self._state(note, rng.choice(note.languages), story, "rumour")
        if denying_note:
            language = rng.choice(denying_note.languages)
            denial = self._withdraw(denying_note, language, statement, lines.DENIALS)
            denying_note.passages.append(self._spoken(language, denial))

    @staticmethod
    def _moved(happening: Happening, start_utc: int) -> Happening:
        return happening._replace(start_utc=start_utc, end_utc=start_utc + happening.end_utc - happening.start_utc)

    def _some_moment(self, note: Note) -> int:
        """In one of the three nights from the note's on."""
        start_utc, end_utc = self._rng.choice([night for night in self._nights if night[0] >= note.issued_utc][:3])
        return self._rng.randrange(start_utc, end_utc, QUARTER_HOUR)

    def _state(self, note: Note, language: str, happening: Happening, certainty: str, preface: str = "") -> Statement:
        rng, (kind, start_utc, end_utc, direction, top_deg) = self._rng, happening
        start = self._word(note, language, start_utc) if kind != "terrain" else ""
        end = end_clause = height = ""
        if kind in ("closure", "sector"):
            end, end_clause = self._word_end(note, language, start_utc, end_utc)
        if direction != "ALL":
            height = rng.choice(lines.HEIGHTS[language]).format(altitude=top_deg, zenith=90 - top_deg)
            direction = lines.DIRECTIONS[direction][language]
        sentence = rng.choice(lines.FACTS[kind, certainty][language])
        words = sentence.format(start=start, end=end_clause, direction=direction, height=height)
        note.passages.append(self._spoken(language, preface + words))
        note.statements.append(Statement(happening, certainty, start, end, height))
        return note.statements[-1]

    def _word_end(self, note: Note, language: str, start_utc: int, end_utc: int) -> tuple[str, str]:
        """The words for the end, and the clause that holds them."""
        is_at_night = any(dusk <= end_utc <= dawn for dusk, dawn in self._nights)
        if any(dusk <= start_utc and end_utc == dawn for dusk, dawn in self._nights):
            end, clause = "dawn" if language == "en" else "天亮", lines.UNTIL
        elif not is_at_night or (end_utc - start_utc < DAY and self._rng.random() < 0.5):
            end, clause = word_length(language, end_utc - start_utc), lines.LASTING
        else:
            end, clause = self._word(note, language, end_utc), lines.UNTIL
        return end, clause[language].format(end=end)

    def _withdraw(self, note: Note, language: str, statement: Statement, ways: Mapping[str, Sequence[str]]) -> str:
        note.withdrawn.append(statement)
        return self._rng.choice(ways[language]).format(start=f'"{statement.start}"')

    def _word(self, note: Note, language: str, moment_utc: int) -> str:
        return word_time(self._rng, language, moment_utc, note.issued_utc, self._offset_seconds)

    def _spoken(self, language: str, passage: str) -> str:
        turns = passage.split("\n")
        speakers = self._rng.sample(lines.SPEAKERS[language], len(turns))
        return "\n".join(f"{speaker}: {turn}" for speaker, turn in zip(speakers, turns))
