"""The daily chore that lets old records go."""

import logging

from core.errors import StorageError
from memory.retention import Retention
from nodes.services import Services

log = logging.getLogger(__name__)

_MARK = "records expired on"


async def expire_if_due(services: Services) -> None:
    memory, today = services.memory, services.clock.now().date().isoformat()
    if await memory.marks.get(_MARK) == today:
        return
    retention = Retention(memory.database, services.clock)
    try:
        await retention.expire(services.parameters)
        await memory.marks.set(_MARK, today)
        await retention.give_back()
    except StorageError as error:
        log.warning("Old records stay for now. %s", error)
