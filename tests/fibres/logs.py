"""Reading a log with the agent's rules, and writing its facts as tests expect them."""

from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.notes.reading import read_logs

OFFSET_HOURS = -4
ISSUED_AT_UTC = "2026-11-03T01:00:00Z"  # Monday 2 November at 21:00 local


def local(when):
    return format_utc(parse_utc(when) + OFFSET_HOURS * 3600)[5:16].replace("T", " ")


def short(fact):
    """Such as "P 11-05 21:00 21:15". An end has a date only if it is another."""
    start, end = (fact[edge] and local(fact[edge]) for edge in ("start_utc", "end_utc"))
    angles = {"sector": ("from_az_deg", "to_az_deg"), "hill": ("from_az_deg", "to_az_deg", "top_deg")}
    parts = (start, end and end.removeprefix(start[:6]), *(f"{fact[key]:g}" for key in angles.get(fact["kind"], ())))
    return " ".join(filter(None, (fact["kind"][0].upper(), *parts)))


def read(*reasons, days_apart=1):
    issued = (format_utc(parse_utc(ISSUED_AT_UTC) + index * days_apart * 86_400) for index in range(len(reasons)))
    return read_logs([{"issued_at_utc": when, "reason": reason} for when, reason in zip(issued, reasons)], OFFSET_HOURS)


def sure_facts(*reasons):
    reading = read(*reasons)
    return sorted(short(fact) for kind in ("faults", "pauses", "sectors", "hills") for fact in reading[kind])
