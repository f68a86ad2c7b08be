"""One call to a model's server: the request in each of the three APIs, the exchange, and the reply's text."""

from __future__ import annotations

import json
import queue
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from model_settings import OPENAI_URL, Settings

Json = dict[str, Any]

USER_AGENT = "agent-observer (an independent agent for the Agent Observer challenge)"
RETRIED_STATUSES = (408, 409, 429, *range(500, 600))
MAX_REPLY_BYTES = 1 << 20  # an answer is a few thousand bytes at most
ANTHROPIC_MAX_TOKENS = 4096  # that API demands a limit; a note with a dozen facts takes about a quarter of this
SIZE_KEYWORDS = ("maxLength", "maxItems")  # they keep a small model from running on, but Anthropic's schemas lack them
SCHEMA, ANY_OBJECT, PLAIN = "json_schema", "json_object", ""
FORMATS = {"chat": (SCHEMA, ANY_OBJECT, PLAIN), "anthropic": (SCHEMA, PLAIN)}  # asked for in turn; responses as chat
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)  # what reading strange JSON raises


class CallError(Exception):
    """Its text is the cause that the call is counted under. `detail` is the server's, and may quote the key."""

    def __init__(self, cause: str, detail: str = "", *, retry: bool = False, retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.detail, self.retry, self.retry_after_seconds = detail, retry, retry_after_seconds


class Question(NamedTuple):
    stage: str  # names the schema, and the call in the log
    now_utc: str  # in the survey
    instructions: str
    prompt: str
    schema: Json


def build_request(settings: Settings, key: str, question: Question, wanted: str) -> tuple[str, dict[str, str], Json]:
    """The URL, headers and body of one call, which asks for a reply in the `wanted` format."""
    system, user = {"role": "system", "content": question.instructions}, {"role": "user", "content": question.prompt}
    schema = {"name": question.stage, "strict": True, "schema": question.schema}
    headers = {"Authorization": f"Bearer {key}"}
    body: Json
    form: Json
    if settings.api_mode == "anthropic":
        path, headers = "v1/messages", {"x-api-key": key, "anthropic-version": "2023-06-01"}
        body = {"system": question.instructions, "messages": [user]}
        body["max_tokens"] = settings.max_tokens or ANTHROPIC_MAX_TOKENS
        form = {"output_config": {"format": {"type": "json_schema", "schema": _without_sizes(question.schema)}}}
    elif settings.api_mode == "responses":
        path, body = "responses", {"input": [system, user], "max_output_tokens": settings.max_tokens}
        form = {"text": {"format": {"type": wanted, **(schema if wanted == SCHEMA else {})}}}
    else:
        # OpenAI's reasoning models refuse the older name, which is the only one that some other servers know.
        limit = "max_completion_tokens" if settings.base_url == OPENAI_URL else "max_tokens"
        path, body = "chat/completions", {"messages": [system, user], limit: settings.max_tokens, "seed": settings.seed}
        form = {"response_format": {"type": wanted, **({SCHEMA: schema} if wanted == SCHEMA else {})}}
    body = {"model": settings.name, **body, "temperature": settings.temperature, **(form if wanted else {})}
    headers.update({"Content-Type": "application/json", "User-Agent": USER_AGENT})
    return f"{settings.base_url}/{path}", headers, {name: value for name, value in body.items() if value is not None}


def _without_sizes(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {keyword: _without_sizes(value) for keyword, value in schema.items() if keyword not in SIZE_KEYWORDS}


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
    reply = bytearray()
    try:
        with opener.open(web.Request(url, json.dumps(body).encode(), headers), timeout=seconds) as response:
            while len(reply) <= MAX_REPLY_BYTES and time.monotonic() < deadline and (chunk := response.read1()):
                reply += chunk
    except Exception as error:  # only its type is kept: its text may quote a header
        if time.monotonic() < deadline:
            return CallError(f"no connection ({type(getattr(error, 'reason', error)).__name__})", retry=True)
    if time.monotonic() >= deadline:
        return CallError("timeout", retry=True)
    if response.status != 200:
        return CallError(
            f"HTTP {response.status}",
            _reason_in(bytes(reply)),
            retry=response.status in RETRIED_STATUSES,
            retry_after_seconds=_retry_after_seconds(response.headers.get("Retry-After", "").strip()),
        )
    return bytes(reply) if len(reply) <= MAX_REPLY_BYTES else CallError("reply over 1 MiB")


def _reason_in(refusal: bytes) -> str:
    """The message where the vendors put it, or else the whole body."""
    try:
        return str(json.loads(refusal)["error"]["message"])
    except MALFORMED:
        return refusal.decode(errors="replace")


def _retry_after_seconds(header: str) -> float:
    """The header holds seconds or a date."""
    from email.utils import parsedate_to_datetime  # urllib has already paid for it

    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError, TypeError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0.0


class Reply(NamedTuple):
    text: str
    is_cut_off: bool = False  # by the token limit
    refusal: str = ""  # the model's own


def read_reply(api_mode: str, body: bytes) -> Reply:
    try:
        reply = json.loads(body)
        if api_mode == "anthropic":
            stop = reply.get("stop_reason")
            return Reply(_text_in(reply["content"]), stop == "max_tokens", "refusal" if stop == "refusal" else "")
        if api_mode == "responses":
            parts = [part for item in reply["output"] for part in item.get("content") or ()]
            is_cut_off = (reply.get("incomplete_details") or {}).get("reason") == "max_output_tokens"
            return Reply(_text_in(parts), is_cut_off, "".join(part.get("refusal", "") for part in parts))
        choice = reply["choices"][0]
        text, refusal = _text_in(choice["message"].get("content")), choice["message"].get("refusal")
        return Reply(text, choice.get("finish_reason") == "length", str(refusal or ""))
    except MALFORMED:
        raise CallError("unreadable answer", _reason_in(body)) from None


def _text_in(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content or () if part.get("type") != "reasoning_text")


def answer_in(reply: Reply) -> Json:
    """The JSON object in a reply's text. Some models reason aloud first, or put a fence round it."""
    text = reply.text.rpartition("</think>")[2]
    if reply.is_cut_off:
        raise CallError("reply cut off", "the token limit was reached; raise LLM_MAX_TOKENS")
    if reply.refusal:
        raise CallError("refused by the model", reply.refusal)
    if not text.strip():
        raise CallError("empty reply")
    try:
        return dict(json.loads(text[text.index("{") : text.rindex("}") + 1]))
    except MALFORMED:
        raise CallError("unreadable answer") from None
