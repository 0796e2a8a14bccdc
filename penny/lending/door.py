"""`/mcp`."""

import asyncio
from typing import TYPE_CHECKING

from starlette.types import Receive, Scope, Send

from nodes.services import Services
from penny.lending.borrower import SCOPES, Borrower

if TYPE_CHECKING:
    from penny.lending.server import Server


class Door:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._server: Server | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._server = self._server or await asyncio.to_thread(self._load)
        await self._server.serve(Borrower("MCP client", frozenset(SCOPES)), scope, receive, send)

    def _load(self) -> "Server":
        from penny.lending.server import Server

        return Server(self._services)
