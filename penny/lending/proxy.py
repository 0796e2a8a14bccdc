"""MCP over standard input and output, passed on to `/mcp`. That keeps no session, so a restart there loses nothing."""

import asyncio
import json
import os
import re
import threading
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import IO, Any

import httpx

from core.errors import PennyError
from penny.client import Client
from penny.home import Home
from penny.lending.borrower import Borrower, Scope
from penny.lending.naming import headers_for

MAX_LINE_BYTES = 1_000_000
HOLD_SECONDS = 30
"""After its last call, for which it keeps a data folder that it had to open itself. Then a daemon can have it."""
RESTART_SECONDS = 10
"""For which a daemon that has gone is waited for, before this process takes its place."""
_CALL_SECONDS = 60
_ATTEMPTS = 3
_META = "io.modelcontextprotocol/"
_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603

Json = dict[str, Any]


async def relay(environment: Mapping[str, str], name: str | None, scopes: frozenset[Scope]) -> None:
    """Until standard input ends."""
    lines: asyncio.Queue[bytes] = asyncio.Queue()
    with _protocol_only() as output:
        threading.Thread(target=_read, args=(asyncio.get_running_loop(), lines), daemon=True).start()
        async with AsyncExitStack() as stack, httpx.AsyncClient(trust_env=False, timeout=_CALL_SECONDS) as http:
            proxy = _Proxy(environment, stack, http, name, scopes)
            while line := await proxy.next_of(lines):
                if line.strip() and (reply := await proxy.answer(line)):
                    try:
                        output.write(json.dumps(reply).encode() + b"\n")
                    except BrokenPipeError:
                        return


def _protocol_only() -> IO[bytes]:
    """Standard output. Whatever else is printed from now on, by a library or a child too, goes to standard error."""
    output = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    return output


def _read(loop: asyncio.AbstractEventLoop, lines: asyncio.Queue[bytes]) -> None:
    """In a thread, since standard input may be a file. Of an overlong line, only the start is kept."""
    with os.fdopen(os.dup(0), "rb") as source, suppress(RuntimeError):  # The loop has ended.
        while line := source.readline(MAX_LINE_BYTES + 1):
            rest = line
            while rest and not rest.endswith(b"\n"):
                rest = source.readline(MAX_LINE_BYTES)
            loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, b"")


class _Proxy:
    def __init__(
        self,
        environment: Mapping[str, str],
        stack: AsyncExitStack,
        http: httpx.AsyncClient,
        name: str | None,
        scopes: frozenset[Scope],
    ) -> None:
        self._environment, self._stack, self._http = environment, stack, http
        self._home = Home(Path(environment["PENNY_HOME"]))
        self._client: Client | None = None
        self._name, self._scopes = name, scopes
        self._own_name = self._version = ""

    async def next_of(self, lines: asyncio.Queue[bytes]) -> bytes:
        if self._client and self._client.holder:
            with suppress(TimeoutError):
                return await asyncio.wait_for(lines.get(), HOLD_SECONDS)
            await self._let_go()
        return await lines.get()

    async def answer(self, line: bytes) -> Json | None:
        if len(line) > MAX_LINE_BYTES:
            return _failure(None, _INVALID_REQUEST, f"A message can have {MAX_LINE_BYTES:,} bytes. Send less.")
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return _failure(None, _PARSE_ERROR, "That line is not JSON. Send one JSON-RPC message a line.")
        if not isinstance(message, dict):
            return _failure(None, _INVALID_REQUEST, "Send one JSON-RPC object a line, and no batch.")
        if "id" not in message or "method" not in message:  # With no session, a notification has nothing to act on.
            return None
        if message["method"] == "ping":  # A heartbeat is no reason to open the data folder.
            return {"jsonrpc": "2.0", "id": message["id"], "result": {}}
        try:
            reply = _reply_in(await self._post(line, self._headers(message)))
        except PennyError as error:
            return _failure(message["id"], _INTERNAL_ERROR, str(error))
        if message["method"] == "initialize":
            self._version = _text(reply, "result", "protocolVersion")
        return reply | {"id": message["id"]}

    def _headers(self, message: Json) -> dict[str, str]:
        """Up to 2025, a client introduces itself once. Since then it does so in every request."""
        introduced = _text(message, "params", "clientInfo", "name")
        self._own_name = introduced or _text(message, "params", "_meta", f"{_META}clientInfo", "name") or self._own_name
        protocol = {
            "MCP-Protocol-Version": _text(message, "params", "_meta", f"{_META}protocolVersion") or self._version,
            "Mcp-Method": _text(message, "method"),
            "Mcp-Name": _text(message, "params", "name") or _text(message, "params", "uri"),
        }
        return {
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
            **{name: value for name, value in protocol.items() if re.fullmatch("[!-~]{1,200}", value)},
            **headers_for(Borrower(self._name or self._own_name, self._scopes)),
        }

    async def _post(self, body: bytes, headers: dict[str, str]) -> httpx.Response:
        """Sending again is safe, since the only write stores the same note once."""
        for _ in range(_ATTEMPTS):
            self._client = self._client or await self._stack.enter_async_context(Client(self._environment, "api"))
            try:
                if response := await self._send("POST", "/mcp", headers, body):
                    return response
            except httpx.TimeoutException:
                break
            await self._let_go()
            with suppress(TimeoutError):
                async with asyncio.timeout(RESTART_SECONDS):
                    while not await self._send("GET", "/health", {}):  # noqa: ASYNC110 (Another process has no event.)
                        await asyncio.sleep(0.1)
        raise PennyError(f"The Penny that holds {self._home.path} does not answer. Restart her, and look at her log.")

    async def _send(self, method: str, path: str, headers: dict[str, str], body: bytes = b"") -> httpx.Response | None:
        """None if nobody is there. The address is read each time, as the holder may have changed."""
        if address := self._home.address():
            headers = headers | {"Authorization": f"Bearer {self._home.token()}"}
            with suppress(httpx.NetworkError, httpx.ProtocolError):
                return await self._http.request(method, address + path, content=body, headers=headers)
        return None

    async def _let_go(self) -> None:
        self._client = None
        await self._stack.aclose()


def _reply_in(response: httpx.Response) -> Json:
    reply = None
    with suppress(ValueError):
        reply = response.json()
    if isinstance(reply, dict) and "jsonrpc" in reply:
        return reply
    told = _text(reply, "detail") or _text(reply, "error_description")
    raise PennyError(told or f"Penny answered {response.status_code}. Her log has the details.")


def _text(value: object, *path: str) -> str:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _failure(request_id: object, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
