"""The text of the three files whose digests a score report carries."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from ....formats.files import Json
from ....formats.tables import format_table
from ....formats.timestamps import format_utc
from .exposure import Exposure
from .survey import Survey

DECISION_COLUMNS = (
    *("decision_id", "observe_index", "action", "start_utc", "end_utc", "duration_seconds", "alt_deg", "az_deg"),
    *("program", "assigned_count", "hit_count", "valid", "invalidated_by"),
)
OBSERVATION_COLUMNS = (
    *("observation_id", "observe_index", "target_id", "fiber_id", "factor", "quality", "prog_mult", "score"),
    *("valid", "invalidated_by"),
)
_encode = json.JSONEncoder(sort_keys=True, ensure_ascii=False).encode


def json_line(record: Json) -> str:
    """A lone surrogate, which JSON can carry and UTF-8 cannot, stays an escape."""
    return _encode(record).encode("utf-8", "backslashreplace").decode()


def json_lines(records: Iterable[Json]) -> str:
    return "\n".join(map(json_line, records)) + "\n"


def decisions_text(survey: Survey) -> str:
    return format_table(DECISION_COLUMNS, _decision_rows(survey))


def observations_text(survey: Survey) -> str:
    rows = (
        (
            exposure.observe_index,
            survey.card.targets[hit.target].target_id,
            hit.fibre,
            *(f"{figure:.6f}" for figure in (hit.factor, hit.quality, hit.multiplier, hit.score)),
            *_validity(survey, exposure),
        )
        for exposure in survey.ledger.exposures
        for hit in exposure.hits
    )
    return format_table(OBSERVATION_COLUMNS, ((number, *row) for number, row in enumerate(rows, 1)))


def _decision_rows(survey: Survey) -> Iterator[tuple[object, ...]]:
    for number, row in enumerate(survey.rows, 1):
        timing = row.action, format_utc(row.start_utc), format_utc(row.end_utc), int(row.end_utc - row.start_utc)
        if exposure := row.exposure:
            aim = f"{exposure.alt_deg:.4f}", f"{exposure.az_deg:.4f}", exposure.program
            counts = len(exposure.hits) + len(exposure.misses), len(exposure.hits)
            yield number, exposure.observe_index, *timing, *aim, *counts, *_validity(survey, exposure)
        else:
            yield number, "", *timing, "", "", "", 0, 0, "true", ""


def _validity(survey: Survey, exposure: Exposure) -> tuple[str, str]:
    loss = survey.card.data_loss
    return ("false", loss.event_id) if loss and exposure.observe_index in survey.ledger.lost else ("true", "")
