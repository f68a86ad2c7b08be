"""What our agent's rules read in a station card's logs, beside the truth."""

from __future__ import annotations

from ....formats.files import Json
from ....formats.timestamps import parse_utc
from ..cards.records import Card, Sector
from ..cards.troubles import CLOSED_SECTORS, FAULTS, HILL, PAUSES, Trouble, read_logs, read_troubles
from ..notes.reading import read_card_logs

TIME_TOLERANCE_SECONDS = 600
VAGUE_TOLERANCE_SECONDS = 5 * 3600  # "that evening" against the start of the night
HILL_TOLERANCE_DEG = 1
TRUE_KINDS = {"fault": FAULTS, "pause": PAUSES, "sector": CLOSED_SECTORS, "hill": (HILL,)}  # by the kind of a fact


def facts_beside_truth(card: Card) -> Json:
    return beside_truth(card, read_card_logs(card))


def beside_truth(card: Card, reading: Json) -> Json:
    """`reading` is what `read-notes --json` prints.

    `read` has its facts, each with the `trouble_id` and `true_start_utc` of what happened, if anything did, and a
    `verdict`: right, wrong, or unknown on a card that keeps no such truth. `missed` has the true troubles that the
    logs tell and no sure fact gives, each with the last line on it. `unread` is the reading's.
    """
    troubles = read_troubles(card.folder)
    read, found = [], set()
    for fact in (fact for group in (*(f"{kind}s" for kind in TRUE_KINDS), "unsure") for fact in reading[group]):
        matches = _matches(fact, troubles)
        found |= {trouble.trouble_id for trouble in matches if fact["is_sure"]}
        true = matches[0].record() if matches else {}
        verdict = "right" if matches else "wrong" if troubles else "unknown"
        read.append(
            {**fact, "trouble_id": true.get("trouble_id"), "true_start_utc": true.get("start_utc"), "verdict": verdict}
        )
    last_words = {
        fact["trouble_id"]: {"request_id": log["request_id"], "line": number, "quote": line["text"]}
        for log in read_logs(card.folder)
        for number, line in enumerate(log["lines"], 1)
        for fact in line["facts"]
    }
    missed = (each for each in troubles if each.trouble_id in last_words and each.trouble_id not in found)
    return {
        "read": read,
        "missed": [{**each.record(), **last_words[each.trouble_id]} for each in missed],
        "unread": reading["unread"],
    }


def _matches(fact: Json, troubles: list[Trouble]) -> list[Trouble]:
    alike = [each for each in troubles if each.kind in TRUE_KINDS[fact["kind"]]]
    alike = [each for each in alike if not each.sector or _is_same_sector(fact, each.sector)]
    if fact["kind"] == "hill":
        return alike
    slack = VAGUE_TOLERANCE_SECONDS if fact["is_vague"] else TIME_TOLERANCE_SECONDS
    start_utc = parse_utc(fact["start_utc"])
    if fact["kind"] == "fault" or not fact["end_utc"]:
        return [each for each in alike if abs(start_utc - each.start_utc) <= slack]
    end_utc = parse_utc(fact["end_utc"])
    if fact["is_vague"]:  # one night of a long stop will do, but not a whole night for a stop of an hour
        alike = [each for each in alike if each.overlaps(start_utc, end_utc)]
        return [each for each in alike if max(each.start_utc - start_utc, end_utc - each.end_utc) <= slack]
    return [each for each in alike if max(abs(start_utc - each.start_utc), abs(end_utc - each.end_utc)) <= slack]


def _is_same_sector(fact: Json, sector: Sector) -> bool:
    """A log names only points of the compass, so it is enough that its range holds the sector's middle."""
    middle_deg = sector.azimuth_start_deg + (sector.azimuth_end_deg - sector.azimuth_start_deg) % 360 / 2
    is_within = (middle_deg - fact["from_az_deg"]) % 360 <= (fact["to_az_deg"] - fact["from_az_deg"]) % 360
    return bool(
        is_within and (fact["kind"] != "hill" or abs(fact["top_deg"] - sector.max_altitude_deg) <= HILL_TOLERANCE_DEG)
    )
