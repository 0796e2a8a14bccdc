"""Puts Penny together."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import replace
from functools import partial

from channels.browser.tabs import Tabs
from core.approval import Approver, Nobody
from core.browsing import Browser
from core.clock import Clock
from core.models import Embedder, Model
from core.settings import Settings
from memory.indexes import open_indexes
from memory.recall import Recall
from memory.stores import Memory, open_memory
from nodes.services import Services
from penny.approvals import Approvals
from penny.background import Background
from penny.browser.pairing import Pairing
from penny.calls import Calls
from penny.chores import Chores
from penny.companion import Penny
from penny.forgetting import Forgetter
from penny.graphs import open_graphs
from penny.home import Home
from penny.messaging.line import Line
from penny.operations.backups.making import before_migration
from penny.responder import Responder
from penny.sandbox import Sandbox, SplitLog
from penny.scheduler import Scheduler
from penny.tasks import Tasks
from penny.timetable import Timetable
from penny.turns import Turns
from tools.browsing import Browsing, Permissions
from tools.mcp import McpClient
from tools.reading import Reader
from tools.search import Search
from tools.verbs import FileGuard
from tools.weather import Weather
from tools.web import Web


@asynccontextmanager
async def open_services(
    environment: Mapping[str, str], clock: Clock, *, is_copy: bool = False
) -> AsyncIterator[Services]:
    settings = Settings.load(environment)
    back_up = None if is_copy else partial(before_migration, settings, clock.now())
    settings.conceal([Home(settings.penny_home).token() or ""])
    async with AsyncExitStack() as stack:
        memory = await stack.enter_async_context(open_memory(settings, environment, clock, back_up))
        web = Web(settings, memory.ledger)
        stack.push_async_callback(web.aclose)
        model = Model(settings, memory.ledger, SplitLog(memory.runs, memory.usage), clock)
        stack.push_async_callback(model.aclose)
        embedder = Embedder(settings, memory.ledger, model)
        stack.push_async_callback(embedder.aclose)
        indexes = await stack.enter_async_context(open_indexes(settings, memory, embedder))
        browsing = _browsing(settings, memory, None, Nobody())
        yield Services(
            settings=settings,
            clock=clock,
            memory=memory,
            model=model,
            embedder=embedder,
            indexes=indexes,
            recall=Recall(memory, indexes, embedder),
            approver=Nobody(),
            web=web,
            search=Search(settings, web, memory.ledger, browsing=browsing),
            reader=Reader(web, model.describe_image if model.sees else None),
            browsing=browsing,
            weather=Weather(settings, web),
            files=FileGuard(settings),
            mcp=McpClient(settings, environment, memory.ledger),
        )


@asynccontextmanager
async def open_penny(environment: Mapping[str, str], clock: Clock) -> AsyncIterator[Penny]:
    """A Penny who is working through her inbox. The caller holds the data folder's lock."""
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(environment, clock))
        await services.memory.library.follow(services.settings.penny_home)
        approvals = Approvals(services.settings, services.memory.parameters, clock)
        tabs = Tabs()
        services = _with_owner(services, approvals, tabs)
        graphs, checkpoints = await stack.enter_async_context(open_graphs(services))
        lines = {
            name: await stack.enter_async_context(aclosing(Line(name, services))) for name in services.settings.channels
        }
        sandbox = await stack.enter_async_context(aclosing(Sandbox(services, lines)))
        turns = Turns(services, Responder(services, graphs, lines), sandbox, checkpoints)
        background = Background(graphs, services.memory, checkpoints)
        timetable = Timetable(services, graphs["chat"], checkpoints, background.held_back)
        asides = await stack.enter_async_context(aclosing(Tasks()))
        calls = Calls(services, graphs, checkpoints, background, asides, turns.dismissed)
        await calls.close_abandoned()
        scheduler = Scheduler(services, background, timetable, Chores(services, asides))
        forgetter = Forgetter(services, (turns, timetable, background, asides), checkpoints, sandbox)
        working = asyncio.create_task(turns.work())
        try:
            async with scheduler.running():
                yield Penny(
                    services,
                    turns,
                    approvals,
                    background,
                    scheduler,
                    forgetter,
                    sandbox,
                    lines,
                    Pairing(clock),
                    tabs,
                    calls,
                )
        finally:
            working.cancel()
            await asyncio.gather(working, return_exceptions=True)


def _with_owner(services: Services, approver: Approver, browser: Browser) -> Services:
    """The same services, with someone to ask and a browser to read in."""
    browsing = _browsing(services.settings, services.memory, browser, approver)
    search = Search(services.settings, services.web, services.memory.ledger, browsing=browsing)
    return replace(services, approver=approver, browsing=browsing, search=search)


def _browsing(settings: Settings, memory: Memory, browser: Browser | None, approver: Approver) -> Browsing:
    return Browsing(settings, browser, Permissions(memory.domains, memory.parameters, approver), memory.ledger)
