"""What a run's language model was asked and made of it, from the log that our agent's client writes."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..formats.errors import KitError
from ..formats.files import Json

MODEL_LOG_FILE = "model_log.jsonl"
REPLAYED_LOG_FILE = "model_log.replayed.jsonl"
MAX_LISTED_FAILURES = 50  # an outage repeats itself; the rest are counted


def model_counts(folder: Path) -> Json | None:
    """What a run's summary says of its model, for a game whose responses may not."""
    record = read_model_log(folder)
    return record and {key: record[key] for key in ("provider", "name", "error", "calls", "failures", "failure_causes")}


def read_model_log(folder: Path) -> Json | None:
    """The calls, failures, notes and plans of the run in `folder`, or None if it had no model."""
    path = folder / MODEL_LOG_FILE
    if not path.is_file():
        return None
    record: Json = {"provider": "", "name": "", "error": "", "calls": 0, "notes": [], "plans": [], "warnings": []}
    failed: list[Json] = []
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                _take_entry(json.loads(line), record, failed)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                if line.endswith("\n") and line.strip():  # an agent that was stopped may leave half of a last line
                    raise KitError(f"{path}, line {number}: this is not an entry of the model's log") from None
    causes = dict(Counter(call["cause"] for call in failed))
    return {**record, "failures": len(failed), "failure_causes": causes, "failed_calls": failed[:MAX_LISTED_FAILURES]}


def _take_entry(entry: Json, record: Json, failed: list[Json]) -> None:
    kind = entry.pop("model_log")
    if kind == "settings":
        record.update(provider=entry["settings"]["provider"], name=entry["settings"]["name"])
    elif kind == "error":
        record["error"] = entry["error"]
    elif kind == "call":
        record["calls"] += 1
        if entry["failed"]:
            failed.append({key: entry[key] for key in ("stage", "now_utc", "cause", "detail")})
    elif kind == "note":  # one that failed may be asked about again
        is_again = [not each["read"] and each["request_id"] == entry["request_id"] for each in record["notes"]]
        record["notes"] = [*(each for each, again in zip(record["notes"], is_again) if not again), entry]
    elif kind == "plan":  # only in logs of version 0.1.0
        record["plans"].append(entry)
    elif kind == "warning":
        record["warnings"].append(str(entry["warning"]))
    elif kind == "stopped":
        record["warnings"].append(f"from {entry['now_utc']} the model was not asked, since {entry['why']}")


def failure_warning(record: Json | None) -> str:
    """One sentence on what went wrong with the model, or "". It also takes the `model` object of a tile run."""
    if not record:
        return ""
    if record.get("error"):
        return f"the model was not used: {record['error']}"
    troubles = list(record.get("warnings", ()))
    if isinstance(causes := record.get("failure_causes"), dict) and causes:
        details = {call["cause"]: f" ({call['detail']})" for call in record.get("failed_calls", ()) if call["detail"]}
        listed = "; ".join(f"{count} with {cause}{details.get(cause, '')}" for cause, count in causes.items())
        troubles.append(f"{record.get('failures')} of {record.get('calls')} calls to the model failed: {listed}")
    if unread := sum(not note["read"] for note in record.get("notes", ())):
        troubles.append(f"{unread} of {len(record['notes'])} notes went unread")
    return "".join(each if each.isprintable() else " " for each in "; ".join(troubles))  # a server wrote some of it


def idle_remark(record: Json | None) -> str:
    """One sentence if a run of the fibre game had a working model and nothing to ask it, or ""."""
    if not record or record["calls"] or record["notes"] or record["error"] or record["warnings"]:
        return ""
    return "the model was not called: the card had no note to read, or the rules read all of its notes"


def model_lines(record: Json) -> Iterator[str]:
    """For `inspect`: the model, what went wrong, and what it found in each note or was dropped from its answer."""
    yield f"Model {record['name']}: {record['calls']} calls"
    if trouble := failure_warning(record):
        yield f"  warning: {trouble}"
    if remark := idle_remark(record):
        yield f"  {remark}"
    tools = {step["fact"]: step["tool"] for plan in record["plans"] for step in plan["steps"]}
    withdrawn = {fact_id for note in record["notes"] for fact_id in note["withdrawn"]}
    for note in record["notes"]:
        for fact in note["facts"]:
            fate = tools.get(fact["id"], "not acted on" if record["plans"] else fact["quote"]) + (
                ", later withdrawn" if fact["id"] in withdrawn else ""
            )
            what = f"{fact['kind']} ({fact['certainty']}) from {fact['start_utc']}"
            yield f"  {note['request_id']} {fact['id']}: {what}: {fate}"
        yield from (
            f"  {note['request_id']} dropped, as {each['why']}: {each['quote']}" for each in note.get("dropped", ())
        )
