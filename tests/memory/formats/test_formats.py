"""What any release stored still opens, with all that was in it."""

import lzma
import sqlite3
from contextlib import closing
from datetime import UTC

import pytest
from alembic import command
from alembic.config import Config

from memory.database import Database, revisions
from memory.indexes import tables
from memory.schema import Row
from memory.stores import open_memory
from memory.transfer.importing import import_file
from penny.operations.backups.archive import FORMAT
from penny.operations.backups.checking import checked
from penny.operations.backups.encryption import Keys
from tests.memory.formats import STORED

SAID = "My bicycle is a blue Brompton. Grüße 🚲"


def present_names():
    """An export states no version, so its file goes by the database's."""
    return f"database-{revisions()[0]}.db.xz", f"export-{revisions()[0]}.jsonl", f"backup-{FORMAT}.tar.gz"


def each_stored(kind):
    return pytest.mark.parametrize("file", sorted(STORED.glob(f"{kind}-*")), ids=lambda file: file.name)


def columns_in(database):
    names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    ours = [name for (name,) in names if not name.startswith((tables.PREFIX, "sqlite_", "alembic_"))]
    return {name: database.execute(f"PRAGMA table_info({name})").fetchall() for name in ours}


def rows_in(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        return {name: list(map(dict, database.execute(f"SELECT * FROM {name}"))) for name in columns_in(database)}


def lost(before, after):
    """The rows that are gone, or that have another value in a column which they had."""
    return [
        (name, row)
        for name, rows in before.items()
        for row in rows
        if not any(row.items() <= now.items() for now in after.get(name, ()))
    ]


def fill_empty_tables(path):
    """A made-up row in each, so that no later migration meets an empty table."""
    values = {"INTEGER": 1, "BOOLEAN": 1, "JSON": "[]", "DATETIME": "2026-08-05 10:00:00.000000", "DATE": "2026-08-05"}
    with closing(sqlite3.connect(path)) as database, database:
        for name, columns in columns_in(database).items():
            if not database.execute(f"SELECT 1 FROM {name}").fetchone():
                row = [values.get(kind, "1") if needed else None for _, _, kind, needed, *_ in columns]
                database.execute(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row)


def unpack(file, home):
    home.mkdir()
    (home / "penny.db").write_bytes(lzma.decompress(file.read_bytes()))
    return home / "penny.db"


def test_each_present_format_has_a_stored_file():
    missing = [name for name in present_names() if not (STORED / name).exists()]
    assert not missing, "Store them with `python -m tests.memory.formats`"


@each_stored("database")
async def test_a_database_opens_with_every_row_and_she_remembers(file, home, world):
    before = rows_in(path := unpack(file, home))
    await world.start(LLM_API_URL="none")
    try:
        assert not lost(before, rows_in(path))
        assert "Ada" in await world.say("/profile") and world.services.parameters.run_log_days == 45
        assert SAID in str(await world.history(limit=100))
        assert "Brompton" in await world.say("/private What did I say about my bicycle?")
    finally:
        await world.stop()


@pytest.mark.slow
async def test_each_migration_keeps_every_row_of_the_one_before(home):
    path = unpack(STORED / "database-0001.db.xz", home)
    database = Database(path)

    def upgrade(session, revision):
        config = Config(attributes={"connection": session.connection()})
        config.set_main_option("script_location", "memory:migrations")
        command.upgrade(config, revision)

    try:
        for revision in reversed(revisions()[:-1]):
            fill_empty_tables(path)
            before = rows_in(path)
            await database.run(lambda session, revision=revision: upgrade(session, revision))
            assert not lost(before, rows_in(path)), revision
    finally:
        await database.close()
    assert set(rows_in(path)) == set(Row.metadata.tables)


@each_stored("export")
async def test_an_export_is_imported(file, configure, clock, home):
    async with open_memory(configure(), {}, clock) as memory:
        await import_file(memory, file, zone=UTC)
    rows = rows_in(home / "penny.db")
    held = {"messages": SAID, "facts": "bees", "preferences": "lighthouses", "journal": "honey", "profile": "Ada"}
    held |= {"schedules": "move the car", "passages": "1874", "watches": "Skerry"}
    assert [name for name, words in held.items() if words not in str(rows[name])] == []


@each_stored("backup")
def test_a_backup_passes_its_checks(file, home):
    with checked(file, home, Keys(None, str)) as backup:
        assert SAID in str(rows_in(backup.folder / "penny.db")["messages"])
