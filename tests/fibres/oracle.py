"""A loopback stand-in for a model. It reads nothing: it looks each line up in the card's truth, and quotes its words.

So it shows what a perfect second reader could gain, and what a wholly wrong one could cost.
"""

import json
import re
import threading
import time
from contextlib import contextmanager, suppress
from difflib import SequenceMatcher
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby
from random import Random
from unicodedata import normalize

from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.notes.duty.disguises import caesar
from tests.loopback import chat, reply

DAY_BLANKS = ("night_from_yesterday", "night", "dated_night", "date")
HOUR_BLANKS = ("when", "dated", "elsewhere", "span", "windows", "ago", "clock")
# The model's kind for each kind of line that holds a fact.
KINDS = {
    **dict.fromkeys(("job", "job_again", "job_corrected", "job_postponed", "job_if_dry"), "job"),
    **dict.fromkeys(("job_after_test", "job_earlier", "job_later"), "job"),
    **dict.fromkeys(("stop", "long_stop", "long_stop_corrected"), "stop"),
    **dict.fromkeys(("drop", "drop_dialogue", "drop_after_earthquake"), "drop"),
    "lamp_tests": "test",
    "job_cancelled": "cancelled",
}


def remarks_of(log, utc_offset_hours):
    """Each remark's kind, its lines' numbers, and the words in its blanks, out of any cipher."""
    day = int(format_utc(parse_utc(log["issued_at_utc"]) + utc_offset_hours * 3600)[8:10])
    numbered = enumerate(log["lines"], 1)
    for (kind, _), group in groupby(numbered, lambda each: (each[1]["kind"], each[1]["facts"] or each[0])):
        numbers, words = [], {}
        for number, line in group:
            shift = -day if "caesar" in line["disguises"] else 0
            own = {name: caesar(piece, shift) for name, piece in line["words"].items()}
            if own.keys() & HOUR_BLANKS and words.keys() & HOUR_BLANKS:  # the same fact is told again
                yield kind, numbers, words
                numbers, words = [], {}
            numbers.append(str(number))
            words.update(own)
        yield kind, numbers, words


def true_fact(kind, words):
    day, hour = (next((words[name] for name in names if name in words), "") for names in (DAY_BLANKS, HOUR_BLANKS))
    fact = {"kind": KINDS[kind], "start": hour if "dated" in words else f"{day} {hour}".strip()}
    length = words.get("length", "")
    if kind == "job_corrected":
        fact["replaces"] = words.get("other", "")
    elif kind == "job_postponed":
        fact.update(start=words["other"], later_by=length)
    elif kind == "job_if_dry":
        fact.update(depends="if_rain", on=day)
    elif kind == "job_after_test":
        fact.update(depends="after_test", on=_ordinal(words["ordinal"]), later_by=length)
    elif kind in ("job_earlier", "job_later"):
        fact.update({"depends": "same_clock", "on": words["other_date"], f"{kind[4:]}_by": length})
    elif KINDS[kind] == "stop":
        fact["end"] = words.get("duration") or words.get("end_date", "")
    return fact


def _ordinal(words):
    plain = normalize("NFKC", words)
    names = ("[1一]|first", "[2二]|second", "[3三]|third", "[4四]|fourth", "[5五]|fifth")
    return next((str(number) for number, name in enumerate(names, 1) if re.search(name, plain)), "last")


def false_fact(kind, words):
    """It quotes real words, so that it passes the agent's checks, and gets their meaning wrong."""
    return {**true_fact("job", words), "kind": "stop" if KINDS.get(kind) in ("job", "drop") else "job"}


def answer(logs_by_time, prompt, truthful):
    if "to_read" not in prompt:
        return {"reason": "it is the last word", "believe": "later"}
    logs = logs_by_time.get(prompt["issued_at_utc"], ())
    facts = []
    for log, utc_offset_hours in sorted(logs, key=lambda each: _likeness(each[0], prompt))[-1:]:
        for kind, numbers, words in remarks_of(log, utc_offset_hours):
            asked = [number for number in numbers if number in prompt["to_read"]]
            if asked and (kind in KINDS or not truthful):
                facts.append({"line": asked[0], **(true_fact if truthful else false_fact)(kind, words)})
    return {"facts": facts, "legend_lines": []}


def _likeness(log, prompt):
    """Two cards may issue a log at the same moment."""
    shown = ((line["plain"], prompt["lines"].get(str(number), "")) for number, line in enumerate(log["lines"], 1))
    return sum(SequenceMatcher(None, *pair).ratio() for pair in shown)


def answering(cards, *, truthful=True, failing_share=0.0, delay_seconds=0.0, seed=1):
    """From a request's body to a whole HTTP response. `cards` are pairs of a card's logs and its site's offset."""
    logs_by_time, rng = {}, Random(seed)
    for logs, utc_offset_hours in cards:
        for log in logs:
            logs_by_time.setdefault(log["issued_at_utc"], []).append((log, utc_offset_hours))

    def respond(body):
        time.sleep(delay_seconds)
        if rng.random() < failing_share:
            return reply({"error": {"message": "the stand-in fails on purpose"}}, 500)
        return chat(answer(logs_by_time, json.loads(json.loads(body)["messages"][-1]["content"]), truthful))

    return respond


@contextmanager
def serving(cards, **manner):
    """Answer chat completions for the length of the block. Yields the variables for an agent's `.env`."""
    respond = answering(cards, **manner)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            response = respond(self.rfile.read(int(self.headers["Content-Length"])))
            with suppress(ConnectionError):
                self.wfile.write(response)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}/v1"
            yield {"OPENAI_BASE_URL": url, "OPENAI_MODEL": "stand-in", "OPENAI_API_KEY": "none"}
        finally:
            server.shutdown()
