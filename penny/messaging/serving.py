"""Each chat service runs on tasks of its own, so that one which is down disturbs no other."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from penny.companion import Penny
from penny.messaging.courier import Courier
from penny.messaging.line import Line
from penny.messaging.presence import Presence
from penny.messaging.prompts import Prompts
from penny.messaging.reception import Reception


@asynccontextmanager
async def serving_channels(penny: Penny) -> AsyncIterator[None]:
    tasks = [asyncio.create_task(_serve(penny, line)) for line in penny.lines.values()]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _serve(penny: Penny, line: Line) -> None:
    prompts, presence = Prompts(line, penny.approvals), Presence(line, penny.services.memory)
    with penny.turns.watched_by(presence.notice):
        async with asyncio.TaskGroup() as group:
            for work in (Courier(line, penny.services).work, presence.work, prompts.work, line.work):
                group.create_task(line.forever(work))
            await line.stay_connected(Reception(line, penny, prompts), prompts.reachable)
