"""One HTTP exchange with Penny, bounded in time and size. It uses no proxy and follows no redirect."""

import ipaddress
import json
import socket
import ssl
import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlencode, urlsplit

SECONDS = 15.0
MAX_BYTES = 1_000_000
_PORTS = {"http": 80, "https": 443}


class PluginError(Exception):
    """Its text is the plugin's own: never a note, a token, or anything that a server said."""


class UnsureError(PluginError):
    """The request may have been carried out."""


@dataclass(frozen=True)
class Reply:
    status: int
    fields: dict[str, Any] = field(repr=False)
    """Empty unless the body is a JSON object."""


def origin_of(url: str) -> str:
    """Scheme, host and port, of an address to which a token may be sent."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
        if not (url.isascii() and url.isprintable() and host and parts.scheme in _PORTS) or " " in url or port == 0:
            raise ValueError
    except ValueError:
        raise PluginError("That is no address of Penny's. Give one such as http://127.0.0.1:9090.") from None
    if "@" in parts.netloc:
        raise PluginError("Penny's address takes no name or password. Leave them out.")
    if parts.scheme == "http" and not _is_loopback(host):
        raise PluginError("Plain http is for this machine only. Give an https address, or forward her port with ssh.")
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _PORTS[parts.scheme]) else f":{port}")


def is_at(origin: str, url: object) -> bool:
    try:
        return isinstance(url, str) and origin_of(url) == origin
    except PluginError:
        return False


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def get(url: str, seconds: float) -> Reply:
    return _Exchange("GET", url, None, {}, seconds).reply()


def post_form(url: str, fields: dict[str, str], seconds: float) -> Reply:
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    return _Exchange("POST", url, urlencode(fields).encode(), headers, seconds).reply()


def post_json(url: str, value: object, seconds: float, headers: dict[str, str] | None = None) -> Reply:
    headers = {"Content-Type": "application/json", **(headers or {})}
    body = json.dumps(value, ensure_ascii=False).encode(errors="replace")  # A terminal may give half a character.
    return _Exchange("POST", url, body, headers, seconds).reply()


class _Exchange(threading.Thread):
    """A socket's timeout starts again with every byte and leaves out name lookup, so the caller keeps the time."""

    def __init__(self, method: str, url: str, body: bytes | None, headers: dict[str, str], seconds: float) -> None:
        super().__init__(name="penny-request", daemon=True)
        self._origin, self._url, self._seconds = origin_of(url), urlsplit(url), seconds
        self._method, self._body, self._headers = method, body, {"Accept": "application/json"} | headers
        self._socket: socket.socket | None = None
        self._abandoned = False
        self._late = UnsureError(f"Penny did not answer within {seconds:g} seconds.")
        self._outcome: Reply | PluginError = self._late

    def reply(self) -> Reply:
        self.start()
        self.join(self._seconds)
        outcome, self._abandoned = self._outcome, True
        if self._socket and self.is_alive():
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
        if isinstance(outcome, PluginError):
            raise outcome
        return outcome

    def run(self) -> None:
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        try:
            with closing(kind(urlsplit(self._origin).netloc, timeout=self._seconds)) as connection:
                connection.connect()
                self._socket = connection.sock
                if not self._abandoned:
                    self._outcome = self._talk(connection)
        except TimeoutError:
            self._outcome = self._late
        except ssl.SSLCertVerificationError:
            self._outcome = PluginError(f"The certificate of {self._origin} is not trusted. Set SSL_CERT_FILE.")
        except (OSError, HTTPException, ValueError):
            self._outcome = (
                UnsureError("The connection to Penny broke.")
                if self._socket
                else PluginError(f"Penny cannot be reached at {self._origin}. Start her with `penny serve`.")
            )

    def _talk(self, connection: HTTPConnection) -> Reply | PluginError:
        target = self._url._replace(scheme="", netloc="", fragment="").geturl()
        connection.request(self._method, target, self._body, self._headers)
        with connection.getresponse() as response:
            if 300 <= response.status < 400:
                return PluginError(f"{self._origin} redirects, which is never followed. Log in at her own address.")
            body = response.read(MAX_BYTES + 1)
        if len(body) > MAX_BYTES:
            return UnsureError(f"Penny's answer is over {MAX_BYTES:,} bytes.")
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            fields = None
        return Reply(response.status, fields if isinstance(fields, dict) else {})
