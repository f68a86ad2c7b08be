"""Putting planned logs into words, with what each line tells beside it."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from random import Random
from string import Formatter
from typing import Callable

from .....formats.files import Json
from .....formats.timestamps import format_utc
from .....world.sky import Position
from ...cards.records import Request, Sector
from ...cards.troubles import ALERT, Trouble
from ..wording import DAY
from . import confirmation_words, tuning_words
from .disguises import caesar, disguised, morse
from .speech import Speech
from .telling import CHATTER, Plan, Remark

PHRASEBOOKS = {"tuning": tuning_words.PHRASEBOOK, "confirmation": confirmation_words.PHRASEBOOK}
LOG_CHARACTERS = (300, 4400)  # chatter is added or left out to keep within them
CODES = ("code_rain", "code_thin", "code_wind", "code_thick")
CIPHER_SHARE, CIPHER_HINT_SHARE = 0.9, 0.6  # of the English lines; of those in cipher
ASIDE_SHARE = 0.12
_NO_SECTOR = Sector(0, 0, 0, 0)


def language_of(sentence: str) -> str:
    return "en" if sentence.isascii() else "ja" if re.search("[ぁ-ヿ]", sentence) else "zh"


class Writer:
    """One card's staff, with their names and their code."""

    def __init__(self, rng: Random, settings: Json, offset_seconds: int) -> None:
        book = PHRASEBOOKS[settings["wordings"]]
        self._book = book.reworded() if settings["reworded"] else book
        self._seed, self._offset_seconds = rng.getrandbits(64), offset_seconds
        *self._reliable, self._hesitant = rng.sample(book.speakers, 3)
        self._fixed = {**dict(zip(CODES, rng.sample(book.code_phrases, len(CODES)))), "third": self._hesitant}

    def alert(self, request: Request, centre: Position) -> str:
        subject = Trouble("", ALERT, request.issued_utc, request.deadline_utc)
        figures = {"ra": f"{centre.ra_deg:.1f}", "dec": f"{centre.dec_deg:+.1f}", "size": str(len(request.targets))}
        remark = Remark(ALERT, subject, number=request.minimum_completed)
        return _text(list(self._lines(remark, request.issued_utc, "alert", figures)))

    def logs(self, plans: list[Plan], without: Container[str]) -> list[Json]:
        """The lines on the troubles of the kinds `without` are left out, and the others stay as they are."""
        logs = []
        for number, (issued_utc, remarks) in enumerate(plans, 1):
            passages = [(each, list(self._lines(each, issued_utc, place, {}))) for place, each in enumerate(remarks)]
            while len(_text([line for _, lines in passages for line in lines])) > LOG_CHARACTERS[1]:
                if not (idle := [each for each in passages if each[0].kind in CHATTER]):
                    break
                passages.remove(idle[-1])
            lines = [line for remark, lines in passages if remark.subject.kind not in without for line in lines]
            while len(_text(lines)) < LOG_CHARACTERS[0]:
                later_utc = issued_utc + (1 + len(lines)) * DAY
                lines += self._lines(Remark("grade", Trouble("", "", later_utc, 0)), issued_utc, -len(lines) - 1, {})
            head = {"request_id": f"V4LOG{number:04d}", "issued_at_utc": format_utc(issued_utc)}
            logs.append({**head, "reason": _text(lines), "lines": lines})
        return logs

    def _lines(self, remark: Remark, issued_utc: int, place: object, figures: dict[str, str]) -> Iterator[Json]:
        """Each remark has its own stream, so that leaving one out changes no other."""
        rng, book = Random(f"{self._seed}:{issued_utc}:{place}"), self._book
        sentence = rng.choice(book.sentences[remark.kind])
        language = language_of(sentence)
        speech = Speech(rng, language, issued_utc, self._offset_seconds)
        blanks, fixed = self._blanks(rng, speech, remark), {**self._fixed, **figures}

        def fill(name: str) -> str:
            return fixed.get(name) or (rng.choice(book.names[name][language]) if name in book.names else blanks[name]())

        facts = [{**each.record(), "holds": each in remark.facts} for each in (*remark.facts, *remark.claims)]
        first = rng.randrange(len(self._reliable))
        for turn, part in enumerate(sentence.split("\n"), first):
            speaker = self._hesitant if part.startswith("?") else self._reliable[turn % len(self._reliable)]
            parsed = list(Formatter().parse(part.removeprefix("?")))
            plain = [piece for text, name, _, _ in parsed for piece in (text, fill(name) if name else "")]
            pieces, disguises, hint = plain, [], ""
            if language == "en" and rng.random() < CIPHER_SHARE:
                shift = speech.local(issued_utc).day
                pieces, disguises = [caesar(piece, shift) for piece in plain], ["caesar"]
                hint = rng.choice(book.cipher_hints).format(shift=shift) * (rng.random() < CIPHER_HINT_SHARE)
            pieces, more = disguised(rng, pieces, language, book.emoticons)
            aside = rng.choice(book.asides) * (rng.random() < ASIDE_SHARE)
            yield {
                "text": f"【{speaker}】{hint}{''.join(pieces)}{aside}",
                "plain": "".join(plain),
                "kind": remark.kind,
                "language": language,
                "disguises": disguises + more,
                "words": {name: words for (_, name, _, _), words in zip(parsed, pieces[1::2]) if name},
                "facts": facts,
            }

    def _blanks(self, rng: Random, speech: Speech, remark: Remark) -> dict[str, Callable[[], str]]:
        subject, other_utc = remark.subject, remark.other_utc
        start_utc, end_utc, sector = subject.start_utc, subject.end_utc, subject.sector or _NO_SECTOR
        windows = [(fact.start_utc, fact.end_utc) for fact in remark.facts]
        top_deg = round(sector.max_altitude_deg)

        def in_morse() -> str:
            start, end = speech.local(start_utc), speech.local(end_utc)
            return morse(
                f"{start.month}/{start.day} {start:%H%M}-{end:%H%M} THIN OK", *rng.choice(self._book.morse_signs)
            )

        return {
            "when": lambda: speech.moment(start_utc),
            "dated": lambda: speech.dated(start_utc),
            "elsewhere": lambda: speech.elsewhere(start_utc),
            "date": lambda: speech.calendar_date(start_utc),
            "clock": lambda: speech.clock(start_utc),
            "night": lambda: speech.night(start_utc),
            "dated_night": lambda: speech.dated_night(start_utc),
            "night_from_yesterday": lambda: speech.night_from_yesterday(start_utc),
            "ago": lambda: speech.ago(start_utc),
            "span": lambda: speech.span(start_utc, end_utc),
            "end_date": lambda: speech.calendar_date(end_utc),
            "end_clock": lambda: speech.clock(end_utc),
            "duration": lambda: speech.length(end_utc - start_utc),
            "other": lambda: speech.dated(other_utc),
            "other_date": lambda: speech.calendar_date(other_utc),
            "other_ago": lambda: speech.ago(other_utc),
            "length": lambda: speech.length(abs((start_utc - other_utc + DAY // 2) % DAY - DAY // 2)),  # by the clock
            "windows": lambda: speech.windows(windows),
            "count": lambda: str(len(windows)),
            "ordinal": lambda: speech.ordinal(remark.number),
            "number": lambda: str(remark.number),
            "direction": lambda: speech.direction(sector),
            "range": lambda: speech.compass_range(sector),
            "altitude": lambda: str(top_deg),
            "zenith": lambda: str(90 - top_deg),
            "tenths": lambda: str(max(1, round(10 * subject.light))),
            "percent": lambda: str(5 * max(1, round(20 * subject.light))),
            "figure": lambda: str(rng.randint(2, 29)),
            "ticket": lambda: str(rng.randint(1000, 9999)),
            "morse": in_morse,
        }


def _text(lines: list[Json]) -> str:
    return "\n".join(line["text"] for line in lines)
