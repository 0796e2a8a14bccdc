"""Whether the owner can be asked, and time limits that stand still while they think."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from contextvars import ContextVar

owner_waits: ContextVar[bool] = ContextVar("owner_waits", default=False)
"""Whether this work answers a message. Only then may it put a question to the owner."""

_limits: ContextVar[tuple[asyncio.Timeout, ...]] = ContextVar("limits", default=())


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[asyncio.Timeout]:
    """Like `asyncio.timeout`, but time spent in `limits_paused` does not count."""
    async with asyncio.timeout(seconds) as limit:
        token = _limits.set((*_limits.get(), limit))
        try:
            yield limit
        finally:
            _limits.reset(token)


@contextmanager
def limits_paused() -> Iterator[None]:
    now = asyncio.get_running_loop().time
    left = {limit: end - now() for limit in _limits.get() if (end := limit.when()) and not limit.expired()}
    for limit in left:
        limit.reschedule(None)
    try:
        yield
    finally:
        for limit, seconds in left.items():
            with suppress(RuntimeError):  # Its work has ended, and this task is being cleared away.
                limit.reschedule(now() + seconds)
