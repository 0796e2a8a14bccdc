"""Decides when she works by herself. Nothing due, nothing spent."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from core.budget import Expense, allowance
from core.errors import SpentError
from graphs import history, notify, thinking
from nodes.history.synthesis import synthesize
from nodes.services import Services
from penny.background import Background
from penny.chores import Chores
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
    now, parameters = await services.now(), services.parameters
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
    spent = await services.memory.runs.spent([job.graph for job in JOBS], midnight)
    return {
        "model calls": max(parameters.background_daily_model_calls - spent["model calls"], 0),
        "searches": max(parameters.background_daily_searches - spent["searches"], 0),
    }


class Scheduler:
    """APScheduler gives the beat. What is due is read from the clock, so a sleep or a restart loses nothing."""

    def __init__(self, services: Services, background: Background, timetable: Timetable, chores: Chores) -> None:
        self._chores = chores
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
        await self.catch_up_timed()
        await self._tick()
        if self._round:
            await asyncio.wait([self._round])

    async def catch_up_timed(self) -> None:
        """The same for the schedules and the chores alone."""
        await self._timetable.tick()
        await self._timetable.settled()
        await self._chores.catch_up()

    async def run_if_missed(self, job: Job, progress: Callable[[str], None]) -> bool:
        """The owner asked, so it waits for no idle machine. The day's budget holds."""
        if self._round and self._round.cancel():  # Its run is finished here, and not followed by a second.
            await asyncio.wait([self._round])
        if not (left := await self._allowance_for(job, even_if_failed=True)):
            return False
        allowed = allowance.set(left)
        try:
            await self._background.run(job.graph, progress)
        finally:
            allowance.reset(allowed)
        return True

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        timer = AsyncIOScheduler(timezone=UTC, job_defaults={"coalesce": True, "misfire_grace_time": None})
        if self._services.clock.runs_by_itself:
            for tick in (self._timetable.tick, self._chores.tick, self._tick):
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
            if await on_battery(self._services.parameters):
                self._round.cancel()
        elif self._is_idle() and self._passed(self._put_off, _LOOK_AGAIN) and any(map(self._is_due, JOBS)):
            self._round = asyncio.create_task(self._go_round())

    async def _go_round(self) -> None:
        self._put_off = self._services.clock.now()  # It stands if the round is cut short.
        for job in filter(self._is_due, JOBS):
            with _contained(job.graph):
                if not await self._try(job):
                    return
            # Even with no work, or a failure: or she would be back each second.
            self._looked[job.graph] = self._services.clock.now()
        self._put_off = None
        with _contained("synthesize"):
            await self._synthesize_nightly()

    async def _try(self, job: Job) -> bool:
        """False if it has to wait."""
        if not (left := await self._allowance_for(job)):
            return True
        if not await self._may_work():
            return False
        allowance.set(left)
        return await self._background.attempt(job.graph, lambda _: None) is not None

    async def _allowance_for(self, job: Job, *, even_if_failed: bool = False) -> dict[Expense, int] | None:
        """None unless it is due, has work, and has some of the budget that it needs."""
        services, runs = self._services, self._services.memory.runs
        if not await runs.unfinished(job.graph):
            last = await runs.latest(job.graph)
            counts = last and not (even_if_failed and last.outcome == "failed")
            if last and counts and not self._passed(last.finished, self._interval(job)):
                return None
            if not await job.has_work(services):
                return None
        left = await left_today(services)
        return left if all(left[expense] for expense in job.needs) else None

    async def _synthesize_nightly(self) -> None:
        """Once after each night, if something was learned. It only reports: merging is the owner's choice."""
        services, runs = self._services, self._services.memory.runs
        now = await services.now()
        night = (now - timedelta(hours=_NIGHT_HOUR)).replace(hour=_NIGHT_HOUR, minute=0, second=0, microsecond=0)
        last, learned = await runs.latest("synthesize"), await runs.latest("history")
        if learned and (not last or last.started < min(night, learned.started)) and await self._may_work():
            await synthesize(services, apply=False, project=None)

    async def _may_work(self) -> bool:
        parameters = self._services.parameters
        return not (await on_battery(parameters) or await under_load(parameters)) and self._is_idle()

    def _is_idle(self) -> bool:
        return self._passed(self._heard, timedelta(seconds=self._services.parameters.idle_seconds))

    def _is_due(self, job: Job) -> bool:
        return self._passed(self._looked.get(job.graph), self._interval(job))

    def _interval(self, job: Job) -> timedelta:
        return timedelta(seconds=getattr(self._services.parameters, job.interval))

    def _passed(self, since: datetime | None, span: timedelta) -> bool:
        """A time in the future means that the clock was put back, and nothing should wait for that."""
        return since is None or not timedelta(0) <= self._services.clock.now() - since < span


@contextmanager
def _contained(name: str) -> Iterator[None]:
    """A failure costs this run, and not the ones after it."""
    try:
        yield
    except SpentError as error:
        log.info("The %s run goes on tomorrow. %s", name, error)
    except Exception:
        log.exception("A %s run failed", name)
