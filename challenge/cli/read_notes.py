"""python3 -m challenge read-notes"""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from ..formats.configs import read_json_lines
from ..formats.errors import KitError, file_error, quote
from ..formats.files import Json, read_json
from ..formats.timestamps import format_utc, parse_utc
from ..games import GAMES, find_scenario, game_at, open_scenario
from ..games.fibres.cards.records import Card
from ..games.fibres.downloads.finding import MESSAGES_FILE, has_results, is_download, pick_card, root_of
from ..games.fibres.downloads.public import read_public_card
from ..games.fibres.downloads.reading import calendar_shown, of_type, read_download, read_messages
from ..games.fibres.notes.reading import calendar_of, read_card_logs, read_logs
from ..paths import RUN_FILE
from .common import print_json, warn

MAX_OFFSET_HOURS = 14
TIME = re.compile(r"([1-2]\d{3}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(?:Z|UTC|([+-]\d\d):?(\d\d))?", re.ASCII)
HEADINGS = {
    "faults": "Faults",
    "pauses": "Pauses",
    "sectors": "Closed sectors",
    "hills": "Hills",
    "unsure": "Unsure facts",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        type=Path,
        metavar="FILE",
        help="JSON lines with issued_at_utc and reason, such as a run's messages.jsonl; or a card, a run or a download",
    )
    add(
        "--utc-offset", type=float, metavar="HOURS", help="of the site's clock, such as -4 (the card's, if it is known)"
    )
    add("--card", metavar="NAME", help="which card of a download, such as 2-b, 2 or b")
    add("--scenario", metavar="FOLDER", help="the public files of a download's card, which hold the site's clock")
    add("--design", metavar="NAME", help="the bundled card whose config stands in, if the public files have none")
    add("--json", action="store_true", help="print one JSON object")


def execute(args: argparse.Namespace) -> int:
    if args.utc_offset is not None and not abs(args.utc_offset) <= MAX_OFFSET_HOURS:
        raise KitError(f"--utc-offset must be a number of hours from -{MAX_OFFSET_HOURS} to {MAX_OFFSET_HOURS}")
    if args.scenario or args.design or is_download(args.file):
        reading, offset_hours = _read_download(args)
    else:
        reading, offset_hours = _read(args.file, args.utc_offset, args.card)
    if args.json:
        print_json({**reading, "utc_offset_hours": offset_hours})
    else:
        for line in _lines(reading, offset_hours):
            print("".join(each if each.isprintable() else " " for each in line))
    return 0


def _read_download(args: argparse.Namespace) -> tuple[Json, float]:
    """Its bulletins give the nights, but only the card's public files give the site's clock."""
    if not (is_download(args.file) or has_results(args.file)) or (args.design and not args.scenario):
        raise KitError("--scenario takes the public files of a download's card, and --design completes those")
    folder, offset_hours = pick_card(root_of(args.file), args.card), args.utc_offset
    messages = read_messages(folder)
    requests, calendar = of_type(messages, "observation_request"), calendar_shown(messages)
    if args.scenario:
        where = Path(args.scenario) if Path(args.scenario).exists() else find_scenario(args.scenario)[1]
        public = read_public_card(where, args.design)
        own_hours, calendar = public.config["site"]["utc_offset_hours"], read_download(folder, public).calendar
        if offset_hours not in (None, own_hours):
            raise KitError(f"{args.scenario} is at UTC{own_hours:+g}; leave out --utc-offset")
        offset_hours = own_hours
    if offset_hours is None and requests:
        warn("a download does not say the site's clock, so it is taken to be UTC; add --scenario or --utc-offset")
    nights = [(night.start_utc, night.end_utc) for night in calendar.nights]
    return read_logs(requests, offset_hours or 0, nights), offset_hours or 0


def _read(path: Path, offset_hours: float | None, card_name: str | None) -> tuple[Json, float]:
    if game_at(path) or (not path.exists() and any(str(path) in game.bundled for game in GAMES.values())):
        card = open_scenario(path, warn)
        if not isinstance(card, Card):
            raise KitError(f"{path} is a scenario of the tile game, which has no duty logs")
        if offset_hours not in (None, calendar_of(card)[0]):
            raise KitError(f"{path} is at UTC{calendar_of(card)[0]:+g}; leave out --utc-offset")
        return read_card_logs(card), calendar_of(card)[0]
    if card_name:
        raise KitError(f"--card picks a card of a download, and {path} is none")
    path = path / MESSAGES_FILE if path.is_dir() else path
    requests = list(_requests(path))
    if not requests:
        warn(f"{path} holds no log")
    played = _card_of_run(path.parent) if path.name == MESSAGES_FILE else None
    if played and offset_hours in (None, calendar_of(played)[0]):
        return read_logs(requests, *calendar_of(played)), calendar_of(played)[0]
    if offset_hours is None and requests:
        warn("the site's clock is taken to be UTC; give its offset as --utc-offset HOURS")
    return read_logs(requests, offset_hours or 0), offset_hours or 0


def _requests(path: Path) -> Iterator[Json]:
    for number, record in read_json_lines(path, {}):
        if record.get("record_type", "observation_request") != "observation_request":
            continue
        if "record_type" not in record and "reason" not in record and "issued_at_utc" not in record:
            raise file_error(path, number, "a log needs issued_at_utc and reason")
        if not isinstance(record.get("reason"), str):
            raise file_error(path, number, "reason must be the log's text")
        issued_at_utc = _issued_at_utc(record.get("issued_at_utc"))
        if not issued_at_utc:
            cause = (
                f"issued_at_utc must be a time such as 2026-10-02T00:00:00Z, not {quote(record.get('issued_at_utc'))}"
            )
            raise file_error(path, number, cause)
        yield {"request_id": number, **record, "issued_at_utc": issued_at_utc}


def _issued_at_utc(value: object) -> str:
    """As the protocol writes it, or "". Fractions of a second are dropped, and a time without a zone is in UTC."""
    found = TIME.fullmatch(value.strip()) if isinstance(value, str) else None
    if not found:
        return ""
    zone = f"{found[4]}:{found[5]}" if found[4] else "Z"
    try:
        return format_utc(parse_utc(f"{found[1]}T{found[2]}{found[3] or ':00'}{zone}"))
    except ValueError:
        return ""


def _card_of_run(folder: Path) -> Card | None:
    """The card that a run's folder names, if it is still there."""
    try:
        card = open_scenario(str(read_json(folder / RUN_FILE).get("scenario")))
    except KitError:
        return None
    return card if isinstance(card, Card) else None


def _lines(reading: Json, offset_hours: float) -> Iterator[str]:
    def local(when: str) -> str:
        return f"{datetime.fromtimestamp(parse_utc(when) + offset_hours * 3600, timezone.utc):%Y-%m-%d %H:%M}"

    yield f"Times are local, at UTC{offset_hours:+g}."
    for key, heading in HEADINGS.items():
        yield from ("", f"{heading}: {len(reading[key]) or 'none'}")
        for fact in reading[key]:
            parts = [fact["kind"]] if key == "unsure" else []
            if fact["start_utc"]:
                parts.append(" to ".join(local(fact[edge]) for edge in ("start_utc", "end_utc") if fact[edge]))
            if "top_deg" in fact:
                parts.append(f"azimuth {fact['from_az_deg']:g}° to {fact['to_az_deg']:g}°, up to {fact['top_deg']:g}°")
            yield f"  {', '.join(parts)}  ({_place(fact['lines'][0])})  {fact['quote']}"
    yield from ("", f"Lines with a time and no fact: {len(reading['unread']) or 'none'}")
    yield from (f"  ({_place(line)})  {line['quote']}" for line in reading["unread"])


def _place(line: Json) -> str:
    return f"log {line['request_id']}, line {line['line']}"
