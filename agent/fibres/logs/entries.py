"""One claim that stands, with the lines behind it, and how two claims about one thing compare."""

from __future__ import annotations

from dataclasses import dataclass
from math import inf

from . import facts
from .facts import Fact
from .nights import DAY, HOUR
from .statements import DROP, HILL, JOB, SECTOR, STOP, TEST, Claim, Line
from .times import SAME_SECONDS

MAX_LINES = 12  # kept for one fact
MISREMEMBERED_SECONDS = 3 * HOUR  # by so much a doubtful or corrected hour may be off
SLOT_SECONDS = 900
FACT_KINDS = {
    JOB: facts.FAULT,
    DROP: facts.FAULT,
    TEST: facts.PAUSE,
    STOP: facts.PAUSE,
    SECTOR: facts.SECTOR,
    HILL: facts.HILL,
}


@dataclass(eq=False)
class Entry:
    claim: Claim
    lines: tuple[Line, ...]  # the first is quoted
    by_model: bool = False
    planned_utc: float | None = None  # its start before it was postponed

    @property
    def weight(self) -> int:
        """The rules' sure word outweighs the model's, and either outweighs a doubtful one."""
        return 0 if not self.claim.is_sure else 1 if self.by_model else 2

    def fact(self) -> Fact:
        claim = self.claim
        return Fact(
            FACT_KINDS[claim.kind],
            claim.start_utc,
            claim.end_utc,
            quote=self.lines[0].raw,
            is_sure=self.weight == 2 and (claim.kind == DROP or not claim.lacks),
            is_drop=claim.kind == DROP,
            is_vague=claim.is_vague,
            by_model=self.by_model,
            from_az_deg=claim.from_az_deg,
            to_az_deg=claim.to_az_deg,
            top_deg=claim.top_deg,
            issued_utc=min(each.issued_utc for each in self.lines),
            lines=tuple(dict.fromkeys((each.request_id, each.number) for each in self.lines)),
        )

    def add_lines(self, lines: tuple[Line, ...]) -> None:
        self.lines = tuple(dict.fromkeys((*self.lines, *lines)))[:MAX_LINES]

    def absorb(self, other: Entry) -> None:
        """`other` says the same. Work starts with a slot, so of two times for one job that one is meant."""

        def merit(entry: Entry) -> tuple[int, bool, bool]:
            return (
                entry.weight,
                not entry.claim.lacks,
                entry.claim.kind == JOB and entry.claim.start_utc % SLOT_SECONDS == 0,
            )

        lines = other.lines
        if merit(other) > merit(self) and abs(other.claim.start_utc - self.claim.start_utc) <= SAME_SECONDS:
            self.claim, self.by_model, self.lines, lines = other.claim, other.by_model, other.lines, self.lines
        self.add_lines(lines)
        self.planned_utc = self.planned_utc or other.planned_utc


def repeats(old: Claim, new: Claim) -> bool:
    """Whether the new claim says the same, or only a part of it, as "we are still shut tonight" does."""
    if FACT_KINDS[old.kind] != FACT_KINDS[new.kind] or old.top_deg != new.top_deg or _turn_deg(old, new) > 1:
        return False
    if abs(old.start_utc - new.start_utc) <= SAME_SECONDS and (
        new.end_utc == inf or abs(old.end_utc - new.end_utc) <= SAME_SECONDS
    ):
        return True
    is_inside = old.start_utc <= new.start_utc and new.end_utc <= old.end_utc < inf
    is_loose = old.is_vague or new.is_vague or bool(new.lacks)
    return is_inside and is_loose and old.kind == new.kind and old.is_sure and not old.lacks and not new.overrules


def rivals(old: Claim, new: Claim) -> bool:
    """Whether only one of two different claims can be right."""
    if old.kind != new.kind or new.kind == DROP:
        return False
    if new.kind == JOB:
        is_doubted = new.overrules or old.is_sure != new.is_sure
        return is_doubted and abs(old.start_utc - new.start_utc) <= MISREMEMBERED_SECONDS
    slack_seconds = 2 * DAY if new.overrules and new.lacks else 0  # "it starts a day earlier than I said"
    overlaps = old.start_utc < new.end_utc + slack_seconds and new.start_utc < old.end_utc
    return overlaps and _turn_deg(old, new) <= (1 if new.kind == HILL else 30)


def _turn_deg(one: Claim, other: Claim) -> float:
    return abs((one.from_az_deg - other.from_az_deg + 180) % 360 - 180)
