"""LoCoMo's evidence within 4,000 characters, and silence on small talk, through import and `GET /api/recall`."""

import json
import re
import sqlite3
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Any

import httpx

from benchmarks.report import Figure
from core.clock import Clock
from core.text import STOP_WORDS, words
from penny.holder import hold
from penny.home import Home
from tests.isolation import quiet_environment

BUDGET = 4000


@dataclass(frozen=True)
class Conversation:
    turns: list[dict[str, str]]
    """As lines for `penny import`."""
    questions: list[tuple[str, set[str]]]
    """Each with the ids of its evidence."""


def conversations(data: Path) -> list[Conversation]:
    samples = json.loads((data / "locomo" / "conversations.json").read_text(encoding="utf-8"))
    return [Conversation(_turns(sample["conversation"]), _questions(sample["qa"])) for sample in samples]


def small_talk() -> list[str]:
    lines = Path(__file__).with_name("small_talk.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


async def measure(data: Path) -> list[Figure]:
    ours, baseline, silent, baseline_silent = [], [], [], []
    for conversation in conversations(data):
        async with _penny_who_heard(conversation) as api:
            with closing(_keyword_index(conversation)) as index:
                for question, evidence in conversation.questions:
                    ours.append(_share(evidence, await _recalled(api, question)))
                    baseline.append(_share(evidence, _bm25(index, question)))
                for message in small_talk():
                    silent.append(not await _recalled(api, message))
                    baseline_silent.append(not _bm25(index, message))
    print(
        f"  {len(ours)} questions; {len(small_talk())} greetings and off-topic messages to each memory; baseline BM25"
    )
    return [
        Figure(f"evidence recalled within {BUDGET:,} characters", mean(ours), mean(baseline), at_least=0.85),
        Figure("greetings and off-topic messages that recall nothing", mean(silent), mean(baseline_silent), 0.9),
    ]


def _turns(conversation: dict[str, Any]) -> list[dict[str, str]]:
    turns = []
    for name, sitting in conversation.items():
        if isinstance(sitting, list):
            start = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for place, turn in enumerate(sitting):
                text = turn["text"] + (f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else "")
                time = (start + timedelta(seconds=30 * place)).isoformat()
                turns.append(
                    {"id": turn["dia_id"], "time": time, "role": "user", "speaker": turn["speaker"], "text": text}
                )
    return turns


def _questions(items: list[dict[str, Any]]) -> list[tuple[str, set[str]]]:
    """Malformed ids are mended. One that names no turn counts as missed."""
    questions = []
    for item in items:
        ids = {f"D{int(a)}:{int(b)}" for a, b in re.findall(r"D:?(\d+):(\d+)", " ".join(item.get("evidence", [])))}
        if ids and item["category"] <= 4:
            questions.append((item["question"], ids))
    return questions


@asynccontextmanager
async def _penny_who_heard(conversation: Conversation) -> AsyncIterator[httpx.AsyncClient]:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "turns.jsonl")).write_text("\n".join(map(json.dumps, conversation.turns)))
        home = Home(Path(folder, "home"))
        environment = quiet_environment(Path(folder, "home")) | {"LLM_API_URL": "none"}
        del environment["EMBEDDING_ONNX_MODEL"]
        home.take()
        async with hold(home, environment, Clock(), any_port=True) as holder:
            headers = {"Authorization": f"Bearer {home.token()}"}
            async with httpx.AsyncClient(base_url=holder.address, headers=headers, timeout=600, trust_env=False) as api:
                (await api.post("/api/import", json={"path": str(file)})).raise_for_status()
                if problem := holder.penny.services.embedder.problem:
                    print(f"  {problem}")
                yield api


async def _recalled(api: httpx.AsyncClient, query: str) -> list[str]:
    response = await api.get("/api/recall", params={"q": query, "budget": BUDGET})
    return _within_budget((one["external_id"], one["text"]) for one in response.raise_for_status().json()["messages"])


def _keyword_index(conversation: Conversation) -> sqlite3.Connection:
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE turns USING fts5 (id UNINDEXED, speaker, text, tokenize = 'porter')")
    index.executemany("INSERT INTO turns VALUES (:id, :speaker, :text)", conversation.turns)
    return index


def _bm25(index: sqlite3.Connection, query: str) -> list[str]:
    match = " OR ".join(f'"{word}"' for word in words(query) if word not in STOP_WORDS) or '""'
    return _within_budget(index.execute("SELECT id, text FROM turns(?) ORDER BY rank", [match]))


def _within_budget(ranked: Iterable[tuple[str, str]]) -> list[str]:
    ids, room = [], BUDGET
    for id, text in ranked:
        if len(text) <= room:
            ids.append(id)
            room -= len(text)
    return ids


def _share(evidence: set[str], recalled: list[str]) -> float:
    return len(evidence.intersection(recalled)) / len(evidence)
