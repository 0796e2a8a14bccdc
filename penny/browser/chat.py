from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from channels.browser.session import Session
from penny.companion import Penny


@asynccontextmanager
async def attend(penny: Penny, session: Session) -> AsyncIterator[None]:
    yield
