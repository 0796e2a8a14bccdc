"""Each chat service runs on tasks of its own, so that one which is down disturbs no other."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from core.cancelling import alongside
from core.messages import Event, Failed
from memory.inbox import Waiting
from penny.companion import Penny
from penny.messaging.courier import Courier
from penny.messaging.line import Line
from penny.messaging.presence import Presence
from penny.messaging.prompts import Prompts
from penny.messaging.reception import Reception


@asynccontextmanager
async def serving_channels(penny: Penny) -> AsyncIterator[None]:
    async with alongside(*(_serve(penny, line) for line in penny.lines.values())):
        yield


async def _serve(penny: Penny, line: Line) -> None:
    prompts, presence = Prompts(line, penny.approvals), Presence(line, penny.services.memory)

    def notice(message: Waiting, event: Event) -> None:
        presence.notice(message, event)
        if isinstance(event, Failed) and message.channel == line.name:
            group.create_task(line.warn_of_storage(None, event.text))

    async with asyncio.TaskGroup() as group:
        with penny.turns.audience.joined_by(notice):
            for work in (Courier(line, penny.services).work, presence.work, prompts.work, line.work):
                group.create_task(line.forever(work))
            await line.stay_connected(Reception(line, penny, prompts), prompts.reachable)
