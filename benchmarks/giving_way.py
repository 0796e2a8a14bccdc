"""How much later a message reaches the model when background work has it.

The stand-in serves one request at a time, as Ollama does, so a message gets through only once the other is closed.
"""

import asyncio
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.report import Figure
from tests.daemon import eventually, serving
from tests.household import plan, task_of
from tests.isolation import own_environment, quiet_environment
from tests.standins.model import EVENT_STREAM, ModelServer, chunk
from tests.standins.server import Response

ROUNDS = 20
_QUESTION = "How tall is the Skerry lighthouse?"
_TOKEN_SECONDS = 0.02


class _OneSlot:
    def __init__(self) -> None:
        self.slot = threading.Lock()
        self.reached = 0.0

    def reply(self, body: dict[str, Any]) -> object:
        if body.get("response_format", {}).get("json_schema", {}).get("name") == "Topics":
            return Response(self._without_end(), content_type=EVENT_STREAM)
        with self.slot:
            self.reached = time.perf_counter()
        return plan("search", "Skerry lighthouse") if _QUESTION in task_of(body) else "Good to hear."

    def _without_end(self) -> Iterator[bytes]:
        with self.slot:
            while True:
                time.sleep(_TOKEN_SECONDS)
                yield chunk(content=" ")


async def measure(data: Path) -> list[Figure]:
    return await asyncio.to_thread(_measure)


def _measure() -> list[Figure]:
    server, waits = _OneSlot(), dict[bool, list[float]]({True: [], False: []})
    with ModelServer(script=server.reply) as model, TemporaryDirectory() as folder:
        home = Path(folder) / "home"
        environment = own_environment()
        with serving(home, environment | quiet_environment(home) | {"LLM_API_URL": model.url}) as (_, api):
            for text in ("I love sailing", _QUESTION):
                api.post("/api/chat", json={"text": text})
            for busy in (True, False) * ROUNDS:
                api.post("/api/chat", json={"text": f"/config IDLE_SECONDS {0.5 if busy else 3600}"})
                eventually(lambda busy=busy: server.slot.locked() == busy)
                time.sleep(0.2)
                sent = time.perf_counter()
                api.post("/api/chat", json={"text": _QUESTION}).raise_for_status()
                assert server.reached > sent
                waits[busy].append(1000 * (server.reached - sent))
    usual = median(waits[False])
    return [
        Figure("message to model during background work, median ms", median(waits[True]), usual),
        Figure("the delay, median ms", median(waits[True]) - usual, at_most=200),
        Figure(f"the longest delay of {ROUNDS}, ms", max(waits[True]) - usual, at_most=200),
    ]
