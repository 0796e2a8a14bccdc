"""What is asked of the indexes: to be current, to be repaired or rebuilt, and to forget."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from core.models import Embedder
from core.records import current_run
from core.settings import Settings
from memory.indexes import agreement, tables, vectors, words
from memory.indexes.filling import SETTLE_SECONDS, Filler, Progress, stored_scale
from memory.stores import Memory


class Indexes(Filler):
    async def rebuild(self, progress: Progress | None = None) -> str:
        async with self._paused():
            await self._database.run(tables.make_anew)
            await self.graph.wipe()
            self.scale = None
        await self.catch_up(progress)
        return f"Rebuilt the indexes: {await self.state()}"

    async def repair(self, progress: Progress | None = None) -> bool:
        """Rebuilds no more than what disagrees, since vectors may have taken hours. False if nothing did."""
        async with self._paused():
            if found := await self._database.run(agreement.faults):
                await self._mend()
                await self._repeat(words.settle)
                if await self._database.run(agreement.faults):
                    await self._database.run(tables.make_anew)
                    self.scale = None
            stamp = await self.read(vectors.stamp)
            await self.graph.chroma.stop()  # It is checked as it starts again, and gets a new stamp if it is refilled.
        await self.catch_up(progress)
        return bool(found) or stamp not in (None, await self.read(vectors.stamp))

    async def state(self) -> str:
        await self.settle()
        entries, embedded = await self.read(vectors.totals)
        line = f"{entries:,} by keyword, {embedded if self.scale else 0:,} by meaning."
        return " ".join(filter(None, (line, self._embedder.problem, self._problem)))

    @asynccontextmanager
    async def purging(self) -> AsyncIterator[None]:
        """Of the rows that are deleted within this block, the indexes keep nothing."""
        async with self._paused():
            try:
                yield
            finally:
                await self._repeat(words.settle)
                for kind in tables.SOURCES:
                    await self._repeat(partial(words.compact, kind=kind))
                await self.graph.wipe()
                ever_embedded = await self.read(stored_scale) is not None
                if self.graph.chroma.host and ever_embedded:
                    await self.graph.wipe_server()

    async def settle(self) -> None:
        """Have the keyword index see what has been committed. Of a great backlog, it sees the newest."""
        deadline = time.monotonic() + SETTLE_SECONDS
        while await self.read(words.settle):
            if not current_run.get():  # Embedding would hold the run up, so that waits for the next nudge.
                self.nudge()
            if time.monotonic() > deadline or await self.read(words.is_far_behind):
                break

    async def take_in_words(self) -> None:
        """Returns when the keyword index has all that has been committed, however much that is."""
        await self._repeat(words.settle)
        self.nudge()


@asynccontextmanager
async def open_indexes(settings: Settings, memory: Memory, embedder: Embedder) -> AsyncIterator[Indexes]:
    indexes = Indexes(settings, memory, embedder)
    await indexes.start()
    try:
        yield indexes
    finally:
        await indexes.aclose()
