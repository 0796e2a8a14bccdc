"""Runs the graphs that work in the background, one at a time, and never in the owner's way."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from core.errors import SpentError
from core.messages import Event, Status
from core.records import current_run
from memory.checkpoints import Checkpoints
from memory.stores import Memory
from penny.runner import Runner

log = logging.getLogger(__name__)


class Background:
    def __init__(self, graphs: Mapping[str, Runner], memory: Memory, checkpoints: Checkpoints) -> None:
        self.running: str | None = None
        self._graphs = graphs
        self._memory = memory
        self._checkpoints = checkpoints
        self._turn = asyncio.Lock()
        self._task: asyncio.Task[str] | None = None
        self._ahead = 0

    async def run(self, graph: str, progress: Callable[[str], None]) -> str:
        """The report of a run that the owner asked for. It goes on as soon as whatever interrupted it is done."""
        while (report := await self.attempt(graph, progress)) is None:
            await self._memory.outbox.bell.until(self.has_the_floor)
        return report

    async def attempt(self, graph: str, progress: Callable[[str], None]) -> str | None:
        """The run's report, or None if it had to give way. One that gave way is finished in place of a new one."""

        def emit(event: Event) -> None:
            if isinstance(event, Status):
                progress(event.text)

        async with self._turn:
            task = self._task = asyncio.create_task(self._run(graph, emit))
            try:
                await asyncio.wait([task])
            finally:
                self._task = self.running = None
                if task.cancel():
                    await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    async def has_the_floor(self) -> bool:
        return not self._ahead and not await self._memory.inbox.waiting()

    def give_way(self) -> None:
        """Closes the run's request to the model. Its checkpoint stays."""
        if self._task:
            self._task.cancel()

    @asynccontextmanager
    async def held_back(self) -> AsyncIterator[None]:
        """No run starts in here, and one that was running is winding down."""
        self._ahead += 1
        try:
            self.give_way()
            yield
        finally:
            self._ahead -= 1
            self._memory.outbox.bell.ring()

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """The same, once that run has stopped."""
        async with self.held_back(), self._turn:
            yield

    async def _run(self, graph: str, emit: Callable[[Event], None]) -> str:
        if not await self.has_the_floor():
            raise asyncio.CancelledError
        self.running, runs = graph, self._memory.runs
        reports = []
        for run_id in await runs.unfinished(graph) or [await runs.open(graph)]:
            current_run.set(run_id)
            try:
                reports.append((await self._graphs[graph].run(run_id, {}, emit))["report"])
            except SpentError:
                raise
            except Exception:
                await self._close(graph, run_id, "failed")  # Or every later run would begin by failing again.
                raise
            await self._close(graph, run_id, "done")
        return "\n".join(reports)

    async def _close(self, graph: str, run_id: str, outcome: str) -> None:
        await self._memory.runs.close(run_id, outcome)
        await self._checkpoints.discard(run_id)
        log.info("Run %s of %s: %s", run_id, graph, outcome)
