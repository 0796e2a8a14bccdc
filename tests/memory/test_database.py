import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from core.errors import StorageError
from memory.indexes import tables
from memory.schema import Row
from memory.stores import open_memory


async def test_the_migrations_make_exactly_the_declared_schema(configure, clock):
    options = {
        "include_name": lambda name, kind, _: not (kind == "table" and name.startswith(tables.PREFIX)),
        # SQLAlchemy misreads a foreign key that came with an added column, so SQLite itself is asked about them.
        "include_object": lambda _object, _name, kind, *_: kind != "foreign_key_constraint",
    }
    listed = (
        """SELECT name, "from", "table" || '.' || "to", on_delete FROM sqlite_master, pragma_foreign_key_list(name)"""
    )
    async with open_memory(configure(), {}, clock) as memory:
        await memory.database.run(tables.make_anew)
        differences = await memory.database.run(
            lambda session: compare_metadata(
                MigrationContext.configure(session.connection(), opts=options), Row.metadata
            )
        )
        foreign_keys = await memory.database.run(lambda session: tables.sql(session, listed))
    assert not differences
    assert set(map(tuple, foreign_keys)) == {
        (table.name, key.parent.name, key.target_fullname, key.ondelete or "NO ACTION")
        for table in Row.metadata.tables.values()
        for key in table.foreign_keys
    }


async def test_data_from_a_newer_release_is_refused(configure, clock, home):
    async with open_memory(configure(), {}, clock):
        pass
    with closing(sqlite3.connect(home / "penny.db")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(StorageError, match="newer Penny"):
        async with open_memory(configure(), {}, clock):
            pass


async def test_a_file_that_is_no_database_is_left_alone(configure, clock, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("My notes. " * 100)

    with pytest.raises(StorageError, match="not a database"):
        async with open_memory(configure(DB_PATH=notes), {}, clock):
            pass
    assert notes.read_text() == "My notes. " * 100
