"""Where unfinished runs keep their place: one thread a run, in a file of its own."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import CheckpointTuple
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from core.cancelling import unbroken
from core.errors import StorageError
from memory.file import storage_error

log = logging.getLogger(__name__)

T = TypeVar("T")


class Checkpoints(SqliteSaver):
    """LangGraph's blocking saver, worked by one thread.

    Its async saver goes to a thread and back for every statement. That is slower, and a cancel between two of them
    leaves a transaction open.
    """

    def __init__(self, path: Path, state_types: Iterable[type]) -> None:
        serde = JsonPlusSerializer(allowed_msgpack_modules=[(kind.__module__, kind.__name__) for kind in state_types])
        super().__init__(sqlite3.connect(path, check_same_thread=False), serde=serde)
        self._path = path
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="checkpoints")

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        """All or nothing. The stock one commits what it has even after a failure."""
        with super().cursor(transaction=False) as cursor, self.conn:
            yield cursor

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._do(lambda: self.get_tuple(config))

    async def alist(self, *args: Any, **kwargs: Any) -> AsyncIterator[CheckpointTuple]:
        for checkpoint in await self._do(lambda: [*self.list(*args, **kwargs)]):
            yield checkpoint

    async def aput(self, *args: Any, **kwargs: Any) -> RunnableConfig:
        return await self._do(lambda: self.put(*args, **kwargs))

    async def aput_writes(self, *args: Any, **kwargs: Any) -> None:
        await self._do(lambda: self.put_writes(*args, **kwargs))

    async def discard(self, run_id: str) -> None:
        """The run is over, so failing to tidy up must not fail it. `keep_only` gets another try at the next start."""
        try:
            await self._do(lambda: self.delete_thread(run_id))
        except StorageError as error:
            log.error("The checkpoints of run %s could not be deleted: %s", run_id, error)

    async def wipe(self) -> None:
        """Every unfinished run will start over, and no byte of its state is left in the file."""
        await self._script("DELETE FROM checkpoints; DELETE FROM writes; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    async def keep_only(self, run_ids: Collection[str]) -> None:
        """Drop what a kill left behind between a reply and its tidying up."""
        threads = await self._do(lambda: self.conn.execute("SELECT DISTINCT thread_id FROM checkpoints").fetchall())
        for (thread,) in threads:
            if thread not in run_ids:
                await self.discard(thread)

    async def prepare(self) -> None:
        await self._do(self.setup)
        # A power cut may cost the last step here, and nothing more: the message itself is safe in the inbox.
        await self._script("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")

    async def aclose(self) -> None:
        await self._do(self.conn.close)
        self._thread.shutdown()

    async def _script(self, script: str) -> None:
        await self._do(lambda: self.conn.executescript(script).close())

    async def _do(self, work: Callable[[], T]) -> T:
        """A full disk is a `StorageError`, so that the run waits instead of failing."""
        try:
            return await unbroken(asyncio.get_running_loop().run_in_executor(self._thread, work))
        except sqlite3.DatabaseError as error:
            raise storage_error(self._path, error) from error


@asynccontextmanager
async def open_checkpoints(path: Path, state_types: Iterable[type]) -> AsyncIterator[Checkpoints]:
    """Only `state_types` are ever rebuilt from the file."""
    async with aclosing(Checkpoints(path, state_types)) as checkpoints:
        await checkpoints.prepare()
        yield checkpoints
