"""What Penny adds to the dev server: one snapshot for its life, and a check on who is asking."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from contextvars import Context

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from core.clock import Clock
from core.environment import read_environment
from core.models.endpoint import is_loopback
from nodes.services import Services
from penny.snapshot import open_rehearsal

log = logging.getLogger(__name__)


class LastingSnapshot:
    """Taken for the first run, and again only if forgetting has erased it."""

    def __init__(self) -> None:
        self._services: Services | None = None
        self._stack = AsyncExitStack()
        self._opening = asyncio.Lock()

    async def services(self) -> Services:
        async with self._opening:
            if self._services is None or not self._services.memory.database.path.exists():
                await self.aclose()
                snapshot = open_rehearsal(read_environment(), Clock(), log.info)
                # The tasks that it starts outlive this run, and must not inherit the run's context.
                self._services = await asyncio.create_task(self._stack.enter_async_context(snapshot), context=Context())
            return self._services

    async def aclose(self) -> None:
        self._services = None
        await self._stack.aclose()


class _OnlyStudio:
    """The server has no login. CORS alone would let any page start a run, or read one under a rebound name."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._origins = os.environ.get("CORS_ALLOW_ORIGINS", "").split(",")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            own = f"http://{headers.get('host', '')}"
            if not is_loopback(own) or headers.get("origin", own) not in (own, *self._origins):
                refusal = PlainTextResponse("Only Studio and this machine may ask. Use http://127.0.0.1.", 403)
                return await refusal(scope, receive, send)
        return await self._app(scope, receive, send)


def create_app(snapshot: LastingSnapshot) -> Starlette:
    @asynccontextmanager
    async def lifespan(_app: Starlette) -> AsyncIterator[None]:
        async with aclosing(snapshot):
            yield

    return Starlette(lifespan=lifespan, middleware=[Middleware(_OnlyStudio)])
