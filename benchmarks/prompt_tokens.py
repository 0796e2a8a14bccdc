"""The prompt tokens that llama.cpp has to evaluate for each answer of a ten-turn chat, by its own count.

The model is the GGUF file in `PENNY_TEST_MODEL`, in the built-in runtime. Each chat starts with an empty cache.
"""

import json
import os
import random
from contextlib import aclosing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

import httpx

from benchmarks.in_process import household
from benchmarks.report import Figure
from benchmarks.squad import Library, Question
from core.models.endpoint import DEFAULT_WINDOW
from core.models.runtime import Runtime
from tests.standins.server import Request, Response, StandIn

TARGET = 1800
CHATS = 2
_SUBJECTS = 4
_TURNS = 10
_PATIENCE_SECONDS = 900


@dataclass(frozen=True)
class Call:
    purpose: str
    history: list[dict[str, str]]
    evaluated: int
    cached: int


class Meter(StandIn):
    """Passes each request on to the runtime unchanged, and keeps the timings that end each reply."""

    def __init__(self, url: str) -> None:
        StandIn.__init__(self)
        self._runtime = url.removesuffix("/v1")
        self.timings: list[dict[str, int]] = []

    def respond(self, request: Request) -> Response:
        reply = httpx.request(
            request.method,
            self._runtime + request.path,
            content=request.body,
            headers={name: request.headers.get(name, "") for name in ("Authorization", "Content-Type")},
            timeout=_PATIENCE_SECONDS,
            trust_env=False,
        )
        if request.path.endswith("/chat/completions"):
            self.timings.append(json.loads(reply.text.rsplit("\ndata: ", 2)[-2])["timings"])
        return Response(reply.content, reply.status_code, reply.headers["Content-Type"])


async def measure(data: Path) -> list[Figure]:
    if not (model := os.environ.get("PENNY_TEST_MODEL")):
        print("  skipped: set PENNY_TEST_MODEL to a GGUF file")
        return []
    chats = [await _chat(data, Path(model), seed) for seed in range(CHATS)]
    turns = [turn for chat in chats for turn in chat]
    both = [[call for call in turn if call.purpose != "repair"] for turn in turns]
    repaired = sum(any(call.purpose == "repair" for call in turn) for turn in turns)
    answered = sum({"plan", "answer"} <= {call.purpose for call in turn} for turn in turns)
    return [
        *_tokens("plan and answer", both),
        *_tokens("with any repair", turns),
        Figure("answers that took both calls", answered, at_least=len(turns)),
        Figure("answers that took a repair too", repaired),
        Figure("times that history slid, in the chat with the fewest", min(map(_slides, chats)), at_least=1),
    ]


def _tokens(name: str, turns: list[list[Call]]) -> list[Figure]:
    uncached = [sum(call.evaluated for call in turn) for turn in turns]
    whole = [sum(call.evaluated + call.cached for call in turn) for turn in turns]
    return [
        Figure(f"uncached prompt tokens, {name}, median", median(uncached), median(whole)),
        Figure(f"uncached prompt tokens, {name}, largest", max(uncached), max(whole), at_most=TARGET),
    ]


def _slides(chat: list[list[Call]]) -> int:
    histories = [turn[0].history for turn in chat if turn]
    return sum(later[: len(earlier)] != earlier for earlier, later in pairwise(histories))


async def _chat(data: Path, model: Path, seed: int) -> list[list[Call]]:
    async with aclosing(Runtime(DEFAULT_WINDOW, _PATIENCE_SECONDS)) as runtime:
        endpoint = runtime.serve(model)
        async with runtime.running(endpoint):
            with Meter(endpoint.url) as meter:
                return await _converse(data, meter, endpoint.key, seed)


async def _converse(data: Path, meter: Meter, key: str, seed: int) -> list[list[Call]]:
    turns = []
    with household() as (penny, folder):
        library = Library(data, penny.site, penny.searxng, folder / "home")
        await penny.start(**library.environment, LLM_API_URL=meter.url, LLM_API_KEY=key, LLM_TIMEOUT=_PATIENCE_SECONDS)
        try:
            penny.api.timeout = _PATIENCE_SECONDS
            await penny.services.embedder.wait_until_loaded()
            for text, question in _script(library, seed):
                library.expect(question)
                meter.timings.clear()
                calls = await penny.memory.runs.calls((await penny.ask(text))["run_id"])
                turns.append(
                    [
                        Call(call.purpose, call.messages[:-1], timings["prompt_n"], timings["cache_n"])
                        for call, timings in zip(calls, meter.timings, strict=True)
                    ]
                )
                print(" ", ", ".join(f"{call.purpose} {call.evaluated} (+{call.cached} cached)" for call in turns[-1]))
        finally:
            await penny.stop()
    return turns


def _script(library: Library, seed: int) -> list[tuple[str, Question]]:
    """On each subject: a question, another on the same paragraph, and a follow-up that makes no sense alone."""
    script = []
    for first, second in random.Random(seed).sample(library.pairs(), _SUBJECTS):
        script += [(first.text, first), (second.text, second), ("Tell me more about that.", second)]
    return script[:_TURNS]
