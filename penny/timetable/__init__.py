"""Sends reminders and runs tasks when they fall due, whatever else she is doing."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import datetime, timedelta

from core.errors import PennyError
from memory.checkpoints import Checkpoints
from memory.schema import ScheduleRow
from nodes.services import Services
from penny.runner import Runner
from penny.timetable.errands import Errands

log = logging.getLogger(__name__)

_LOOK_AGAIN = timedelta(seconds=30)
"""At the latest, in case a change went unannounced."""
_AFTER_TROUBLE = timedelta(seconds=5)


class Timetable:
    def __init__(
        self,
        services: Services,
        chat: Runner,
        checkpoints: Checkpoints,
        ahead: Callable[[], AbstractAsyncContextManager[None]],
    ) -> None:
        """Background work gives way for as long as `ahead()` is held."""
        self._services = services
        self._schedules = services.memory.schedules
        self._checkpoints = checkpoints
        self._ahead = ahead
        self._errands = Errands(services, chat, checkpoints)
        self._running: dict[int, asyncio.Task[None]] = {}
        self._looking = asyncio.Lock()
        self._one_task = asyncio.Lock()
        self._looked = self._quiet_until = services.clock.now()
        self._closed = False

    async def tick(self) -> None:
        """Called each second. Sends the reminders that are due, and starts the tasks without waiting for them."""
        now = self._services.clock.now()
        is_quiet = self._looked <= now < self._quiet_until and not self._schedules.changed
        if is_quiet or self._closed or self._looking.locked():
            return
        async with self._looking:
            try:
                self._looked, self._quiet_until = now, now + _AFTER_TROUBLE
                self._quiet_until = await self._look()
            except Exception as error:  # noqa: BLE001 (the timer must go on, whatever it was)
                _log_failure(error)

    async def settled(self) -> None:
        """Returns once nothing that was started is still running."""
        if self._running:
            await asyncio.wait(self._running.values())

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Nothing runs in here. What was running starts again afterwards, if it is still scheduled."""
        async with self._looking:
            for task in self._running.values():
                task.cancel()
            await self.settled()
            self._schedules.changed = True
            yield

    async def aclose(self) -> None:
        """What is running is resumed at the next start."""
        async with self.paused():
            self._closed = True

    async def _look(self) -> datetime:
        """Returns when to look again."""
        changed, self._schedules.changed = self._schedules.changed, False
        now = await self._services.now()
        rows = sorted(await self._schedules.all(now), key=lambda row: row.next_run)
        due = {row.id: row for row in rows if self._errands.due_at(row) <= now}
        for dropped in self._running.keys() - due.keys():
            self._running[dropped].cancel()
        if changed and not self._running:
            for run_id in await self._schedules.close_abandoned():
                await self._checkpoints.discard(run_id)
        for row in due.values():
            if row.kind == "reminder":
                await self._errands.remind(row)
            elif row.id not in self._running:
                self._start(row)
        later = [self._errands.due_at(row) for row in rows if row.id not in due]
        return min([self._looked + _LOOK_AGAIN, *later])

    def _start(self, row: ScheduleRow) -> None:
        def ended(task: asyncio.Task[None]) -> None:
            del self._running[row.id]
            if not task.cancelled() and (error := task.exception()):
                _log_failure(error)
            else:
                self._schedules.changed = True

        self._running[row.id] = asyncio.create_task(self._run(row))
        self._running[row.id].add_done_callback(ended)

    async def _run(self, row: ScheduleRow) -> None:
        async with self._one_task, self._ahead():
            await self._errands.run(row)


def _log_failure(error: BaseException) -> None:
    log.error("The schedules are held up: %s", error, exc_info=None if isinstance(error, PennyError) else error)
