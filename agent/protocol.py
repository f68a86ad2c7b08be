"""The line protocol: read messages on stdin, and write one response for each request on stdout."""

from __future__ import annotations

import json
from typing import Any, BinaryIO, Callable

Json = dict[str, Any]
Decide = Callable[[Json], Json]  # from a snapshot to the fields of its response


def serve(start: Callable[[Json], Decide], requests: BinaryIO, responses: BinaryIO) -> None:
    """Answer until the input ends. `start` gets the payload of `initialize`, without the targets."""
    decide: Decide | None = None
    # Bytes and text are freed before the next step, which keeps the 58 MB line of a large catalogue cheap.
    while text := requests.readline().decode("utf-8"):
        message = json.loads(text) if not text.isspace() else {}
        del text
        message_type = message.get("message_type")
        if message_type == "initialize":
            message["payload"].pop("target_catalog", None)  # nothing reads it: tiles carry their own value
            decide = start(message["payload"])
        elif message_type == "decision_request":
            if decide is None:
                raise SystemExit("a decision_request came before initialize")
            response = {
                "protocol_version": message["protocol_version"],
                "message_type": "decision_response",
                "decision_sequence": message["decision_sequence"],
                **decide(message["payload"]),
            }
            responses.write(json.dumps(response, separators=(",", ":")).encode("ascii") + b"\n")
            responses.flush()
