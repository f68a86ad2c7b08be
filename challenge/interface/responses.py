"""Reading a line from an agent as a JSON object."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, Callable

from ..formats.errors import AgentError, quote
from ..formats.files import Json
from ..formats.shapes import nesting_depth
from .game import AnyEpisode

MAX_RESPONSE_DEPTH = 64  # a real response nests three deep


class NotAResponse(AgentError):
    """The line is no JSON object, so the agent probably printed it by mistake."""


def refusal(line: bytes, sequence: int, cause: str, kind: type[AgentError] = AgentError) -> AgentError:
    quoted = quote(line.rstrip().decode("utf-8", "surrogateescape")).replace("\\udc", "\\x")  # only bad bytes as \xNN
    return kind(f"the answer to request {sequence} {cause}: {quoted}")


def decode_response(line: bytes, sequence: int, parse_constant: Callable[[str], object]) -> Json:
    """`parse_constant` gets NaN and the infinities, and may raise an AgentError of its own."""
    try:
        response = json.loads(line.decode("utf-8"), parse_constant=parse_constant)
    except UnicodeDecodeError:
        raise refusal(line, sequence, "is not UTF-8", NotAResponse) from None
    except RecursionError:
        raise refusal(line, sequence, "is nested too deeply") from None
    except ValueError:
        cause = "is not JSON (stdout is for responses alone; print to stderr)"
        raise refusal(line, sequence, cause, NotAResponse) from None
    if not isinstance(response, dict):
        raise refusal(line, sequence, "is not a JSON object", NotAResponse)
    if line.count(b"[") + line.count(b"{") > MAX_RESPONSE_DEPTH and nesting_depth(response) > MAX_RESPONSE_DEPTH:
        raise refusal(line, sequence, "is nested too deeply")
    return response


def as_sent(fields: Json, episode: AnyEpisode) -> Json:
    """A response's fields in their envelope, checked as if they had come through the pipe. Raises AgentError."""
    try:
        envelope = {"protocol_version": episode.protocol_version, "message_type": "decision_response"}
        line = json.dumps({**envelope, "decision_sequence": episode.sequence, **_plain(fields)}).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise AgentError(f"the action {quote(fields)} is not a dict that JSON can hold: {error}") from None
    return episode.parse_response(line)


def _plain(value: Any) -> Any:
    """With Python's own numbers and lists in place of NumPy's, as keys too."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value
