from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from channels.browser.session import Session
from core.browsing import Gate, Rendered
from core.errors import FetchError


class Tabs:
    """A `Browser`."""

    @property
    def available(self) -> bool:
        return False

    async def visit(self, url: str, gate: Gate) -> Rendered:
        raise FetchError("No browser is connected.")

    @asynccontextmanager
    async def attend(self, session: Session) -> AsyncIterator[None]:
        yield
