"""From a log's lines to statements. A line may speak of several things, and one thing may take several lines."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import vocabulary as v
from .drops import read_drops, remark_of
from .entries import MISREMEMBERED_SECONDS
from .jobs import read_job
from .nights import Calendar
from .pauses import read_hills, read_pause, read_sector
from .places import arcs_in, heights_in
from .statements import DROP, HILL, JOB, SECTOR, STOP, TEST, Claim, Line, Rain, Said, Statement
from .subjects import CHANGES, CHATTER, HEARSAY, WEATHER, is_bare, is_change, spare_characters, subject_of
from .time_words import KINDS
from .times import Times

# A semicolon between two hours only separates the items of a list.
SENTENCE = re.compile(r".+?(?:[。!?]+|;(?! ?\d\d?[:点时])|(?<![\d分半整点]);|(?<!\bno)(?<![ap]\.m)\. (?!\d)|$)")
NAMES_HOUR = re.compile(r"\d[:点时]")
NEXT_LINE = " ; "
MAX_JOINED_LINES = 3
MAX_MENTION_CHARACTERS = 11  # a longer remark on the guide camera must also speak of work, to be sure of a job
# What a whole passage is about, where that overrides what its sentence with the time is about.
WIDER_SUBJECTS = ((JOB, STOP), (WEATHER, SECTOR), (STOP, WEATHER), (TEST, JOB), (WEATHER, JOB))


class Passage(NamedTuple):
    subject: str
    times: Times


class Reading(NamedTuple):
    said: list[Said]
    unread: list[Line]  # they have a time, and said nothing of a known subject
    unknown: list[Line]  # with a time or without, they are neither understood nor known to be harmless
    changes: set[Line]  # those of them that may change an earlier time


def read_lines(lines: Sequence[Line], calendar: Calendar) -> Reading:
    passages = [_passages(Times(line.text, calendar, line.issued_utc)) for line in lines]
    said: list[Said] = []
    understood: set[Line] = set()
    harmless: set[Line] = set()
    remarks, index = [], 0
    while index < len(lines):
        count, parts = _joined(passages[index : index + MAX_JOINED_LINES])
        group, talk = tuple(lines[index : index + count]), ""
        for subject, times in parts:
            statements = list(_statements(Passage(subject, times)))
            said += [(statement, group) for statement in statements]
            understood.update(group if statements and subject else ())
            if not statements and _may_be_of_a_drop(subject, times):
                talk += times.text
        remarks.append(remark_of(group[0], Times(talk, calendar, group[0].issued_utc)))
        subjects = {part.subject for part in parts if part.times.are_named} or {part.subject for part in parts}
        if subjects <= {WEATHER, HEARSAY, CHATTER} and not v.HARDWARE.search(group[0].text):
            harmless.update(group)
        index += count
    for claim, group in read_drops(remarks):
        said += [(claim, group)] if claim else []
        (understood if claim else harmless).update(group)
    timed = {line for line, parts in zip(lines, passages) if any(each.times.are_named for each in parts)}
    rest = [line for line in lines if line not in understood]
    changes = {line for _, group in said for line in group} - understood
    return Reading(
        said, [line for line in rest if line in timed], [line for line in rest if line not in harmless], changes
    )


def _may_be_of_a_drop(subject: str, times: Times) -> bool:
    if subject == CHATTER:
        return not times.all and not v.AMENITY.search(times.text)
    if subject == WEATHER:
        return not times.all or bool(v.QUESTION.search(times.text.rstrip("。")))
    return subject in ("", DROP)


def _passages(line: Times) -> list[Passage]:
    """A new passage starts where a sentence has a time of its own and another subject."""
    groups: list[list[Passage]] = []
    sentences = [
        line if each == line.text else Times(each, line.calendar, line.issued_utc)
        for each in SENTENCE.findall(line.text)
    ]
    for times in _without_warnings(sentences):
        part = Passage(subject_of(times), times)
        if groups and _goes_on(groups[-1], part):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [group[0] if len(group) == 1 else _merged(group) for group in groups]


def _without_warnings(sentences: list[Times]) -> list[Times]:
    """A warning of what may fail some day, with its advice, often shares a line with news that it has no part in."""
    kept, is_warning = [], False
    for times in sentences:
        text = times.text
        is_advice = v.IF.search(text)
        is_verdict = not is_advice and (v.CALL.search(text) or v.HARDWARE.search(text) or v.GUIDE_CAMERA.search(text))
        is_warning = not (times.are_named or is_verdict) and bool(
            v.FALSE_ALARM.search(text) or (is_warning and is_advice)
        )
        kept += [] if is_warning else [times]
    return kept if any(times.are_named for times in kept) else sentences


def _goes_on(group: list[Passage], part: Passage) -> bool:
    subject, times = next((each.subject for each in group if each.subject), ""), part.times
    is_timed = any(each.times.are_named for each in group)
    if part.subject == HILL:
        return not subject and not is_timed
    if subject == WEATHER and part.subject == DROP and v.HARDWARE.search(times.text):
        return False
    if not times.are_named or part.subject == subject or not (is_timed or subject):
        return True
    if part.subject == WEATHER and not v.RAIN.search(times.text) and any(each.times.clocks for each in group):
        return False
    if part.subject:
        return not subject and any(is_change(each.times.text) or is_bare(each.times) for each in group)
    if not is_timed or is_bare(times) or is_change(times.text) or v.CALL.search(times.text):
        return subject != HILL
    has_hours = any(each.times.clocks for each in group)
    return subject != JOB and (bool(v.REOPENS.search(times.text)) or (len(times.clocks) > 1 and not has_hours))


def _merged(parts: Sequence[Passage], joint: str = "") -> Passage:
    """Its subject is that of the sentence with the time, unless the others say more."""
    first = parts[0].times
    times = Times(joint.join(part.times.text for part in parts), first.calendar, first.issued_utc)
    own, whole = next((part.subject for part in parts if part.subject and part.times.are_named), ""), subject_of(times)
    is_void = HEARSAY in (own, whole) or (whole == CHATTER and own in (JOB, STOP) and len(times.clocks) < 3)
    is_wider = not own or is_void or (own, whole) in WIDER_SUBJECTS
    return Passage(whole if is_wider else own, times)


def _joined(lines: Sequence[list[Passage]]) -> tuple[int, list[Passage]]:
    """The first line's passages, with the lines after it that finish what it began, and how many lines that is."""
    parts, count = lines[0], 1
    for following in lines[1:]:
        if not parts or len(following) > 2 or not following or not _finishes(parts[-1], following[0]):
            break
        parts, count = [*parts[:-1], _merged([parts[-1], following[0]], NEXT_LINE), *following[1:]], count + 1
    return count, parts


def _finishes(begun: Passage, reply: Passage) -> bool:
    first, second = begun.times, reply.times
    if begun.subject in (DROP, HEARSAY, CHATTER, WEATHER, HILL) or reply.subject in (DROP, HILL):
        return False
    if _gives_zone(first, v.LINE_BELOW) or (first.clocks and _gives_zone(second, v.LINE_ABOVE)):
        return True
    lacks_height = begun.subject in ("", SECTOR) and arcs_in(first.text) and not heights_in(first.text)
    tells_height = (heights_in(second.text) or v.HOW_HIGH.search(second.text)) and not arcs_in(second.text)
    if lacks_height and tells_height and not second.all:
        return True
    if not begun.subject:
        is_fragment = first.all and (first.text.endswith("…") or (is_bare(first) and v.GOES_ON.search(second.text)))
        return bool(is_fragment and reply.subject and not second.all)
    if reply.subject == HEARSAY:
        return not second.all and bool(v.THAT.search(second.text))
    if reply.subject not in ("", begun.subject) or not (second.all or second.lengths):
        return False
    statements = list(_statements(begun))
    if any(isinstance(each, Claim) and each.lacks for each in statements):  # an end, for a start that has none
        return is_bare(second) or bool(
            v.UNTIL_OR_FOR.search(second.text) and len(second.all) < 2 and not v.SINCE.search(second.text)
        )
    if not statements:
        if first.text.endswith("?") and not first.clocks and not any(time.is_dated for time in second.all):
            return bool(second.clocks)  # the answer to "at what time?"
        is_own = second.text.endswith("…") or (first.all and any(time.is_dated for time in second.all))
        return not first.clocks and bool(second.clocks) and is_bare(second) and not is_own
    if any(time.is_dated for time in second.all):
        return not reply.subject and _gives_new_hour(first, second)
    return is_bare(second) and is_change(second.text)


def _gives_zone(times: Times, pointer: re.Pattern[str]) -> bool:
    """As in "the line above is in UTC"."""
    names_zone = any(KINDS[kind].search(times.text) for kind in ("zone1", "zone3"))
    return names_zone and not times.all and bool(pointer.search(times.text))


def _gives_new_hour(first: Times, second: Times) -> bool:
    """Whether a line with a date and no subject corrects the one hour of the line before."""
    if not len(first.clocks) == len(second.clocks) == len(second.all) == 1:
        return False
    if v.THE_ONE_ABOVE.search(second.text) and v.NEW_BEFORE.search(second.text):
        return True
    apart_seconds = abs(second.start_utc(second.clocks[0]) - first.start_utc(first.clocks[0]))
    return bool(v.MISTAKE.search(second.text)) and 0 < apart_seconds <= MISREMEMBERED_SECONDS


def _statements(passage: Passage) -> Iterator[Statement]:
    subject, times = passage
    if subject == JOB:
        yield from read_job(times, _is_sure(times.text) and _announces_job(times))
    elif subject in (TEST, STOP):
        yield from read_pause(times, subject, subject == TEST or (_is_sure(times.text) and not _wavers(times)))
    elif subject == SECTOR and arcs_in(times.text):
        yield from read_sector(times, _is_sure(times.text) and not v.IF.search(times.text))
    elif subject == HILL:
        yield from read_hills(times.text, _is_sure(times.text))
    elif not subject and is_change(times.text):
        yield from read_job(times, _is_sure(times.text), kind="")
    if subject != HEARSAY:
        yield from _rain(times)


def _announces_job(times: Times) -> bool:
    """Unless it asks for a report or tells of the harm, it must not hesitate, deny, or only mention the camera."""

    def says(*patterns: re.Pattern[str]) -> bool:
        return any(each.search(times.text) for each in patterns)

    if says(v.CALL, v.CONSEQUENCE, v.REPORT_THEN, v.MISTAKE, v.LATER, v.EARLIER):
        return True
    if v.TRAILS_OFF.search(times.text.rpartition(NEXT_LINE)[2]) and not says(v.ENGINEERS):
        return False
    if says(v.TEST, *CHANGES):
        return True
    is_denied = len(times.all) == 1 and v.DENIAL.search(times.text, times.all[0].last)
    if is_denied and not says(v.HARDWARE, v.RESTATED, v.BACK_ON, v.CONFIRMED, v.IF_RAIN, v.SAME_HOUR):
        return False
    is_mention = spare_characters(times) > MAX_MENTION_CHARACTERS or _times_something_else(times)
    return not is_mention or says(v.WORK, v.ENGINEERS, v.RESTATED)


def _times_something_else(times: Times) -> bool:
    """As in "I leave at eleven, so ask Li about the guider"."""
    clauses = [each for each in times.text.split(",") if NAMES_HOUR.search(each) and not v.GUIDE_CAMERA.search(each)]
    return any(spare_characters(Times(each, times.calendar, times.issued_utc)) > 2 for each in clauses)


def _is_sure(text: str) -> bool:
    """A doubt counts if it stands with a time or alone, and a reply that corrects it settles it."""
    *asked, reply = text.split(NEXT_LINE)
    if asked and (is_change(reply) or asked[-1].endswith("?")):
        text = reply
    elif (is_change(answer := text.rpartition("?")[2]) or NAMES_HOUR.search(answer)) and not v.HEDGE.search(answer):
        text = answer
    return not any(
        v.HEDGE.search(each) and (re.search(r"\d|[晚夜]|night", each) or (len(each) < 24 and "?" not in each))
        for each in SENTENCE.findall(text.replace(NEXT_LINE, "。"))
    )


def _wavers(times: Times) -> bool:
    """Over the days of a long stop, which are easily misremembered."""
    reply = times.text.rpartition(NEXT_LINE)[2]
    return len(times.all) > 1 and not times.clocks and bool(v.TRAILS_OFF.search(reply) and v.SLIGHT_DOUBT.search(reply))


def _rain(times: Times) -> Iterator[Rain]:
    """Rain that is given as the reason for a postponement has fallen, in whatever tense."""
    for sentence in re.finditer(r"[^。;!?]+\??", times.text):
        text = sentence[0]
        if v.RAIN.search(text) and not v.IF_RAIN.search(text) and not text.endswith("?"):
            is_dry = bool(v.STAYED_DRY.search(text))
            if is_dry or v.RAINED.search(text) or (v.LATER.search(times.text) and not v.WILL_RAIN.search(text)):
                days = [
                    time.day for time in times.all if time.is_day and sentence.start() <= time.first < sentence.end()
                ]
                yield Rain(days[0] if days else None, not is_dry)
