"""Our own time for a turn through `POST /api/chat`, among 100,000 messages, when the model and the web answer at once.

The stand-ins and the client run in Penny's process, so their time counts as hers. Each baseline is timed right after
its turn, once she has indexed the reply.
"""

import gzip
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any
from unittest import mock
from uuid import uuid4

import trafilatura
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import END, START, StateGraph
from typing_extensions import TypedDict

from benchmarks.in_process import household
from benchmarks.recall_speed import fill
from benchmarks.report import Figure
from core.records import current_run
from core.settings import Settings
from core.text import STOP_WORDS, sentences
from memory.indexes.vectors import Vectors
from nodes.planning.intent import Intent, intent_of
from penny.commands import parse
from tests.household import Household, is_plan, plan, task_of
from tests.standins.server import Response

MESSAGES = 100_000
ANSWERS = 20
SLOW_ANSWERS = 9
GREETINGS = 30
EMBEDDER = Settings.model_fields["embedding_onnx_model"].default

_CHAT = "Good to hear from you! All is quiet here. What's on your mind today?"


@dataclass(frozen=True)
class _Article:
    html: bytes
    subjects: list[str]
    """Its commonest long words."""


class _Said(TypedDict):
    text: str


async def measure(data: Path) -> list[Figure]:
    with household() as (house, folder):
        await fill(folder / "home", data, MESSAGES)
        await house.start(EMBEDDING_ONNX_MODEL=EMBEDDER)
        try:
            return await measure_in(house, folder, data)
        finally:
            await house.stop()


async def measure_in(house: Household, folder: Path, data: Path) -> list[Figure]:
    articles = _articles(data)
    first, *threes = zip(articles[::3], articles[1::3], articles[2::3], strict=False)
    await house.services.indexes.catch_up()
    await _answer_and_bare(house, first)  # Neither side is timed while it loads.
    answers = [await _answer_and_bare(house, three) for three in threes[:ANSWERS]]
    greetings = await _small_talk_and_bare(house, folder)
    waits = [await _wait(house, three, slow_first=n % 2 == 0) for n, three in enumerate(threes[-SLOW_ANSWERS:])]
    return [
        *_beside("three-page answer, s (baseline: extraction and embeddings)", answers, at_most=2),
        *_beside("small talk, s (baseline: a no-op checkpointed graph)", greetings, at_most=3),
        Figure("three pages of 1 s each add, s (baseline: one's delay)", median(waits), 1, at_most=1.3),
    ]


def _beside(name: str, pairs: Sequence[tuple[float, float]], *, at_most: float) -> list[Figure]:
    ours, bare = map(median, zip(*pairs, strict=True))
    return [Figure(name, ours, bare), Figure("as a multiple of that", ours / bare, at_most=at_most)]


def _articles(data: Path) -> list[_Article]:
    articles = []
    for name, entry in json.loads((data / "pages" / "expected.json").read_bytes()).items():
        words = Counter(re.findall(r"[^\W\d_]{6,20}", entry["articleBody"].lower()))
        subjects = [word for word, _ in words.most_common() if word not in STOP_WORDS]
        articles.append(_Article(gzip.decompress((data / "pages" / f"{name}.html.gz").read_bytes()), subjects))
    return articles


async def _answer_and_bare(house: Household, three: Sequence[_Article]) -> tuple[float, float]:
    embedder, batches = house.services.embedder, []
    embed = embedder.embed

    async def noted(texts: Sequence[str]) -> Vectors | None:
        if current_run.get():  # Indexing is no part of the turn.
            batches.append(texts)
        return await embed(texts)

    with mock.patch.object(embedder, "embed", noted):
        ours = await _answer(house, three)
    start = perf_counter()
    for article in three:
        trafilatura.extract(article.html, include_comments=False)
    for texts in batches:
        if await embed(texts) is None:
            raise SystemExit(embedder.problem)
    return ours, perf_counter() - start


async def _wait(house: Household, three: Sequence[_Article], *, slow_first: bool) -> float:
    """The same pages both ways, under new addresses."""
    seconds = {delay: await _answer(house, three, delay) for delay in ((1, 0) if slow_first else (0, 1))}
    return seconds[1] - seconds[0]


async def _answer(house: Household, three: Sequence[_Article], delay: int = 0) -> float:
    # Other words with a delay, or the second search for these pages could be answered from the first.
    one, two, last = (article.subjects[delay] for article in three)
    house.searxng.results.clear()
    for article in three:
        house.list_result(_publish(house, article, delay), article.subjects[0])
    house.model.script = lambda body: plan("search", f"{one} {two} {last}") if is_plan(body) else _cited(task_of(body))
    fetched = len(house.site.requests)
    seconds, reply = await _turn(house, f"What is known about {one}, {two} and {last}?")
    if len(house.site.requests) - fetched != len(three) or not reply["sources"]:
        raise SystemExit(f"This was no answer from three pages: {reply['text']}")
    return seconds


def _publish(house: Household, article: _Article, delay: int) -> str:
    def page(_request: object) -> Response:
        house.site.hang(delay)
        return Response(article.html, content_type="text/html")

    return str(house.site.add(uuid4().hex, page))


def _cited(task: str) -> str:
    """A sentence from each source, which the claim check then has to find."""
    sources = re.findall(r'<source number="(\d)".*\n(.+)', task)
    return " ".join(f"{sentences(text)[0]} [{number}]" for number, text in sources)


async def _small_talk_and_bare(house: Household, folder: Path) -> list[tuple[float, float]]:
    lines = Path(__file__).with_name("small_talk.txt").read_text(encoding="utf-8").splitlines()
    first, *greetings = [line for line in lines if intent_of(line) is Intent.SMALL_TALK and not parse(line)]
    house.model.script = lambda _: _CHAT
    _, reply = await _turn(house, first)
    record = await house.memory.runs.record(reply["run_id"])
    assert record
    pairs = []
    async with AsyncSqliteSaver.from_conn_string(str(folder / "bare.db")) as saver:
        await saver.setup()
        bare = _no_op([step.name for step in record.steps]).compile(saver)
        for text in greetings[:GREETINGS]:
            ours, reply = await _turn(house, text)
            if reply["text"] != _CHAT:
                raise SystemExit(f"This was no small talk: {reply['text']}")
            start = perf_counter()
            await bare.ainvoke({"text": text}, {"configurable": {"thread_id": uuid4().hex}}, durability="sync")
            pairs.append((ours, perf_counter() - start))
    return pairs


def _no_op(names: list[str]) -> StateGraph[_Said]:
    """The nodes that the turn went through, and no more."""

    async def nothing(state: _Said) -> None:
        pass

    graph = StateGraph(_Said)
    for name in names:
        graph.add_node(name, nothing)
    for name, following in pairwise([START, *names, END]):
        graph.add_edge(name, following)
    return graph


async def _turn(house: Household, text: str) -> tuple[float, dict[str, Any]]:
    start = perf_counter()
    reply = await house.ask(text)
    seconds = perf_counter() - start
    await house.services.indexes.catch_up()
    return seconds, reply
