"""The graphs by name, ready to run on one memory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from graphs import chat, council, history, mail, notify, research, thinking
from memory.checkpoints import Checkpoints, open_checkpoints
from nodes.services import Services
from penny.runner import Runner

GRAPHS = {
    "chat": chat,
    "history": history,
    "thinking": thinking,
    "notify": notify,
    "research": research,
    "mail": mail,
    "council": council,
}


@asynccontextmanager
async def open_graphs(services: Services) -> AsyncIterator[tuple[dict[str, Runner], Checkpoints]]:
    stored_types = [kind for graph in GRAPHS.values() for kind in graph.STORED_TYPES]
    async with open_checkpoints(services.settings.penny_home / "checkpoints.db", stored_types) as checkpoints:
        await checkpoints.keep_only(await services.memory.runs.unfinished())

        def runner(name: str) -> Runner:
            return Runner(lambda: GRAPHS[name].build(services).compile(checkpoints), services.memory.runs)

        yield {name: runner(name) for name in GRAPHS}, checkpoints
