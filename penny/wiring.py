"""Puts Penny together."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from uuid import uuid4

from core.clock import Clock
from core.messages import Answer, Event, Replied, checked_text
from core.models import Embedder, Model
from core.settings import Settings
from memory.indexes import open_indexes
from memory.recall import Recall
from memory.stores import open_memory
from nodes.services import Services
from penny.background import Background
from penny.commands import parse
from penny.forgetting import Forgetter
from penny.graphs import open_graphs
from penny.responder import Responder
from penny.sandbox import Sandbox, SplitLog, asked_in
from penny.scheduler import Scheduler
from penny.timetable import Timetable
from penny.turns import Turns
from tools.reading import Reader
from tools.search import Search
from tools.weather import Weather
from tools.web import Web


@dataclass(frozen=True)
class Penny:
    services: Services
    turns: Turns
    background: Background
    scheduler: Scheduler
    forgetter: Forgetter
    sandbox: Sandbox

    async def hear(
        self, channel: str, external_id: str | None, text: str, quoted_id: int | None
    ) -> AsyncIterator[Event]:
        """Take in a message. The events that follow end with its reply."""
        text = checked_text(text)
        self.scheduler.heard()
        async with self.background.held_back():
            test = asked_in(text)
            match parse(test.prompt if test else text):
                case ("forget", rest) if test or await self.sandbox.is_on(channel):
                    return _at_once(await self.sandbox.forget(channel, rest, self.turns))
                case ("forget", rest):
                    return _at_once(await self.forgetter.command(channel, rest))
            return self.turns.follow(await self.turns.submit(channel, external_id, text, quoted_id))


async def _at_once(answer: Answer) -> AsyncIterator[Event]:
    yield Replied(text=answer.text, run_id=uuid4().hex)


@asynccontextmanager
async def open_services(environment: Mapping[str, str], clock: Clock) -> AsyncIterator[Services]:
    settings = Settings.load(environment)
    async with AsyncExitStack() as stack:
        memory = await stack.enter_async_context(open_memory(settings, environment, clock))
        web = Web(settings, memory.ledger)
        stack.push_async_callback(web.aclose)
        model = Model(settings, memory.ledger, SplitLog(memory.runs), clock)
        stack.push_async_callback(model.aclose)
        embedder = Embedder(settings, memory.ledger, model)
        stack.push_async_callback(embedder.aclose)
        indexes = await stack.enter_async_context(open_indexes(settings, memory, embedder))
        yield Services(
            settings=settings,
            clock=clock,
            memory=memory,
            model=model,
            embedder=embedder,
            indexes=indexes,
            recall=Recall(memory, indexes, embedder),
            search=Search(settings, web, memory.ledger),
            reader=Reader(web, model.describe_image if model.sees else None),
            weather=Weather(settings, web),
        )


@asynccontextmanager
async def open_penny(environment: Mapping[str, str], clock: Clock) -> AsyncIterator[Penny]:
    """A Penny who is working through her inbox. The caller holds the data folder's lock."""
    async with (
        open_services(environment, clock) as services,
        open_graphs(services) as (graphs, checkpoints),
        aclosing(Sandbox(services)) as sandbox,
    ):
        turns = Turns(services, Responder(services, graphs), sandbox, checkpoints)
        background = Background(graphs, services.memory, checkpoints)
        timetable = Timetable(services, graphs["chat"], checkpoints, background.held_back)
        scheduler = Scheduler(services, background, timetable)
        forgetter = Forgetter(services, (turns, timetable, background), checkpoints, sandbox)
        tasks = [asyncio.create_task(turns.work()), asyncio.create_task(_warm_up(services))]
        try:
            async with scheduler.running():
                yield Penny(services, turns, background, scheduler, forgetter, sandbox)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)


async def _warm_up(services: Services) -> None:
    """Slow imports, done while the owner types."""
    for part in (services.model, services.reader, services.embedder):
        await part.warm_up()
