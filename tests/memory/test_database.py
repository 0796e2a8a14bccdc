import sqlite3
from contextlib import closing

import pytest
from alembic.script import ScriptDirectory

from core.errors import StorageError
from memory.database import _alembic, revisions
from memory.stores import open_memory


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


def test_the_revisions_that_are_read_without_alembic_are_its_own():
    assert revisions() == tuple(script.revision for script in ScriptDirectory.from_config(_alembic()).walk_revisions())
