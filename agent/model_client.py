"""Asking a model, for either game: the budget, retries, the log and its replay. No failure gets past `ask`."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Mapping
from typing import Callable, TypeVar

from model_api import FORMATS, CallError, Json, Question, Reply, answer_in, build_request, post, read_reply
from model_log import Log, Recording, read_recording
from model_settings import Settings, provider_of, read_key, read_settings

Answer = TypeVar("Answer")

RETRY_SECONDS = 0.5  # doubled at each retry, as the vendors' own clients do
FORMAT_REFUSALS = ("HTTP 400", "HTTP 422")  # servers word their reason in too many ways to go by that
MAX_PAUSE_SECONDS = 60.0
BUSY = ("HTTP 429", "HTTP 503", "HTTP 529")
MAX_DETAIL_CHARACTERS = 300
MIN_KEY_CHARACTERS = 8  # a shorter key is a stand-in, such as "none", and masking it would garble the replies


def client_from(
    variables: Mapping[str, str], log: Log, default_max_calls: int, busy_seconds: float = RETRY_SECONDS
) -> Client:
    """`busy_seconds` is the first pause after a server says that it is busy. Raises ModelConfigurationError."""
    if "MODEL_REPLAY" in variables:
        recording = read_recording(variables["MODEL_REPLAY"])
        for number in recording.damaged_lines:
            warning = f"line {number} of the replayed log is damaged, and is skipped"
            sys.stderr.write(f"Warning: {warning}.\n")
            log.write("warning", warning=warning)
        return Client(recording.settings, "", log, recording)
    provider = provider_of(variables)
    settings = read_settings(provider, variables)
    if settings.max_calls is None:
        settings = settings._replace(max_calls=default_max_calls)
    return Client(settings, read_key(provider, variables), log, busy_seconds=busy_seconds)


class Client:
    """One run's calls. With a `recording` it opens no connection and never pauses."""

    def __init__(
        self,
        settings: Settings,
        key: str,
        log: Log,
        recording: Recording | None = None,
        busy_seconds: float = RETRY_SECONDS,
    ) -> None:
        self.settings = settings
        self.calls = 0
        self.failures: Counter[str] = Counter()  # by cause
        self._key, self._log, self._recording = key, log, recording
        self._busy_seconds = busy_seconds
        self._formats = FORMATS.get(settings.api_mode, FORMATS["chat"])  # from the first that the server takes
        self._not_before = 0.0  # on the monotonic clock
        self._logged_stages: set[str] = set()
        log.write("settings", settings=settings._asdict())

    def can_ask(self, deadline: float) -> bool:
        """Whether the budget has a call left, and `deadline`, on the monotonic clock, is still ahead."""
        return self.calls != self.settings.max_calls and time.monotonic() < deadline

    def ask(
        self, question: Question, read: Callable[[Json], Answer], deadline: float, *, patient: bool = True
    ) -> Answer | None:
        """What `read` makes of the answer, or None. `read` raises CallError at an answer that it cannot use.

        Without `patient` a failed call is not retried.
        """
        if question.stage not in self._logged_stages:
            self._logged_stages.add(question.stage)
            self._log.write("stage", stage=question.stage, instructions=question.instructions, schema=question.schema)
        retries, formats = 0, self._formats
        while self.can_ask(deadline) and self._not_before < deadline:
            reply = None
            try:
                reply = self._call(question, formats[0], deadline)
                self._formats = formats
                answer = read(answer_in(reply))
            except CallError as error:
                blames_format = len(formats) > 1 and str(error) in FORMAT_REFUSALS
                self._record(question, reply, error, has_failed=not blames_format)
                if blames_format:
                    formats = formats[1:]
                    continue
                retries += 1
                will_retry = error.retry and patient and retries <= self.settings.max_retries
                first_seconds = self._busy_seconds if str(error) in BUSY else RETRY_SECONDS
                own_seconds = min(MAX_PAUSE_SECONDS, first_seconds * 2 ** min(retries - 1, 8)) if will_retry else 0
                pause_seconds = error.retry_after_seconds or own_seconds
                self._not_before = 0.0 if self._recording else time.monotonic() + pause_seconds
                if not will_retry:
                    break
            else:
                self._record(question, reply, None, has_failed=False)
                return answer
        return None

    def _call(self, question: Question, form: str, deadline: float) -> Reply:
        self.calls += 1
        if self._recording:
            return self._recording.reply_to(question)
        time.sleep(max(0.0, self._not_before - time.monotonic()))
        request = build_request(self.settings, self._key, question, form)
        body = post(*request, min(self.settings.timeout_seconds, deadline - time.monotonic()))
        reply = read_reply(self.settings.api_mode, body)
        return reply._replace(text=self._masked(reply.text), refusal=self._masked(reply.refusal))

    def _masked(self, text: str) -> str:
        return text.replace(self._key, "***") if len(self._key) >= MIN_KEY_CHARACTERS else text

    def _record(self, question: Question, reply: Reply | None, error: CallError | None, *, has_failed: bool) -> None:
        cause = str(error or "")
        detail = " ".join(self._masked(error.detail).split())[:MAX_DETAIL_CHARACTERS] if error else ""
        self._log.write(
            "call",
            stage=question.stage,
            now_utc=question.now_utc,
            prompt=question.prompt,
            reply=reply.text if reply else None,
            refusal=reply.refusal if reply else "",
            failed=has_failed,
            cause=cause,
            detail=detail,
        )
        if has_failed:
            if cause not in self.failures:
                why = f"{cause} ({detail})" if detail else cause
                sys.stderr.write(f"A call to the model failed: {why}. Later failures of this kind are only counted.\n")
            self.failures[cause] += 1
