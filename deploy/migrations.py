"""`python -m deploy.migrations validate` checks the migrations; `rehearse` tries them on a copy of the real data."""

import argparse
import asyncio
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

import memory
from core.environment import read_environment
from core.errors import InputError, PennyError
from core.settings import Settings
from memory.database import Database
from memory.file import copy_database, database_path, reading
from memory.indexes import tables
from memory.schema import Row

MIGRATIONS = Path(memory.__file__).with_name("migrations")


def history_faults(folder: Path) -> list[str]:
    """Two branches that each add a migration merge without a conflict, and then do not run."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)  # Alembic only warns of a repeated or missing revision.
        try:
            heads = sorted(ScriptDirectory(folder).get_heads())
        except (UserWarning, CommandError) as fault:
            return [f"{fault}. Give each migration a number of its own, and the one before it as down_revision."]
    return [] if len(heads) == 1 else [f"There are {len(heads)} heads: {', '.join(heads)}. Put one after the other."]


async def migration_faults(path: Path) -> list[str]:
    """Migrates that file, and tells what is then wrong with it."""
    before = _counts(path)
    database = Database(path)
    try:
        await database.migrate()
        faults = await database.run(lambda session: [*_damage(session), *_differences(session)])
    except IntegrityError as error:
        return [f"The rows do not fit a migration: {error.orig}."]
    finally:
        await database.close()
    after = _counts(path)
    lost = {table: count - after.get(table, 0) for table, count in before.items()}
    return faults + [f"{table} lost {count:,} of its rows." for table, count in lost.items() if count > 0]


def _damage(session: Session) -> Iterator[str]:
    yield from (f"Damaged: {told}" for (told,) in tables.sql(session, "PRAGMA integrity_check") if told != "ok")
    orphans = {(table, parent) for table, _, parent, _ in tables.sql(session, "PRAGMA foreign_key_check")}
    yield from (f"{table} refers to rows that {parent} lacks." for table, parent in sorted(orphans))


def _differences(session: Session) -> Iterator[str]:
    options = {
        "include_name": lambda name, kind, _: not (kind == "table" and name.startswith(tables.PREFIX)),
        # SQLAlchemy misreads a foreign key that came with an added column, so SQLite itself is asked about them.
        "include_object": lambda _object, _name, kind, *_: kind != "foreign_key_constraint",
    }
    context = MigrationContext.configure(session.connection(), opts=options)
    yield from (f"The schema differs from the models: {each}" for each in compare_metadata(context, Row.metadata))
    listed = (
        """SELECT name, "from", "table" || '.' || "to", on_delete FROM sqlite_master, pragma_foreign_key_list(name)"""
    )
    declared = {
        (table.name, key.parent.name, key.target_fullname, key.ondelete or "NO ACTION")
        for table in Row.metadata.tables.values()
        for key in table.foreign_keys
    }
    for key in declared ^ set(map(tuple, tables.sql(session, listed))):
        yield f"A foreign key differs from the models: {key}"


def _counts(path: Path) -> dict[str, int]:
    """Of rows, by table. The keyword index is left out, since it can be made again."""
    with reading(path, at_rest=True) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        kept = (name for name in names if not name.startswith(tables.PREFIX))
        return {name: database.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in kept}


def check(real: Path | None) -> list[str]:
    """The faults of the migrations, when they run on a copy of that database, or on an empty one."""
    if real and not real.is_file():
        raise InputError(f"There is no database at {real}. Set PENNY_HOME or DB_PATH to the one that is to be tried.")
    with TemporaryDirectory() as folder:
        (scratch := Path(folder, "copy.db")).touch()
        if real:
            copy_database(real, scratch)
        return history_faults(MIGRATIONS) or asyncio.run(migration_faults(scratch))


def main() -> str | None:
    parser = argparse.ArgumentParser(prog="python -m deploy.migrations")
    parser.add_argument("task", choices=("validate", "rehearse"))
    try:
        real = database_path(Settings.load(read_environment())) if parser.parse_args().task == "rehearse" else None
        if faults := check(real):
            return "\n".join(faults)
    except PennyError as error:
        return str(error)
    print(
        f"A copy of {real} migrates and loses no row." if real else "The migrations form one line, and fit the models."
    )
    return None


if __name__ == "__main__":
    sys.exit(main())
