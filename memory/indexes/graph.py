"""Keeps Chroma's graph in step with the vectors in SQLite, and finds the nearest whether or not Chroma is up."""

import asyncio
import contextlib
import logging

import numpy as np
from sqlalchemy.orm import Session

from memory.database import Database
from memory.indexes import vectors
from memory.indexes.chroma import Chroma, ChromaError
from memory.indexes.tables import SOURCES, Kind
from memory.indexes.vectors import Vectors

SCANNED = 1000
"""Of the vectors that Chroma cannot be asked about, this many of the newest are compared one by one."""

_BATCH = 250
_START_SECONDS = 5
_QUERY_SECONDS = 2
_SERVER_SECONDS = 30

log = logging.getLogger(__name__)


class Graph:
    def __init__(self, database: Database, chroma: Chroma) -> None:
        self._database, self.chroma = database, chroma
        self._checked = False
        self._tried = asyncio.Event()

    @property
    def ready(self) -> bool:
        return self._checked and self.chroma.running

    @property
    def lost(self) -> bool:
        """Chroma was up, and has failed since."""
        return self._checked and not self.chroma.running

    async def publish(self) -> bool:
        """Hand Chroma one batch. False if it has them all."""
        if not self.ready:
            await self._connect()
        delivery = await self._database.run(lambda session: vectors.undelivered(session, _BATCH))
        if delivery is None:
            return False
        if delivery.gone:
            await self.chroma.call("delete", delivery.kind, delivery.gone)
        else:
            await self.chroma.call("put", delivery.kind, delivery.ids, delivery.vectors)
        await self._database.run(lambda session: vectors.delivered(session, delivery))
        return True

    async def nearest(self, kind: Kind, queries: Vectors, count: int, *, among: int, private: bool) -> list[int]:
        """About `count` ids for each query, in no order. `among` is the number of vectors of that kind."""
        if among > SCANNED and not self._tried.is_set():
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._tried.wait(), _START_SECONDS)
            self._tried.set()
        # This comes first, or a vector that is being published could be missed on both sides.
        found = await self._database.run(lambda session: _scan(session, kind, queries, count, published=False))
        if self.ready and (self.chroma.local or not private):
            with contextlib.suppress(ChromaError, TimeoutError):
                asked = self.chroma.call("nearest", kind, queries, count, seconds=_SERVER_SECONDS)
                return found + list(await asyncio.wait_for(asked, _QUERY_SECONDS))
        return found + await self._database.run(lambda session: _scan(session, kind, queries, count, published=True))

    async def wipe(self) -> None:
        """Chroma only marks a vector as deleted, so to be rid of one it has to start again."""
        self._checked = False
        await self.chroma.remove_files()
        while await self._database.run(vectors.unpublish):
            pass

    async def wipe_server(self) -> None:
        """If it cannot be reached, the new stamp has its collections dropped when it next can be."""
        with contextlib.suppress(ChromaError):
            await self.chroma.start()
            await self.chroma.call("drop", seconds=_SERVER_SECONDS)
        await self.chroma.stop()

    async def _connect(self) -> None:
        self._checked = False
        try:
            if not await self._opens_sound():
                log.info("Chroma does not match the database, and is filled again")
                await self.wipe()
                await self._open()
        except ChromaError:
            self._tried.set()
            raise
        self._checked = True
        self._tried.set()

    async def _open(self) -> dict[Kind, int]:
        stamp = await self._database.run(vectors.stamp)
        await self.chroma.start()
        return dict(
            await self.chroma.call("open", list(SOURCES), stamp, seconds=_SERVER_SECONDS if self.chroma.host else 120)
        )

    async def _opens_sound(self) -> bool:
        if await self._database.run(vectors.stamp) is None:
            return False
        sizes = None
        try:
            sizes = await self._open()
            return all([await self._holds_its_share(kind, size) for kind, size in sizes.items()])
        except ChromaError:
            if self.chroma.host and sizes is None:
                raise  # A server that is down has lost nothing.
            return False

    async def _holds_its_share(self, kind: Kind, size: int) -> bool:
        stages = await self._database.run(lambda session: vectors.stages(session, kind))
        if not stages.get("published", 0) <= size <= sum(stages.values()):
            return False
        # Damage to the graph's files shows only in what a search returns.
        known = await self._database.run(lambda session: vectors.sample(session, kind))
        if not len(known):
            return True
        found = await self.chroma.call("distances", kind, known)
        return bool(len(found) == len(known) and np.mean(np.abs(found) < 0.01) >= 0.25)


def _scan(session: Session, kind: Kind, queries: Vectors, count: int, *, published: bool) -> list[int]:
    ids, held = vectors.latest(session, kind, SCANNED, published=published)
    if not ids or held.shape[1] != queries.shape[1]:
        return []
    return [ids[index] for index in np.argsort(-(queries @ held.T))[:, :count].flat]
