"""The SQLite file, and the one thread that works on it."""

import asyncio
import contextvars
import json
import re
import sqlite3
import time
from collections.abc import Callable, Collection, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import URL, Connection, UpdateBase, create_engine, event
from sqlalchemy.exc import DBAPIError, IntegrityError
from sqlalchemy.orm import Session

from core.clock import Clock
from core.errors import StorageError
from memory.file import reading, storage_error

if TYPE_CHECKING:
    from alembic.config import Config

P = ParamSpec("P")
T = TypeVar("T")
S = TypeVar("S", bound="Store")

_LULL_SECONDS = 0.03
_LONGEST_REST_SECONDS = 0.5


class NewerError(StorageError):
    """The data is of a release that came after this one."""


@cache
def revisions() -> tuple[str, ...]:
    """The schema versions that this release knows, newest first. Read without Alembic, which is slow to load."""
    scripts = (Path(__file__).parent / "migrations" / "versions").glob("*.py")
    found = (re.search(r'^revision = "(\d+)"', script.read_text(encoding="utf-8"), re.MULTILINE) for script in scripts)
    return tuple(sorted((each[1] for each in found if each), reverse=True))


def schema_of(path: Path) -> str | None:
    """Its version, if it has one. Refuses a newer release's or the original Penny's, and changes no byte of it."""
    with reading(path, at_rest=True) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
            if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'messagelog'").fetchone():
                raise StorageError(
                    f"{path} is the original Penny's database, and is left as it is. Unset DB_PATH, or move the file "
                    "out of the data folder. Then bring it in with `penny import FILE`."
                )
            return None
        return _known(path, connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def awaits_migration(path: Path) -> bool:
    """False for a new database, which has nothing to lose."""
    if not path.is_file() or not path.stat().st_size:
        return False
    if version := schema_of(path):
        return version != revisions()[0]
    with reading(path, at_rest=True) as connection:
        return bool(connection.execute("SELECT 1 FROM sqlite_master").fetchone())


class Database:
    """Work runs off the event loop, one transaction at a time. A cancelled caller never leaves one half done."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="database")
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            hide_parameters=True,
            json_serializer=partial(json.dumps, ensure_ascii=False),
        )
        self._connection: Connection | None = None
        self._watchers: list[Callable[[Collection[str]], None]] = []
        self._written: set[str] = set()
        self._asked = 0
        event.listen(self._engine, "after_execute", self._note)
        event.listen(self._engine, "connect", _configure)
        # The driver would begin no transaction for a schema change, and a killed migration would stay half made.
        event.listen(self._engine, "begin", lambda connection: connection.connection.execute("BEGIN"))

    @contextmanager
    def watched_by(self, watcher: Callable[[Collection[str]], None]) -> Iterator[None]:
        """After each transaction, it is told which tables were written. What a foreign key cascades to is not seen."""
        self._watchers.append(watcher)
        try:
            yield
        finally:
            self._watchers.remove(watcher)

    async def run(self, work: Callable[[Session], T]) -> T:
        self._asked += 1
        return await self._run(work)

    async def run_batch(self, work: Callable[[Session], T]) -> T:
        """One of a long job's many. If it kept someone waiting, the job rests while they go on asking.

        A turn is dozens of short transactions, and each would otherwise queue behind another batch.
        """
        asked, began = self._asked, time.monotonic()
        result = await self._run(work)
        if (ended := time.monotonic()) - began > _LULL_SECONDS:
            while asked != self._asked and time.monotonic() < ended + _LONGEST_REST_SECONDS:
                asked = self._asked
                await asyncio.sleep(_LULL_SECONDS)
        return result

    async def _run(self, work: Callable[[Session], T]) -> T:
        written: set[str] = set()
        in_context = partial(contextvars.copy_context().run, self._transact, work, written)
        running = asyncio.get_running_loop().run_in_executor(self._thread, in_context)
        running.add_done_callback(lambda _: self._tell(written))
        return await asyncio.shield(running)

    async def migrate(self) -> None:
        await self.run(lambda session: self._upgrade(session.connection()))

    async def scour(self) -> None:
        """Rewrite the file and empty its log. Deleting zeroes a row, but not the copies left where pages were split."""
        await asyncio.shield(asyncio.get_running_loop().run_in_executor(self._thread, self._scour))

    async def close(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._close)
        self._thread.shutdown()

    def _close(self) -> None:
        self._let_go()
        self._engine.dispose()

    def _let_go(self) -> None:
        """The connection is held from one transaction to the next, for speed. The pool rolls back what it gets."""
        if connection := self._connection:
            self._connection = None
            connection.close()

    def _scour(self) -> None:
        self._let_go()
        with closing(self._engine.raw_connection()) as connection:
            try:
                connection.execute("VACUUM")
                busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            except sqlite3.Error as error:
                raise storage_error(self.path, error) from error
        if busy:
            raise StorageError(f"Another program is reading {self.path}, so old bytes remain. Close it, and try again.")

    def _note(self, _connection: Connection, statement: object, *_: object) -> None:
        if isinstance(statement, UpdateBase):
            self._written.add(statement.table.description)

    def _tell(self, written: Collection[str]) -> None:
        for watcher in self._watchers if written else ():
            watcher(written)

    def _transact(self, work: Callable[[Session], T], written: set[str]) -> T:
        self._written = written
        try:
            self._connection = self._connection or self._engine.connect()
            with Session(self._connection, expire_on_commit=False) as session, session.begin():
                return work(session)
        except Exception as error:
            self._let_go()
            if isinstance(error, DBAPIError) and not isinstance(error, IntegrityError):
                raise storage_error(self.path, error.orig) from error
            raise

    def _upgrade(self, connection: Connection) -> None:
        begun = connection.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").first()
        version = connection.exec_driver_sql("SELECT max(version_num) FROM alembic_version").scalar() if begun else None
        if _known(self.path, version) != revisions()[0]:
            from alembic import command

            command.upgrade(_alembic(connection), "head")


def _alembic(connection: Connection | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "memory:migrations")
    return config


def _known(path: Path, revision: str | None) -> str | None:
    if revision and revision not in revisions():
        raise NewerError(f"{path} was written by a newer Penny, and is left as it is. Upgrade Penny.")
    return revision


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


class Store:
    """One subject's tables."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self.database = database
        self.clock = clock


def transaction(method: Callable[Concatenate[S, Session, P], T]) -> Callable[Concatenate[S, P], Coroutine[Any, Any, T]]:
    """Turns a store's method that takes a session into a coroutine that does not."""

    @wraps(method)
    async def run(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.database.run(lambda session: method(self, session, *args, **kwargs))

    return run
