"""A scripted HTTP server on the loopback interface."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    method: str
    path: str
    headers: dict  # names in lower case
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def reply(content, status=200, **headers):
    """A whole HTTP response."""
    body = content if isinstance(content, bytes) else json.dumps(content).encode()
    lines = "".join(f"{name}: {value}\r\n" for name, value in {"Content-Length": len(body), **headers}.items())
    return f"HTTP/1.0 {status} -\r\n{lines}\r\n".encode() + body


def chat(content):
    """A chat completion. A dict is sent as JSON text."""
    content = json.dumps(content) if isinstance(content, dict) else content
    return reply({"choices": [{"message": {"role": "assistant", "content": content}}]})


def serve(test, answer):
    """Serve until `test` ends. `answer(request)` gives the bytes to send, or an iterator of them; b"" hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name.lower(): value for name, value in self.headers.items()}
            server.requests.append(request := Request(self.command, self.path, headers, body))
            response = answer(request)
            with suppress(ConnectionError):
                for chunk in [response] if isinstance(response, bytes) else response:
                    self.wfile.write(chunk)

        do_GET = do_POST = respond

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    test.addCleanup(server.server_close)
    test.addCleanup(server.shutdown)
    return server
