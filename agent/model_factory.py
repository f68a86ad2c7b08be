"""The optional language model, off unless MODEL_PROVIDER is set. `.env.example` lists the settings.

Whatever goes wrong with a call is counted, and leaves that decision to the strategy.
"""

from __future__ import annotations

import json
import math
import queue
import re
import sys
import threading
import time
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

Json = dict[str, Any]

OFF = ("", "none", "deterministic")
ALIASES = {
    "chatgpt": "openai",
    "claude": "anthropic",
    "grok": "xai",
    "glm": "zai",
    "kimi": "moonshot",
    "qwen": "dashscope",
}
PROVIDERS = (*ALIASES.values(), "deepseek", "minimax")  # each has a key variable of its own

WALLCLOCK_SHARE = 0.5  # no call runs past this much of the clock, so the strategy has the rest to finish in
FAILURES_BEFORE_REST = 5  # in a row; the model then sits out 1, 2, 4... decisions, so an outage costs few time-outs
RETRY_SECONDS = 0.5  # doubled at each retry, as the vendors' own clients do
RETRIED_STATUSES = (408, 409, 429, *range(500, 600))
MAX_REPLY_BYTES = 1 << 20  # an answer is some 200 bytes
MAX_TOKENS = 1024  # Anthropic requires a limit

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


class ModelConfigurationError(Exception):
    """Its text names variables and never quotes them, since a key may have been pasted into any."""


class CallError(Exception):
    """Its text is the cause that the call is counted under."""

    def __init__(self, cause: str, *, retry: bool = False) -> None:
        super().__init__(cause)
        self.retry = retry


class Settings(NamedTuple):
    """All but the key, so that they can be recorded."""

    provider: str
    name: str
    base_url: str
    api_mode: str  # responses, chat or anthropic
    timeout_seconds: float
    max_retries: int
    top_k_candidates: int


def model_from(environment: Mapping[str, str]) -> Model | MisconfiguredModel | None:
    """The model that the variables ask for, if any. Says on stderr who will decide."""
    variables = {name: value.strip() for name, value in environment.items() if value.strip()}
    provider = variables.get("MODEL_PROVIDER", "").lower()
    if provider in OFF:
        sys.stderr.write("minimal-agent provider=deterministic\n")
        return None
    try:
        settings = read_settings(ALIASES.get(provider, provider), variables)
        wallclock_seconds = _number(variables, "SAC_WALLCLOCK_SECONDS", 3600, minimum=0)  # 3600: the finals' clock
        model = Model(settings, _read_key(settings.provider, variables), wallclock_seconds)
    except ModelConfigurationError as error:
        sys.stderr.write(f"minimal-agent provider=deterministic fallback (ModelConfigurationError)\n{error}\n")
        return MisconfiguredModel(str(error))
    sys.stderr.write(f"minimal-agent provider={settings.provider}\n")
    return model


def read_settings(provider: str, variables: Mapping[str, str]) -> Settings:
    if "MODEL_NAME" not in variables:
        raise ModelConfigurationError("MODEL_NAME is empty; give the model's name in .env")
    url_variable, default_url, mode = "MODEL_BASE_URL", "", "chat"
    if provider == "anthropic":
        url_variable, default_url, mode = "ANTHROPIC_BASE_URL", "https://api.anthropic.com", "anthropic"
    elif provider == "openai":
        default_url, mode = "https://api.openai.com/v1", variables.get("MODEL_API_MODE", "responses").lower()
        if mode not in ("responses", "chat"):
            raise ModelConfigurationError("MODEL_API_MODE must be responses or chat")
    base_url = variables.get(url_variable, default_url).rstrip("/")
    if not re.fullmatch(r"https?://[^\s@?#]+", base_url):
        raise ModelConfigurationError(f"{url_variable} must be an http(s):// address with no password or query in it")
    return Settings(
        provider,
        variables["MODEL_NAME"],
        base_url,
        mode,
        timeout_seconds=_number(variables, "LLM_TIMEOUT_SECONDS", 30, minimum=0.001),
        max_retries=int(_number(variables, "LLM_MAX_RETRIES", 1, minimum=0)),
        top_k_candidates=int(_number(variables, "LLM_TOP_K_CANDIDATES", 12, minimum=1)),
    )


def _number(variables: Mapping[str, str], name: str, default: float, minimum: float) -> float:
    try:
        value = float(variables.get(name, default))
    except ValueError:
        value = math.nan
    if not minimum <= value < math.inf:
        raise ModelConfigurationError(f"{name} must be a number, at least {minimum:g}")
    return value


def _read_key(provider: str, variables: Mapping[str, str]) -> str:
    name = label = f"{provider.upper()}_API_KEY" if provider in PROVIDERS else "MODEL_API_KEY"
    if "MODEL_API_KEY_ENV" in variables:
        name, label = variables["MODEL_API_KEY_ENV"], "the variable that MODEL_API_KEY_ENV names"
    key = variables.get(name, "")
    if not re.fullmatch(r"[!-~]+", key):
        raise ModelConfigurationError(f"{label} must hold the key, in ASCII, with no space or comment after it")
    return key


class MisconfiguredModel(NamedTuple):
    """It never chooses, and puts what is wrong in the run's summary."""

    error: str

    def record(self) -> Json:
        return {"error": self.error, "calls": 0}

    def choose(self, candidates: list[Json], snapshot: Json) -> None:
        return None


class Model:
    """One run's calls to the model."""

    def __init__(self, settings: Settings, key: str, wallclock_seconds: float) -> None:
        self._settings, self._key = settings, key
        self._closes_at = time.monotonic() + WALLCLOCK_SHARE * wallclock_seconds
        self._counts = {"calls": 0, "accepted": 0, "fallbacks": 0, "skipped": 0}
        self._failures: Counter[str] = Counter()  # of calls, by cause
        self._fallbacks_in_a_row = 0
        self._decisions_to_rest = 0

    def record(self) -> Json:
        """The settings and the counts so far."""
        failures = {"failures": sum(self._failures.values()), "failure_causes": dict(self._failures)}
        return {**self._settings._asdict(), **self._counts, **failures}

    def choose(self, candidates: list[Json], snapshot: Json) -> Json | None:
        """One of the best candidates with the model's reason, or None to leave the decision to the strategy."""
        if self._decisions_to_rest or time.monotonic() >= self._closes_at:
            self._decisions_to_rest = max(0, self._decisions_to_rest - 1)
            self._counts["skipped"] += 1
            return None
        choice = self._ask(candidates[: self._settings.top_k_candidates], snapshot)
        self._counts["accepted" if choice else "fallbacks"] += 1
        self._fallbacks_in_a_row = 0 if choice else self._fallbacks_in_a_row + 1
        if self._fallbacks_in_a_row >= FAILURES_BEFORE_REST:
            self._decisions_to_rest = 2 ** (self._fallbacks_in_a_row - FAILURES_BEFORE_REST)
        return choice

    def _ask(self, offered: list[Json], snapshot: Json) -> Json | None:
        question = {
            "decision_sequence": snapshot.get("decision_sequence"),
            "cursor": snapshot["cursor"],
            "candidates": offered,
            "output_schema": OUTPUT_SCHEMA,
        }
        url, headers, body = build_request(self._settings, self._key, json.dumps(question, separators=(",", ":")))
        for attempt in range(self._settings.max_retries + 1):
            self._counts["calls"] += 1
            seconds = min(self._settings.timeout_seconds, self._closes_at - time.monotonic())
            try:
                choice = read_choice(self._settings.api_mode, post(url, headers, body, seconds), offered)
                return {**choice, "reason": choice["reason"].replace(self._key, "***")}
            except CallError as error:
                self._count_failure(str(error))
                pause_seconds = RETRY_SECONDS * 2**attempt
                in_time = time.monotonic() + pause_seconds < self._closes_at
                if not (error.retry and in_time and attempt < self._settings.max_retries):
                    break
                time.sleep(pause_seconds)
        return None

    def _count_failure(self, cause: str) -> None:
        if cause not in self._failures:
            sys.stderr.write(f"A call to the model failed: {cause}. Later failures of this kind are only counted.\n")
        self._failures[cause] += 1


def build_request(settings: Settings, key: str, question: str) -> tuple[str, dict[str, str], Json]:
    """The URL, headers and body of one call."""
    user = {"role": "user", "content": question}
    if settings.api_mode == "anthropic":
        body = {"model": settings.name, "max_tokens": MAX_TOKENS, "system": SYSTEM_TEXT, "messages": [user]}
        return f"{settings.base_url}/v1/messages", {"x-api-key": key, "anthropic-version": "2023-06-01"}, body
    path, field = ("responses", "input") if settings.api_mode == "responses" else ("chat/completions", "messages")
    body = {"model": settings.name, field: [{"role": "system", "content": SYSTEM_TEXT}, user]}
    return f"{settings.base_url}/{path}", {"Authorization": f"Bearer {key}"}, body


def post(url: str, headers: dict[str, str], body: Json, seconds: float) -> bytes:
    """The reply, within `seconds` in all. A socket's time-out would bound neither a name lookup nor a slow drip."""
    outcomes: queue.SimpleQueue[bytes | CallError] = queue.SimpleQueue()
    threading.Thread(target=lambda: outcomes.put(_exchange(url, headers, body, seconds)), daemon=True).start()
    try:
        outcome = outcomes.get(timeout=max(0.0, seconds))
    except queue.Empty:
        raise CallError("timeout", retry=True) from None
    if isinstance(outcome, CallError):
        raise outcome
    return outcome


def _exchange(url: str, headers: dict[str, str], body: Json, seconds: float) -> bytes | CallError:
    from urllib import request as web  # here, because the import takes longer than the rest of the agent's start

    deadline = time.monotonic() + seconds
    opener = web.OpenerDirector()  # with no handler for redirects, which would pass the key on
    for handler in (web.ProxyHandler(), web.HTTPSHandler() if url.startswith("https") else web.HTTPHandler()):
        opener.add_handler(handler)
    try:
        request = web.Request(url, json.dumps(body).encode(), {**headers, "Content-Type": "application/json"})
        with opener.open(request, timeout=seconds) as response:
            if response.status != 200:
                return CallError(f"HTTP {response.status}", retry=response.status in RETRIED_STATUSES)
            reply = bytearray()
            while len(reply) <= MAX_REPLY_BYTES and time.monotonic() < deadline and (chunk := response.read1()):
                reply += chunk
    except Exception as error:  # only its type is kept: its text may quote a header
        if time.monotonic() < deadline:
            return CallError(f"no connection ({type(getattr(error, 'reason', error)).__name__})", retry=True)
    return bytes(reply) if time.monotonic() < deadline else CallError("timeout", retry=True)


def read_choice(api_mode: str, reply: bytes, offered: list[Json]) -> Json:
    """The offered candidate that a reply picks, with the reason it gives."""
    try:
        text = _text_of(api_mode, json.loads(reply)).rpartition("</think>")[2]  # some models reason aloud first
        answer = json.loads(text[text.index("{") : text.rindex("}") + 1])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise CallError("unreadable answer") from None
    picked = (answer.get("action"), answer.get("tile_id"), answer.get("program"), answer.get("request_id") or "")
    for candidate in offered:
        if picked == ("observe", candidate["tile_id"], candidate["program"], candidate["request_id"]):
            return {**candidate, "reason": str(answer.get("reason") or "the model's choice")}
    raise CallError("not an offered candidate")


def _text_of(api_mode: str, reply: Json) -> str:
    if api_mode == "chat":
        return str(reply["choices"][0]["message"]["content"])
    if api_mode == "anthropic":
        parts = reply["content"]
    else:
        parts = [part for item in reply["output"] for part in item.get("content") or ()]
    return "".join(part.get("text", "") for part in parts if part.get("type") != "reasoning_text")
