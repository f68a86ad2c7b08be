"""Uploading an entry, and following it to its score."""

from __future__ import annotations

import hashlib
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Callable, NamedTuple
from urllib.parse import quote as quote_url

from ..agents.finding import find_agent
from ..formats.errors import KitError, file_error
from ..formats.files import MIB, Json
from .client import Client, HttpError, NetworkError

MAX_UPLOAD_BYTES = 20 * MIB  # this route's own limit
COLUMNS = (
    *("id", "status", "score", "base_science", "program_bonus", "request_reward", "penalty_total"),
    *("completed_tiles", "required_missing", "flexible_shortfall", "termination_reason", "error"),
)
_SELECT = ",".join(COLUMNS) + ",evaluations(scenarios(slug),status,score,termination_reason,error)"
FINAL_STATUSES = ("scored", "failed", "invalid", "cancelled")
CONTENT_TYPES = {".csv": "text/csv", ".zip": "application/zip"}
ADVICE = {
    "Invalid login credentials": "check --email and --password",
    "not_authenticated": "the login was not accepted; try again",
    "need_team": "create or join a team on the website",
    "bad_phase": "no phase has that name; check --phase",
    "phase_closed": "that phase is not open now",
    "results_not_allowed": "that phase takes only --kind agent",
    "agents_not_allowed": "that phase takes only --kind results",
    "bad_scenario": "give --scenario one of that phase's scenarios",
    "scenario_hidden": "a hidden scenario takes only --kind agent",
    "bad_storage_path": "your team may have changed during the upload; try again",
    "daily_limit": "your team has used today's submissions; the count restarts at 00:00 UTC",
}


class Entry(NamedTuple):
    phase: str
    kind: str  # results or agent
    path: Path
    scenario: str | None
    title: str
    notes: str


def check_entry(entry: Entry) -> None:
    """Refuse what could only waste one of the day's submissions."""
    path, suffix = entry.path, entry.path.suffix.lower()
    if not path.is_file():
        raise file_error(path, None, "no such file; give a decisions.csv, a zip or a Python file")
    if not 0 < path.stat().st_size <= MAX_UPLOAD_BYTES:
        raise file_error(path, None, f"empty, or larger than the platform's {MAX_UPLOAD_BYTES // MIB} MiB")
    if suffix in ((".csv",) if entry.kind == "agent" else (".zip", ".py")):
        raise file_error(path, None, f"a {suffix} file is not of --kind {entry.kind}")
    if suffix == ".py" and (agent := find_agent(path)).is_strategy and path.name != (name := agent.entry):
        raise file_error(path, None, f"the website would run it as agent.py, and it would fail; name it {name}")


def submit(client: Client, entry: Entry) -> tuple[int, str]:
    """Upload and queue an entry for the team that is logged in: the submission's id, and the team's name."""
    user = client.post("/rest/v1/rpc/me", {})
    team = user.get("team") if isinstance(user, dict) else None
    if not isinstance(team, dict) or not team.get("id"):
        raise KitError("your account has no team; create or join one on the website")
    content = entry.path.read_bytes()
    suffix = entry.path.suffix.lower() if re.fullmatch(r"\.\w+", entry.path.suffix, re.ASCII) else ".bin"
    storage_path = f"{team['id']}/{int(time.time())}-{secrets.token_hex(3)}{suffix}"
    headers = {"Content-Type": CONTENT_TYPES.get(suffix, "text/x-python"), "x-upsert": "false"}
    client.send(f"/storage/v1/object/submissions/{quote_url(storage_path)}", content, headers)
    arguments = {
        "p_phase_slug": entry.phase,
        "p_kind": entry.kind,
        "p_scenario_slug": entry.scenario,
        "p_storage_path": storage_path,
        "p_filename": entry.path.name,
        "p_sha256": hashlib.sha256(content).hexdigest(),
        "p_title": entry.title,
        "p_notes": entry.notes,
    }
    unsure = "it may have been queued, so look on the website before you submit again"
    try:
        submission_id = client.post("/rest/v1/rpc/create_submission", arguments)
    except NetworkError as error:
        raise KitError(f"{error}; {unsure}") from None
    if not isinstance(submission_id, int):
        raise KitError(f"the website gave the submission no number; {unsure}")
    return submission_id, client.shown(team.get("name"))


def wait_for_score(
    client: Client, submission_id: int, poll_seconds: float, log_in: Callable[[], None], tell: Callable[[str], None]
) -> Json:
    """The submission's row once its status is final. `tell` gets each change on the way."""
    told = ""
    while True:
        time.sleep(poll_seconds)
        row = _read_row(client, submission_id, log_in)
        status = client.shown(row.get("status"))
        if status == "queued":
            with suppress(KitError):  # the place in the queue is not worth ending the wait for
                status += f", {client.shown(client.post('/rest/v1/rpc/queue_position', {'p_id': submission_id}))} ahead"
        if status != told:
            tell(told := status)
        if status in FINAL_STATUSES:
            return row


def _read_row(client: Client, submission_id: int, log_in: Callable[[], None]) -> Json:
    path = f"/rest/v1/submissions?id=eq.{submission_id}&select={_SELECT}"
    try:
        rows = client.rows(path)
    except HttpError as error:
        if error.status != 401:
            raise
        log_in()  # a token lasts an hour, and a season may take two
        rows = client.rows(path)
    if not rows:
        raise KitError("your account cannot see the submission; it may have changed team")
    return rows[0]
