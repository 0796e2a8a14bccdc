"""Keeps the indexes true to the tables, in the background: words first, then vectors, then Chroma."""

import asyncio
import contextlib
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import Context
from functools import partial
from typing import TypeVar

from sqlalchemy.orm import Session

from core.errors import StorageError
from core.models import Embedder
from core.models.embedder import PAUSE
from core.settings import Settings
from memory.indexes import tables, vectors, words
from memory.indexes.chroma import Chroma, ChromaError
from memory.indexes.graph import Graph
from memory.indexes.scale import PROBES, Scale
from memory.stores import Memory

T = TypeVar("T")
Progress = Callable[[str], None]

SETTLE_SECONDS = 3
_LAST_SECONDS = 1.5
_PROGRESS_SECONDS = 1
_DAMAGE = ("SQLITE_ERROR", "SQLITE_CORRUPT")

log = logging.getLogger(__name__)


class Filler:
    def __init__(self, settings: Settings, memory: Memory, embedder: Embedder) -> None:
        self._memory, self._database, self._embedder = memory, memory.database, embedder
        self.graph = Graph(memory.database, Chroma(settings, memory.ledger))
        self.scale: Scale | None = None
        """Set while the stored vectors are the present embedder's."""
        self._problem: str | None = None
        self._wanted = asyncio.Event()
        self._embedded = asyncio.Event()
        self._idle = asyncio.Event()
        self._worker: asyncio.Task[None] | None = None
        self._pausing = asyncio.Lock()

    def nudge(self) -> None:
        """Rows were added, changed or deleted."""
        self._idle.clear()
        self._embedded.clear()
        self._wanted.set()

    async def catch_up(self, progress: Progress | None = None) -> None:
        """Returns when all is indexed, or when embeddings cannot be had."""
        self.nudge()
        while not self._idle.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), _PROGRESS_SECONDS)
            if progress and not self._idle.is_set():
                entries, embedded = await self.read(vectors.totals)
                progress(self._embedder.problem or f"Indexed {embedded if self.scale else entries:,} of {entries:,}")

    async def read(self, work: Callable[[Session], T], *, batch: bool = False) -> T:
        """Run a transaction on the indexes' tables, which are made anew if they turn out to be damaged."""
        try:
            return await (self._database.run_batch if batch else self._database.run)(work)
        except StorageError as error:
            if not getattr(getattr(error.__cause__, "orig", None), "sqlite_errorname", "").startswith(_DAMAGE):
                raise
        log.warning("The keyword index is damaged, and is made anew")
        await self._mend()
        self.nudge()
        deadline = time.monotonic() + SETTLE_SECONDS
        while time.monotonic() < deadline and await self._database.run(words.settle):
            pass
        return await self._database.run(work)

    def fits(self, embedded: vectors.Vectors) -> bool:
        """Whether these can be compared with the stored vectors. A server may swap the model behind a name."""
        if self.scale and self.scale.dimensions != embedded.shape[1]:
            self.scale = None
            self.nudge()
        return self.scale is not None

    async def start(self) -> None:
        if not await self._database.run(tables.intact):
            await self._mend()
        await self._load_scale()
        self._resume()

    async def aclose(self) -> None:
        """A short run gets a moment to embed its last messages. The next run does what is left."""
        if not self._embedder.problem:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._embedded.wait(), _LAST_SECONDS)
        await self._halt()
        self._idle.set()
        await self.graph.chroma.aclose()

    async def _mend(self) -> None:
        await self._database.run(tables.mend)
        await self._load_scale()

    async def _load_scale(self) -> None:
        stored = await self._database.run(stored_scale)
        self.scale = stored if stored and stored.model == self._embedder.name else None

    def _resume(self) -> None:
        self.nudge()
        # In a context of its own, so that the ledger does not put its requests down to the caller's run.
        self._worker = asyncio.create_task(self._work(), context=Context())

    async def _halt(self) -> None:
        if self._worker:
            self._worker.cancel()
            await asyncio.wait([self._worker])

    @asynccontextmanager
    async def _paused(self) -> AsyncIterator[None]:
        async with self._pausing:
            try:
                await self._halt()
                yield
            finally:
                self._resume()

    async def _repeat(self, step: Callable[[Session], bool]) -> None:
        while await self.read(step, batch=True):
            pass

    async def _work(self) -> None:
        while True:
            self._wanted.clear()
            try:
                done = await self._round()
            except StorageError as error:
                done, self._problem = False, str(error)
            except Exception:
                log.exception("Indexing failed")
                done, self._problem = False, "Indexing failed; the log says where. Try `penny reindex`."
            if not self._wanted.is_set():
                self._embedded.set()
                self._idle.set()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if done else PAUSE.total_seconds()):
                    await self._wanted.wait()

    async def _round(self) -> bool:
        """False if some work has to wait for a service to come back."""
        self._problem = None
        await self._repeat(words.settle)
        if self._embedder.name is None or not (await self.read(vectors.totals))[0]:
            return True
        if self.scale is None and not await self._calibrate(self._embedder.name):
            return False
        await self._embed_and_publish()
        if self.scale is None:
            self.nudge()
        return not (self._problem or self._embedder.problem)

    async def _embed_and_publish(self) -> None:
        """Side by side, because Chroma takes seconds to start, and a short run should not spend them waiting."""
        publishing = asyncio.create_task(self._publish_all())
        try:
            while (embedded := await self._embed_batch()) or not publishing.done():
                if not embedded:
                    await self._until_nudged_or_done(publishing)
                elif publishing.done():
                    publishing.result()
                    publishing = asyncio.create_task(self._publish_all())
            await publishing
            await self._publish_all()
        finally:
            publishing.cancel()
            await asyncio.wait([publishing])

    async def _until_nudged_or_done(self, task: asyncio.Task[None]) -> None:
        nudged = asyncio.create_task(self._wanted.wait())
        try:
            await asyncio.wait([task, nudged], return_when=asyncio.FIRST_COMPLETED)
        finally:
            nudged.cancel()

    async def _publish_all(self) -> None:
        try:
            while self._problem is None and await self.graph.publish():
                pass
        except ChromaError as error:
            log.warning("Chroma failed; the newest vectors and keywords serve")
            self._problem = str(error)

    async def _embed_batch(self) -> bool:
        """False if no text is waiting, or none can be embedded now."""
        self._wanted.clear()
        await self._repeat(words.settle)
        limit = self._memory.parameters.current.embedding_backfill_batch_limit
        batch = await self.read(partial(vectors.waiting, limit=limit, private=await self._embedder.is_local()))
        if batch and (embedded := await self._embed(batch.texts)) is not None and self.fits(embedded):
            await self.read(partial(vectors.store, batch=batch, vectors=embedded))
            return True
        if not self._wanted.is_set():
            self._embedded.set()
        return False

    async def _embed(self, texts: list[str]) -> vectors.Vectors | None:
        await self._embedder.wait_until_loaded()
        return await self._embedder.embed(texts)

    async def _calibrate(self, model: str) -> bool:
        """The old vectors are kept until the new model has shown that it works."""
        if (probes := await self._embed(PROBES)) is None:
            return False
        scale = Scale.measured(model, probes)
        await self.read(lambda session: tables.set_note(session, "scale", None))
        await self._repeat(vectors.discard)
        await self.graph.wipe()
        await self.read(lambda session: tables.set_note(session, "scale", scale.model_dump_json()))
        self.scale = scale
        return True


def stored_scale(session: Session) -> Scale | None:
    stored = tables.note(session, "scale")
    return Scale.model_validate_json(stored) if stored else None
