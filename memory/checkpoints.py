"""Where unfinished runs keep their place: one thread a run, in a file of its own."""

import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Collection, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import aiosqlite
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver

from core.cancelling import unbroken
from core.errors import StorageError
from memory.file import storage_error

log = logging.getLogger(__name__)

T = TypeVar("T")


class Checkpoints(AsyncSqliteSaver):
    """A cancel in the middle of a call would leave a transaction open, and the file locked."""

    path: Path

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._whole(super().aget_tuple(config))

    async def aput(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await self._whole(super().aput(*args, **kwargs))

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await self._whole(super().aput_writes(*args, **kwargs))

    async def discard(self, run_id: str) -> None:
        """The run is over, so failing to tidy up must not fail it. `keep_only` gets another try at the next start."""
        try:
            await self._whole(self.adelete_thread(run_id))
        except (StorageError, sqlite3.Error) as error:
            log.error("The checkpoints of run %s could not be deleted: %s", run_id, error)

    async def wipe(self) -> None:
        """Every unfinished run will start over, and no byte of its state is left in the file."""
        async with self.lock:
            await self.conn.executescript("DELETE FROM checkpoints; DELETE FROM writes; VACUUM")
            await self.conn.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")

    async def keep_only(self, run_ids: Collection[str]) -> None:
        """Drop what a kill left behind between a reply and its tidying up."""
        for (thread,) in await self.conn.execute_fetchall("SELECT DISTINCT thread_id FROM checkpoints"):
            if thread not in run_ids:
                await self.discard(thread)

    async def _whole(self, work: Awaitable[T]) -> T:
        """All of it or none. A full disk is a `StorageError`, so that the run waits instead of failing."""

        async def undone_on_failure() -> T:
            try:
                return await work
            except sqlite3.OperationalError as error:
                async with self.lock:
                    with suppress(sqlite3.Error):
                        await self.conn.rollback()
                raise storage_error(self.path, error) from error

        return await unbroken(undone_on_failure())


@asynccontextmanager
async def open_checkpoints(path: Path, state_types: Iterable[type]) -> AsyncIterator[Checkpoints]:
    """Only `state_types` are ever rebuilt from the file."""
    serde = JsonPlusSerializer(allowed_msgpack_modules=[(kind.__module__, kind.__name__) for kind in state_types])
    async with aiosqlite.connect(path) as connection:
        checkpoints = Checkpoints(connection, serde=serde)
        checkpoints.path = path
        try:
            await checkpoints.setup()
            # A power cut may cost the last step here, and nothing more: the message itself is safe in the inbox.
            await connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
        except sqlite3.DatabaseError as error:
            raise storage_error(path, error) from error
        try:
            yield checkpoints
        finally:
            # A cancelled graph's last write may still be under way.
            async with checkpoints.lock:
                await connection.close()
