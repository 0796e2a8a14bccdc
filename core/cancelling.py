"""Work that should not be cut off halfway, and work that should not outlive its block."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def unbroken(work: Awaitable[T], grace: float | None = None) -> T:
    """A cancel takes effect once `work` is done, or has had `grace` more seconds."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        if grace is not None:
            asyncio.get_running_loop().call_later(grace, task.cancel)
        while not task.done():
            with suppress(asyncio.CancelledError):
                await asyncio.wait([task])
        raise


@asynccontextmanager
async def alongside(*work: Coroutine[Any, Any, T]) -> AsyncIterator[list[asyncio.Task[T]]]:
    """Runs it until the block ends. Unlike in a `TaskGroup`, a failure is raised only to whoever awaits that task."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
