"""Shows that she is working on a message. It is a courtesy, so it never holds up an answer, and failures pass."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress

from core.channels import Ref
from core.errors import ChannelError
from core.messages import Accepted, Event, Failed, Replied, Stage, Status
from memory.inbox import Waiting
from memory.stores import Memory
from penny.messaging.line import Line

TYPING_SECONDS = 4
_CALL_SECONDS = 10
_BEHIND = 8
"""Changes in the queue past which showing them would only be late."""


class Presence:
    def __init__(self, line: Line, memory: Memory) -> None:
        self._line, self._memory = line, memory
        self._changes: asyncio.Queue[tuple[int, Stage | None]] = asyncio.Queue()
        self._latest: tuple[int, Stage | None] | None = None
        self._mark = f"{line.name} progress"

    def notice(self, message: Waiting, event: Event) -> None:
        stage: Stage | None
        match event:
            case Accepted() if message.kind != "command":
                stage = "thinking"
            case Status(stage=stage) if stage:
                pass
            case Replied() | Failed() if self._latest and self._latest[0] == message.id:
                stage = None
            case _:
                return
        if message.channel == self._line.name and (message.id, stage) != self._latest:
            self._changes.put_nowait(change := (message.id, stage))
            self._latest = change

    async def work(self) -> None:
        await self._line.up.wait()
        # A kill may have left an emoji behind.
        await self._clear(await self._memory.handles.ref(int(await self._memory.marks.get(self._mark) or 0)))
        shown: Ref | None = None
        message_id = 0
        while True:
            try:
                async with asyncio.timeout(TYPING_SECONDS if shown else None):
                    message_id, stage = await self._changes.get()
            except TimeoutError:
                if shown and await self._memory.handles.ref(message_id):
                    await self._try(self._line.channel.typing(shown.address))
                    continue
                stage = None  # The message was forgotten, so no reply will end this.
            ref = await self._memory.handles.ref(message_id) if stage else None
            if ref != shown:
                await self._clear(shown)
                shown = None
            if ref and self._changes.qsize() < _BEHIND and self._line.up.is_set():
                if not shown:
                    await self._memory.marks.set(self._mark, str(message_id))
                    await self._try(self._line.channel.typing(ref.address))
                await self._try(self._line.channel.progress(shown := ref, stage))

    async def _clear(self, shown: Ref | None) -> None:
        if shown:
            await self._try(self._line.channel.progress(shown, None))
            await self._memory.marks.set(self._mark, "0")

    async def _try(self, call: Awaitable[None]) -> None:
        with suppress(ChannelError, TimeoutError):
            async with asyncio.timeout(_CALL_SECONDS):
                await call
