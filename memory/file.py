"""The database as a file: where it lies, and looks at it that need neither her lock nor SQLAlchemy's slow import."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from core.errors import StorageError
from core.settings import Settings

_CURES = {
    "SQLITE_FULL": "Free some disk space.",
    "SQLITE_NOTADB": "Bring it back with `penny restore`, or move it away to start afresh.",
    "SQLITE_CORRUPT": "Bring it back with `penny restore`, or move it away to start afresh.",
    "SQLITE_BUSY": "Close the other program that is using it.",
}


def storage_error(path: Path, cause: BaseException | None) -> StorageError:
    cure = _CURES.get(getattr(cause, "sqlite_errorname", ""), "Check the disk's free space and the file's permissions.")
    return StorageError(f"Cannot use the database {path}: {cause}. {cure}")


def database_path(settings: Settings) -> Path:
    return settings.db_path or settings.penny_home / "penny.db"


@contextmanager
def reading(path: Path, *, at_rest: bool = False) -> Iterator[sqlite3.Connection]:
    """Even a reader leaves side files behind. `at_rest` makes none, and suits a glance or a file that nobody writes."""
    has_log = any(Path(f"{path.resolve()}{end}").exists() for end in ("-wal", "-journal"))
    address = f"{path.absolute().as_uri()}?mode=ro{'&immutable=1' * (at_rest and not has_log)}"
    try:
        with closing(sqlite3.connect(address, uri=True)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise storage_error(path, error) from error


def copy_database(live: Path, to: Path) -> None:
    """In one step, and so in one read transaction: a copy made in several starts over whenever she writes."""
    with reading(live) as source, closing(sqlite3.connect(to)) as copy:
        source.backup(copy)


def damage_in(copy: Path) -> str | None:
    """The first thing that is wrong with a file which nobody is writing."""
    with reading(copy, at_rest=True) as connection:
        [(verdict,)] = connection.execute("PRAGMA integrity_check(1)")
    return None if verdict == "ok" else " ".join(verdict.split())
