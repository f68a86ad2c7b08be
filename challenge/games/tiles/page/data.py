"""What the replay is given: the scenario, and what the engine made of each decision.

Whatever a run scored comes from here. What it might have scored is far more, so assets/rules.js works that out
when a reader asks for it.
"""

from __future__ import annotations

from ....formats.files import Json
from ....interface.game import Shown
from ....pages.replay import cut_short, heading_data, table
from ....world.nights import Weather
from ..rules import start_survey
from ..rules.decisions import REPORT_ACTIONS, Decision, as_cell
from ..rules.finals import FinalsSurvey
from ..rules.ledger import CAUSES, Penalty, Row, ledger_rows, list_penalties, mean_quality
from ..rules.settlement import settle
from ..rules.survey import Survey
from ..scenario.records import Scenario

_TILE_COLUMNS = ("id", "ra_deg", "dec_deg", "seconds", "region", "required", "from_utc", "until_utc", "value")
_WAIT_COLUMNS = ("id", "start_utc", "seconds", "outcome", "reason", "wait_penalty")
_ROW_COLUMNS = (*_WAIT_COLUMNS, "action", "tile_id", "program", "request_id", "penalty", "gain", "repeat", "exposure")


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
        "nights": table(("date", "first_slot", "stop_slot"), nights),
        "slots": table(("start_utc", "seconds", "weather"), slots),
        "tiles": table(_TILE_COLUMNS, tiles),
        "events": [event._asdict() for event in scenario.events],
        "requests": [request._asdict() for request in scenario.requests.values()],
        "tags": sorted(scenario.anomaly_tags),
        "causes": CAUSES,
    }


def run_data(shown: Shown) -> Json:
    played: Survey = shown.run.episode.survey
    survey = _with_skips_as_waits(played) if played.wait_seconds["implicit"] else played
    rows, settled = _with_reports_in_their_nights(survey), settle(played)
    reasons: dict[str, int] = {}  # each is stored once, and a row holds its number
    cells = [_row_cells(row, reasons.setdefault(row.action.decision.reason, len(reasons))) for row in rows]
    penalties = (
        each._replace(amount=round(each.amount, 6), cause=_shown(each.cause))
        for each in list_penalties(survey, rows, settled)
    )
    return {
        **heading_data(shown),
        "finished": survey.finished,
        "end_utc": survey.now_utc,
        "score": settled["score"],
        "requests": settled["requests"],
        "rows": table(_ROW_COLUMNS, cells),
        "reasons": list(map(_shown, reasons)),
        "penalties": table(Penalty._fields, penalties),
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


def _with_reports_in_their_nights(survey: Survey) -> list[Row]:
    """A report sent with a night's last action stands at that night's end, though the cursor has gone on to dusk."""
    rows, ended_utc = [], 0
    for row in ledger_rows(survey):
        if row.action.report_result:
            dawn_utc = survey.scenario.nights[row.night - 1].end_utc
            row = row._replace(cursor_utc=max(ended_utc, min(row.cursor_utc, dawn_utc)))
        rows.append(row)
        ended_utc = row.cursor_utc + row.action.elapsed_seconds
    return rows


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
    return cut_short(cell[1:] if cell.startswith("'") and as_cell(cell[1:]) == cell else cell)


def _repairs(survey: FinalsSurvey) -> Json:
    return {
        event_id: {"row_index": index, "complete_utc": survey.repairs[event_id].complete_utc}
        for index, action in enumerate(survey.actions)
        for event_id in (action.report_result or {}).get("acknowledged_event_ids", ())
    }
