"""Decides when she works by herself. Nothing due, nothing spent."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from core.budget import Expense, allowance
from core.errors import PennyError, SpentError
from core.records import current_run
from graphs import history, notify, thinking
from nodes.history.synthesis import synthesize
from nodes.services import Services
from penny.background import Background
from penny.machine import on_battery, under_load
from penny.timetable import Timetable

log = logging.getLogger(__name__)

_TICK_SECONDS = 1
_LOOK_AGAIN = timedelta(seconds=15)
"""After a look that found the machine or the owner busy."""
_NIGHT_HOUR = 3


@dataclass(frozen=True)
class Job:
    graph: str
    interval: str
    """The parameter that holds the seconds between its runs."""
    has_work: Callable[[Services], Awaitable[bool]]
    needs: tuple[Expense, ...] = ()


JOBS = (
    Job("history", "history_interval", history.has_work, ("model calls",)),
    Job("notify", "notify_check_interval", notify.has_work),
    Job("thinking", "inner_monologue_interval", thinking.has_work, ("model calls", "searches")),
)
"""In the order in which they run."""


async def left_today(services: Services) -> dict[Expense, int]:
    now, parameters = services.local_time(await services.memory.profile.get()), services.parameters
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    spent = await services.memory.runs.spent([job.graph for job in JOBS], midnight)
    return {
        "model calls": max(parameters.background_daily_model_calls - spent["model calls"], 0),
        "searches": max(parameters.background_daily_searches - spent["searches"], 0),
    }


class Scheduler:
    """APScheduler gives the beat. What is due is read from the clock, so a sleep or a restart loses nothing."""

    def __init__(self, services: Services, background: Background, timetable: Timetable) -> None:
        self._services = services
        self._background = background
        self._timetable = timetable
        self._heard = services.clock.now()
        self._looked: dict[str, datetime] = {}
        self._put_off: datetime | None = None
        self._round: asyncio.Task[None] | None = None

    def heard(self) -> None:
        """The owner wrote or reacted, which may have made new work."""
        self._heard, self._put_off = self._services.clock.now(), None
        self._looked.clear()

    async def catch_up(self) -> None:
        """Does all that is due, and waits for it."""
        await self._timetable.tick()
        await self._timetable.settled()
        await self._tick()
        if self._round:
            await asyncio.wait([self._round])

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        timer = AsyncIOScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        if self._services.clock.runs_by_itself:
            for tick in (self._timetable.tick, self._tick):
                timer.add_job(tick, "interval", seconds=_TICK_SECONDS)
        timer.start()
        try:
            yield
        finally:
            timer.pause()
            timer.shutdown(wait=False)
            await asyncio.sleep(0)  # It shuts down in a callback.
            if self._round and self._round.cancel():
                await asyncio.wait([self._round])
            await self._timetable.aclose()

    async def _tick(self) -> None:
        if self._round and not self._round.done():
            if self._background.running and self._put_off is None and await on_battery(self._services.parameters):
                self._round.cancel()
        elif self._is_idle() and self._passed(self._put_off, _LOOK_AGAIN) and any(map(self._is_due, JOBS)):
            self._round = asyncio.create_task(self._go_round())

    async def _go_round(self) -> None:
        self._put_off = None
        for job in JOBS:
            if self._is_due(job):
                try:
                    if not await self._try(job):
                        self._put_off = self._services.clock.now()
                        return
                except SpentError as error:
                    log.info("%s goes on tomorrow. %s", job.graph, error)
                except Exception as error:  # A bug costs this run, and not the ones after it.
                    log.error("A %s run failed: %s", job.graph, error, exc_info=not isinstance(error, PennyError))
                # Even with no work, or a failure: or she would be back each second.
                self._looked[job.graph] = self._services.clock.now()
        await self._synthesize_nightly()

    async def _try(self, job: Job) -> bool:
        """False if it has to wait."""
        services, runs = self._services, self._services.memory.runs
        if not await runs.unfinished(job.graph):
            last = await runs.latest(job.graph)
            if (last and not self._passed(last.finished, self._interval(job))) or not await job.has_work(services):
                return True
        left = await left_today(services)
        if not all(left[expense] for expense in job.needs) or not services.parameters.background_daily_model_calls:
            return True
        if await on_battery(services.parameters) or await under_load(services.parameters) or not self._is_idle():
            return False
        allowance.set(left)
        return await self._background.attempt(job.graph, lambda _: None) is not None

    async def _synthesize_nightly(self) -> None:
        """The report is kept for `/debug` to point to. Merging is the owner's choice."""
        services, runs = self._services, self._services.memory.runs
        now = services.local_time(await services.memory.profile.get())
        night = (now - timedelta(hours=_NIGHT_HOUR)).replace(hour=_NIGHT_HOUR, minute=0, second=0, microsecond=0)
        last, learned = await runs.latest("synthesize"), await runs.latest("history")
        if not learned or (last and last.started >= min(night, learned.finished or night)):
            return
        async with self._background.paused():
            current_run.set(run_id := await runs.open("synthesize"))
            await runs.save_trace({"report": await synthesize(services, apply=False, project=None)})
            await runs.close(run_id, "done")

    def _is_idle(self) -> bool:
        return self._passed(self._heard, timedelta(seconds=self._services.parameters.idle_seconds))

    def _is_due(self, job: Job) -> bool:
        return self._passed(self._looked.get(job.graph), self._interval(job))

    def _interval(self, job: Job) -> timedelta:
        return timedelta(seconds=getattr(self._services.parameters, job.interval))

    def _passed(self, since: datetime | None, span: timedelta) -> bool:
        """A time in the future means that the clock was put back, and nothing should wait for that."""
        return since is None or not timedelta(0) <= self._services.clock.now() - since < span
