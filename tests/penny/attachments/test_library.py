import io
import os
import subprocess
import sys
from contextlib import closing
from shutil import which
from types import SimpleNamespace

import pytest
from PIL import Image

from core.errors import RefusedError
from memory.indexes import tables
from nodes.verbs.ingest.firefox import guarded
from nodes.verbs.ingest.speech import heard
from tests.conftest import missing
from tests.household import is_plan, plan, task_of
from tests.penny.attachments.test_voice import HERE, whisper  # noqa: F401
from tests.standins.chat import File
from tests.standins.documents import open_places, pdf, word
from tools.verbs import Caller

NOTICE = "The notice period is two months."
LEASE = pdf(["Lease of the flat at Quillfeather Road."], ["The deposit is 1,400 pounds. No cats."], [NOTICE])
MANUAL = word("# X200 boiler", "Read this first.", "# Filling", "Keep the pressure at 1.5 bar.")


async def shelve(world, tmp_path):
    for name, content in (("lease.pdf", LEASE), ("manual.docx", MANUAL)):
        (tmp_path / name).write_bytes(content)
        await world.do("ingest", source=str(tmp_path / name), source_type="File", interactive=False)


def titles(reply):
    return [source["title"] for source in reply["sources"]]


async def test_with_no_model_she_quotes_the_page_and_leaves_other_questions_alone(modelless, tmp_path):
    await shelve(modelless, tmp_path)
    reply = await modelless.ask("what is my notice period?")
    assert NOTICE in reply["text"] and titles(reply) == ["lease.pdf, page 3"]
    assert titles(await modelless.ask("and the deposit?")) == ["lease.pdf, page 2"]
    assert titles(await modelless.ask("what pressure does the X200 boiler need?")) == ["manual.docx, Filling"]
    assert "Quillfeather" in await modelless.say("summarise lease.pdf")
    assert titles(await modelless.ask("what does page 3 say?")) == ["lease.pdf, page 3"]
    assert titles(await modelless.ask("what is on page 2 of lease.pdf?")) == ["lease.pdf, page 2"]
    assert "1.5 bar" in await modelless.say("summarise manual.docx")
    assert NOTICE not in await modelless.say("what is my blood pressure?") and not modelless.sent_out

    for asked in ("what pressure does the Z9 boiler need?", "what is a deposit?", "how long is the Jurassic period?"):
        searches = len(modelless.searxng.requests)
        assert not titles(await modelless.ask(asked)) and len(modelless.searxng.requests) > searches

    assert "manual.docx: 2 passages" in await modelless.say("/library")
    assert "Removed “manual.docx”" in await modelless.say("Please remove the manual from your library.")
    assert await modelless.say("What's in your library?") == "- **1.** lease.pdf: 3 passages"
    assert "Removed “lease.pdf”" in await modelless.say("/library remove lease")
    assert not titles(await modelless.ask("what is my notice period?"))


async def test_an_answer_is_checked_stays_out_of_queries_and_gives_way_to_the_web(penny, tmp_path):
    await shelve(penny, tmp_path)
    penny.model.script = lambda body: (
        plan("search", "lighthouse") if is_plan(body) else f"{NOTICE} [1] It costs £90. [1]"
    )
    reply = await penny.ask("what is my notice period?")
    assert "two months [1]" in reply["text"] and "£90. _(unconfirmed)_" in reply["text"]
    assert titles(reply) == ["lease.pdf, page 3"]
    assert NOTICE in await penny.say("/why") and not penny.sent_out

    await penny.ask("How tall is the lighthouse?")
    [planning] = filter(is_plan, penny.model.chats)
    assert penny.searxng.requests and "two months" not in str(planning)

    url = penny.publish("Boilers", fact := "The X200 boiler loses pressure through its valve.")

    def honest(body):
        if is_plan(body):
            return plan("search", "X200 boiler pressure")
        return f"{fact} [1]" if "valve" in task_of(body) else "The sources do not say."

    penny.model.script = honest
    reply = await penny.ask("What is wrong with X200 boiler pressure filling?")
    assert any("1.5 bar" in task_of(body) for body in penny.model.chats)
    assert [source["url"] for source in reply["sources"]] == [url]


async def test_in_a_folder_a_bad_file_costs_only_itself_and_only_changes_are_read_again(world, tmp_path):
    (folder := tmp_path / "papers" / "deep").mkdir(parents=True)
    (tmp_path / "outside.txt").write_text("Not named.")
    (folder / "gate.txt").write_text("The gate code is 4711.")
    (folder / "scan.pdf").write_bytes(pdf([]))
    (folder / "zeros.docx").write_bytes(bytes(3000))
    (folder / ".env").write_text("KEY=1")
    (folder / "loop").symlink_to(folder.parent)
    (folder / "out.txt").symlink_to(tmp_path / "outside.txt")
    os.mkfifo(folder / "pipe")
    Image.new("RGB", (9, 9)).save(picture := io.BytesIO(), "PNG")
    (folder / "door.png").write_bytes(picture.getvalue())
    world.model.script = lambda _: "A green door."
    await world.start(LLM_VISION_MODEL="test-model")

    first = await world.do("ingest", source=str(folder.parent), project="#Home")
    assert {each["name"] for each in first["data"]["left_out"]} == {
        f"deep/{name}" for name in ("scan.pdf", "zeros.docx", ".env", "out.txt", "pipe")
    }
    assert "2 added" in first["text"] and "probably a scan" in first["text"] and "It is damaged" in first["text"]
    (folder / "gate.txt").write_text("The gate code is 9000.")
    assert "1 unchanged, 1 updated" in await world.say(f"add {folder.parent} to your library")
    assert len(world.model.chats) == 1
    for asked, text in (("gate code", "The gate code is 9000."), ("green door", "A green door.")):
        recalled = (await world.api.get("/api/recall", params={"q": asked, "project": "home"})).json()
        assert [each["text"] for each in recalled["passages"]] == [text]

    assert (await world.call("ingest", source=str(folder / ".env"))).status_code == 403
    assert "starts at" in (await world.call("ingest", source="nowhere.txt")).json()["detail"]
    await world.stop()


async def test_a_page_is_cited_by_its_address_and_bookmarks_only_when_asked_for(penny, tmp_path, monkeypatch):
    url = penny.site.article("/ferry", "Ferry times", fact := "The Skerry ferry leaves at noon.")
    assert "Added “Ferry times”" in await penny.say(f"/ingest {url}")
    penny.model.queue(f"{fact} [1]")
    assert (await penny.ask("When does the Skerry ferry leave?"))["sources"][0]["url"] == url

    monkeypatch.setenv("HOME", str(tmp_path))
    assert "no Firefox profile" in await penny.say("/ingest bookmarks")
    with closing(open_places(places := tmp_path / ".mozilla/firefox/a.default/places.sqlite")):
        assert "1 bookmark:" in await penny.say("import my Firefox bookmarks")
        assert "not changed" in (await penny.do("ingest", source=str(places)))["text"]
    assert (await penny.call("ingest", source=str(places.parent))).status_code == 403
    with pytest.raises(RefusedError):
        guarded(SimpleNamespace(services=penny.services, caller=Caller("model")), places)

    penny.model.queue("You bookmarked [Rye sourdough](https://bread.example/rye) [1].")
    reply = await penny.ask("what did I bookmark about sourdough?")
    assert "https://bread.example/rye" in reply["text"] and titles(reply) == ["Bookmarks, Toolbar / Food"]
    assert len(penny.sent_out) == 1
    assert not titles(await penny.ask("how do I bookmark sourdough?"))
    await penny.ask("what is rye sourdough?")
    assert penny.searxng.requests


async def test_a_file_that_was_sent_is_kept_with_its_page_numbers(world, phone):
    await phone.connect(LLM_API_URL="none")
    assert "Added “lease.pdf”" in await phone.send("keep this", File("lease.pdf", "application/pdf", LEASE))
    assert "1.5 bar" in await phone.send("What pressure?", File("manual.docx", "application/zip", MANUAL))
    assert "Added “manual.docx”" in await phone.send("Please add this to your library.")
    world.clock.advance(days=60)
    assert (await phone.send("what is my notice period?")).endswith("[1] lease.pdf, page 3")


async def test_an_upgrade_that_brings_the_library_keeps_the_other_indexes(modelless):
    await modelless.say("My parrot is called Quill.")
    await modelless.services.indexes.catch_up()

    def upgraded(session):
        before = tables.sql(session, "SELECT serial FROM index_entries WHERE kind = 'messages'")
        tables.set_note(session, "witness", 1)
        for name in ("insert", "update", "delete"):
            tables.sql(session, f"DROP TRIGGER index_passages_{name}")
        for name in ("terms", "words"):
            tables.sql(session, f"DROP TABLE index_passages_{name}")
        tables.sql(session, "DELETE FROM index_totals WHERE kind = 'passages'")
        tables.mend(session)
        after = tables.sql(session, "SELECT serial FROM index_entries WHERE kind = 'messages'")
        return bool(before) and after == before and tables.intact(session)

    assert await modelless.memory.database.run(upgraded)


def test_only_plain_requests_are_heard():
    nothing, file = (SimpleNamespace(carriers=carriers, history=[]) for carriers in ([], [1]))
    for text, source in {
        "ingest ~/My Papers/lease.pdf": "~/My Papers/lease.pdf",
        "Ingest the file notes.md, please.": "notes.md",
        "add https://a.example/x to your library": "https://a.example/x",
        "save this to my library: https://a.example/x": "https://a.example/x",
        "import my bookmarks": "bookmarks",
        "import the bookmarks from ~/marks.html": "~/marks.html",
        "read ~/lease.pdf and remember it": "~/lease.pdf",
    }.items():
        assert heard(text, nothing) == {"source": source}
    assert heard("keep this document for later", file) == {"source": "attachment"}
    assert heard("add ~/a.pdf to your library under #home", nothing) == {"source": "~/a.pdf", "project": "home"}
    for text in ("keep this", "import ~/feeds.opml", "index /api/users is slow, why?", "add AC/DC to my library"):
        assert heard(text, nothing) is None
    for text in ("keep this short", "keep it up", "add Dune to my library", "import numpy", "ingest more fibre"):
        assert heard(text, file) is None


@pytest.mark.slow
def test_penny_ingest_transcribes_a_video_from_the_shells_folder(whisper, tmp_path):  # noqa: F811
    if not which("ffmpeg"):
        missing("ffmpeg is not installed")
    picture = ["-f", "lavfi", "-i", "color=s=32x32:r=2", "-i", HERE / "remind.ogg", "-shortest", "-c:v", "mpeg4"]
    subprocess.run(["ffmpeg", "-v", "error", *picture, tmp_path / "talk.mp4"], check=True)

    def penny(*arguments):
        environment = os.environ | {"WHISPER_MODEL": str(whisper), "LLM_API_URL": "none"}
        command = [sys.executable, "-m", "penny", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "Added “talk.mp4”" in penny("ingest", "talk.mp4")
    assert "talk.mp4, at 0:00: " in penny("recall", "move the car")


async def test_a_file_in_her_workspace_is_still_known_after_the_data_folder_moves(world, home, tmp_path):
    (home / "workspace").mkdir(parents=True)
    (home / "workspace" / "gate.txt").write_text("The gate code is 4711.")
    await world.start()
    await world.do("ingest", source="gate.txt")
    await world.stop()
    moved = home.rename(tmp_path / "moved")
    (moved / "workspace" / "gate.txt").write_text("The gate code is 9000.")
    await world.start(PENNY_HOME=moved)
    assert "Updated" in (await world.do("ingest", source="gate.txt"))["text"]
    assert await world.say("/library") == "- **2.** gate.txt: 1 passage"
    await world.stop()


@pytest.mark.slow
async def test_large_files_are_read_apart_and_a_bad_one_still_costs_only_itself(modelless, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "a.docx").write_bytes(bytes(100_000))
    (folder / "lease.pdf").write_bytes(LEASE)
    (folder / "manual.docx").write_bytes(MANUAL)
    said = (await modelless.do("ingest", source=str(folder)))["text"]
    assert "2 added" in said and "a.docx: It is damaged" in said
    assert "lease.pdf: 3 passages" in await modelless.say("/library")
