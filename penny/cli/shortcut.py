"""The short way to a Penny who is running. It spares `penny ask` most of a second of imports, and so knows only the
case in which all goes well. Whatever it leaves undone, `Client` takes up: a message with an id is answered once."""

import json
import os
import shutil
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from socket import socket
from typing import Any
from urllib.parse import urlsplit

from core.errors import PennyError
from penny.home import Home

_CONNECT_SECONDS = 10
_TERMINAL_VARIABLES = ("TERM", "COLORTERM", "NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE")
_TROUBLE = (OSError, HTTPException, ValueError)


class Shortcut:
    def __init__(self, home: Home, connections: ExitStack) -> None:
        self._home, self._connections = home, connections
        self._run_id: str | None = None

    def ask(self, said: Mapping[str, object], patience: float | None) -> dict[str, Any] | None:
        """The reply, if it comes within `patience` seconds of the message being stored."""
        deadline = None
        with suppress(*_TROUBLE):
            line, response = self._post("/api/chat/stream", said)
            for data in (text.removeprefix(b"data:") for text in response if text.startswith(b"data:")):
                event: dict[str, Any] = json.loads(data)
                match event.pop("type"):
                    case "reply":
                        return event
                    case "error" if not event["stopping"]:
                        raise PennyError(event["text"])
                    case "accepted":
                        self._run_id = event["run_id"]
                        deadline = patience and time.monotonic() + patience
                if deadline:
                    line.settimeout(max(deadline - time.monotonic(), 0.001))
                    if time.monotonic() > deadline:
                        break
        return None

    def drawn(self, reply: Mapping[str, Any]) -> str | None:
        """As `Screen` would show it on standard output."""
        drawing = {
            "answer": reply,
            "is_terminal": sys.stdout.isatty(),
            "size": shutil.get_terminal_size(),
            "environment": {name: os.environ[name] for name in _TERMINAL_VARIABLES if name in os.environ},
        }
        with suppress(*_TROUBLE):
            return str(json.load(self._post("/api/drawing", drawing)[1]))
        return None

    def cancel(self) -> None:
        if self._run_id:
            with suppress(*_TROUBLE):
                self._post(f"/api/chat/{self._run_id}/cancel", {})

    def _post(self, path: str, body: Mapping[str, object]) -> tuple[socket, HTTPResponse]:
        # A Penny who was killed leaves her address behind, and another program may have that port by now.
        if not (address := self._home.address()) or not self._home.is_held():
            raise ConnectionError
        connection = HTTPConnection(urlsplit(address).netloc, timeout=_CONNECT_SECONDS)
        self._connections.enter_context(closing(connection)).connect()
        line = connection.sock
        line.settimeout(None)
        headers = {"Authorization": f"Bearer {self._home.token()}", "Content-Type": "application/json"}
        connection.request("POST", path, json.dumps(body).encode(), headers)
        response = self._connections.enter_context(connection.getresponse())
        if response.status != 200:
            raise ConnectionError
        return line, response


@contextmanager
def open_shortcut(home: Home) -> Iterator[Shortcut]:
    """Until the block ends, Ctrl-C cancels the turn, and its stream stays open so that an approval can wait."""
    with ExitStack() as connections:
        shortcut = Shortcut(home, connections)
        try:
            yield shortcut
        except KeyboardInterrupt:
            shortcut.cancel()
            raise
