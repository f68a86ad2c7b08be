"""sac_submit.py"""

from __future__ import annotations

import argparse
import getpass
import json
import os
import sys
from pathlib import Path

from ..formats.errors import KitError
from ..formats.files import Json
from ..website.client import Client, HttpError
from ..website.submit import ADVICE, COLUMNS, Entry, check_entry, submit, wait_for_score
from .account import RETIRED, add_server_arguments, client_of, setting
from .common import warn

MAX_POLL_SECONDS = 3600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--phase", required=True, help="such as practice or online")
    add("--kind", required=True, choices=("results", "agent"), help="a decisions.csv, or an agent")
    add("--file", required=True, type=Path, help="the decisions.csv, the zip, or my_strategy.py")
    add("--scenario", help="the scenario that the results are for")
    add("--title", default="", help="a name for the submission")
    add("--notes", default="", help="a longer description")
    add("--wait", action="store_true", help="wait for the score, and print it")
    add("--poll", type=float, default=4.0, metavar="SECONDS", help="between two looks while waiting (4)")
    add("--email", help="your account's (SAC_EMAIL)")
    add("--password", help="your account's (SAC_PASSWORD); leave both out to be asked for it")
    add_server_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    warn(RETIRED)
    if not 0 < args.poll <= MAX_POLL_SECONDS:
        raise KitError(f"--poll must be a number of seconds above 0, and at most {MAX_POLL_SECONDS}")
    if args.scenario and args.kind == "agent":
        warn("--scenario is ignored: an agent plays all of the phase's scenarios")
    scenario = args.scenario if args.kind == "results" else None
    entry = Entry(args.phase, args.kind, args.file, scenario, args.title, args.notes)
    check_entry(entry)
    client, email, password = client_of(args), setting(args, "email").strip(), _password(args)
    try:
        client.log_in(email, password)
        submission_id, team = submit(client, entry)
    except HttpError as error:
        raise KitError(f"{error} ({ADVICE[error.text]})" if error.text in ADVICE else str(error)) from None
    site = os.environ.get("SAC_SITE_URL", "").rstrip("/")
    link = site and f"{site}/submissions/{submission_id}"
    print(f"submission #{submission_id} queued for team {team}" + (link and f": {link}"), flush=True)
    if not args.wait:
        return 0
    try:
        row = wait_for_score(client, submission_id, args.poll, lambda: client.log_in(email, password), _tell_status)
    except KitError as error:
        raise KitError(f"{error}. Submission #{submission_id} stands; look for its score on the website") from None
    _print_result(client, row)
    if link:
        print(link)
    return 0 if row["status"] == "scored" else 1


def _password(args: argparse.Namespace) -> str:
    if not (args.password or os.environ.get("SAC_PASSWORD")) and sys.stdin.isatty():
        args.password = getpass.getpass("Password (not shown as you type): ")
    return setting(args, "password")


def _tell_status(status: str) -> None:
    print(f"status: {status}", file=sys.stderr)


def _print_result(client: Client, row: Json) -> None:
    values = (client.shown(value) if isinstance(value, str) else value for value in map(row.get, COLUMNS))
    print(json.dumps(dict(zip(COLUMNS, values)), indent=2))
    for part in row.get("evaluations") or ():
        slug = (part.get("scenarios") or {}).get("slug", "?")
        ending = f"termination={part.get('termination_reason') or '-'} {part.get('error') or ''}"
        print(client.shown(f"{slug}: {part.get('status')} score={part.get('score')} {ending}").rstrip())
