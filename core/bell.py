"""Wakes whoever waits for something to change."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


class Bell:
    def __init__(self) -> None:
        self._next_ring = asyncio.Event()

    def ring(self) -> None:
        self._next_ring.set()
        self._next_ring = asyncio.Event()

    async def until(self, look: Callable[[], Awaitable[T]]) -> T:
        """Looks now and after each ring, until it finds something."""
        while True:
            ring = self._next_ring  # Taken before looking, so that no change slips in between.
            if found := await look():
                return found
            await ring.wait()
