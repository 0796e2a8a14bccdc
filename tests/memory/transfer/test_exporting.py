import asyncio
import json
from datetime import UTC, datetime

import pytest
from sqlalchemy import delete

from core.errors import InputError, StorageError
from core.messages import Answer, Source
from memory import schema
from memory.inbox import Result
from memory.profile import Profile
from memory.schema.journal import JournalRow
from memory.schema.library import DocumentRow, PassageRow
from memory.schema.notes import NoteRow, QuestionRow
from memory.schema.watches import WatchRow
from memory.transfer import export

THEN = datetime(2026, 3, 1, 10, 0, 0, 123456, tzinfo=UTC)
SOURCE = Source(n=1, url="https://a.example/", title="A", quotes=["It is tall."], date=THEN.date())
OLD = {"id": "D1:3", "time": "2023-05-08T13:56:00+00:00", "role": "user", "text": "Olá\u2028all", "speaker": "Zoë"}
ABOUT_THE_MACHINE = {"inbox", "outbox", "runs", "model_calls", "pages", "ledger", "usage"}
ABOUT_THE_MACHINE |= {"mute", "rechecks", "sandboxed", "notices", "seedings", "devices", "images"}
ABOUT_THE_MACHINE |= {"apps", "app_clients"}
ABOUT_THE_MACHINE |= {"handles", "deliveries", "marks", "attachments", "audit", "digest"}
SOON = datetime(2026, 9, 1, 8, 0, tzinfo=UTC)
TABLES = [m.class_ for m in schema.Row.registry.mappers if m.class_.__tablename__ not in ABOUT_THE_MACHINE]


async def turn(home, text, kind="chat", key=None):
    await home.memory.inbox.receive("api", key, text, kind)
    waiting = (await home.memory.inbox.waiting())[-1]
    await home.memory.inbox.answer(waiting, Result(Answer(text="Noted.", sources=[SOURCE]), "answered", kind))


@pytest.fixture
async def lived_in(here):
    """A row in every table that an export covers."""
    await here.bring([OLD])
    await turn(here, "My NAS is a Synology", key="same")
    await turn(here, "No, a QNAP: ftp://me:word@nas", "private")
    await turn(here, "/like tea", "command")
    await here.memory.inbox.receive("api", None, "Still waiting", "chat")
    await here.memory.profile.save(Profile("Ada", "Leeds", "Europe/London"))
    await here.memory.parameters.set("CHAT_MAX_QUERIES", "5")
    await here.memory.domains.set("bank.example", "blocked")
    fact = {"kind": "fact", "origin": "penny", "subject": "NAS", "time": THEN, "project": "home"}
    quoting = {"channel": "api", "role": "user", "origin": "owner", "kind": "chat", "time": THEN}
    seeded = {"seed_kind": "question", "seed": "NAS", "reflection": "Hm", "withdrawn": "old", "run_id": "r"}
    due = {"zone": "Europe/London", "next_run": SOON}
    day = {"day": THEN.date(), "time": THEN, "origin": "owner", "wins": ["Ran"], "blockers": [], "mood_score": 4}
    day |= {"mood_text": "calm", "energy_text": "", "remember_tomorrow": "Bins", "project": "home"}
    lease = {"origin": "document", "kind": "document", "title": "lease.pdf", "digest": "d1", "time": THEN}
    watch = {"target": "page", "scope": "https://a.example/", "origin": "owner", "time": THEN, "title": "A"}
    watch |= {"summary": "£20", "checks": 3, "checked": THEN, "failures": 1, "error": "503", "failure_told": False}
    await here.add(
        schema.MessageRow(text="About that", quoted_id=3, digested=True, **quoting),
        schema.ReactionRow(message_id=3, emoji="👍", time=THEN, digested=True),
        schema.CitationRow(reply_id=5, message_id=2),
        schema.FactRow(id=2, text="A QNAP", quote="a QNAP", reason="cheaper", message_id=4, **fact),
        schema.FactRow(id=1, text="A Synology", quote="a Synology", message_id=2, ended=THEN, superseded_by=2, **fact),
        schema.PreferenceRow(origin="owner", topic="tea", valence="like", mentions=2, time=THEN),
        schema.MentionRow(preference_id=1, message_id=6),
        schema.KnowledgeRow(origin="web", url="https://a.example/", title="A", summary="Tall", time=THEN),
        schema.ReadingRow(knowledge_id=1, message_id=2),
        schema.ThoughtRow(origin="penny", title="Tea", text="Oolong", preference_id=1, time=THEN, shared=THEN),
        schema.MessageRow(**quoting | {"role": "assistant", "origin": "penny", "kind": "unprompted", "text": "Mate!"}),
        schema.ThoughtRow(origin="penny", title="Mate", text="Bitter", time=THEN, message_id=2, shared_in=10, **seeded),
        schema.ScheduleRow(kind="task", task="News", rule="0 9 1 * *", number=1, message_id=2, **due),
        schema.ScheduleRow(kind="reminder", task="Rent", number=2, **due),
        JournalRow(note="A good day", run_id="j", message_id=4, energy_score=2, weekly_review_flag=True, **day),
        JournalRow(note="", weekly_review_flag=False, **day),
        JournalRow(note="Later", weekly_review_flag=False, **day),
        DocumentRow(source="/papers/lease.pdf", project="home", message_id=2, **lease),
        PassageRow(document_id=1, place="page 1", text="The rent is £900."),
        PassageRow(document_id=1, place="", text="No pets."),
        NoteRow(origin="agent", author="Hermes", text="Port 5544", tags=["db"], confidence=0.9, time=THEN),
        QuestionRow(note_id=1, text="Which port?"),
        QuestionRow(note_id=1, text="Where does it listen?"),
        WatchRow(number=7, look_for="price", seconds=600, message_id=2, state={"lines": [["p", "£20"]]}, **watch),
        WatchRow(number=2, look_for="", retry=SOON, **watch),
    )
    return here


async def everything(home):
    return {
        table.__tablename__: [
            {column: getattr(row, column) for column in table.__table__.c.keys()}  # noqa: SIM118
            for row in await home.rows(table)
        ]
        for table in TABLES
    }


@pytest.fixture
async def exported(lived_in, tmp_path):
    await export(lived_in.memory, tmp_path / "all.jsonl")
    return tmp_path / "all.jsonl"


async def test_an_empty_home_gets_every_column_back_and_answers_nothing(lived_in, exported, new_home):
    there = await new_home("there")
    imported = await there.bring(exported)

    kept = await everything(lived_in)
    assert all(kept.values()), "a table that is new needs a place in the export"
    assert await everything(there) == kept
    assert (imported.problems, await there.memory.inbox.waiting(), await there.rows(schema.OutboxRow)) == ([], [], [])


async def test_an_old_export_sets_off_nothing(exported, new_home, clock):
    there = await new_home("there")
    clock.advance(days=40)
    imported = await there.bring(exported)

    [news] = await there.rows(schema.ScheduleRow)
    assert news.next_run == SOON.replace(month=10)
    assert "whose time has passed (1)" in imported.report


async def test_the_home_that_it_came_from_gains_nothing(lived_in, exported, configure):
    before = await everything(lived_in)
    imported = await lived_in.bring(exported, redact=configure().redact)

    assert imported.added == 0
    assert await everything(lived_in) == before


async def test_links_hold_in_a_home_that_has_used_the_same_ids(exported, new_home):
    there = await new_home("there")
    await turn(there, "Something else", key="same")
    await there.bring(exported)

    assert (await there.bring(exported)).added == 0
    assert (await there.bring([OLD])).added == 0
    texts = {row.id: row.text for row in await there.rows()}
    assert len(texts) == 12
    assert [fact.quote in texts[fact.message_id] for fact in await there.rows(schema.FactRow)] == [True, True]
    assert [texts[row.message_id] for row in await there.rows(schema.MentionRow)] == ["/like tea"]
    assert [texts[row.message_id] for row in await there.rows(DocumentRow)] == ["My NAS is a Synology"]


async def test_a_fact_does_not_outlive_a_message_that_was_cut_from_the_file(exported, new_home):
    there = await new_home("there")
    lines = [json.loads(line) for line in exported.read_text().splitlines()]
    imported = await there.bring([line for line in lines if line.get("text") != "My NAS is a Synology"])

    assert [fact.text for fact in await there.rows(schema.FactRow)] == ["A QNAP"]
    assert "facts whose message is missing (1)" in imported.report


async def test_forgetting_during_an_import_breaks_no_link(exported, new_home):
    there = await new_home("there")
    lines = [json.loads(line) for line in exported.read_text().splitlines()]
    filler = [OLD | {"id": number} for number in range(600)]
    messages, rest = ([line for line in lines if (line["penny"] == "message") == wanted] for wanted in (True, False))
    forgetting = []

    def forget(_):
        erase = delete(schema.MessageRow).filter_by(kind="private")
        forgetting.append(asyncio.ensure_future(there.memory.database.run(lambda session: session.execute(erase))))

    await there.bring(messages + filler + rest, progress=forget)
    await asyncio.gather(*forgetting)

    assert [fact.text for fact in await there.rows(schema.FactRow)] == ["A Synology"]


async def test_the_file_is_readable_and_only_by_the_owner(exported):
    lines = [json.loads(line) for line in exported.read_text().splitlines()]
    messages = [line for line in lines if line["penny"] == "message"]

    assert messages[0].items() >= OLD.items()
    assert all(list(message)[:4] == ["id", "time", "role", "text"] for message in messages)
    assert "Olá" in exported.read_text()
    assert exported.stat().st_mode & 0o777 == 0o600


async def test_many_pages_of_rows_are_all_written(here, tmp_path):
    await here.bring([OLD | {"id": number} for number in range(450)])

    assert (await export(here.memory, tmp_path / "all.jsonl")).startswith("Exported 450 messages to ")
    assert (await here.bring(tmp_path / "all.jsonl")).already_there == 450


async def test_no_file_is_overwritten_and_no_half_file_is_left(lived_in, tmp_path):
    (tmp_path / "out").mkdir()
    path = tmp_path / "out" / "all.jsonl"
    exporting = asyncio.create_task(export(lived_in.memory, path, progress=lambda _: exporting.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await exporting
    assert list(path.parent.iterdir()) == []

    for meanwhile in (lambda _: path.write_text("mine"), None):
        with pytest.raises(InputError, match="exists already"):
            await export(lived_in.memory, path, progress=meanwhile)
        assert [file.read_text() for file in path.parent.iterdir()] == ["mine"]
    with pytest.raises(StorageError, match="a folder that exists"):
        await export(lived_in.memory, tmp_path / "nowhere" / "all.jsonl")
