"""Work that should not be cut off halfway."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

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
