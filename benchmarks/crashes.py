"""SIGKILL after every number of checkpoints that a turn has. The message must be answered, once, after a restart."""

import asyncio
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.report import Figure
from tests.daemon import eventually, serving
from tests.household import is_plan, plan, task_of
from tests.isolation import own_environment, quiet_environment
from tests.standins.model import ModelServer
from tests.standins.searxng import SearXNG
from tests.standins.site import Site

CHECKPOINTS = 12
"""Of a turn with a repair: the input, the start, and ten steps."""
ANSWER = "It is 41 metres tall [1]."


async def measure(data: Path) -> list[Figure]:
    return await asyncio.to_thread(_measure)


def _measure() -> list[Figure]:
    with Site() as site, SearXNG() as searxng, ModelServer(script=_script) as model, TemporaryDirectory() as folder:
        url = site.article("/skerry", "Skerry", "The Skerry lighthouse was built in 1874. It is 41 metres tall.")
        searxng.results = [{"url": url, "title": "Skerry"}]
        home = Path(folder) / "home"
        environment = own_environment()
        environment |= quiet_environment(home) | {"LLM_API_URL": model.url, "FETCH_ALLOW_HOSTS": site.host}
        environment |= {"SEARCH_BACKENDS": "searxng", "SEARXNG_URL": searxng.url}

        interrupted = 0
        for step in range(CHECKPOINTS + 1):
            with serving(home, environment) as (process, api):
                eventually(
                    lambda: not _count(home / "penny.db", "inbox") + _count(home / "checkpoints.db", "checkpoints")
                )
                said = {"text": "How tall is the Skerry lighthouse?", "id": f"kill-{step}"}
                with api.stream("POST", "/api/chat/stream", json=said):
                    while _count(home / "checkpoints.db", "checkpoints") < step and _count(home / "penny.db", "inbox"):
                        time.sleep(0.0002)
                    process.kill()
                    process.wait()
            interrupted += _count(home / "penny.db", "inbox")
        with serving(home, environment) as (_, api):
            eventually(lambda: not _count(home / "penny.db", "inbox"))
            history = api.get("/api/messages").json()["messages"]
            api.post("/api/chat", json={"text": "/debug"})
            left = _count(home / "checkpoints.db", "checkpoints")

    questions = [message["run_id"] for message in history if message["role"] == "user"]
    replies = [(message["run_id"], message["text"]) for message in history if message["role"] == "assistant"]
    once = sum([text for run_id, text in replies if run_id == asked] == [ANSWER] for asked in questions)
    return [
        Figure(f"kills, of {CHECKPOINTS + 1}, that fell before the reply was stored", interrupted),
        Figure("messages answered rightly and exactly once", once, at_least=CHECKPOINTS + 1),
        Figure("checkpoints left behind", left, at_most=0),
    ]


def _script(body: dict[str, Any]) -> object:
    if is_plan(body):
        return plan("search", "Skerry lighthouse tall")
    return ANSWER if "first try" in task_of(body) else "It is 60 metres tall [1]."


def _count(path: Path, table: str) -> int:
    with closing(sqlite3.connect(path)) as database:
        return int(database.execute(f"SELECT count(*) FROM {table}").fetchone()[0])
