"""Restoring into a scratch folder, which is all of `verify` and the first half of `restore`."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from core.clock import Clock
from core.environment import read_file
from core.errors import InputError, PennyError
from core.settings import Settings
from memory.database import NewerError, revisions, schema_of
from memory.file import damage_in
from memory.indexes import tables
from memory.schema import MessageRow, Row
from memory.stores import open_memory
from penny.operations.backups.archive import DATABASE, SETTINGS, Manifest, newer, unpack, unsound
from penny.operations.backups.disk import explained, scratch_for
from penny.operations.backups.encryption import Keys, decrypted


@dataclass(frozen=True)
class Checked:
    folder: Path
    """The backup's files, with the database brought up to this release."""
    manifest: Manifest
    messages: int


@contextmanager
def checked(path: Path, home: Path, keys: Keys) -> Iterator[Checked]:
    with explained("Nothing was changed"), scratch_for(home) as scratch:
        if not path.is_file():
            raise InputError(f"There is no file at {path}. `penny backup list` shows the backups.")
        (folder := scratch / "files").mkdir()
        manifest = unpack(decrypted(path, scratch, keys), folder, path)
        if manifest.schema_version not in (None, *revisions()):
            raise newer(path)
        try:
            read_file(folder / SETTINGS)
            if schema_of(folder / DATABASE) != manifest.schema_version:
                raise InputError("it is not of the version that the manifest names")
            if damage := damage_in(folder / DATABASE):
                raise InputError(damage)
            messages = asyncio.run(_open(folder))
        except NewerError:
            raise newer(path) from None
        except (PennyError, SQLAlchemyError) as error:
            why = getattr(error.__cause__, "orig", error.__cause__) or error
            raise unsound(path, f"its data does not open ({why})") from error
        yield Checked(folder, manifest, messages)


async def _open(folder: Path) -> int:
    async with open_memory(Settings.load({"PENNY_HOME": str(folder)}), {}, Clock()) as memory:
        return await memory.database.run(_try_out)


def _try_out(session: Session) -> int:
    for table in Row.metadata.tables.values():
        session.execute(select(table).limit(1)).all()
    # Without its stamp, the database disowns whatever Chroma holds, in a folder or on a server, and fills it again.
    if tables.sql(session, "SELECT 1 FROM sqlite_master WHERE name = 'index_notes'"):
        tables.set_note(session, "stamp", None)
    return session.scalar(select(func.count()).select_from(MessageRow)) or 0
