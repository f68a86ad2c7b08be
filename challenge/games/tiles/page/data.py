"""What the replay is given: the scenario, and what the engine made of each decision.

Whatever a run scored comes from here. What it might have scored is far more, so assets/rules.js works that out
when a reader asks for it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ....files import Json
from ..rules import start_survey
from ..rules.decisions import REPORT_ACTIONS, Decision, as_cell
from ..rules.finals import FinalsSurvey
from ..rules.ledger import CAUSES, Penalty, Row, ledger_rows, list_penalties, mean_quality
from ..rules.settlement import settle
from ..rules.survey import Survey
from ..scenario.records import Scenario, Weather

MAX_TEXT_CHARACTERS = 240  # where the website cuts a reason
_TILE_COLUMNS = ("id", "ra_deg", "dec_deg", "seconds", "region", "required", "from_utc", "until_utc", "value")
_WAIT_COLUMNS = ("id", "start_utc", "seconds", "outcome", "reason", "wait_penalty")
_ROW_COLUMNS = (*_WAIT_COLUMNS, "action", "tile_id", "program", "request_id", "penalty", "gain", "repeat", "exposure")


class ShownRun(NamedTuple):
    survey: Survey
    name: str
    termination_reason: str = ""
    error: str = ""


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Json:
    """Records without their repeated keys. A row may leave out its last cells."""
    return {"columns": columns, "rows": list(rows)}


def scenario_data(scenario: Scenario) -> Json:
    rules, quality = scenario.rules, scenario.configs.weather["quality"]
    tiles = (
        (
            *(tile.tile_id, *tile.position[:2], tile.exptime_seconds, tile.region_id, tile.required),
            *(tile.available_from_utc, tile.available_until_utc, round(tile.science_value, 6)),
        )
        for tile in scenario.tiles.values()
    )
    slots = (
        (slot.start_utc, slot.end_utc - slot.start_utc, weather)
        for slot, weather in zip(scenario.slots, scenario.site_weather)
    )
    nights = ((night.night_date, night.slot_indices.start, night.slot_indices.stop) for night in scenario.nights)
    return {
        "id": scenario.scenario_id,
        "latitude_deg": scenario.sky.latitude_deg,
        "longitude_deg": scenario.sky.longitude_deg,
        "utc_offset_hours": scenario.configs.calendar["site"]["utc_offset_hours"],
        "lunar_model": scenario.sky.lunar_model._asdict(),
        "rules": {**rules._asdict(), "finals": rules.finals and rules.finals._asdict()},
        "weather_limits": [(quality[name]["minimum"], quality[name]["maximum"]) for name in Weather._fields],
        "nights": _table(("date", "first_slot", "stop_slot"), nights),
        "slots": _table(("start_utc", "seconds", "weather"), slots),
        "tiles": _table(_TILE_COLUMNS, tiles),
        "events": [event._asdict() for event in scenario.events],
        "requests": [request._asdict() for request in scenario.requests.values()],
        "tags": sorted(scenario.anomaly_tags),
        "causes": CAUSES,
    }


def run_data(run: ShownRun, *, with_reasons: bool = True) -> Json:
    survey = _with_skips_as_waits(run.survey) if run.survey.wait_seconds["implicit"] else run.survey
    rows, settled = ledger_rows(survey), settle(run.survey)
    reasons: dict[str, int] = {}  # each is stored once, and a row holds its number
    cells = []
    for row in rows:
        reason = row.action.decision.reason if with_reasons else ""
        cells.append(_row_cells(row, reasons.setdefault(reason, len(reasons))))
    penalties = (
        each._replace(amount=round(each.amount, 6), cause=_shown(each.cause))
        for each in list_penalties(survey, rows, settled)
    )
    return {
        "name": run.name,
        "termination_reason": run.termination_reason,
        "error": run.error,
        "finished": survey.finished,
        "end_utc": survey.now_utc,
        "score": settled["score"],
        "requests": settled["requests"],
        "rows": _table(_ROW_COLUMNS, cells),
        "reasons": list(map(_shown, reasons)),
        "penalties": _table(Penalty._fields, penalties),
        "repairs": _repairs(survey) if isinstance(survey, FinalsSurvey) else {},
    }


def _with_skips_as_waits(survey: Survey) -> Survey:
    """The same run with a wait, which has no id, for each slot that a row skips. So each has its own cost."""
    scenario, filled = survey.scenario, start_survey(survey.scenario)
    slot_indices = {slot.slot_id: index for index, slot in enumerate(scenario.slots)}
    for action in survey.actions:
        if action.decision.action not in REPORT_ACTIONS.values():
            while filled.slot_index < slot_indices.get(action.decision.slot_id, 0):
                filled.apply(Decision("", filled.slot.slot_id, "wait"))
        filled.apply(action.decision)
    return filled


def _row_cells(row: Row, reason_number: int) -> tuple[object, ...]:
    action, decision = row.action, row.action.decision
    idle_cost = round(action.wait_penalty, 6)
    cells = decision.decision_id, row.cursor_utc, action.elapsed_seconds, action.outcome, reason_number, idle_cost
    if action.outcome == "wait":
        return cells
    exposure = action.segments and {
        "base_science": round(action.base_science, 6),
        "program_bonus": round(action.program_bonus, 6),
        "quality": round(mean_quality(action), 6),
        "bands": list(dict.fromkeys(segment.band for segment in action.segments)),
    }
    fields = map(_shown, (decision.action, decision.tile_id, decision.program, decision.request_id))
    return (*cells, *fields, action.penalty, round(row.banked, 6), row.is_repeat, exposure or None)


def _shown(cell: str) -> str:
    """An agent's text without the quote that guards a spreadsheet, and cut short."""
    text = cell[1:] if cell.startswith("'") and as_cell(cell[1:]) == cell else cell
    return text if len(text) <= MAX_TEXT_CHARACTERS else text[: MAX_TEXT_CHARACTERS - 1] + "…"


def _repairs(survey: FinalsSurvey) -> Json:
    return {
        event_id: {"reported_utc": repair.reported_utc, "complete_utc": repair.complete_utc}
        for event_id, repair in survey.repairs.items()
    }
