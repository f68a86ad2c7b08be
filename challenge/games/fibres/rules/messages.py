"""The payloads that an agent gets. They share parts with the card and the survey, so nobody may change them."""

from __future__ import annotations

from ....formats.files import Json
from ....formats.timestamps import format_utc
from ....interface.clocks import CpuClock
from ..cards.configs import SITE_KEYS
from ..cards.layout import TARGETS
from ..cards.records import Card
from .survey import Survey

PROTOCOL_VERSION = "participant-agent-protocol-v4"
MAX_RESPONSE_BYTES = 524_288
USUAL_SUN_ALTITUDE_LIMIT_DEG = -18.0


def initial_payload(card: Card, clock: CpuClock) -> Json:
    site, instrument = card.config["site"], card.instrument
    return {
        "schema_version": "v4-initialize-v1",
        "task_card": card.config.get("task_card") or {"card_id": card.scenario_id},
        "site": {
            **{key: site[key] for key in ("name", *SITE_KEYS)},
            "sun_altitude_limit_deg": site.get("sun_altitude_limit_deg", USUAL_SUN_ALTITUDE_LIMIT_DEG),
            "minimum_altitude_deg": card.minimum_altitude_deg,
        },
        "survey": {
            "start_utc": format_utc(card.start_utc),
            "end_utc": format_utc(card.end_utc),
            "slot_seconds": card.slots[0].end_utc - card.start_utc,
            "nights": [
                {
                    "night_id": night.night_id,
                    "night_date": night.night_date,
                    "observing_start_utc": format_utc(night.start_utc),
                    "observing_end_utc": format_utc(night.end_utc),
                    "slot_count": len(night.slot_indices),
                }
                for night in card.nights
            ],
        },
        "instrument": {
            "n_fibers": instrument.n_fibers,
            "grid_side": instrument.grid_side,
            "fiber_area_deg2": instrument.fiber_area_deg2,
            "gap_deg": instrument.gap_deg,
            "glass_side_deg": round(instrument.glass_side_deg, 6),
            "pitch_deg": round(instrument.pitch_deg, 6),
            "fov_side_deg": round(instrument.grid_side * instrument.pitch_deg, 6),
            "layout": "fibre = row * grid_side + column; rows run towards higher altitude, columns to higher azimuth",
            "exposure": {
                "min_duration_seconds": instrument.min_duration_seconds,
                "max_duration_seconds": instrument.max_duration_seconds,
            },
        },
        "scoring": card.scoring,
        "footprint": [{"component_id": name, "vertices": vertices} for name, vertices in card.footprint.items()],
        "targets": {
            "columns": list(TARGETS),
            "rows": [[target_id, *position[:2], *rest] for target_id, position, *rest in card.targets],
        },
        "limits": {
            "global_wallclock_seconds": clock.budget_seconds,
            "clock": "fair-clock-v1",
            "speed_factor": clock.speed_factor,
            "max_consecutive_reports": card.scoring["reporting"]["max_consecutive_reports"],
            "response_max_bytes": MAX_RESPONSE_BYTES,
            "decision_timeout": "none; only the budget of the whole run counts",
        },
    }


def snapshot(survey: Survey, clock: CpuClock) -> Json:
    card, mailbox = survey.card, survey.mailbox
    return {
        "schema_version": "v4-decision-snapshot-v1",
        "now_utc": format_utc(survey.now_utc),
        "survey_end_utc": format_utc(card.end_utc),
        "observe_action_index": len(survey.ledger.exposures),
        "running_total": round(survey.ledger.sum_best_scores, 6),
        "latest_bulletin": card.bulletins[mailbox.bulletins - 1].record if mailbox.bulletins else None,
        "latest_forecast": card.forecasts[mailbox.forecasts - 1].record if mailbox.forecasts else None,
        "active_requests": mailbox.active_requests(card, survey.ledger, survey.now_utc),
        "new_messages": mailbox.log[survey.first_new_message :],
        "last_result": _last_result(survey),
        "wallclock": clock.readings(),
    }


def _last_result(survey: Survey) -> Json | None:
    if not survey.rows:
        return None
    row, targets = survey.rows[-1], survey.card.targets
    if not (exposure := row.exposure):
        return {"action": row.action, **(row.verdict.members() if row.verdict else {})}
    return {
        "action": row.action,
        "observe_index": exposure.observe_index,
        "assigned_count": len(exposure.hits) + len(exposure.misses),
        "hit_count": len(exposure.hits),
        "hits": [{"target_id": targets[hit.target].target_id, "score": round(hit.score, 6)} for hit in exposure.hits],
    }
