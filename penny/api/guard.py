"""Only the owner gets in: a known Host, no foreign Origin, the token, and a body of bounded size."""

import secrets
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core.settings import Settings

MAX_BODY_BYTES = 16_000_000
_OPEN_PATHS = {"/health"}
_TOO_LARGE = f"The request is over {MAX_BODY_BYTES // 1_000_000} MB. Send less."


class Guard:
    def __init__(self, app: ASGIApp, token: str, settings: Settings) -> None:
        self._app = app
        self._token = token.encode()
        self._names = {"localhost", settings.browser_host.lower(), *map(_name_in, settings.api_allow_hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refusal := self._refusal(scope):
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

        await self._app(scope, counted, send)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(_name_in(host)):
            return 403, "That host name is not mine. To reach Penny under it, add it to API_ALLOW_HOSTS."
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return 403, "Requests from other sites' pages are refused."
        scheme, _, token = headers.get("authorization", "").partition(" ")
        is_owner = scheme.lower() == "bearer" and secrets.compare_digest(token.strip().encode(), self._token)
        if not is_owner and scope["path"] not in _OPEN_PATHS:
            return 401, "Send Authorization: Bearer TOKEN, with the token from the file `token` in PENNY_HOME."
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return 413, _TOO_LARGE
        return None

    def _is_ours(self, name: str) -> bool:
        """A page can rebind its own name to this machine, but it cannot make a browser send a bare address for it."""
        try:
            ip_address(name)
        except ValueError:
            return name in self._names
        return True


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
