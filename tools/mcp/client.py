"""The door to the owner's MCP servers. Each call has a process or connection of its own, so none outlasts it."""

import asyncio
import importlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import SettingsError
from core.models.endpoint import host_of
from core.records import Ledger
from core.settings import Settings
from core.settings.values import address
from core.text import shorten
from tools.mcp.declared import Declared, Server, filled, read_servers
from tools.mcp.tool import Output, Tool
from tools.plain import one_line
from tools.programs import inherited

if TYPE_CHECKING:
    from tools.mcp.visit import Visit

MAX_AT_ONCE = 4
"""For each server, so that one that hangs holds up no other."""

_QUOTED_CHARS = 300


class McpClient:
    def __init__(self, settings: Settings, environment: Mapping[str, str], ledger: Ledger) -> None:
        self.home = settings.penny_home
        self._settings, self._environment, self._ledger = settings, environment, ledger
        self._known: dict[str, tuple[Server, list[Tool]]] = {}
        self._places: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(MAX_AT_ONCE))
        self.declared()

    def declared(self) -> Declared:
        """As the files are now. Whatever they take from a variable is a secret from here on."""
        declared = read_servers(self.home)
        named = {name for server in declared.servers.values() for name in server.variables} - inherited().keys()
        self._settings.conceal(self._environment.get(name, "") for name in named)
        return declared

    def lacks(self, server: Server) -> str | None:
        if unset := [name for name in server.variables if name not in self._environment]:
            return f"The MCP server {server.name} needs {', '.join(unset)}. Set it in .env, and restart her."
        if server.url and not all(re.fullmatch("[ -~]+", self._environment[name]) for name in server.variables):
            return f"The key of the MCP server {server.name} holds characters that no key has. Paste it again in .env."
        if server.url:
            try:
                address(filled(server.url, self._environment))
            except ValueError:
                return f"The url of the MCP server {server.name} is no address once its variables are in. Check .env."
        return None

    def host(self, server: Server) -> str:
        return host_of(filled(server.url, self._environment))

    def folder(self, server: Server) -> Path:
        return server.folder(self._environment)

    def known_tools(self, server: Server) -> list[Tool]:
        """As it last listed them."""
        listed_by, tools = self._known.get(server.name, (None, []))
        return tools if listed_by == server else []

    async def tools(self, server: Server) -> list[Tool]:
        async with self._places[server.name]:
            tools = await (await self._visit(server, "")).look()
        self._known[server.name] = server, tools
        return tools

    async def call(self, server: Server, tool: str, arguments: dict[str, Any]) -> Output:
        """Never tried twice, since it may have acted."""
        async with self._places[server.name]:
            visit = await self._visit(server, f"{tool} {json.dumps(arguments, ensure_ascii=False)}")
            try:
                return await visit.call(tool, arguments)
            finally:
                self._known[server.name] = server, visit.tools

    def quote(self, text: str) -> str:
        """A server's words, fit for an error."""
        return shorten(self._settings.redact(one_line(text[: 100 * _QUOTED_CHARS])), _QUOTED_CHARS)

    async def _visit(self, server: Server, sent: str) -> "Visit":
        if lacking := self.lacks(server):
            raise SettingsError(lacking)
        await asyncio.to_thread(importlib.import_module, "tools.mcp.visit")
        from tools.mcp.visit import Visit

        if server.url:
            await self._ledger.record(self.host(server), "mcp", self._settings.redact(sent))
        return Visit(server, self._environment, self.quote)
