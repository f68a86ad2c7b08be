"""What the replay is told of the staff's logs, and of what the kit's rules read in them."""

from __future__ import annotations

from ....formats.files import Json
from ....formats.timestamps import parse_utc
from ....pages.replay import table
from ..audit.logs import facts_beside_truth
from ..cards.records import Card, Request

MAX_PLAIN_REASON_CHARACTERS = 120  # a request that pays carries a log too if its reason is longer
_FACT_COLUMNS = ("kind", "start_utc", "end_utc", "is_sure", "lines", "trouble_id", "verdict", "sector")


def logs_data(requests: list[Request], card: Card | None) -> Json:
    """With no card the site's clock is unknown, so the logs are only shown."""
    logs = [
        {"id": request.request_id, "issued_utc": request.issued_utc, "text": request.reason}
        for request in requests
        if _is_log(request)
    ]
    return {"logs": logs, "reading": _reading(card) if card and logs else None}


def _is_log(request: Request) -> bool:
    return not request.reward or len(request.reason) > MAX_PLAIN_REASON_CHARACTERS


def _reading(card: Card) -> Json:
    reading = facts_beside_truth(card)
    return {"facts": table(_FACT_COLUMNS, map(_fact_cells, reading["read"])), "unread": _places(reading["unread"])}


def _fact_cells(fact: Json) -> list[object]:
    times = (fact[key] and parse_utc(fact[key]) for key in ("start_utc", "end_utc"))
    verdict = None if fact["verdict"] == "unknown" else fact["verdict"]
    sector = [fact[key] for key in ("from_az_deg", "to_az_deg", "top_deg")] if "top_deg" in fact else None
    return [fact["kind"], *times, fact["is_sure"], _places(fact["lines"]), fact["trouble_id"], verdict, sector]


def _places(lines: list[Json]) -> list[tuple[str, int]]:
    return [(each["request_id"], each["line"]) for each in lines]
