"""Only the owner gets in: a known Host, no foreign Origin, a token, and a body of bounded size."""

import re
import secrets
from collections.abc import Collection
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.errors import StorageError
from core.settings import Settings
from memory.devices import Devices

MAX_BODY_BYTES = 16_000_000
ADD_ON_ORIGIN = r"moz-extension://[0-9a-f-]{36}"
"""Each install has an id of its own, so it is the token that tells ours from another add-on."""
SUBPROTOCOL = "penny"
_HOST = r"[\w.:%\[\]-]+"
"""Addresses that she hands out are built from it."""
_TOKEN_PROTOCOL = "bearer."
"""A page cannot set a socket's headers, and an address would end up in logs."""
_ON_THIS_MACHINE = {"/api/doctor/outings", "/api/recover", "/api/import", "/api/export"}
"""They name its files, so a paired browser may not use them."""
_TOO_LARGE = f"The request is over {MAX_BODY_BYTES // 1_000_000} MB. Send less."
_NO_TOKEN = "Send Authorization: Bearer TOKEN, with the token from the file `token` in PENNY_HOME."


class Guard:
    def __init__(
        self, app: ASGIApp, token: str, settings: Settings, devices: Devices, open_paths: Collection[str]
    ) -> None:
        self._app = app
        self._token = token.encode()
        self._settings, self._devices, self._open_paths = settings, devices, open_paths
        self._names = {"localhost", settings.browser_host.lower(), *map(_name_in, settings.api_allow_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._foreign(scope) or await self._unknown(scope):
            status, detail = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            await JSONResponse({"detail": detail}, status, challenge)(scope, receive, send)
            return
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def unkept(message: Message) -> None:
            """What is forgotten here must not live on in a browser's cache."""
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "no-store")
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        await self._app(scope, counted, unkept)

    def _foreign(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin", "").lower()
        if not re.fullmatch(_HOST, host) or not self._is_ours(_name_in(host)):
            return 403, "That host name is not mine. To reach Penny under it, add it to API_ALLOW_HOSTS."
        is_web_app = origin in (f"http://{host}", f"https://{host}")
        if "origin" in headers and not is_web_app and not re.fullmatch(ADD_ON_ORIGIN, origin):
            return 403, "Requests from other sites' pages are refused."
        if scope["type"] == "websocket" and not is_web_app and not self._settings.browser_enabled:
            return 403, "The add-on's socket is off. To turn it on, remove BROWSER_ENABLED=false."
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, _TOO_LARGE
        return None

    async def _unknown(self, scope: Scope) -> tuple[int, str] | None:
        """Also notes which device is asking."""
        state, token = scope.setdefault("state", {}), _token_in(scope)
        state["device"] = None
        if scope["path"] in self._open_paths or (token and secrets.compare_digest(token.encode(), self._token)):
            return None
        try:
            state["device"] = token and await self._devices.holding(token)
        except StorageError:
            return 503, "Penny cannot read her database. `/debug` in the terminal says more."
        if not state["device"]:
            return 401, _NO_TOKEN
        return (
            (403, "A paired browser cannot reach this machine's files.") if scope["path"] in _ON_THIS_MACHINE else None
        )

    def _is_ours(self, name: str) -> bool:
        """A page can rebind its own name to this machine, but it cannot make a browser send a bare address for it."""
        try:
            ip_address(name)
        except ValueError:
            return name in self._names
        return True


def _token_in(scope: Scope) -> str:
    scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    offered = (name for name in scope.get("subprotocols", ()) if name.startswith(_TOKEN_PROTOCOL))
    return str(next(offered, "")).removeprefix(_TOKEN_PROTOCOL)


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
