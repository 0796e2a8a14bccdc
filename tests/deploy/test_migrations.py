import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from core.errors import InputError, StorageError
from deploy import migrations
from memory.indexes import tables
from memory.stores import open_memory


async def test_the_migrations_make_exactly_the_declared_schema(configure, clock):
    async with open_memory(configure(), {}, clock) as memory:
        await memory.database.run(tables.make_anew)

    assert await migrations.migration_faults(memory.database.path) == []


@pytest.mark.parametrize(("revision", "told"), [("0002", "more than once"), ("9999", "2 heads")])
def test_migrations_from_two_branches_are_caught(tmp_path, revision, told):
    folder = shutil.copytree(migrations.MIGRATIONS, tmp_path / "migrations")
    (folder / "versions/theirs.py").write_text(f"revision = {revision!r}\ndown_revision = '0001'\n")

    [fault] = migrations.history_faults(folder)

    assert told in fault


def test_a_rehearsal_migrates_a_copy_and_tells_what_is_wrong_with_it(tmp_path):
    engine = create_engine(f"sqlite:///{(real := tmp_path / 'old #1.db')}")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "memory:migrations")
        command.upgrade(config, "0001")
    engine.dispose()
    untouched = real.read_bytes()

    assert migrations.check(real) == [] and real.read_bytes() == untouched

    with closing(sqlite3.connect(real)) as database:
        database.executescript("""
            CREATE TABLE stray (message REFERENCES messages (id));
            INSERT INTO stray VALUES (7), (8), (9);
            CREATE TRIGGER careless AFTER UPDATE ON alembic_version BEGIN DELETE FROM stray WHERE message > 7; END
        """)
    faults = "\n".join(migrations.check(real))
    assert "stray refers to rows that messages lacks" in faults and "schema differs" in faults
    assert "stray lost 2 of its rows" in faults

    real.write_text("My notes. " * 100)
    with pytest.raises(StorageError, match="not a database"):
        migrations.check(real)
    with pytest.raises(InputError, match="no database"):
        migrations.check(tmp_path / "absent.db")
