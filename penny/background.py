"""Runs the graphs that nobody is waiting for, one at a time."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager

from core.errors import PennyError
from core.messages import Event, Status
from core.records import current_run
from memory.checkpoints import Checkpoints
from memory.runs import Runs
from penny.runner import Runner

log = logging.getLogger(__name__)


class Background:
    def __init__(self, graphs: Mapping[str, Runner], runs: Runs, checkpoints: Checkpoints) -> None:
        self._graphs = graphs
        self._runs = runs
        self._checkpoints = checkpoints
        self._turn = asyncio.Lock()
        self._task: asyncio.Task[str] | None = None

    async def run(self, graph: str, progress: Callable[[str], None]) -> str:
        """The run's report. If one was interrupted, it is finished in place of a new one."""

        def emit(event: Event) -> None:
            if isinstance(event, Status):
                progress(event.text)

        async with self._turn:
            task = self._task = asyncio.create_task(self._run(graph, emit))
            try:
                await asyncio.wait([task])
            finally:
                self._task = None
                if task.cancel():
                    await asyncio.wait([task])
        if task.cancelled():
            raise PennyError("The run was stopped so that something could be forgotten. Run it again.")
        return task.result()

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        if self._task:
            self._task.cancel()
        async with self._turn:
            yield

    async def _run(self, graph: str, emit: Callable[[Event], None]) -> str:
        reports = []
        for run_id in await self._runs.unfinished(graph) or [await self._runs.open(graph)]:
            current_run.set(run_id)
            try:
                reports.append((await self._graphs[graph].run(run_id, {}, emit))["report"])
            except Exception:
                await self._close(graph, run_id, "failed")  # Or every later run would begin by failing again.
                raise
            await self._close(graph, run_id, "done")
        return "\n".join(reports)

    async def _close(self, graph: str, run_id: str, outcome: str) -> None:
        await self._runs.close(run_id, outcome)
        await self._checkpoints.discard(run_id)
        log.info("Run %s of %s: %s", run_id, graph, outcome)
