from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from memory.checkpoints import Checkpoints
from nodes.services import Services
from penny.runner import Runner


class Timetable:
    def __init__(
        self,
        services: Services,
        chat: Runner,
        checkpoints: Checkpoints,
        ahead: Callable[[], AbstractAsyncContextManager[None]],
    ) -> None:
        """Background work gives way for as long as `ahead()` is held."""

    async def tick(self) -> None:
        """Called each second. Starts what is due by the clock, and does not wait for it."""

    async def settled(self) -> None:
        """Returns once nothing that was started is still running."""

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Nothing runs in here. What was running starts again afterwards, if it is still scheduled."""
        yield

    async def aclose(self) -> None:
        """What is running is resumed at the next start."""
