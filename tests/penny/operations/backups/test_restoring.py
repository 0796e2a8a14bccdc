import asyncio
import io
import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from core.environment import read_file
from core.errors import InputError
from penny.home import Home
from penny.operations.backups.archive import Entry
from penny.operations.backups.making import back_up
from penny.operations.backups.swap import settle
from tests.penny.operations.backups.homes import cli, everything_in, sql, write
from tests.standins.model import ModelServer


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
