"""Talk of a drop in throughput, often over several lines: when it began, and whether the instrument is to blame."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import vocabulary as v
from .spans import CLAUSE_END, NEAR_CHARACTERS
from .statements import DROP, START, Claim, Line
from .time_phrases import Time
from .times import Times

TALK_LINES = 3  # a verdict comes at most so many lines after what it judges
SENTENCE = re.compile(r"[^。!?;]+?(?:[。!?;]|\. |$)")
CLAUSE = re.compile(r"[^,。!?;…]+[…?]*")


class Remark(NamedTuple):
    """What one line adds to the talk."""

    line: Line
    began_utc: float | None
    falls: bool
    quakes: bool
    is_apart: bool  # it tells a second fall from an earthquake's
    calls: bool  # for a repair
    blames: bool  # the hardware, or clears the sky of blame
    lasts: bool
    is_clear: bool  # the sky
    excuses: bool
    asks: bool
    names_hour: bool  # though perhaps not the drop's, or none that can be read
    names_weather: bool
    is_rule: bool  # it says what to do in general

    @property
    def is_verdict(self) -> bool:
        return self.calls or self.blames or self.excuses or (self.lasts and (self.is_clear or self.falls))


def remark_of(line: Line, times: Times) -> Remark:
    """Only what is stated counts: not a question, nor what would follow from some later drop."""
    text, began_utc = times.text, _began_utc(times)
    is_warning = began_utc is None and (v.FALSE_ALARM.search(text) or v.WILL.search(text))
    sentences = [] if is_warning else [each for each in SENTENCE.findall(text) if not v.IF.search(each)]
    stated = ",".join(each for each in CLAUSE.findall(" ".join(sentences)) if not v.QUESTION.search(each.strip()))
    calls = any(
        not v.NO_CALL.search(stated[max(0, found.start() - NEAR_CHARACTERS) : found.start()])
        and not v.NO_CALL_AFTER.search(stated[found.end() : found.end() + NEAR_CHARACTERS])
        for found in v.CALL.finditer(stated)
    )
    return Remark(
        line,
        began_utc,
        falls=any(map(v.FALL.search, sentences)),
        quakes=bool(v.QUAKE.search(text)),
        is_apart=any(map(v.APART.search, sentences)),
        calls=calls,
        blames=bool(v.HARDWARE.search(stated)),
        lasts=bool(v.NOT_RECOVERED.search(stated)),
        is_clear=bool(v.CLEAR_SKY.search(stated)),
        excuses=bool(v.HARMLESS.search(stated)) and not calls,
        asks=bool(v.QUESTION.search(text.rstrip("。"))),
        names_hour=bool(times.clocks) or times.is_unreadable,
        names_weather=bool(v.WEATHER.search(text)),
        is_rule=bool(v.RULE.search(text)),
    )


def read_drops(remarks: Sequence[Remark]) -> Iterator[tuple[Claim | None, tuple[Line, ...]]]:
    """Each talk that came to a drop or to an excuse. `remarks` are in order, from what told of nothing else."""
    for talk in _talks(remarks):
        if (claim := _verdict(talk)) or any(each.excuses for each in talk):
            yield claim, tuple(each.line for each in talk)


def _talks(remarks: Sequence[Remark]) -> Iterator[list[Remark]]:
    """A talk goes on until its lines are too far apart, or one tells of another fall after a verdict."""
    talk: list[Remark] = []
    for previous, remark in zip([None, *remarks], remarks):
        is_over = any(each.is_verdict for each in talk)
        is_answer = (
            talk
            and not is_over
            and remark.began_utc
            and remark.line.number == talk[-1].line.number + 1
            and talk[-1].began_utc is None
        )
        if not (remark.falls or remark.quakes or remark.is_verdict or remark.is_clear or remark.lasts or is_answer):
            continue
        is_news = remark.falls and (remark.began_utc is not None or not remark.is_verdict)
        if talk and (remark.line.number - talk[-1].line.number > TALK_LINES or (is_news and is_over)):
            yield talk
            talk = []
        if not talk and previous and _is_reply(previous, remark):
            talk.append(previous)
        talk.append(remark)
    if talk:
        yield talk


def _is_reply(question: Remark, remark: Remark) -> bool:
    """A verdict with no hour judges what was asked just before, in whatever words that was."""
    is_next = remark.line.number == question.line.number + 1
    return is_next and question.asks and question.names_hour and not remark.names_hour and not question.is_verdict


def _verdict(talk: list[Remark]) -> Claim | None:
    """The last verdict counts, but an excuse for an earthquake does not cover a second fall."""
    began_utc = next((each.began_utc for each in reversed(talk) if each.began_utc is not None), None)
    falls, quakes, calls, blames, lasts, is_clear = (
        any(getattr(each, sign) for each in talk)
        for sign in ("falls", "quakes", "calls", "blames", "lasts", "is_clear")
    )
    verdicts = [each for each in talk if each.is_verdict and not (each.excuses and each.quakes and calls)]
    if (verdicts and verdicts[-1].excuses) or (
        quakes and not (blames or (calls and any(each.is_apart for each in talk)))
    ):
        return None
    if began_utc is None:
        is_told = any(each.calls + each.blames + each.lasts + each.is_clear + each.falls >= 2 for each in verdicts)
        is_told &= (calls or blames) and not all(each.is_rule for each in verdicts)
        is_untimed = not any(each.names_hour for each in talk)  # else its hour was told and not read
        return Claim(DROP, talk[0].line.issued_utc, is_sure=is_untimed, lacks=START) if is_told else None
    is_sure = calls or blames or (lasts and (is_clear or (falls and not any(each.names_weather for each in talk))))
    return Claim(DROP, began_utc, is_sure=is_sure) if falls or is_sure else None


def _began_utc(times: Times) -> float | None:
    """An earthquake's hour is not the drop's. Of other hours, the one with "since" is meant."""
    text, ranked = times.text, []
    for time, following in zip(times.clocks, [*times.clocks[1:], None]):
        before = CLAUSE_END.split(text[: time.first])[-1]
        clauses = CLAUSE_END.split(text[time.last : following.first if following else None])
        after = ",".join(clauses[:-1] if following and clauses[1:] else clauses)
        own, wider = before + clauses[0], before + after
        is_own_fall = v.FALLS.search(own) and not v.QUAKE.search(own) and v.QUAKE.search(text[: time.first])
        if v.QUAKE.search(wider) and not (is_own_fall or v.APART.search(wider) or v.HARDWARE.search(wider)):
            continue
        if following and v.WRONG_BEFORE.search(before):
            continue
        is_ahead = time.is_dated and times.start_utc(time) > times.issued_utc
        if not is_ahead or (v.HAPPENED.search(text) and not _is_this_evening(times, time)):
            is_since = v.SINCE_BEFORE.search(before) or v.SINCE_AFTER.search(after)
            ranked.append((not is_since, not v.FALL.search(before + after), time))
    if ranked:
        return times.past_utc(min(ranked)[-1])
    counted_utc = times.counted_utc()
    return counted_utc if counted_utc and counted_utc <= times.issued_utc else None


def _is_this_evening(times: Times, time: Time) -> bool:
    """An hour of the night ahead cannot be meant for the night before."""
    return time.is_night and time.day == times.calendar.day_of(times.issued_utc)
