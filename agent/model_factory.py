"""The tile game's optional model, which picks among the best candidates. It is off unless MODEL_PROVIDER is set.

Whatever goes wrong with a call is counted, and leaves that decision to the strategy.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Mapping
from typing import NamedTuple

from model_api import CallError, Json, Question
from model_client import Client, client_from
from model_log import Log
from model_schema import object_of, one_of, text
from model_settings import ModelConfigurationError, filled, number, wants_model

WALLCLOCK_SHARE = 0.5  # no call runs past this much of the clock, so the strategy has the rest to finish in
FAILURES_BEFORE_REST = 5  # in a row; the model then sits out 1, 2, 4... decisions, so an outage costs few time-outs
MAX_CALLS = 10_000  # a season has about 8,000 slots

SYSTEM_TEXT = (
    "You schedule a survey telescope. Choose its next exposure from the candidates, which are listed best first. "
    "Answer with one JSON object in the form of output_schema, and nothing else. "
    "Copy tile_id, program and request_id from one candidate."
)
OUTPUT_SCHEMA = {
    "action": "observe",
    "tile_id": "string",
    "program": "string",
    "request_id": "string, empty if the candidate has none",
    "reason": "one short sentence",
}
SCHEMA = object_of(
    action=one_of(["observe"]), tile_id=text(64), program=text(16), request_id=text(64), reason=text(240)
)


def model_from(environment: Mapping[str, str]) -> Model | MisconfiguredModel | None:
    """The model that the variables ask for, if any. Says on stderr who will decide."""
    variables = filled(environment)
    if not wants_model(variables, platform_counts=False):
        sys.stderr.write("minimal-agent provider=deterministic\n")
        return None
    log = Log(variables.get("MODEL_LOG"))
    try:
        wallclock_seconds = number(variables, "SAC_WALLCLOCK_SECONDS", 3600, minimum=0)  # 3600: the finals' clock
        client = client_from(variables, log, MAX_CALLS)
    except ModelConfigurationError as error:
        sys.stderr.write(f"minimal-agent provider=deterministic fallback (ModelConfigurationError)\n{error}\n")
        log.write("error", error=str(error))
        return MisconfiguredModel(str(error))
    sys.stderr.write(f"minimal-agent provider={client.settings.provider}\n")
    return Model(client, wallclock_seconds)


class MisconfiguredModel(NamedTuple):
    """It never chooses, and puts what is wrong in the run's summary."""

    error: str

    def record(self) -> Json:
        return {"error": self.error, "calls": 0}

    def choose(self, candidates: list[Json], snapshot: Json) -> None:
        return None


class Model:
    """One run's choices by the model."""

    def __init__(self, client: Client, wallclock_seconds: float) -> None:
        self._client = client
        self._closes_at = time.monotonic() + WALLCLOCK_SHARE * wallclock_seconds
        self._counts = {"accepted": 0, "fallbacks": 0, "skipped": 0}
        self._fallbacks_in_a_row = 0
        self._decisions_to_rest = 0

    def record(self) -> Json:
        """The settings and the counts so far."""
        client = self._client
        failures = {"failures": sum(client.failures.values()), "failure_causes": dict(client.failures)}
        return {**client.settings._asdict(), "calls": client.calls, **self._counts, **failures}

    def choose(self, candidates: list[Json], snapshot: Json) -> Json | None:
        """One of the best candidates with the model's reason, or None to leave the decision to the strategy."""
        if self._decisions_to_rest or not self._client.can_ask(self._closes_at):
            self._decisions_to_rest = max(0, self._decisions_to_rest - 1)
            self._counts["skipped"] += 1
            return None
        offered = candidates[: self._client.settings.top_k_candidates]
        choice = self._client.ask(_question(offered, snapshot), lambda answer: _pick(answer, offered), self._closes_at)
        self._counts["accepted" if choice else "fallbacks"] += 1
        self._fallbacks_in_a_row = 0 if choice else self._fallbacks_in_a_row + 1
        if self._fallbacks_in_a_row >= FAILURES_BEFORE_REST:
            self._decisions_to_rest = 2 ** (self._fallbacks_in_a_row - FAILURES_BEFORE_REST)
        return choice


def _question(offered: list[Json], snapshot: Json) -> Question:
    prompt = {
        "decision_sequence": snapshot.get("decision_sequence"),
        "cursor": snapshot["cursor"],
        "candidates": offered,
        "output_schema": OUTPUT_SCHEMA,
    }
    now_utc = snapshot["cursor"]["timestamp_utc"]
    return Question("tile", now_utc, SYSTEM_TEXT, json.dumps(prompt, separators=(",", ":")), SCHEMA)


def _pick(answer: Json, offered: list[Json]) -> Json:
    """The offered candidate that an answer names, with the reason it gives."""
    picked = (answer.get("action"), answer.get("tile_id"), answer.get("program"), answer.get("request_id") or "")
    for candidate in offered:
        if picked == ("observe", candidate["tile_id"], candidate["program"], candidate["request_id"]):
            return {**candidate, "reason": str(answer.get("reason") or "the model's choice")}
    raise CallError("not an offered candidate")
