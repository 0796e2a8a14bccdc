"""One exchange with a server, from starting it to ending it. This imports the SDK, which takes seconds."""

import asyncio
import json
import logging
import os
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import anyio
import httpx2
from mcp import Client, MCPError, types

from core.cancelling import unbroken
from tools.mcp.declared import Server, filled
from tools.mcp.errors import ServerError
from tools.mcp.http import Remote
from tools.mcp.stdio import Child
from tools.mcp.tool import Output, Tool
from tools.programs import inherited

T = TypeVar("T")

MAX_TOOLS = 1000

_KEYRINGS = ("SSH_AUTH_SOCK", "GNUPGHOME", "DBUS_SESSION_BUS_ADDRESS")

# The SDK logs what it cannot parse, and the HTTP client logs addresses, which may hold a key.
for _name in ("mcp.client", "client", "httpx2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Visit:
    def __init__(self, server: Server, environment: Mapping[str, str], quote: Callable[[str], str]) -> None:
        self._server, self._environment, self._quote = server, environment, quote
        self._child, self._remote = Child(self._give_up), Remote(self._give_up)
        self._scope = anyio.CancelScope()
        self._why = ""
        self._called = False
        self.tools: list[Tool] = []

    async def look(self) -> list[Tool]:
        return await self._make(self._list)

    async def call(self, tool: str, arguments: dict[str, Any]) -> Output:
        return await self._make(partial(self._call, tool, arguments))

    async def _make(self, errand: Callable[[Client], Awaitable[T]]) -> T:
        """In a task of its own, since the SDK cleans up only after anyio's kind of cancel."""
        task = asyncio.create_task(self._attempt(errand))
        try:
            return await asyncio.shield(task)
        except asyncio.CancelledError:
            self._scope.cancel()
            await unbroken(asyncio.gather(task, return_exceptions=True))
            raise

    async def _attempt(self, errand: Callable[[Client], Awaitable[T]]) -> T:
        done: list[T] = []
        seconds = self._server.timeout
        late = f"did not answer within {seconds:g} s. Raise its timeout if it needs longer."
        timer = asyncio.get_running_loop().call_later(seconds, self._give_up, late)
        try:
            with self._scope:
                async with Client(self._transport(), cache=None) as client:
                    done.append(await errand(client))
        except Exception as error:  # noqa: BLE001 - a server can make the SDK raise anything
            self._why = self._why or self._explained(error)
        finally:
            timer.cancel()
        if done:  # Even if parting went wrong.
            return done[0]
        unsure = " It had the call by then, so check whether anything was done." * self._called
        complaints = self._quote(self._child.complaints.decode(errors="replace").strip().rpartition("\n")[2])
        last = f" Its last words: “{complaints}”" * bool(complaints)
        raise ServerError(f"The MCP server {self._server.name} {self._why}{unsure}{last}")

    def _give_up(self, why: str) -> None:
        self._why = self._why or why
        self._scope.cancel()

    def _transport(self) -> Any:
        server, fill = self._server, partial(filled, environment=self._environment)
        if server.url:
            bearer = {"Authorization": f"Bearer {self._environment[server.token]}"} if server.token else {}
            return self._remote.connected(fill(server.url), {k: fill(v) for k, v in server.headers.items()} | bearer)
        words = [os.path.expanduser(fill(word)) for word in (server.command, *server.args)]  # noqa: PTH111
        session = {name: value for name, value in inherited().items() if name not in _KEYRINGS}
        folder = server.folder(self._environment)
        return self._child.running(words, folder, session | {k: fill(v) for k, v in server.env.items()})

    def _explained(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if (status := self._remote.refusal) in (401, 403):
            self._called = False
            return f"refused me (HTTP {status}). Check the variable that its token names."
        if status and 300 <= status < 400:
            return "sent me to another address, where I do not follow. If you trust that one, make it the url."
        if isinstance(error, httpx2.TransportError):
            return f"could not be reached ({type(error).__name__}). Check its url, and that it is running."
        if isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED:
            ended = self._child.status
            return f"ended without an answer{f' (status {ended})' * (ended is not None)}."
        if status and not self._called:
            return f"answered HTTP {status}. Check its url: she speaks streamable HTTP, often at /mcp."
        if isinstance(error, MCPError):
            self._called = False
            return f"answered with an error: “{self._quote(error.message)}”"
        return f"gave an answer that does not follow the protocol ({type(error).__name__})."

    async def _list(self, client: Client) -> list[Tool]:
        cursor = None
        while len(self.tools) < MAX_TOOLS:
            page = await client.list_tools(cursor=cursor)
            self.tools += map(_tool, page.tools)
            if not (cursor := page.next_cursor):
                break
        return self.tools

    async def _call(self, tool: str, arguments: dict[str, Any], client: Client) -> Output:
        await self._list(client)
        self._called = tool not in self._server.read_only
        result = await client.call_tool(tool, arguments)
        text = "\n\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, indent=2, ensure_ascii=False)
        return Output(text, result.structured_content, result.is_error)


def _tool(given: types.Tool) -> Tool:
    kinds, required = given.input_schema.get("properties") or {}, given.input_schema.get("required") or ()
    schemas = {name: kind if isinstance(kind, dict) else {} for name, kind in kinds.items()}
    return Tool(given.name, given.description or "", schemas, tuple(map(str, required)))


def _text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"[{block.type} left out]"
