import asyncio
import gzip
import io
import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pyrage
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine
from typer.testing import CliRunner

from core.environment import read_environment, read_file
from core.errors import InputError, PennyError, SettingsError, StorageError
from memory.database import revisions, schema_of
from penny.cli import app
from penny.home import Home
from penny.operations.backups.archive import Entry
from penny.operations.backups.making import back_up
from penny.operations.backups.secrecy import without_keys
from penny.operations.backups.shelf import backups_in
from penny.operations.backups.swap import settle
from penny.snapshot import open_snapshot
from penny.wiring import open_services
from tests.household import _migrated
from tests.standins.model import ModelServer


def cli(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def sql(database, statement, *values):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def everything_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name not in ("lock", "token"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def lived_in(home):
    write(home, {"personas/pirate.md": "Arr.", "workspace/plans/trip.md": "Oban", ".env": "LLM_MODEL=small\n"})
    (home / "penny.db").write_bytes(_migrated())
    sql(home / "penny.db", "INSERT INTO marks VALUES ('era', 'old')")
    return home


def test_a_restore_replaces_only_when_forced_and_keeps_keys_revocations_and_what_it_replaced(lived_in, tmp_path):
    home, database = lived_in, lived_in / "penny.db"
    for name in ("laptop", "stolen"):
        sql(database, "INSERT INTO devices VALUES (NULL, ?1, ?1, '2026-01-01', '2026-01-01')", name)
    cli("backup", "--output", file := tmp_path / "mine.tar.gz")
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(InputError, match="exists already"):
        cli("backup", "--output", file)
    sql(database, "DELETE FROM devices WHERE name = 'stolen'")
    with closing(sqlite3.connect(database)) as unfinished:
        unfinished.executescript("UPDATE marks SET value = 'new'")
        log = Path(f"{database}-wal").read_bytes()
    Path(f"{database}-wal").write_bytes(log)
    later = {"rules/late.yaml": "", "checkpoints.db": "x", "chroma/old": "x", "workspace/id.pem": "key"}
    write(home, later | {"personas/pirate.md": "Yo ho.", ".env": "LLM_MODEL=big\nBRAVE_API_KEY=brave-key\n"})
    before = everything_in(home)

    assert "late.yaml" in cli("restore", file, "--dry-run")
    with pytest.raises(InputError, match="--force"):
        cli("restore", file)
    holder = Home(home)
    assert holder.take()
    with pytest.raises(InputError, match="is running"):
        cli("restore", file, "--force")
    holder.release()
    assert everything_in(home) == before

    cli("restore", file, "--force")
    assert sql(database, "SELECT value FROM marks") == [("old",)]
    assert sql(database, "SELECT name FROM devices") == [("laptop",)]
    assert [name for name in later if (home / name).exists()] == ["workspace/id.pem"]
    assert (home / "personas/pirate.md").read_text() == "Arr."
    assert read_file(home / ".env") == {"LLM_MODEL": "small", "BRAVE_API_KEY": "brave-key"}
    [aside] = (home / "replaced").iterdir()
    assert sql(aside / "penny.db", "SELECT value FROM marks") == [("new",)]
    assert (aside / "personas/pirate.md").read_text() == "Yo ho."


def test_secrets_stay_out_unless_asked_for_and_no_setting_leads_back_to_the_first_home(lived_in, tmp_path, configure):
    elsewhere = (lived_in / "penny.db").rename(tmp_path / "elsewhere.db")
    write(tmp_path, {"app.pem": "hush-pem"})
    settings = (
        f"DB_PATH={elsewhere}\nGITHUB_APP_PRIVATE_KEY_PATH={tmp_path}/app.pem\nLLM_API_KEY=hush-model\nNOTES=hush-notes\n"
        "LLM_CRITIC_API_KEY=hush-critic\nIMAP_PASSWORD=hush\nSEARXNG_URL=http://me:hush@searx.invalid\n"
    )
    files = {
        ".env": settings,
        "token": "hush-token",
        "mcp.yaml": "servers: [{name: a, command: b, args: [--api-key, hush-flag]}]",
        "commands.toml": '[up]\nrun = ["up"]\nenv = {RESTIC_PASSWORD = "hush-restic"}',
        "workspace/.env": "hush",
        "skills/pasted/SKILL.md": "Use hush-model.",
    }
    write(lived_in, files)
    (lived_in / "workspace/link").symlink_to(tmp_path / "app.pem")

    assert "workspace/link" in cli("backup", "-o", "plain")
    cli("backup", "-o", "full", "--with-secrets")
    raw = gzip.decompress(Path("plain").read_bytes())
    assert b"hush" not in raw
    assert b"http://searx.invalid" in raw and b"RESTIC_PASSWORD" in raw

    (tmp_path / "app.pem").unlink()
    configure(PENNY_HOME=(second := tmp_path / "second"))
    assert "DB_PATH" in cli("restore", "full")
    assert configure().db_path is None
    assert configure().github_app_private_key_path.read_text() == "hush-pem"
    assert read_environment()["NOTES"] == "hush-notes"
    assert all((second / name).read_text() == text for name, text in files.items() if name != ".env")
    assert sql(second / "penny.db", "SELECT value FROM marks") == [("old",)]


@pytest.mark.parametrize(
    "text",
    [
        'a: {headers: {Authorization: "Bearer hush-hush"}}',
        "a: {args: [--token=hush-hush]}",
        "a: {args: ['postgres://me:hush-hush@db/x']}",
        "a: {args: [-H, 'X-Api-Key: hush-hush']}",
        "a: {env: {PASSWORD: hush}}",
        'a: {env: {KEY: "hush\\u002dhush"}}',
        "a: b # sk-hush0123456789abcdef",
        "a: [hush",
        "a: {env: {PASSWORD: hush$word1}}",
        "a: b # OLD_KEY: 'hush-hush'",
    ],
)
def test_a_key_written_into_a_declaration_is_blanked_or_the_file_left_out(text):
    assert b"hush" not in (without_keys("mcp.yaml", text.encode(), set()) or b"")


def test_a_declaration_without_keys_stays_as_it_is():
    raw = b'a: {token: HARBOUR_TOKEN, env: {API_KEY: "${NOTES}"}, args: [--key, ~/id]}\r\n'
    assert without_keys("mcp.yaml", raw, set()) == raw


def test_a_restore_sends_no_key_to_another_server_and_keeps_comments(lived_in):
    write(lived_in, {".env": 'LLM_API_URL=http://old.invalid\nLLM_MODEL=old\nLLM_VISION_MODEL="it\'s #1"\n'})
    cli("backup", "-o", "good")
    write(lived_in, {".env": (mine := "# Mine\nLLM_API_URL=http://new.invalid\nLLM_API_KEY=for-the-new\n")})

    cli("restore", "good", "--force")
    assert (lived_in / ".env").read_text() == mine + 'LLM_VISION_MODEL="it\'s #1"\n'


def test_her_files_are_backed_up_from_within_a_denied_folder_and_restored_into_a_closed_one(lived_in, configure):
    write(lived_in, {"workspace/private/diary.md": "Dear diary"})
    configure(BACKUP_FOLDER=lived_in.parent, READ_DENY_PATHS=f"{lived_in.parent},{lived_in}/workspace/private")
    cli("backup", "-o", "good")
    (second := lived_in.with_name("second")).mkdir()
    second.chmod(0o755)
    configure(PENNY_HOME=second)

    cli("restore", "good")
    assert everything_in(second).keys() == {".env", "penny.db", "personas/pirate.md", "workspace/plans/trip.md"}
    assert second.stat().st_mode & 0o777 == 0o700


def test_a_bad_backup_is_refused_before_anything_changes(lived_in, tmp_path):
    cli("backup", "-o", "good")
    good = Path("good").read_bytes()
    with tarfile.open("good") as tar:
        members = {member.name: tar.extractfile(member).read() for member in tar}
    manifest = json.loads(members.pop("manifest.json"))

    def forged(changed=(), listed=True, kind=tarfile.REGTYPE, **stated):
        files, changed = dict(manifest["files"]), dict(changed)
        for name, content in changed.items() if listed else ():
            Path("content").write_bytes(content)
            files[name] = Entry.of(Path("content")).model_dump()
        first = {"manifest.json": json.dumps(manifest | {"files": files} | stated).encode()}
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=1) as tar:
            for name, content in (first | members | changed).items():
                member = tarfile.TarInfo(name)
                member.size, member.linkname = len(content), "/"
                member.type = kind if name in changed else tarfile.REGTYPE
                tar.addfile(member, io.BytesIO(content))
        return packed.getvalue()

    shutil.copy(lived_in / "penny.db", "future.db")
    sql("future.db", "UPDATE alembic_version SET version_num = '9999'")
    database, middle = members["penny.db"], len(good) // 2
    cases = [
        (b"", "damaged"),
        (good[:middle], "cut short"),
        (good[:-4], "cut short"),
        # One flipped bit may only point a copy at other zeros, and so unpack to the very same bytes.
        (good[:middle] + bytes(byte ^ 255 for byte in good[middle:][:200]) + good[middle + 200 :], "cannot be used"),
        (good[:-8] + bytes([good[-8] ^ 1]) + good[-7:], "damaged"),
        (forged({"personas/pirate.md": b"Err."}, listed=False), "hash"),
        (forged({"workspace/extra": b"x"}, listed=False), "no plain file"),
        (forged({"workspace/../../escaped": b"x"}), "not hers"),
        (forged({str(tmp_path / "escaped"): b"x"}), "not hers"),
        (forged({"workspace/link": b""}, kind=tarfile.SYMTYPE), "no plain file"),
        (forged({"workspace/link": b""}, kind=tarfile.LNKTYPE), "no plain file"),
        (forged(files=manifest["files"] | {"rules/gone": {"size": 1, "sha256": ""}}), "missing"),
        (forged(files={"penny.db": {"size": 10**15, "sha256": ""}}), "at most 50 GB"),
        (forged({"penny.db": database[:40960] + bytes(len(database) - 40960)}), "does not open"),
        (forged({"penny.db": Path("future.db").read_bytes()}), "newer Penny"),
        (forged(release="999.0"), "newer Penny"),
        (forged(format=2), "newer Penny"),
    ]
    before = everything_in(tmp_path / "home")
    for content, reason in cases:
        Path("bad").write_bytes(content)
        with pytest.raises(InputError, match=reason):
            cli("restore", "bad", "--force")
    assert everything_in(tmp_path / "home") == before
    assert not (tmp_path / "escaped").exists()


def test_a_backup_is_encrypted_to_its_recipients(lived_in, configure, monkeypatch):
    mine, other = pyrage.x25519.Identity.generate(), pyrage.x25519.Identity.generate()
    write(Path(), {"mine": f"# created today\n{mine}\n", "other": str(other)})
    settings = configure(BACKUP_RECIPIENTS=mine.to_public())
    cli("backup")
    [backup] = backups_in(settings)

    assert b"Oban" in gzip.decompress(pyrage.decrypt(backup.path.read_bytes(), [mine]))
    assert "is sound" in cli("backup", "verify", "--identity", "mine")
    Path("short").write_bytes(backup.path.read_bytes()[:-9])
    for words, reason in [((), "--identity"), (("-i", "other"), "is wrong"), (("short", "-i", "mine"), "damaged")]:
        with pytest.raises(InputError, match=reason):
            cli("backup", "verify", *words)
    monkeypatch.setitem(sys.modules, "pyrage", None)
    with pytest.raises(SettingsError, match=r"pip install .*\[encryption\]"):
        cli("backup")
    assert list(backup.path.parent.iterdir()) == [backup.path]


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


_CUT_SHORT = """
import errno, os, shutil, sys
from penny.cli import main
import penny.operations.backups.restoring

def restore(renames, killed):
    def count(event, _):
        nonlocal renames
        if event == "os.rename" and (renames := renames - 1) == 0:
            if killed:
                os._exit(9)
            raise OSError(errno.ENOSPC, "No space left on device")
    sys.addaudithook(count)
    main()

for killed in (True, False):
    for renames in range(1, 50, 1 if killed else 3):
        os.environ["PENNY_HOME"] = shutil.copytree("home", f"tried/{killed}-{renames}")
        if not os.fork():
            restore(renames, killed)
        if not os.wait()[1]:
            os.rename(os.environ["PENNY_HOME"], f"done-{killed}")
            break
"""


@pytest.mark.slow
def test_a_restore_that_is_killed_or_runs_out_of_room_at_any_step_changes_nothing(lived_in, tmp_path):
    cli("backup", "-o", "good")
    sql(lived_in / "penny.db", "UPDATE marks SET value = 'new'")
    shutil.rmtree(lived_in / "workspace")
    write(lived_in, {"personas/pirate.md": "Yo ho.", ".env": "LLM_MODEL=big\n", "token": "mine"})
    before = everything_in(lived_in)

    done = subprocess.run([sys.executable, "-c", _CUT_SHORT, "restore", "good", "--force"], capture_output=True)

    assert b"No space left" in done.stderr and b"Traceback" not in done.stderr
    assert sql(tmp_path / "done-True/penny.db", "SELECT value FROM marks") == [("old",)]
    tried = list((tmp_path / "tried").iterdir())
    assert len(tried) > 8
    for home in tried:
        if home.name.startswith("True"):
            settle(home)
        left = everything_in(home)
        assert {name: left[name] for name in left if not name.startswith(("snapshots", "replaced"))} == before


@pytest.mark.slow
async def test_a_backup_under_load_restores_into_an_empty_home_with_the_same_rows_and_recall(
    world, home, configure, tmp_path
):
    async def recalled():
        await world.services.indexes.catch_up(None)
        assert world.services.indexes.graph.ready
        asked = ("Where does my sister live?", "my dog", "allergy")
        found = [(await world.api.get("/api/recall", params={"q": query})).json() for query in asked]
        return [[message["text"] for message in each["messages"]] for each in found]

    async def chatter():
        while not backed_up.is_set():
            await world.say("hello")

    backed_up = asyncio.Event()
    with ModelServer() as embedder:
        configure(LLM_EMBEDDING_MODEL="embed-a", LLM_EMBEDDING_API_URL=embedder.url)
        await world.start()
        for text in ("My sister lives in Porto.", "My dog is called Biscuit.", "I have a walnut allergy."):
            await world.say(text)
        settled = len(sql(home / "penny.db", "SELECT id FROM messages"))
        talking = asyncio.gather(chatter(), chatter())
        await world.say("hello")
        await asyncio.to_thread(back_up, world.services.settings, world.clock.now(), "manual", tmp_path / "busy")
        backed_up.set()
        await talking
        before = await recalled()
        await world.stop()

        configure(PENNY_HOME=(second := tmp_path / "second"))
        await asyncio.to_thread(cli, "restore", "busy")
        rows, every = (sql(folder / "penny.db", "SELECT * FROM messages ORDER BY id") for folder in (second, home))
        assert settled < len(rows) and rows == every[: len(rows)]
        assert not sql(second / "penny.db", "PRAGMA foreign_key_check")

        await world.start()
        after = await recalled()
        await world.stop()
    assert "My sister lives in Porto." in after[0]
    assert after == before
