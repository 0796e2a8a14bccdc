"""How long a recall takes among 10,000 and 100,000 messages, and how much memory indexing them takes.

The messages are shuffled halves of LoCoMo's turns, so words are as common as in real talk. Their vectors are synthetic;
those of the queries are the real embedder's.
"""

import asyncio
import random
import sqlite3
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import psutil
from sqlalchemy import insert
from sqlalchemy.orm import Session

from benchmarks.recall import BUDGET, conversations
from benchmarks.report import Figure
from core.clock import Clock
from core.models import Embedder, Model
from core.settings import Settings
from core.text import terms
from memory.indexes import Indexes, open_indexes
from memory.indexes.vectors import Vectors
from memory.recall import Recall
from memory.recall.candidates import PROPOSED
from memory.schema import MessageRow
from memory.stores import Memory, open_memory
from tests.isolation import quiet_environment

T = TypeVar("T")

SIZES = (10_000, 100_000)
QUESTIONS = 100
_MARK = "\u2063"
_START = datetime(2021, 1, 1, tzinfo=UTC)


class _Synthetic(Embedder):
    """Gives each marked text a vector near one of `centres`, which saves an hour of embedding."""

    centres: Vectors
    _random = np.random.default_rng(0)

    async def embed(self, texts: Sequence[str]) -> Vectors | None:
        if _MARK not in texts[0]:
            return await super().embed(texts)
        near = self._random.choice(self.centres, (len(texts), 2)).sum(axis=1)
        near += self._random.normal(0, 0.03, near.shape)
        return np.asarray(near / np.linalg.norm(near, axis=1, keepdims=True), dtype=np.float32)


async def measure(data: Path) -> list[Figure]:
    with TemporaryDirectory() as folder:
        return await measure_in(Path(folder), data)


async def measure_in(home: Path, data: Path) -> list[Figure]:
    asked = [question for talk in conversations(data) for question, _ in talk.questions]
    questions, figures = random.Random(0).sample(asked, QUESTIONS), []
    peaks: list[float] = []
    async with _opened(home, data) as (memory, indexes, embedder):
        for size in SIZES:
            await _add_up_to(size, memory, data)
            ours, chromas = await _peak_memory(indexes)
            figures += await _timings(size, questions, memory, indexes, embedder)
            limit = 1.1 * peaks[0] if peaks else None
            figures.append(Figure(f"{size:,}: Penny's peak memory while indexing, MB", ours, at_most=limit))
            figures.append(Figure(f"{size:,}: Chroma's, MB", chromas))
            peaks.append(ours)
    return figures


async def fill(home: Path, data: Path, size: int) -> None:
    """Leave that many messages in a data folder, all indexed."""
    async with _opened(home, data) as (memory, indexes, _):
        await _add_up_to(size, memory, data)
        await indexes.catch_up()


@asynccontextmanager
async def _opened(home: Path, data: Path) -> AsyncIterator[tuple[Memory, Indexes, Embedder]]:
    environment, clock = quiet_environment(home) | {"LLM_API_URL": "none"}, Clock()
    del environment["EMBEDDING_ONNX_MODEL"]
    settings = Settings.load(environment)
    async with open_memory(settings, environment, clock) as memory:
        embedder = _Synthetic(settings, memory.ledger, Model(settings, memory.ledger, memory.runs, clock))
        await embedder.wait_until_loaded()
        if (centres := await embedder.embed([turn["text"] for turn in _turns(data)[::10]])) is None:
            raise SystemExit(embedder.problem)
        embedder.centres = centres
        async with open_indexes(settings, memory, embedder) as indexes:
            yield memory, indexes, embedder


def _turns(data: Path) -> list[dict[str, str]]:
    return [turn for talk in conversations(data) for turn in talk.turns]


async def _add_up_to(size: int, memory: Memory, data: Path) -> None:
    turns = _turns(data)
    for first in range(await memory.messages.count(), size, 1000):
        await memory.database.run(partial(_add_thousand, turns=turns, first=first))


def _add_thousand(session: Session, turns: list[dict[str, str]], first: int) -> None:
    chance, rows = random.Random(first), []
    for number in range(first, first + 1000):
        one, other = chance.sample(turns, 2)
        head, tail = one["text"].split(), other["text"].split()
        text = " ".join([*head[: len(head) // 2], *tail[len(tail) // 2 :], _MARK])
        said = _START + timedelta(hours=6 * (number // 20), seconds=30 * (number % 20))
        rows.append({"text": text, "time": said, "speaker": one["speaker"]})
    # On the channel that `turn_speed` writes to, so that a query which reads all of a channel's history would show.
    session.execute(insert(MessageRow).values(channel="api", role="user", origin="owner", kind="imported"), rows)


async def _peak_memory(indexes: Indexes) -> tuple[float, float]:
    process, ours, chromas = psutil.Process(), 0, 0
    indexing = asyncio.create_task(indexes.catch_up())
    while not indexing.done():
        await asyncio.wait([indexing], timeout=0.5)
        ours = max(ours, process.memory_info().rss)
        chromas = max(chromas, sum(child.memory_info().rss for child in process.children()))
    return ours / 1e6, chromas / 1e6


async def _timings(
    size: int, questions: list[str], memory: Memory, indexes: Indexes, embedder: Embedder
) -> list[Figure]:
    recall, times = Recall(memory, indexes, embedder), defaultdict[str, list[float]](list)

    async def timed(name: str, work: Awaitable[T]) -> T:
        start = time.perf_counter()
        result = await work
        times[name].append(1000 * (time.perf_counter() - start))
        return result

    with closing(sqlite3.connect(memory.database.path)) as database:

        async def bare_keywords(question: str) -> None:
            match = " OR ".join(f'"{term}"' for term in terms(question))
            statement = "SELECT rowid FROM index_messages_words(?) ORDER BY rank LIMIT ?"
            database.execute(statement, (match, PROPOSED)).fetchall()

        for question in questions:
            await timed("recall", recall.gather(question, now=datetime.now(UTC), budget=BUDGET))
            vector = await timed("embedding", embedder.embed([question]))
            await timed("Chroma", indexes.graph.chroma.call("nearest", "messages", vector, PROPOSED))
            await timed("FTS5", bare_keywords(question))
    first, slow = times["recall"][0], quantiles(times["recall"], n=20)[-1]
    ours, *parts = (median(spent) for spent in times.values())
    print(f"  {size:,}: " + ", ".join(f"{name} {median(spent):.1f} ms" for name, spent in times.items()))
    return [
        Figure(f"{size:,}: median recall, ms (baseline: its three bare parts)", ours, sum(parts)),
        Figure(f"{size:,}: as a multiple of those", ours / sum(parts), at_most=3 if size == SIZES[-1] else None),
        Figure(f"{size:,}: 95th percentile, ms", slow),
        Figure(f"{size:,}: the first recall, ms", first),
    ]
