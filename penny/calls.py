"""Calls of a verb that come from a program. Each is a run, but no part of the conversation."""

import asyncio
from collections.abc import Callable, Mapping

from core.cancelling import unbroken
from core.errors import PennyError, StoppingError
from core.messages import Event
from core.records import current_run
from memory.checkpoints import Checkpoints
from nodes.services import Services
from nodes.verbs.registry import perform
from nodes.verbs.verb import Request
from penny.background import Background
from penny.runner import Runner, running_in
from penny.tasks import Tasks
from tools.verbs import Caller, Outcome

_GRAPH = "verb"
_GRACE_SECONDS = 0.5
"""For a call to end by itself once she is stopping."""


class Calls:
    def __init__(
        self,
        services: Services,
        graphs: Mapping[str, Runner],
        checkpoints: Checkpoints,
        background: Background,
        tasks: Tasks,
        dismissed: asyncio.Event,
    ) -> None:
        self._services = services
        self._runs = services.memory.runs
        self._graphs = graphs
        self._checkpoints = checkpoints
        self._background = background
        self._tasks = tasks
        self._dismissed = dismissed

    async def close_abandoned(self) -> None:
        """Nobody waits for a call that a kill cut short."""
        for run_id in await self._runs.unfinished(_GRAPH):
            await self._close(run_id, "cancelled")

    async def call(self, verb: str, given: Mapping[str, object], emit: Callable[[Event], None]) -> tuple[str, Outcome]:
        """With the id of its run."""
        async with self._background.held_back():
            task = await self._tasks.start(self._run(verb, given, emit))
            stopping = asyncio.create_task(self._dismissed.wait())
            try:
                await asyncio.wait([task, stopping], return_when=asyncio.FIRST_COMPLETED)
                await asyncio.wait([task], timeout=_GRACE_SECONDS)
                if not task.done():
                    raise StoppingError("Penny is stopping, so that was cut short. Check whether anything was done.")
            finally:
                stopping.cancel()
                task.cancel()
        if task.cancelled():
            raise PennyError("That was cut short, since she had to forget something. Ask again.")
        return task.result()

    async def _run(self, verb: str, given: Mapping[str, object], emit: Callable[[Event], None]) -> tuple[str, Outcome]:
        current_run.set(run_id := await self._runs.open(_GRAPH))
        ending = "failed"
        try:
            request = Request(self._services, Caller(), emit, running_in(self._graphs, run_id, emit))
            outcome = await perform(request, verb, given)
            ending = "done"
            return run_id, outcome
        finally:
            await unbroken(self._close(run_id, ending))

    async def _close(self, run_id: str, ending: str) -> None:
        await self._runs.close(run_id, ending)
        await self._checkpoints.discard(run_id)
