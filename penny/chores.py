"""Small timed duties that need no model, and so wait for nothing. Each one looks for itself whether it is due."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta

from nodes.services import Services
from nodes.verbs.journal.reminder import remind_if_due
from nodes.verbs.monitor.rounds import check_due_watches
from nodes.verbs.notify.digest import send_digest_if_due
from penny.machine import give_back_memory
from penny.operations.backups.nightly import back_up_if_due
from penny.operations.retention import expire_if_due
from penny.tasks import Tasks

log = logging.getLogger(__name__)

Chore = Callable[[Services], Awaitable[None]]


async def _tidy_up(_: Services) -> None:
    await give_back_memory()


CHORES: tuple[Chore, ...] = (
    check_due_watches,
    send_digest_if_due,
    remind_if_due,
    expire_if_due,
    back_up_if_due,
    _tidy_up,
)
_PACE = timedelta(seconds=30)


class Chores:
    def __init__(self, services: Services, tasks: Tasks) -> None:
        self._services = services
        self._tasks = tasks
        self._started: dict[Chore, asyncio.Task[None]] = {}
        self._looked: datetime = services.clock.now()

    async def tick(self) -> None:
        if not timedelta(0) <= self._services.clock.now() - self._looked < _PACE:
            await self._start()

    async def catch_up(self) -> None:
        await self._start()
        await asyncio.wait(self._started.values())

    async def _start(self) -> None:
        self._looked = self._services.clock.now()
        for chore in CHORES:
            if chore not in self._started or self._started[chore].done():
                self._started[chore] = await self._tasks.start(self._do(chore))

    async def _do(self, chore: Chore) -> None:
        try:
            await chore(self._services)
        except Exception:
            log.exception("%s failed", chore.__name__)
