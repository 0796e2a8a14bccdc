"""After `/forget`, the text is in no byte that she keeps."""

import asyncio
import json
import threading

import pytest
from sqlalchemy import JSON, String

from memory.forgetting import Needle, Phrases
from memory.forgetting.doomed import LAST_SEEN, SEARCHED
from memory.schema import DomainRow, Row
from tests.daemon import eventually
from tests.household import is_plan, plan

SECRET = "zarquonite"


def holding(home, word=SECRET[:7]):
    """The files with that word in them. A stem is enough, since FTS keeps stems."""
    return [file.name for file in home.rglob("*") if file.is_file() and word.encode() in file.read_bytes().lower()]


@pytest.fixture
async def penny(world):
    await world.start(LLM_EMBEDDING_MODEL="embed", LOG_LEVEL="DEBUG")
    yield world
    await world.stop()


@pytest.mark.slow
async def test_it_goes_from_every_file_with_all_that_was_derived_and_the_rest_stays(penny, home):
    penny.publish("A mineral", f"The mineral {SECRET} glows green. It is mined in Peru.")
    await penny.say("My bicycle is a blue Brompton.")
    penny.model.queue(plan("search", f"{SECRET} mineral"), "It glows green [1].")
    await penny.say(f"What is {SECRET.title()}?")
    await penny.say(f"/remember I collect {SECRET}")
    await penny.say(f"/like {SECRET} rings")
    await penny.say(f"/private I keep my {SECRET} under the stairs")
    site = DomainRow(domain=f"{SECRET}.example", permission="allowed", time=penny.clock.now())
    await penny.memory.database.run(lambda session: session.add(site))
    for _ in range(30):
        await penny.say("hello")
    await penny.api.post("/api/run/history")
    await penny.services.indexes.catch_up()
    (home / "snapshots").mkdir()
    (home / "snapshots" / "left-by-a-notebook.db").write_bytes((home / "penny.db-wal").read_bytes())

    shown = await penny.say(f"/forget {SECRET}")
    assert "under the stairs" in shown and "Page summaries" in shown and holding(home)
    assert "Backups" in await penny.say("/forget yes")

    assert not holding(home)
    assert not holding(home, "glows green"), "the answer, its page and the page's summary were derived from it"
    assert not holding(home, "/forget")
    assert "Brompton" in str((await penny.api.get("/api/recall", params={"q": "my bicycle"})).json())
    await penny.stop()
    assert not holding(home)


async def test_a_reply_that_echoes_a_forgotten_message_goes_with_it(penny):
    await penny.say(f"I owe {SECRET} nine hundred pounds for the boat")
    penny.model.script = lambda body: plan("chat") if is_plan(body) else "Is it the nine hundred for the boat?"
    await penny.say("I feel uneasy")

    await penny.say(f"/forget {SECRET} --yes")

    assert [message["text"] for message in await penny.history()] == ["I feel uneasy"]


async def test_asked_in_plain_words_she_also_forgets_listings_and_imported_replies(penny, home, tmp_path):
    lines = [("user", f"I caught {SECRET} fever"), ("assistant", "Take flumazolin."), ("user", "Thanks, unrelated")]
    past = tmp_path / "past.jsonl"
    past.write_text("\n".join(json.dumps({"time": "2026-01-02", "role": role, "text": text}) for role, text in lines))
    await penny.api.post("/api/import", json={"path": str(past)})
    await penny.start(LLM_API_URL="none")
    await penny.say(f"I met {SECRET.title()}. We stayed at the Ritzleigh hotel.")
    await penny.say("What did I tell you about the hotel?")
    assert "Ritzleigh" in await penny.say("/why")

    await penny.say(f"Please forget what I said about {SECRET}.")
    await penny.say("/forget yes")

    assert not holding(home) + holding(home, "ritzleigh") + holding(home, "flumazolin")
    assert holding(home, "unrelated")


async def test_nothing_is_erased_without_a_fresh_yes(penny):
    await penny.say(f"I collect {SECRET}")

    assert "Tell me what" in await penny.say("/forget yes")
    assert "Tell me what" in await penny.say("/forget the --yes")
    await penny.say(f"/forget {SECRET}")
    penny.clock.advance(minutes=11)
    await penny.say("/forget yes")

    assert len(await penny.history()) == 2


async def test_a_turn_in_flight_does_not_bring_it_back_and_another_is_still_answered(penny, home):
    penny.model.queue(penny.model.endless())
    async with penny.stream(f"I collect {SECRET}") as doomed, penny.stream("hello") as innocent:
        await asyncio.to_thread(eventually, lambda: penny.model.chats)

        await penny.say(f"/forget {SECRET} --yes")

        assert [[event async for event in stream][-1]["text"] for stream in (doomed, innocent)] == [
            "That has been forgotten.",
            "Hello.",
        ]
    assert not holding(home)


async def test_an_extraction_in_flight_does_not_bring_it_back(penny, home):
    await penny.say(f"I really love collecting {SECRET}")
    asked, forgotten = threading.Event(), threading.Event()
    penny.model.script = lambda _: (asked.set(), forgotten.wait(60), f"{SECRET} " * 3)[-1]
    learning = asyncio.create_task(penny.api.post("/api/run/history"))
    assert await asyncio.to_thread(asked.wait, 60)

    await penny.say(f"/forget {SECRET} --yes")
    forgotten.set()

    assert "nothing new to learn" in (await learning).text
    assert "event: done" in (await penny.api.post("/api/run/history")).text
    assert not holding(home)


@pytest.mark.parametrize(
    ("needle", "text", "matches"),
    [
        ("Ann", "I met ann's dog", True),
        ("Ann", "the annual planning", False),
        ("zurich flat", "The flats that we saw in Zürich", True),
        ("zurich flat", "I like Zurich. My tyre is flat.", False),
        ("4471-9920", "code=x4471-9920", True),
        ("東京", "私は東京に住む", True),
        ("Dr Okafor", "My therapist is Dr. Okafor", True),
        ("07700900123", "call 07700 900123", True),
        ("4821", "the code is A4821", True),
        ("Martin", "I am smarting", False),
        ("allergy", "my allergies", True),
        ("everything about dogs", "I have a dog", True),
        ("Will", "I will ask Will", True),
        ("Will", "I will ask", False),
        ("50%_(", "it is 51", False),
    ],
)
def test_what_matches(needle, text, matches):
    assert Needle(needle).is_in(text) is matches


def test_a_remembered_sentence_matches_only_word_for_word():
    texts = ["Yes: i HAVE a dog!", "I have a dogma", "A dog is what I have", "今、私は東京に住む。"]
    assert list(filter(Phrases("I have a dog", "東京に住む", "?").is_in, texts)) == [texts[0], texts[3]]


def test_every_column_that_can_hold_words_is_searched():
    wordless = {"id", "run_id", "channel", "role", "origin", "kind", "valence", "graph", "outcome", "purpose", "model"}
    wordless |= {"zone", "emoji", "parameters.name", "parameters.value", "messages.external_id", "thoughts.seed_kind"}
    wordless |= {
        "schedules.rule",
        "schedules.told",
        "attachments.mime",
        "deliveries.problem",
        "marks.name",
        "marks.value",
    }
    wordless |= {"handles.external_id", "handles.address", "devices.name", "devices.digest"}
    wordless |= {"domains.permission", "runs.steps"}
    wordless |= {"audit.verb", "audit.route", "audit.chooser", "audit.ending", "documents.digest", "watches.target"}
    wordless |= {"usage.role", "usage.model", "usage.provider", "usage.elsewhere"}
    wordless |= {"digest.severity", "digest.awaits", "digest.shown_in"}
    wordless |= {str(column) for table in ("apps", "app_clients") for column in Row.metadata.tables[table].columns}
    wordless |= {"messages.sandbox", "messages.enclosed"}  # Forgetting empties every envelope: see test_sandbox.py.
    searched = {f"{table.__tablename__}.{name}" for table, names in SEARCHED.items() for name in names}
    searched |= {f"watches.{name}" for name in LAST_SEEN}
    columns = [column for table in Row.metadata.tables.values() for column in table.columns]

    worded = {str(c) for c in columns if isinstance(c.type, String | JSON) and not {c.name, str(c)} & wordless}

    assert worded == searched
