"""Talk of a drop in throughput, often over several lines: when it began, and whether the instrument is to blame."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import vocabulary as v
from .statements import DROP, Claim, Line, Said
from .times import Times

TALK_LINES = 3  # a verdict comes at most so many lines after what it judges
SENTENCE = re.compile(r"[^。!?;]+?(?:[。!?;]|\. |$)")


class Remark(NamedTuple):
    """What one line adds to the talk."""

    line: Line
    began_utc: float | None
    tells_of_fall: bool
    tells_of_quake: bool
    signs: int  # of a fault: a call for repair, blame on the hardware, no recovery, a clear sky
    blames: bool  # one of the first two
    excuses: bool
    has_recovered: bool


def remark_of(line: Line, times: Times) -> Remark:
    text = times.text
    stated = " ".join(each for each in SENTENCE.findall(text) if not v.IF.search(each))
    stated = ",".join(each for each in re.findall(r"[^,。!?;]+\??", stated) if not v.QUESTION.search(each.strip()))
    calls, is_hardware = _calls(stated) and not v.WILL.search(text), bool(v.HARDWARE.search(stated))
    signs = calls + is_hardware + bool(v.NOT_RECOVERED.search(stated)) + bool(v.CLEAR_SKY.search(stated))
    falls = any(v.FALL.search(each) and not v.IF.search(each) for each in SENTENCE.findall(text))
    excuses, has_recovered = bool(v.HARMLESS.search(stated)), bool(v.RECOVERED.search(stated))
    quake = bool(v.QUAKE.search(text))
    return Remark(
        line, _began_utc(times), falls, quake, signs, calls or is_hardware, excuses and not calls, has_recovered
    )


def read_drops(remarks: Sequence[Remark]) -> Iterator[Said]:
    """`remarks` are in order, from the lines that told of nothing else."""
    for talk in _talks(remarks):
        timed = next((each for each in reversed(talk) if each.began_utc is not None), None)
        falls = any(each.tells_of_fall for each in talk)
        verdicts = [
            each for each in talk if each.excuses or each.blames or each.signs >= (1 if each.tells_of_fall else 2)
        ]
        lines = tuple(each.line for each in talk)
        is_excused = any(each.excuses for each in verdicts)
        if verdicts and (
            not verdicts[-1].excuses
            or (
                any(each.blames for each in verdicts)
                and not verdicts[-1].has_recovered
                and not verdicts[-1].tells_of_fall
                and verdicts[-1].tells_of_quake
            )
        ):
            signs = sum(each.signs for each in talk)
            blames = any(each.blames for each in talk)
            if (signs + falls >= 2 and (falls or blames)) or (timed and blames):
                is_sure = blames or (
                    signs >= 1
                    and not is_excused
                    and not any(each.tells_of_quake for each in talk)
                    and (signs >= 2 or bool(timed))
                )
                began_utc = timed.began_utc if timed and timed.began_utc else talk[0].line.issued_utc
                yield Claim(DROP, began_utc, is_sure=is_sure, lacks="" if timed else "start"), lines
        elif (
            not verdicts
            and timed
            and timed.began_utc
            and timed.tells_of_fall
            and not any(each.tells_of_quake for each in talk)
        ):
            yield Claim(DROP, timed.began_utc, is_sure=False), lines


def _talks(remarks: Sequence[Remark]) -> Iterator[list[Remark]]:
    """A talk goes on until its lines are too far apart, or one tells of another fall after a verdict."""
    talk: list[Remark] = []
    for remark in remarks:
        if not (remark.tells_of_fall or remark.tells_of_quake or remark.signs or remark.excuses):
            continue
        is_news = remark.began_utc is not None and remark.tells_of_fall
        is_news |= remark.tells_of_quake and remark.tells_of_fall and not remark.blames and not remark.excuses
        is_over = any(each.began_utc is not None for each in talk) and any(
            each.blames or each.excuses or each.signs for each in talk
        )
        if talk and (remark.line.number - talk[-1].line.number > TALK_LINES or (is_news and is_over)):
            yield talk
            talk = []
        if talk or remark.tells_of_fall or remark.signs or remark.tells_of_quake:
            talk.append(remark)
    if talk:
        yield talk


def _calls(text: str) -> bool:
    return any(
        not v.NO_CALL.search(text[max(0, found.start() - 24) : found.start()])
        and not v.NO_CALL_AFTER.search(text[found.end() : found.end() + 12])
        for found in v.CALL.finditer(text)
    )


def _began_utc(times: Times) -> float | None:
    """An earthquake's hour is not the drop's."""
    text, ranked = times.text, []
    for time, following in zip(times.clocks, [*times.clocks[1:], None]):
        before = re.split("[,。;!?]", text[: time.first])[-1]
        after = text[time.last : following.first if following else None]
        quake, fall = v.QUAKE.search(after), v.FALL.search(after)
        is_quake = (
            quake
            and not (fall and fall.start() < quake.start())
            and not v.FALL.search(before)
            and not v.HARDWARE.search(after[quake.start() :][:12])
        )
        if not is_quake and not (v.QUAKE.search(before) and not v.FALL.search(before + after)):
            is_since = v.SINCE_BEFORE.search(before) or v.SINCE_AFTER.search(after)
            ranked.append((not is_since, not v.FALL.search(before + after), time.first, time))
    if ranked:
        return times.past_utc(min(ranked)[-1])
    counted_utc = times.counted_utc()
    return counted_utc if counted_utc and counted_utc <= times.issued_utc else None
