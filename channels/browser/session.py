"""One open socket. Whatever its page sends, or fails to read, costs only that page."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from channels.browser.frames import Problem
from core.cancelling import alongside
from core.devices import Device
from core.errors import InputError, PennyError, unforeseen
from core.settings import explain

log = logging.getLogger(__name__)

F = TypeVar("F", bound=BaseModel)

SILENCE_SECONDS = 150
"""A hidden tab's timers may fire only once a minute."""
BROKEN, REVOKED, SILENT, BEHIND = 1011, 4401, 4408, 4429
_UNSENT_FRAMES = 2000


class Session:
    def __init__(self, socket: WebSocket, device: Device | None) -> None:
        self.device = device
        self._socket = socket
        self._handlers: dict[str, tuple[type[BaseModel], Callable[[Any], Awaitable[None]]]] = {}
        self._unsent: asyncio.Queue[BaseModel] = asyncio.Queue(_UNSENT_FRAMES)
        self._closing: asyncio.Future[int] = asyncio.Future()
        self.heard = asyncio.get_running_loop().time()
        """When the page last spoke, by the event loop's time."""

    def on(self, kind: type[F], handler: Callable[[F], Awaitable[None]]) -> None:
        """Frames are handled one at a time, so a handler never waits for a turn. It may raise `PennyError`."""
        self._handlers[kind.model_fields["type"].default] = kind, handler

    def send(self, frame: BaseModel) -> None:
        try:
            self._unsent.put_nowait(frame)
        except asyncio.QueueFull:
            self.close(BEHIND)  # It catches up when it is back.

    def close(self, code: int) -> None:
        if not self._closing.done():
            self._closing.set_result(code)

    async def run(self) -> None:
        """Until either side closes."""
        async with alongside(self._read(), self._write()) as tasks:
            endings: list[asyncio.Future[Any]] = [*tasks, self._closing]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        with suppress(WebSocketDisconnect, RuntimeError):  # The page has gone already.
            await self._socket.close(self._closing.result() if self._closing.done() else 1000)

    async def _write(self) -> None:
        while True:
            await self._socket.send_text((await self._unsent.get()).model_dump_json(ensure_ascii=True))

    async def _read(self) -> None:
        while True:
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    received = await self._socket.receive()
            except TimeoutError:
                return self.close(SILENT)
            if received["type"] == "websocket.disconnect":
                return None
            self.heard = asyncio.get_running_loop().time()
            await self._handle(received.get("text") or "")

    async def _handle(self, text: str) -> None:
        try:
            fields = json.loads(text)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            return self.send(Problem(text="A frame is one JSON object, sent as text."))
        about = fields["id"][:200] if isinstance(fields.get("id"), str) and fields["id"].isascii() else None
        try:
            if (known := self._handlers.get(str(fields.get("type")))) is None:
                raise InputError(f"A frame's type is one of {', '.join(sorted(self._handlers))}.")
            kind, handler = known
            await handler(_parsed(kind, fields))
        except PennyError as error:
            self.send(Problem(text=str(error), id=about))
        except Exception as error:
            log.exception("A frame could not be handled")
            self.send(Problem(text=unforeseen(error), id=about))


def _parsed(kind: type[F], fields: dict[str, Any]) -> F:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, problem['loc']))}: {explain(problem['msg'])}.") from None
