"""Requests to the website's Supabase API. It follows no redirect, and its errors hold no secret."""

from __future__ import annotations

import json
import re
import time
from contextlib import suppress
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any
from urllib import request as web
from urllib.parse import urlsplit

from ..formats.errors import KitError
from ..formats.files import MAX_FILE_BYTES, MIB

TIMEOUT_SECONDS = 120
READ_ATTEMPTS = 4  # for requests that change nothing; one that does is never repeated
RETRY_SECONDS = 0.25  # doubled at each retry
CHUNK_BYTES = 1 << 16  # Python 3.9 allocates all that a read asks for, however short the reply
MAX_ERROR_CHARACTERS = 300
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_HEADER_VALUE = re.compile(r"[!-~]+")


class HttpError(KitError):
    def __init__(self, status: int, path: str, text: str) -> None:
        super().__init__(f"HTTP {status} {path}: {text}")
        self.status, self.text = status, text


class NetworkError(KitError):
    """No whole reply came, so the request may or may not have taken effect."""


def checked_url(url: str) -> str:
    """The API's address, if it is one that a password can safely be sent to."""
    url = url.strip().rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(url)
        is_private = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _THIS_COMPUTER)
        if is_private and parts.hostname and parts.port != 0 and not re.search(r"[^!-~]|[@?#]", url):
            return url
    raise KitError("--url or SAC_URL must be an https:// address, with no password or query in it")


class Client:
    def __init__(self, url: str, key: str) -> None:
        self._url, self._key = checked_url(url), key.strip()
        if not _HEADER_VALUE.fullmatch(self._key):
            raise KitError("--key or SAC_KEY holds a space or a character that no key has; copy it again")
        self._token = self._key
        self._secrets = {self._key}
        self._opener = web.OpenerDirector()  # with no handler for redirects, which would pass the headers on
        handlers = (web.ProxyHandler(), web.HTTPSHandler()) if urlsplit(self._url).scheme == "https" else ()
        for handler in handlers or (web.HTTPHandler(),):
            self._opener.add_handler(handler)

    def log_in(self, email: str, password: str) -> None:
        self._secrets |= {password, json.dumps(password)[1:-1]}
        self._token = self._key
        session = self.post("/auth/v1/token?grant_type=password", {"email": email, "password": password})
        token = session.get("access_token") if isinstance(session, dict) else None
        if not isinstance(token, str) or not _HEADER_VALUE.fullmatch(token):
            raise KitError("the login's reply has no access token; check --url")
        self._token = token
        self._secrets.add(token)

    def shown(self, value: object) -> str:
        """The server's text as it may be printed: no secret, and nothing that a terminal would obey."""
        text = str(value)
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return "".join(character if character.isprintable() else " " for character in text)

    def post(self, path: str, body: object) -> Any:
        return self._parse(path, self.send(path, json.dumps(body).encode(), {"Content-Type": "application/json"}))

    def rows(self, path: str) -> list[dict[str, Any]]:
        rows = self._parse(path, self.download(path))
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise KitError(f"{_plain(path)} did not answer with a list of rows; check --url")
        return rows

    def download(self, path: str) -> bytes:
        for attempt in range(READ_ATTEMPTS - 1):
            with suppress(NetworkError):
                return self.send(path)
            time.sleep(RETRY_SECONDS * 2**attempt)
        return self.send(path)

    def send(self, path: str, body: bytes | None = None, headers: dict[str, str] | None = None) -> bytes:
        """One GET or, with a body, one POST."""
        credentials = {"apikey": self._key, "Authorization": f"Bearer {self._token}"}
        request = web.Request(self._url + path, body, {**credentials, **(headers or {})})
        try:
            with self._opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                content = _read_body(path, response)
        except (OSError, HTTPException, UnicodeError) as error:
            cause = self.shown(getattr(error, "reason", error))[:MAX_ERROR_CHARACTERS]
            raise NetworkError(f"the connection failed at {_plain(path)}: {cause}") from None
        if 300 <= response.status < 400:
            target = self.shown(_plain(response.headers.get("Location", "")))[:MAX_ERROR_CHARACTERS]
            raise HttpError(response.status, _plain(path), f"a redirect to {target} is not followed; check --url")
        if response.status >= 400:
            raise HttpError(response.status, _plain(path), self.shown(_error_text(content))[:MAX_ERROR_CHARACTERS])
        return content

    def _parse(self, path: str, content: bytes) -> Any:
        try:
            return json.loads(content)
        except (ValueError, RecursionError):
            raise KitError(
                f"{_plain(path)} did not answer with JSON; --url is the API's address, not the site's"
            ) from None


def _read_body(path: str, response: HTTPResponse) -> bytes:
    content = bytearray()
    while chunk := response.read(CHUNK_BYTES):
        content += chunk
        if len(content) > MAX_FILE_BYTES:
            raise KitError(f"{_plain(path)} is larger than the limit of {MAX_FILE_BYTES // MIB} MiB")
    if response.length:
        raise IncompleteRead(bytes(content), response.length)
    return bytes(content)


def _plain(path: str) -> str:
    return path.partition("?")[0]


def _error_text(content: bytes) -> object:
    with suppress(ValueError, RecursionError, AttributeError, StopIteration):
        reply = json.loads(content)
        return next(filter(None, map(reply.get, ("message", "msg", "error_description", "error"))))
    return content[:MIB].decode(errors="replace")
