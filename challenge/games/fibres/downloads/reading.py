"""Reading one card's results. Every figure is the website's own: nothing is played again."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

from ....formats.configs import read_json_lines
from ....formats.errors import AgentError, KitError, file_error, quote
from ....formats.files import Json, read_json
from ....formats.shapes import FLAG, TEXT, ShapeError, check_shape, real, rule, whole
from ....formats.tables import Columns, boolean, count, number, one_of, read_records
from ....formats.timestamps import parse_utc
from ....paths import DECISIONS_FILE, REPORT_FILE, WORKFLOW_FILE
from ....world.nights import Calendar, Night, Slot
from ..cards import config_shapes
from ..cards.records import PROGRAMS, Card, Request
from ..rules.actions import parse_until_utc
from ..rules.exposure import Exposure, Hit
from ..rules.field import Miss
from ..rules.ledger import Ledger
from ..rules.settlement import Components
from ..rules.survey import Row, Verdict
from ..traces import ACTIONS_FILE
from .finding import MESSAGES_FILE, OBSERVATIONS_FILE
from .matching import check_card, wrong_card
from .public import PublicCard
from .records import MISSED, Download

ROUNDING = 1e-6  # of each figure in the files
USUAL_SLOT_SECONDS = 900  # for a run that was shown no two bulletins of one night

_DECISIONS: Columns = {
    "action": one_of("observe", "wait", "report"),
    "start_utc": parse_utc,
    "end_utc": parse_utc,
    **dict.fromkeys(("alt_deg", "az_deg"), lambda cell: number(cell or "0")),
    "program": one_of(*PROGRAMS, ""),
    "hit_count": count,
    "valid": boolean,
}
_OBSERVATIONS: Columns = {
    "observe_index": count,
    "target_id": str,
    "fiber_id": count,
    **dict.fromkeys(("factor", "quality", "prog_mult", "score"), number),
}
_REPORT_SHAPE = {
    "scenario": TEXT,
    "total": real(),
    "components": dict.fromkeys(Components._fields, real()),
    "counts": dict.fromkeys(("targets_observed", "required_missing"), whole(0, 10**9)),
    "termination": {"reason": TEXT},
}
_TIME = config_shapes.NOTIFICATION["issued_at_utc"]
_NOTICES = rule(lambda x: isinstance(x, list) and all(isinstance(each, dict) for each in x), "a list of objects")
_MESSAGE_SHAPES: Json = {  # of the kinds that are read
    "bulletin": {"night_id": TEXT, "slot_id": TEXT, "notices": _NOTICES},
    "observation_request": config_shapes.REQUEST,
    "report_result": {"correct": FLAG, "score_delta": real()},
}


class _Decision(NamedTuple):
    line: int
    action: str
    start_utc: int
    end_utc: int
    alt_deg: float
    az_deg: float
    program: str
    hit_count: int
    is_valid: bool


class _Targets(dict[str, int]):
    """Each id's index. With no card, an id gets one when it is first named."""

    def __init__(self, folder: Path, card: Card | None) -> None:
        super().__init__(card.target_indices if card else {})
        self._folder, self._card = folder, card

    def __missing__(self, target_id: str) -> int:
        if self._card:
            raise wrong_card(self._folder, self._card, f"it has no target {quote(target_id)}")
        return self.setdefault(target_id, len(self))


def read_download(folder: Path, public: PublicCard | None = None) -> Download:
    """`folder` is one card's, from `finding`."""
    card = public.card() if public else None
    report, messages, targets = read_report(folder), read_messages(folder), _Targets(folder, card)
    actions = [action for _, action in read_json_lines(folder / ACTIONS_FILE, {})]
    requests = [_request(record, targets) for record in of_type(messages, "observation_request")]
    ledger = Ledger(requests)
    rows = list(_rows(folder, actions, messages, targets, ledger))
    science = report["components"]["sum_best_scores"]
    if not isclose(ledger.sum_best_scores, science, abs_tol=ROUNDING * (len(ledger.best_scores) + 1)):
        cause = f"sum_best_scores is {science}, but {OBSERVATIONS_FILE} gives {ledger.sum_best_scores:.6f}"
        raise _not_one_run(folder / REPORT_FILE, None, cause)
    download = Download(
        folder,
        report,
        read_workflow(folder),
        actions,
        messages,
        rows,
        ledger,
        requests,
        _data_lost_utc(messages),
        list(targets),
        public.calendar if public else calendar_shown(messages),
        card and replace(card, requests=requests),
    )
    if not download.calendar.nights:
        raise file_error(folder / MESSAGES_FILE, None, "has no bulletin to tell the nights by; download it again")
    check_card(download)
    return download


def read_report(folder: Path) -> Json:
    report = read_json(folder / REPORT_FILE)
    _check(folder / REPORT_FILE, None, report, _REPORT_SHAPE)
    return {**report, "components": {term: report["components"][term] for term in Components._fields}}


def read_workflow(folder: Path) -> Json:
    return read_json(folder / WORKFLOW_FILE) if (folder / WORKFLOW_FILE).is_file() else {}


def read_messages(folder: Path) -> list[Json]:
    path, messages = folder / MESSAGES_FILE, []
    for line, record in read_json_lines(path, {"record_type": TEXT, "issued_at_utc": _TIME}):
        _check(path, line, record, _MESSAGE_SHAPES.get(record["record_type"], {}))
        messages.append(record)
    return messages


def of_type(messages: list[Json], record_type: str) -> list[Json]:
    return [record for record in messages if record["record_type"] == record_type]


def calendar_shown(messages: list[Json]) -> Calendar:
    """A bulletin opens each slot. A night's id holds its date, as N20261001 does."""
    starts = sorted({parse_utc(each["issued_at_utc"]): each for each in of_type(messages, "bulletin")}.items())
    gaps = (late - early for (early, a), (late, b) in zip(starts, starts[1:]) if a["night_id"] == b["night_id"])
    slot_seconds = min(gaps, default=USUAL_SLOT_SECONDS)
    nights: list[Night] = []
    slots: list[Slot] = []
    for night_id, bulletins in groupby(starts, lambda each: each[1]["night_id"]):
        first = len(slots)
        slots += [Slot(record["slot_id"], len(nights), when, when + slot_seconds) for when, record in bulletins]
        span, day = (slots[first].start_utc, slots[-1].end_utc), f"{night_id[1:5]}-{night_id[5:7]}-{night_id[7:]}"
        nights.append(Night(night_id, day, *span, *span, range(first, len(slots))))
    return Calendar(nights, slots, slot_seconds)


def _data_lost_utc(messages: list[Json]) -> int | None:
    return next((parse_utc(record["issued_at_utc"]) for record in of_type(messages, "state_resync")), None)


def _check(path: Path, line: int | None, content: Json, shape: Json) -> None:
    try:
        check_shape(content, shape)
    except ShapeError as error:
        raise file_error(path, line, str(error)) from None


def _not_one_run(path: Path, line: int | None, cause: str) -> KitError:
    return file_error(path, line, f"{cause}. These files are cut short or not all of one run; download them again")


def _request(record: Json, targets: _Targets) -> Request:
    return Request(
        record["request_id"],
        parse_utc(record["issued_at_utc"]),
        parse_utc(record["deadline_utc"]),
        tuple(targets[target_id] for target_id in record["target_ids"]),
        int(record["minimum_completed"]),
        float(record["completion_factor_threshold"]),
        float(record["completion_reward"]),
        record.get("reason", ""),
    )


def _rows(folder: Path, actions: list[Json], messages: list[Json], targets: _Targets, ledger: Ledger) -> Iterator[Row]:
    """They fill the ledger as they go, as a survey's do."""
    path = folder / DECISIONS_FILE
    decisions = [_Decision(line, *cells) for line, cells in read_records(path, _DECISIONS)]
    observations = defaultdict(list)
    for _, (observe_index, *cells) in read_records(folder / OBSERVATIONS_FILE, _OBSERVATIONS):
        observations[observe_index].append(cells)
    verdicts = (Verdict(each["correct"], float(each["score_delta"])) for each in of_type(messages, "report_result"))
    lost = [i for i, each in enumerate(row for row in decisions if row.action == "observe") if not each.is_valid]
    lost_utc = _data_lost_utc(messages)
    for answer, decision in _by_answer(path, decisions, actions):
        before, exposure, verdict = ledger.sum_best_scores, None, None
        if decision.action == "observe":
            index = len(ledger.exposures)
            if len(observations[index]) != decision.hit_count:
                cause = f"hit_count is {decision.hit_count}, but {OBSERVATIONS_FILE} has {len(observations[index])}"
                raise _not_one_run(path, decision.line, cause)
            ledger.add(exposure := _exposure(path, index, decision, actions[answer], observations[index], targets))
        elif decision.action == "report" and not (verdict := next(verdicts, None)):
            raise _not_one_run(path, decision.line, f"{MESSAGES_FILE} has no result of this report")
        total = ledger.sum_best_scores
        yield Row(answer, *decision[1:4], total, float(total - before), exposure, verdict)
        if lost and not ledger.lost and lost_utc and decision.end_utc >= lost_utc:
            ledger.lose(range(lost[0], lost[-1] + 1))


def _by_answer(path: Path, decisions: list[_Decision], actions: list[Json]) -> Iterator[tuple[int, _Decision]]:
    """A wait until a time makes several rows. A last action that finished the run, or was invalid, makes none."""
    left = deque(decisions)
    for answer, action in enumerate(actions):
        if not left or left[0].action != action.get("action"):
            break
        yield answer, (decision := left.popleft())
        try:
            until_utc = int(parse_until_utc(action["until_utc"], 0)) if "until_utc" in action else 0
        except AgentError as error:
            raise _not_one_run(path, decision.line, f"in {ACTIONS_FILE}, {error}") from None
        while left and decision.end_utc < until_utc:
            yield answer, (decision := left.popleft())
    if left:
        raise _not_one_run(path, left[0].line, f"{ACTIONS_FILE} has no such {left[0].action}")


def _exposure(
    path: Path, index: int, decision: _Decision, action: Json, observations: list[list[Any]], targets: _Targets
) -> Exposure:
    seconds, hit_ids = decision.end_utc - decision.start_utc, {cells[0] for cells in observations}
    hits = [
        Hit(fibre, targets[target_id], factor, quality, "", multiplier, score, 0.0 if quality else seconds)
        for target_id, fibre, factor, quality, multiplier, score in observations
    ]
    try:
        assigned = {name: int(fibre) for fibre, name in action["assignments"].items()}
    except (KeyError, AttributeError, TypeError, ValueError):
        raise _not_one_run(path, decision.line, f"in {ACTIONS_FILE}, this observe has no sound assignments") from None
    if strays := hit_ids - assigned.keys():
        cause = f"{OBSERVATIONS_FILE} has a hit on {quote(min(strays))}, which {ACTIONS_FILE} does not assign here"
        raise _not_one_run(path, decision.line, cause)
    misses = [Miss(fibre, targets[str(name)], MISSED) for name, fibre in assigned.items() if name not in hit_ids]
    return Exposure(index, *decision[2:7], (*hits,), (*misses,))
