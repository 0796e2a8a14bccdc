"""SIGTERM and Ctrl-C, for a command that runs until it is stopped."""

import asyncio
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any

log = logging.getLogger(__name__)

_STOPS = (signal.SIGINT, signal.SIGTERM)
_LAST_MOMENT = 4.2
"""Seconds. With the time that it takes to leave, under five."""


def leave_at_once() -> None:
    """For as long as nothing is open."""
    _on_signal(_STOPS, lambda: os._exit(0))


def until_stopped(signals: Sequence[int] = _STOPS) -> "asyncio.Future[bool]":
    """Signals are caught from this call on. After one, she has a few seconds to close everything."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def caught() -> None:
        threading.Thread(target=_leave_in_time, daemon=True).start()
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(stop.set)

    _on_signal(signals, caught)
    return asyncio.ensure_future(stop.wait())


async def run_until_stopped(work: Coroutine[Any, Any, None], signals: Sequence[int] = _STOPS) -> None:
    """A signal cancels the work, so that a slow start ends too."""
    task = asyncio.create_task(work)
    until_stopped(signals).add_done_callback(lambda _: task.cancel())
    try:
        await task
    except asyncio.CancelledError:
        if (caller := asyncio.current_task()) and caller.cancelling():
            raise


def _on_signal(signals: Sequence[int], act: Callable[[], None]) -> None:
    for number in signals:
        signal.signal(number, lambda *_: act())


def _leave_in_time() -> None:
    """A library's thread cannot be cancelled. Leaving it is safe, since all that she stores survives a kill."""
    deadline = time.monotonic() + _LAST_MOMENT
    try:
        import psutil

        time.sleep(max(deadline - time.monotonic(), 0))
        log.warning("Some work did not end in time, and is left for the next start")
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    finally:
        os._exit(0)
