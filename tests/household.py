"""A whole Penny in this process, with stand-ins for all that she talks to. Tests reach her through her API."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from core.environment import read_environment
from memory.database import Database
from penny.holder import hold
from penny.home import Home


def is_plan(body):
    return "response_format" in body


def task_of(body):
    return body["messages"][-1]["content"]


def plan(route, *queries, weather=None):
    lookups = [{"kind": "web", "query": query} for query in queries]
    return {"route": route, "lookups": lookups + [{"kind": "weather", "query": weather}] * (weather is not None)}


@cache
def _migrated():
    """An empty database, made once, since migrating is a quarter of what a short test costs."""

    async def migrate(database):
        await database.migrate()
        await database.close()

    with TemporaryDirectory() as folder:
        asyncio.run(migrate(Database(path := Path(folder) / "penny.db")))
        return path.read_bytes()


class Household:
    def __init__(self, clock, site, searxng, model, meteo):
        self.clock, self.site, self.searxng, self.model, self.meteo = clock, site, searxng, model, meteo
        self._running = AsyncExitStack()

    @property
    def settings(self):
        return {
            "LLM_API_URL": self.model.url,
            "SEARCH_BACKENDS": "searxng",
            "SEARXNG_URL": self.searxng.url,
            "WEATHER_API_URL": self.meteo.url,
            "FETCH_ALLOW_HOSTS": self.site.host,
        }

    async def start(self, **settings):
        await self.stop()
        environment = read_environment() | self.settings | {name: str(value) for name, value in settings.items()}
        home = Home(Path(environment["PENNY_HOME"]))
        assert home.take()
        if not (database := home.path / "penny.db").exists():
            database.touch(mode=0o600)
            database.write_bytes(await asyncio.to_thread(_migrated))
        holder = await self._running.enter_async_context(hold(home, environment, self.clock, any_port=False))
        self.penny = holder.penny
        self.services, self.memory = holder.penny.services, holder.penny.services.memory
        headers = {"Authorization": f"Bearer {home.token()}"}
        client = httpx.AsyncClient(base_url=holder.address, headers=headers, timeout=60, verify=False)
        self.api = await self._running.enter_async_context(client)

    async def stop(self):
        await self._running.aclose()

    async def wait(self, **span):
        """Time passes, and she does all that is then due."""
        self.clock.advance(**span)
        await self.penny.scheduler.catch_up()

    async def run(self, graph):
        """The report of `penny run GRAPH`."""
        return await self.penny.background.run(graph, lambda _: None)

    async def unprompted(self):
        """Oldest first."""
        messages = await self.history(limit=1000)
        asked = {message["run_id"] for message in messages if message["role"] == "user"}
        return [message for message in reversed(messages) if message["run_id"] not in asked]

    def publish(self, title, *paragraphs, snippet="", **article):
        """A page that every search finds."""
        url = self.site.article(f"/page-{len(self.searxng.results)}", title, *paragraphs, **article)
        self.list_result(url, title, snippet)
        return url

    def list_result(self, url, title, snippet=""):
        self.searxng.results.append({"url": url, "title": title, "content": snippet})

    async def ask(self, text, **fields):
        response = await self.api.post("/api/chat", json={"text": text, **fields})
        assert response.status_code == 200, response.text
        return response.json()

    async def say(self, text, **fields):
        return (await self.ask(text, **fields))["text"]

    @asynccontextmanager
    async def stream(self, text, **fields):
        async with self.api.stream("POST", "/api/chat/stream", json={"text": text, **fields}) as response:
            yield (json.loads(line[5:]) async for line in response.aiter_lines() if line.startswith("data:"))

    async def call(self, verb, /, **arguments):
        """The response of `POST /api/verbs/VERB`."""
        return await self.api.post(f"/api/verbs/{verb}", json=arguments)

    async def do(self, verb, /, **arguments):
        response = await self.call(verb, **arguments)
        assert response.status_code == 200, response.text
        return response.json()

    async def audit(self):
        """Oldest first."""
        return (await self.api.get("/api/audit", params={"limit": 1000})).json()["calls"][::-1]

    @contextmanager
    def answering(self, approve):
        """The owner gives every request this answer. Yields the texts that they were shown."""
        shown, approvals = [], self.penny.approvals

        def answer(event):
            if event.type == "approval":
                shown.append(event.text)
                approvals.answer(event.id, approve)

        with approvals.heard_by(answer):
            yield shown

    async def history(self, **query):
        return (await self.api.get("/api/messages", params=query)).json()["messages"]

    @property
    def sent_out(self):
        """Every request to anything but the model."""
        return self.searxng.requests + self.site.requests + self.meteo.requests
