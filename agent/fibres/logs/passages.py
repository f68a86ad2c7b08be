"""From a log's lines to statements. A line may speak of several things, and one thing may take several lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import vocabulary as v
from .drops import read_drops, remark_of
from .jobs import is_after_test, read_job
from .nights import Calendar
from .pauses import read_hills, read_pause, read_sector
from .places import arcs_in, heights_in
from .statements import DROP, HILL, JOB, SECTOR, STOP, TEST, Claim, Line, Rain, Said, Statement
from .times import Times

# Subjects that give no fact.
WEATHER, HEARSAY, CHATTER = "weather", "hearsay", "chatter"

SENTENCE = re.compile(r".+?(?:[。!?;]+|(?<!\bno)(?<![ap]\.m)\. (?!\d)|$)")
MAX_JOINED_LINES = 3
MAX_BARE_WORDS = 5  # beside its times, in a line that only gives the times of what another line names
FILLER = re.compile(
    r"^[^:\d]{1,16}:|左右|前后|大[概约]|开始|那个|就是|[嗯呃啊吧呢哦的是在从到]|\b(?:at|on|the|from|to|of|and|utc|local)\b"
)


class Passage(NamedTuple):
    subject: str
    times: Times


class Reading(NamedTuple):
    said: list[Said]
    unread: list[Line]  # they have a time, and gave no statement
    unknown: list[Line]  # those of them whose subject was not recognised as harmless


def read_lines(lines: Sequence[Line], calendar: Calendar) -> Reading:
    passages = [_passages(line.text, calendar, line.issued_utc) for line in lines]
    said: list[Said] = []
    remarks, explained, index = [], set(), 0
    while index < len(lines):
        group, parts = _joined(
            lines[index : index + MAX_JOINED_LINES], passages[index : index + MAX_JOINED_LINES], calendar
        )
        readings = [(part, list(_statements(part))) for part in parts]
        said += [(statement, group) for _, statements in readings for statement in statements]
        rest = [
            part
            for part, statements in readings
            if not statements and (part.subject in ("", DROP) or not part.times.all)
        ]
        if rest and not any(part.subject in (JOB, TEST, HEARSAY) for part in rest):
            remarks.append(
                remark_of(group[0], Times("".join(part.times.text for part in rest), calendar, group[0].issued_utc))
            )
        if all(part.subject in (WEATHER, HEARSAY, CHATTER, DROP) for part in parts if _has_time(part.times)):
            explained.update(group)
        index += len(group)
    said += read_drops(remarks)
    used = {line for _, group in said for line in group}
    unread = [
        line
        for line, parts in zip(lines, passages)
        if line not in used and any(_has_time(part.times) for part in parts)
    ]
    return Reading(said, unread, [line for line in unread if line not in explained])


def _has_time(times: Times) -> bool:
    return bool(times.all) or times.is_unreadable


def _subject(times: Times) -> str:
    text = times.text
    if v.ELSEWHERE.search(text) or _is_rumour(text):
        return HEARSAY
    names_job = v.GUIDE_CAMERA.search(text) or (v.INSTRUMENT.search(text) and v.WORK.search(text))
    is_ahead = any(time.is_dated and times.start_utc(time) > times.issued_utc for time in times.clocks)
    if (
        (v.FALL.search(text) or v.QUAKE.search(text))
        and not is_ahead
        and not v.WILL.search(text)
        and not (names_job and not v.HAPPENED.search(text))
    ):
        return DROP
    if v.TEST.search(text) and (names_job or v.ENGINEERS.search(text)) and is_after_test(times):
        return JOB
    if v.LAMP_TEST.search(text) and not (names_job and len(times.clocks) == 1):
        return TEST
    is_closure = v.WIND.search(text) or v.LAUNCH.search(text)
    if is_closure and arcs_in(text):
        return SECTOR if v.SECTOR_SHUT.search(text) or v.LAUNCH.search(text) else WEATHER
    is_for_weather = (v.FOUL_WEATHER.search(text) or v.WIND.search(text)) and not v.UPKEEP.search(text)
    if _is_shut(text) and not is_for_weather and not (names_job and v.REPORT_THEN.search(text)):
        return (
            SECTOR
            if arcs_in(text) and not v.UPKEEP.search(text) and not v.STOP.search(text) and not v.WEATHER.search(text)
            else STOP
        )
    if names_job:
        return CHATTER if v.FALSE_ALARM.search(text) and not v.WORK.search(text) else JOB
    if is_ahead and v.FALL.search(text) and not v.WEATHER.search(text):
        return JOB
    if (
        arcs_in(text)
        and heights_in(text)
        and not times.clocks
        and (v.HILL.search(text) or not v.WEATHER.search(text.replace("照拍", "")))
    ):
        return HILL
    if v.WEATHER.search(text) or v.WIND.search(text):
        return "" if v.RAIN.search(text) and _changes(text) and v.IF.search(text) else WEATHER
    return CHATTER if v.ALERT.search(text) else ""


def _is_rumour(text: str) -> bool:
    return bool(v.RUMOUR.search(text)) and not v.CONFIRMED.search(text) and not v.CANCELLED.search(text)


def _is_shut(text: str) -> bool:
    return bool(v.STOP.search(text) or v.DOME_SHUT.search(text) or (v.ROOF_SHUT.search(text) and v.UPKEEP.search(text)))


def _changes(text: str) -> bool:
    return any(
        each.search(text)
        for each in (v.CORRECTION, v.CANCELLED, v.LATER, v.EARLIER, v.NEW_BEFORE, v.WRONG_BEFORE, v.OTHERWISE)
    )


def _is_bare(times: Times) -> bool:
    """Whether it says hardly more than its times."""
    text = times.text
    for each in (*times.all, *times.lengths):
        text = f"{text[: each.first]}{' ' * (each.last - each.first)}{text[each.last :]}"
    text = FILLER.sub(" ", text)
    return len(re.findall(r"[a-z]+|[^\W\da-z]{1,2}", text)) < MAX_BARE_WORDS


def _passages(text: str, calendar: Calendar, issued_utc: float) -> list[Passage]:
    """A new passage starts where a sentence has a time of its own and another subject."""
    groups: list[list[Passage]] = []
    for sentence in SENTENCE.findall(text):
        times = Times(sentence, calendar, issued_utc)
        part = Passage(_subject(times), times)
        if groups and _goes_on(groups[-1], part):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [
        group[0] if len(group) == 1 and group[0].subject else _passage(group, calendar, issued_utc) for group in groups
    ]


def _goes_on(group: list[Passage], part: Passage) -> bool:
    subject, text = next((each.subject for each in group if each.subject), ""), part.times.text
    is_timed = any(_has_time(each.times) for each in group)
    if part.subject == HILL or subject == HILL:
        return (not _has_time(part.times) and not (part.subject == HILL and subject) and not is_timed) or (
            subject == SECTOR and not arcs_in(text)
        )
    if not _has_time(part.times) or part.subject == subject or not (is_timed or subject):
        return True
    if part.subject:
        return not subject and _changes("".join(each.times.text for each in group))
    is_more = (
        _changes(text)
        or _is_bare(part.times)
        or v.RESUMES_AFTER.search(text[part.times.all[0].last :] if part.times.all else "")
    )
    return (
        not is_timed
        or bool(is_more or v.REPORT_THEN.search(text) or v.CALL.search(text))
        or (subject != JOB and len(part.times.clocks) > 1 and not any(each.times.clocks for each in group))
    )


def _passage(group: list[Passage], calendar: Calendar, issued_utc: float) -> Passage:
    """Its subject is that of the sentence with the time, unless the others say more."""
    times = Times("".join(part.times.text for part in group), calendar, issued_utc)
    text, whole = times.text, _subject(times)
    own = next((part.subject for part in group if part.subject and _has_time(part.times)), "")
    if (
        whole == HEARSAY
        or not own
        or own == HEARSAY
        or (own, whole) in ((JOB, STOP), (WEATHER, SECTOR), (STOP, WEATHER), (TEST, JOB))
    ):
        own = whole
    if own in ("", WEATHER) and times.clocks and v.REPORT_THEN.search(text):
        own = JOB
    elif not own and len(times.clocks) > 1 and v.TEST.search(text) and not v.UPKEEP.search(text) and "误报" in text:
        own = TEST
    elif not own and v.ROOF_SHUT.search(text):
        own = WEATHER
    return Passage(own, times)


def _joined(
    lines: Sequence[Line], passages: Sequence[list[Passage]], calendar: Calendar
) -> tuple[tuple[Line, ...], list[Passage]]:
    """The first line, with those after it that finish what it began."""
    parts, count = passages[0], 1
    for line, following in zip(lines[1:], passages[1:]):
        if not parts or len(following) != 1 or not _finishes(parts[-1], following[0]):
            break
        parts = [
            *parts[:-1],
            _passage(
                [parts[-1], Passage("", Times(" ; ", calendar, line.issued_utc)), following[0]],
                calendar,
                line.issued_utc,
            ),
        ]
        count += 1
    return tuple(lines[:count]), parts


def _finishes(begun: Passage, reply: Passage) -> bool:
    first, second = begun.times, reply.times
    if begun.subject in (DROP, HEARSAY, CHATTER) or reply.subject == DROP:
        return False
    if not begun.subject:
        if first.all and _is_bare(first):
            return not second.all and bool(reply.subject) and reply.subject != HILL
        return (
            not first.all and bool(arcs_in(first.text)) and bool(heights_in(second.text)) and not arcs_in(second.text)
        )
    if reply.subject == HEARSAY:
        return (
            not second.all
            and begun.subject != WEATHER
            and bool(re.search("那是|这是|那个|这个|that|それ", second.text))
        )
    if begun.subject == WEATHER:
        return not first.all and bool(second.clocks) and not reply.subject and _is_bare(second)
    if begun.subject == SECTOR and not heights_in(first.text) and not second.all and not arcs_in(second.text):
        return bool(heights_in(second.text) or re.search("多高|how high", second.text))
    if reply.subject not in ("", begun.subject):
        return False
    claims = list(_statements(begun))
    is_open = not claims or any(isinstance(each, Claim) and each.lacks for each in claims)
    is_piece = bool(second.clocks or second.lengths or (second.all and claims)) and (
        _is_bare(second) or (bool(reply.subject) and len(second.all) < 2 and bool(claims))
    )
    return (is_open and is_piece) or (
        not reply.subject
        and len(second.clocks) <= 1
        and not any(time.is_dated for time in second.all)
        and bool(second.clocks or second.lengths)
        and _changes(second.text)
    )


def _statements(passage: Passage) -> Iterator[Statement]:
    subject, times = passage
    text = times.text
    is_sure = not any(
        v.HEDGE.search(each)
        for each in SENTENCE.findall(text)
        if re.search(r"\d|晚|夜", each) or (len(each) < 16 and "?" not in each)
    )
    is_sure = is_sure or (" ; " in text and not v.HEDGE.search(text.rpartition(" ; ")[2]) and _changes(text))
    if subject == JOB:
        yield from read_job(times, is_sure)
    elif subject in (TEST, STOP):
        yield from read_pause(times, subject, is_sure)
    elif subject == SECTOR:
        yield from read_sector(times, is_sure and not v.IF.search(text))
    elif subject == HILL:
        yield from read_hills(text, not v.HEDGE.search(text))
    elif not subject and _changes(text):
        yield from read_job(times, is_sure, kind="")
    if subject != HEARSAY:
        yield from _rain(times)


def _rain(times: Times) -> Iterator[Rain]:
    for clause in re.finditer(r"[^,。;!?]+\??", times.text):
        is_dry = bool(v.STAYED_DRY.search(clause[0]))
        if (is_dry or v.RAINED.search(clause[0])) and not v.IF.search(clause[0]) and not v.QUESTION.search(clause[0]):
            days = [time.day for time in times.all if time.is_day and clause.start() - 16 <= time.first < clause.end()]
            yield Rain(days[-1] if days else None, not is_dry)
