"""The nightly backup. One that was missed is made when she next runs."""

import asyncio
import logging
from datetime import UTC, datetime, time, timedelta
from uuid import uuid4

from sqlalchemy.orm import Session

from core.errors import PennyError
from core.hours import DAY, hours_of, time_of_day
from core.markup import escape
from core.messages import Answer
from memory.outbox import post
from memory.schema import MarkRow
from nodes.services import Services
from penny.operations.backups.making import back_up_apart
from penny.operations.backups.shelf import backups_in

log = logging.getLogger(__name__)

_RETRY = timedelta(hours=1)
_FAILED_AT, _TOLD = "backup failed at", "backup failure told"


async def back_up_if_due(services: Services) -> None:
    if (hour := time_of_day(services.settings.backup_time)) is None:
        return
    now, marks = await services.now(), services.memory.marks
    if (failed := await marks.get(_FAILED_AT)) and timedelta(0) <= now - datetime.fromisoformat(failed) < _RETRY:
        return
    try:
        made = await asyncio.to_thread(backups_in, services.settings)
        if any(each.kind == "nightly" and _last(hour, now) <= each.time <= now + _RETRY for each in made):
            return
        await back_up_apart(services.settings, now, "nightly")
    except PennyError as error:
        log.error("The nightly backup failed: %s", error)
        await marks.set(_FAILED_AT, now.astimezone(UTC).isoformat())
        await _tell_once(services, error, now)
    else:
        await marks.set(_TOLD, "")


async def end_pause(services: Services) -> None:
    """After a failure, the next look tries again at once."""
    await services.memory.marks.set(_FAILED_AT, "")


async def has_failed(services: Services) -> bool:
    """Since the pause was last ended."""
    return bool(await services.memory.marks.get(_FAILED_AT))


def _last(hour: time, now: datetime) -> datetime:
    """When it was last due. As an instant, so that an hour which the clocks skip or repeat comes once."""
    days = (now.date(), now.date() - DAY, now.date() - 2 * DAY)
    return next(due for day in days if (due := datetime.combine(day, hour, now.tzinfo).astimezone(UTC)) <= now)


async def _tell_once(services: Services, error: PennyError, now: datetime) -> None:
    """In quiet hours it is left to a later try."""
    memory, quiet = services.memory, hours_of(services.parameters.quiet_hours)
    if await memory.marks.get(_TOLD) or (quiet and now.time() in quiet):
        return
    channel = await memory.outbox.destination(services.parameters.notify_channel)
    answer = Answer(text=f"My nightly backup failed, and I'll try again each hour. {escape(str(error))}")

    def tell(session: Session) -> None:
        post(session, answer, channel=channel, run_id=uuid4().hex, time=services.clock.now())
        session.merge(MarkRow(name=_TOLD, value="yes"))

    await memory.database.run(tell)
    memory.outbox.bell.ring()
