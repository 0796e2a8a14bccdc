import asyncio
import gzip

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from core.environment import read_environment
from core.errors import PennyError, StorageError
from memory.database import revisions, schema_of
from penny.operations.backups.making import back_up
from penny.operations.backups.shelf import backups_in
from penny.snapshot import open_snapshot
from penny.wiring import open_services
from tests.penny.operations.backups.homes import cli, everything_in, sql, write


def test_pruning_spares_strangers_other_kinds_and_the_last_good_one(lived_in, configure, clock):
    settings, shelf = configure(BACKUP_KEEP=1), lived_in / "backups"
    spared = ["notes.txt", "penny-mine.tar.gz", "penny-20200101T000000Z-migration.tar.gz"]
    write(shelf, dict.fromkeys([*spared, "penny-20990101T000000Z-nightly.tar.gz"], ""))
    good, _ = back_up(settings, clock.now(), "nightly")
    with (lived_in / "penny.db").open("r+b") as file:
        file.seek(40960)
        file.write(bytes(40960))

    with pytest.raises(StorageError):
        back_up(settings, clock.now(), "nightly")
    assert {path.name for path in shelf.iterdir()} == {*spared, good.name}
    assert good.name in cli("backup", "list")


def test_pruning_spares_the_last_backup_from_before_a_loss(lived_in, configure, clock):
    settings, shelf = configure(BACKUP_KEEP=1), lived_in / "backups"
    full = [f"penny-2020010{day}T000000Z-nightly.tar.gz" for day in (1, 2)]
    write(shelf, dict.fromkeys(full, "x" * 1_000_000))

    fresh, _ = back_up(settings, clock.now(), "nightly")

    assert {path.name for path in shelf.iterdir()} == {full[1], fresh.name}


async def test_a_migration_waits_for_its_backup_and_newer_data_is_left_untouched(home, configure, clock):
    home.mkdir()
    engine = create_engine(f"sqlite:///{(database := home / 'penny.db')}")
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "memory:migrations")
        command.upgrade(config, old := revisions()[1])
    engine.dispose()

    async def start():
        async with open_services(read_environment(), clock):
            pass

    write(home, {"backups": "a file in the way"})
    async with open_snapshot(read_environment(), clock):
        pass
    with pytest.raises(StorageError, match="waits until it is backed up"):
        await start()
    assert schema_of(database) == old

    (home / "backups").unlink()
    await start()
    [backup] = backups_in(configure())
    assert (backup.kind, schema_of(database)) == ("migration", revisions()[0])
    assert f'"schema_version": "{old}"'.encode() in gzip.decompress(backup.path.read_bytes())
    assert "is sound" in await asyncio.to_thread(cli, "backup", "verify")

    sql(database, "UPDATE alembic_version SET version_num = '9999'")
    sql(database, "PRAGMA journal_mode = DELETE")
    before = everything_in(home)
    with pytest.raises(PennyError, match="newer Penny"):
        await start()
    assert everything_in(home) == before


@pytest.mark.slow
async def test_the_nightly_backup_is_made_up_for_and_a_failure_is_told_once_by_day(world, home, configure):
    await world.start(BACKUP_TIME="02:30", TZ="Asia/Tokyo")  # It is 19:00 there.
    write(home, {"backups": "a file in the way"})
    await world.wait(hours=8)
    assert not await world.unprompted()
    for _ in range(3):
        await world.wait(hours=6)
    [told] = await world.unprompted()
    assert "backup failed" in told["text"]

    (home / "backups").unlink()
    for hours, count in [(1, 1), (4, 1), (1, 2)]:  # 22:00, 02:00 and 03:00.
        await world.wait(hours=hours)
        assert len(backups_in(configure())) == count
    await world.stop()
