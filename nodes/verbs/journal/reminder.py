"""The evening reminder."""

from datetime import datetime, timedelta

from core.hours import time_of_day
from core.messages import Answer
from nodes.services import Services

_TOO_LATE = timedelta(hours=2)
_TEXT = "How was your day? Your journal has no entry yet. Send `/journal`, and I'll ask a few short questions."


async def remind_if_due(services: Services) -> None:
    if (hour := time_of_day(services.parameters.journal_reminder)) is None:
        return
    now, outbox = await services.now(), services.memory.outbox
    # By the wall clock, so that an hour which the clocks skip still comes.
    if not timedelta(0) <= now - datetime.combine(now.date(), hour, now.tzinfo) < _TOO_LATE:
        return
    channel = await outbox.destination(services.parameters.notify_channel)
    if await services.memory.journal.remind(now.date(), Answer(text=_TEXT), channel):
        outbox.bell.ring()
