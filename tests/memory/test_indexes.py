import asyncio
import shutil
import sqlite3
import threading
from contextlib import AsyncExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import delete, text, update

from core.models import Embedder, Model
from memory.indexes import open_indexes, vectors
from memory.indexes.scale import Scale
from memory.recall import Recall
from memory.schema import MessageRow
from memory.stores import open_memory
from tests.chroma import chroma_server
from tests.standins.model import ModelServer

DOG = "My dog is called Biscuit"
BAKERY = "I start at the bakery on Monday"
LEASE = "We will sign the lease"


class Mind:
    """Memory, indexes and recall, without the rest of Penny."""

    def __init__(self, configure, clock):
        self._configure, self._clock, self._running = configure, clock, AsyncExitStack()
        self._time = clock.now() - timedelta(days=2)

    async def start(self, **values):
        await self.stop()
        settings, enter = self._configure(LLM_API_URL="none", **values), self._running.enter_async_context
        self.memory = await enter(open_memory(settings, {}, self._clock))
        model = Model(settings, self.memory.ledger, self.memory.runs, self._clock)
        self.embedder = Embedder(settings, self.memory.ledger, model)
        self._running.push_async_callback(self.embedder.aclose)
        self.indexes = await enter(open_indexes(settings, self.memory, self.embedder))
        self.recall = Recall(self.memory, self.indexes, self.embedder)

    async def stop(self):
        await self._running.aclose()

    async def add(self, *rows):
        await self.memory.database.run(lambda session: session.add_all(rows))
        return [row.id for row in rows]

    async def hear(self, *texts, apart=timedelta(hours=1), at=None, kind="chat", role="user", speaker=None):
        start = at or self._time + timedelta(hours=1)
        self._time = self._time if at else start + apart * len(texts)
        same = {"channel": "test", "origin": "owner", "kind": kind, "role": role, "speaker": speaker}
        return await self.add(*(MessageRow(text=text, time=start + n * apart, **same) for n, text in enumerate(texts)))

    async def execute(self, statement):
        await self.memory.database.run(lambda session: session.execute(statement))

    async def gather(self, query, **options):
        return await self.recall.gather(query, now=self._clock.now(), **options)

    async def texts(self, query, **options):
        return [message.text for message in (await self.gather(query, **options)).messages]

    async def in_chroma(self):
        """Every message's id that Chroma itself comes up with."""
        await self.indexes.catch_up()
        return set(await self.indexes.graph.chroma.call("nearest", "messages", await self.embedder.embed([DOG]), 50))


@pytest.fixture
async def mind(configure, clock):
    mind = Mind(configure, clock)
    yield mind
    await mind.stop()


@pytest.fixture
def server(configure):
    with ModelServer(models=("embed-a", "embed-b")) as server:
        configure(LLM_EMBEDDING_MODEL="embed-a", LLM_EMBEDDING_API_URL=server.url)
        yield server


def embedded_by(server):
    return [text for request in server.requests if "embeddings" in request.path for text in request.json()["input"]]


def bytes_under(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())


async def test_keywords_follow_the_table_without_being_told(mind, home):
    await mind.start()
    await mind.hear(DOG)
    assert await mind.texts("Biscuit") == [DOG]
    await mind.execute(update(MessageRow).values(text=BAKERY))
    assert (await mind.texts("Biscuit"), await mind.texts("bakery")) == ([], [BAKERY])
    await mind.execute(delete(MessageRow))
    assert await mind.texts("bakery") == []
    assert not (home / "chroma").exists()


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE index_messages_words",
        "DROP TABLE index_messages_words_config",
        "UPDATE index_messages_words_data SET block = x'ffffffffffffffff'",
    ],
)
async def test_a_damaged_keyword_index_costs_no_message_and_no_answer(mind, home, damage, restart):
    await mind.start()
    await mind.hear(DOG)
    await mind.indexes.catch_up()
    with closing(sqlite3.connect(home / "penny.db")) as database, database:
        database.execute(damage)
    if restart:
        await mind.start()

    await mind.hear(BAKERY)
    assert (await mind.texts("Biscuit"), await mind.texts("bakery")) == ([DOG], [BAKERY])


@pytest.mark.slow
async def test_a_lost_keyword_table_costs_no_vector(mind, server):
    await mind.start()
    await mind.hear(BAKERY)
    await mind.indexes.catch_up()
    await mind.execute(text("DROP TABLE index_messages_words"))

    assert await mind.texts("bakery") == [BAKERY]
    assert await mind.indexes.state() == "1 by keyword, 1 by meaning."
    await mind.indexes.catch_up()
    assert embedded_by(server).count(BAKERY) == 1


@pytest.mark.slow
async def test_damaged_chroma_files_are_filled_again_without_embedding_again(mind, server, home):
    (home.parent / ".env").write_bytes(b"CHROMA_SERVER_HTTP_PORT=not a number\n")
    await mind.start()
    ids = set(await mind.hear(DOG, BAKERY))
    assert await mind.in_chroma() == ids
    assert b"Biscuit" not in bytes_under(home / "chroma")

    await mind.stop()
    for file in filter(Path.is_file, (home / "chroma").rglob("*")):
        file.write_bytes(b"\xff" * file.stat().st_size)
    await mind.start()
    assert await mind.texts("What is my dog called?") == [DOG]
    assert await mind.in_chroma() == ids

    await mind.stop()
    shutil.rmtree(home / "chroma")
    await mind.start()
    assert await mind.in_chroma() == ids
    assert embedded_by(server).count(BAKERY) == 1


@pytest.mark.slow
async def test_another_model_of_equal_size_embeds_everything_again(mind, server):
    await mind.start()
    await mind.hear(BAKERY)
    mind.indexes.nudge()
    while "1 by meaning" not in await mind.indexes.state():  # noqa: ASYNC110 - there is no event for it
        await asyncio.sleep(0.02)

    await mind.start(LLM_EMBEDDING_MODEL="embed-b")
    assert await mind.texts("bakery") == [BAKERY]
    await mind.indexes.catch_up()
    assert [request.json()["model"] for request in server.requests if b"Monday" in request.body] == [
        "embed-a",
        "embed-b",
    ]


async def test_keywords_serve_while_the_embedding_server_is_dead(mind, server):
    server.close()
    await mind.start()
    await mind.hear(DOG)

    assert "1 by keyword, 0 by meaning" in await mind.indexes.rebuild()
    assert await mind.texts("Biscuit") == [DOG]


@pytest.mark.slow
async def test_a_purge_leaves_nothing_even_of_a_message_that_is_being_embedded(mind, server, home, chroma_is_served):
    await mind.start()
    kept, _ = await mind.hear(BAKERY, "The xylophone is hidden")
    await mind.indexes.catch_up()
    [kept_vector, vector] = (await mind.embedder.embed([BAKERY, "The xylophone is hidden"])).astype(np.float16)
    assert chroma_is_served or vector.astype(np.float32).tobytes() in bytes_under(home / "chroma")
    arrived, released, respond = threading.Event(), threading.Event(), server.respond
    server.respond = lambda request: (arrived.set(), released.wait(30), respond(request))[-1]
    await mind.hear("Another xylophone")
    mind.indexes.nudge()
    assert await asyncio.to_thread(arrived.wait, 30)

    async with mind.indexes.purging():
        await mind.execute(delete(MessageRow).where(MessageRow.id != kept))
        released.set()

    assert await mind.in_chroma() == {kept}
    total, count = await mind.indexes.read(lambda session: vectors.running_sum(session, "messages"))
    assert count == 1 and (total == kept_vector).all()
    await mind.stop()
    for trace in (b"xylophon", vector.tobytes(), vector.astype(np.float32).tobytes()):
        assert trace not in bytes_under(home)


@pytest.mark.slow
async def test_a_chroma_server_is_used_recorded_and_may_die(mind, server, tmp_path, clock):
    with chroma_server(tmp_path / "served") as (chroma, url):
        await mind.start(CHROMA_URL=url)
        dog, bakery = await mind.hear(DOG, BAKERY)

        async def served():
            while not mind.indexes.graph.ready and chroma.poll() is None:
                await mind.indexes.catch_up()
            return await mind.in_chroma()

        assert await served() == {dog, bakery}
        async with mind.indexes.purging():
            await mind.execute(delete(MessageRow).filter_by(id=bakery))
        assert await served() == {dog}
    assert chroma.poll() is not None

    assert await mind.texts("What is my dog called?") == [DOG]
    sent = await mind.memory.ledger.recipients(clock.now() - timedelta(days=1))
    assert (url.removeprefix("http://"), "index") in [(one.host, one.purpose) for one in sent]


async def test_private_words_are_not_embedded_by_a_model_that_runs_elsewhere(mind, configure):
    with ModelServer("ollama", models=("embed-cloud",)) as relay:
        await mind.start(LLM_EMBEDDING_MODEL="embed-cloud", LLM_EMBEDDING_API_URL=relay.url)
        await mind.hear("My diagnosis came", kind="private")
        await mind.hear(DOG)
        await mind.indexes.catch_up()

        assert await mind.texts("my diagnosis", private=True) == ["My diagnosis came"]
        assert DOG in embedded_by(relay) and "diagnosis" not in " ".join(embedded_by(relay))


def test_an_embedder_whose_cosines_are_all_high_is_read_on_the_same_scale():
    chance = np.random.default_rng(0)
    topics = np.tile(chance.normal(size=(10, 300)), (2, 1)) + chance.normal(size=(20, 300))
    plain = topics / np.linalg.norm(topics, axis=1, keepdims=True)
    crowded = np.hstack([plain * 0.5, np.full((20, 1), 0.75**0.5)])

    readings = [Scale.measured("model", probes).closeness(probes @ probes[0]) for probes in (plain, crowded)]
    assert (crowded @ crowded[0]).min() > 0.7
    assert readings[0] == pytest.approx(readings[1])


async def test_a_question_in_the_midst_of_an_import_finds_the_newest_and_does_not_wait_for_the_rest(mind):
    await mind.start()
    async with mind.indexes.purging():  # Which holds the background work still.
        await mind.hear(*["ok"] * 1300, DOG, at=datetime(2020, 1, 1, tzinfo=UTC))
        assert DOG in await mind.texts("what is my dog called?")
        assert (await mind.indexes.read(vectors.totals))[0] < 1000
