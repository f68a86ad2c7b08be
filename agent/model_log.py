"""The log of a run's calls to the model: one JSON object a line, each led by `model_log`, its kind."""

from __future__ import annotations

import json
import sys
from typing import NamedTuple

from model_api import MALFORMED, CallError, Json, Question, Reply
from model_settings import ModelConfigurationError, Settings

LINE_START = '{"model_log": '  # tells our lines from the rest of stderr


class Log:
    """It writes to `path`, or without one to stderr, which is all that the platform hands back."""

    def __init__(self, path: str | None) -> None:
        self._path = path

    def write(self, kind: str, **fields: object) -> None:
        # Notes and replies can hold halves of a surrogate pair, which no encoding takes.
        line = json.dumps({"model_log": kind, **fields}, ensure_ascii=False).encode(errors="replace").decode() + "\n"
        if self._path:
            try:
                with open(self._path, "a", encoding="utf-8", newline="\n") as file:
                    file.write(line)
                return
            except OSError as error:
                sys.stderr.write(f"MODEL_LOG cannot be written ({error.strerror}), so the log goes on here.\n")
                self._path = None
        sys.stderr.write(line)


class Recording(NamedTuple):
    """An earlier run's log, which answers in the server's place."""

    settings: Settings
    calls: dict[str, list[Json]]  # by prompt, in the order in which they were made
    damaged_lines: tuple[int, ...] = ()  # these were skipped

    def has_call(self, question: Question) -> bool:
        return bool(self.calls.get(question.prompt))

    def reply_to(self, question: Question) -> Reply:
        """Raises what the call raised then."""
        if not self.has_call(question):
            raise CallError("not in the replayed log")
        call = self.calls[question.prompt].pop(0)
        if call["reply"] is None:
            raise CallError(call["cause"], call["detail"], retry=self.has_call(question))
        return Reply(call["reply"], call["cause"] == "reply cut off", call["refusal"])


def read_recording(path: str) -> Recording:
    settings, damaged = None, []
    calls: dict[str, list[Json]] = {}
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(file, 1):
                try:
                    record = json.loads(line) if line.startswith(LINE_START) else {}
                    if record.get("model_log") == "settings":
                        settings = Settings(**record["settings"])
                    elif record.get("model_log") == "call":
                        outcome = {name: record[name] for name in ("reply", "refusal", "cause", "detail")}
                        calls.setdefault(record["prompt"], []).append(outcome)
                except MALFORMED:  # the website rewrites addresses in agent.log, which can break a line
                    damaged.append(number)
    except OSError as error:
        raise ModelConfigurationError(f"the file that MODEL_REPLAY names cannot be read: {error.strerror}") from None
    if settings is None:
        raise ModelConfigurationError("MODEL_REPLAY must name a run's model_log.jsonl, or the platform's agent.log")
    return Recording(settings, calls, tuple(damaged))
