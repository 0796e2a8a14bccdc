"""Checks the watches that are due: each host's in turn, and the hosts side by side."""

import asyncio
import time
from collections import defaultdict
from datetime import datetime, timedelta

from core.errors import PennyError
from memory.schema.watches import WatchRow
from nodes.services import Services
from nodes.verbs.monitor.checking import check, pace, pause_after
from nodes.verbs.monitor.wording import failure_notice
from nodes.verbs.notify.digest import keeps_quiet
from tools.watching.sighting import Sighting, SlowDownError
from tools.web import host_of

FAILURES_BEFORE_TELLING = 3
HOSTS_AT_ONCE = 16
ROUND_SECONDS = 20
"""No check starts later than this. What is left comes first in the next round."""

_CAN_WAIT = ("feeds", "github", "packages")
_FURTHEST_RETRY = timedelta(days=7)


async def check_due_watches(services: Services) -> None:
    if not (rows := await services.memory.watches.all()):
        return
    now = await services.now()
    hushed = await keeps_quiet(services, now)
    due = [row for row in rows if _is_due(row, pace(services, row), now)]
    await check_all(services, [row for row in due if not (hushed and row.checked and row.target in _CAN_WAIT)])
    if not hushed:
        await _tell_of_failures(services)


async def check_all(services: Services, rows: list[WatchRow]) -> dict[int, Sighting | PennyError]:
    """By id, for those that were reached."""
    by_host = defaultdict[str, list[WatchRow]](list)
    for row in sorted(rows, key=lambda row: (row.failures, row.checked or row.time)):
        by_host[host_of(row.scope) if row.target in ("page", "feeds") else row.target].append(row)
    results: dict[int, Sighting | PennyError] = {}
    places, end = asyncio.Semaphore(HOSTS_AT_ONCE), time.monotonic() + ROUND_SECONDS

    async def in_turn(queue: list[WatchRow]) -> None:
        async with places:
            while queue and time.monotonic() < end:
                row = queue.pop(0)
                results[row.id] = result = await check(services, row, announce=True)
                if isinstance(result, SlowDownError):
                    until = services.clock.now() + pause_after(result, 0, pace(services, row))
                    await services.memory.watches.postpone([each.id for each in queue], until)
                    return

    async with asyncio.TaskGroup() as group:
        for queue in by_host.values():
            group.create_task(in_turn(queue))
    return results


def _is_due(row: WatchRow, usual: timedelta, now: datetime) -> bool:
    """A time that lies too far ahead was left by a clock that was wrong."""
    if row.retry:
        return not now < row.retry <= now + max(usual, _FURTHEST_RETRY)
    return row.checked is None or not row.checked <= now < row.checked + usual


async def _tell_of_failures(services: Services) -> None:
    """In one message, since a machine that is offline fails them all."""
    memory = services.memory
    rows = await memory.watches.all()
    if failing := [row for row in rows if row.failures >= FAILURES_BEFORE_TELLING and not row.failure_told]:
        channel = await memory.outbox.destination(services.parameters.notify_channel)
        await memory.watches.tell_of_failures([row.id for row in failing], failure_notice(failing), channel)
        memory.outbox.bell.ring()
