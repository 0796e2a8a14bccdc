"""The loopback address to which the browser returns from Penny's consent page."""

import secrets
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from queue import Empty, SimpleQueue
from urllib.parse import parse_qsl

from .wire import PluginError


class Callback(socketserver.ThreadingTCPServer):
    daemon_threads = True  # Browsers open connections on which they never speak.

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Visit)
        self.url = f"http://127.0.0.1:{self.server_address[1]}/callback"
        self.state = secrets.token_urlsafe(32)
        self.answers: SimpleQueue[dict[str, str]] = SimpleQueue()

    def answer(self, seconds: float) -> dict[str, str]:
        try:
            return self.answers.get(timeout=seconds)
        except Empty:
            raise PluginError(f"Nobody answered within {seconds:g} seconds. Log in again for a new link.") from None


@contextmanager
def listening() -> Iterator[Callback]:
    with Callback() as callback:
        threading.Thread(target=callback.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield callback
        finally:
            callback.shutdown()


class _Visit(BaseHTTPRequestHandler):
    server: Callback
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        said = dict(parse_qsl(query))
        if path != "/callback" or not secrets.compare_digest(
            said.get("state", "").encode(), self.server.state.encode()
        ):
            self._show(400, "This is not the login that is waiting. Open the link that the terminal shows.")
            return
        try:
            self._show(200, "You can close this page. The terminal says how the login went.")
        finally:
            self.server.answers.put(said)

    def _show(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(text)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        """The address holds the code."""
