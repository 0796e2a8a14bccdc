"""A small HTTP server on loopback, on which each stand-in is built."""

import contextlib
import json
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    """A body that is an iterable is sent piece by piece, and ends when the connection closes."""

    body: bytes | str | Iterable[bytes] = b""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, value, status=200, headers=None):
        return cls(json.dumps(value), status, "application/json", headers or {})


class StandIn:
    """Override `respond`. Use it as a context manager; `requests` holds all that it was sent."""

    def __init__(self):
        self.requests: list[Request] = []
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"

    def respond(self, request: Request) -> Response:
        return Response("Not found", 404)

    def hang(self, seconds=120.0):
        """Stay silent, but do not outlive the test."""
        self.closing.wait(seconds)

    def close(self):
        if not self.closing.is_set():
            self.closing.set()
            self._server.shutdown()
            self._server.server_close()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 64
    stand_in: StandIn


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def _serve(self):
        target = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, target.path, dict(parse_qsl(target.query)), self.headers, body)
        self.server.stand_in.requests.append(request)
        response = self.server.stand_in.respond(request)
        content = response.body.encode() if isinstance(response.body, str) else response.body
        headers = {"Content-Type": response.content_type}
        if isinstance(content, bytes):
            headers["Content-Length"] = str(len(content))
            content = [content]
        with contextlib.suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                if value:
                    self.send_header(name, value)
            self.end_headers()
            for piece in () if self.command == "HEAD" else content:
                self.wfile.write(piece)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
