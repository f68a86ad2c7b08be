"""A loopback stand-in for a model. It reads nothing: it looks a note up, and answers with its true facts or false ones.

So it shows what a perfect reader could gain, and what a wholly wrong one could cost.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random

from challenge.formats.files import Json
from challenge.formats.timestamps import format_utc, parse_utc
from challenge.games.fibres.notes.lines import DIRECTIONS
from challenge.games.fibres.notes.wording import DAY, HOUR, QUARTER_HOUR

TOOLS = {"closure": "wait_out", "sector": "avoid_sector", "terrain": "avoid_sector", "instrument_work": "probe_fault"}
SHORT_NIGHT_SECONDS = 6 * HOUR  # a false time is this near to a dusk, so that it falls where it can do harm


def true_reading(note: Json, known_facts: list[Json]) -> Json:
    starts = [fact["words"]["start"] for fact in note["withdrawn"]]
    withdrawn = [fact["id"] for fact in known_facts if fact["quote"].partition(" … ")[0] in starts]
    return {"decoded": "", "code_words": "", "withdrawn": withdrawn, "facts": [_claim(fact) for fact in note["facts"]]}


def false_reading(note: Json) -> Json:
    """Every fact confirmed, at a wrong time and in a wrong direction, in a form that passes the adviser's checks."""
    rng, compass = Random(note["text"]), list(DIRECTIONS)
    claims = []
    for fact in note["facts"]:
        dusk_utc = parse_utc(note["issued_at_utc"]) + rng.randrange(3) * DAY
        start_utc = dusk_utc + rng.randrange(0, SHORT_NIGHT_SECONDS, QUARTER_HOUR)
        end_utc = start_utc + parse_utc(fact["end_utc"]) - parse_utc(fact["start_utc"])
        claim = {**_claim(fact), "certainty": "confirmed", "start": format_utc(start_utc), "end": format_utc(end_utc)}
        if fact["direction"] in compass:
            claim["direction"] = compass[compass.index(fact["direction"]) - rng.randint(2, 6)]
        claims.append(claim)
    decoded = " ".join(f"{claim['start']} {claim['end']}" for claim in claims)
    return {"decoded": decoded, "code_words": "", "withdrawn": [], "facts": claims}


def _claim(fact: Json) -> Json:
    return {**{key: fact[key] for key in ("kind", "direction", "certainty")}, **fact["words"], "clock": "local"}


def plan(facts: list[Json]) -> Json:
    """Act on everything but rumours."""
    steps = [
        {"fact": fact["id"], "reason": f"the note gives it as {fact['certainty']}", "tool": TOOLS[fact["kind"]]}
        for fact in facts
        if fact["certainty"] != "rumour"
    ]
    return {"steps": steps}


@contextmanager
def serving(notes: Iterable[Json], *, truthful: bool) -> Iterator[dict[str, str]]:
    """Answer chat completions about `notes` for the length of the block. Yields the variables for an agent's `.env`."""
    by_text = {note["text"]: note for note in notes}

    def answer(prompt: Json) -> Json:
        if "note" not in prompt:
            return plan(prompt["facts"])
        note = by_text.get(prompt["note"], {"text": "", "facts": [], "withdrawn": []})
        return true_reading(note, prompt["known_facts"]) if truthful else false_reading(note)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            content = json.dumps(answer(json.loads(request["messages"][-1]["content"])))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": content}}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield {
                "OPENAI_BASE_URL": f"http://127.0.0.1:{server.server_port}/v1",
                "OPENAI_MODEL": "true-facts" if truthful else "false-facts",
                "OPENAI_API_KEY": "none",
            }
        finally:
            server.shutdown()
