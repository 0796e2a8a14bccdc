"""Work that runs beside the conversation, and that forgetting has to stop first."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._open = asyncio.Lock()

    async def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        async with self._open:
            task = asyncio.create_task(work)
            self._running.add(task)
            task.add_done_callback(self._running.discard)
            return task

    async def settled(self) -> None:
        if self._running:
            await asyncio.wait(self._running)

    async def aclose(self) -> None:
        for task in self._running:
            task.cancel()
        await self.settled()

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """What was running is cancelled, and nothing starts in here."""
        async with self._open:
            await self.aclose()
            yield
