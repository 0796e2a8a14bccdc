"""The memories that a notebook can open, and the way back to the owner's settings."""

import json
import tomllib
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, chdir
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from benchmarks.recall import Conversation, conversations
from core.clock import Clock
from core.environment import read_environment
from core.errors import InputError
from core.parameters import Parameters
from memory.recall import Explanation, Recalled
from memory.transfer import import_file
from nodes.services import Services
from notebooks.questions import ByEvidence, Question, answerable
from penny.client import Client
from penny.snapshot import open_blank, open_snapshot

_HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Source:
    services: Services
    now: datetime
    questions: list[Question]

    async def recall(self, query: str, budget: int | None, parameters: Parameters | None = None) -> Recalled:
        return await self.services.recall.gather(query, now=self.now, budget=budget, parameters=parameters)

    async def explain(self, query: str, budget: int | None) -> Explanation:
        return await self.services.recall.explain(query, now=self.now, budget=budget)


@asynccontextmanager
async def open_source(
    name: str, questions: Mapping[str, str] | None = None, *, data: str | Path = "data", conversation: int = 0
) -> AsyncIterator[Source]:
    """`questions` are for "mine". `data`, the benchmarks' data folder, and `conversation` are for "locomo"."""
    match name:
        case "mine":
            opening = _mine(questions or {})
        case "sample":
            opening = _heard(sample())
        case "locomo":
            opening = _heard(_locomo(data, conversation))
        case _:
            raise InputError(f'There is no source called “{name}”. Choose "sample", "mine" or "locomo".')
    async with opening as source:
        print(f"Indexed: {await source.services.indexes.state()}")
        yield source


async def save(changes: Mapping[str, float]) -> list[str]:
    """Send each to `/config`, and return her replies."""
    if not changes:
        return []
    async with Client(_environment(), "api") as client:
        commands = [f"/config {name} {value:g}" for name, value in changes.items()]
        return [(await client.request("POST", "/api/chat", {"text": command}))["text"] for command in commands]


def sample() -> Conversation:
    written = tomllib.loads((_HERE / "sample.toml").read_text(encoding="utf-8"))
    turns = [
        {
            "id": f"{name}{place + 1}",
            "time": (sitting["start"] + timedelta(minutes=place)).isoformat(),
            "role": "assistant" if place % 2 else "user",
            "text": text,
        }
        for name, sitting in written["sittings"].items()
        for place, text in enumerate(sitting["turns"])
    ]
    return Conversation(turns, [(text, set(ids)) for text, ids in written["questions"].items()])


def _locomo(data: str | Path, number: int) -> Conversation:
    folder = _HERE.parent / Path(data).expanduser()
    try:
        found = conversations(folder)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Name the benchmarks' data folder.") from None
    if number not in range(len(found)):
        raise InputError(f"{folder} has no conversation {number}. Choose from 0 to {len(found) - 1}.")
    return found[number]


@asynccontextmanager
async def _mine(listed: Mapping[str, str]) -> AsyncIterator[Source]:
    async with open_snapshot(_environment(), Clock(), _show) as services:
        questions = await services.memory.database.run(partial(answerable, listed=listed))
        yield Source(services, services.local_time(await services.memory.profile.get()), questions)


@asynccontextmanager
async def _heard(conversation: Conversation) -> AsyncIterator[Source]:
    """It is always the day after the last message, so that "last week" keeps its meaning."""
    async with open_blank(_environment(), Clock()) as services:
        file = services.settings.penny_home / "turns.jsonl"
        file.write_text("\n".join(map(json.dumps, conversation.turns)))
        await import_file(services.memory, file, zone=UTC)
        await services.indexes.catch_up(_show)
        now = max(datetime.fromisoformat(turn["time"]) for turn in conversation.turns) + timedelta(days=1)
        yield Source(services, now, [ByEvidence(text, frozenset(ids)) for text, ids in conversation.questions])


def _environment() -> dict[str, str]:
    """Jupyter runs a notebook in its own folder, but the owner's `.env` is in the one above."""
    with chdir(_HERE.parent if Path.cwd() == _HERE else Path.cwd()):
        return read_environment()


def _show(line: str) -> None:
    print(line, end="\r", flush=True)
