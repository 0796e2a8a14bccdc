"""`penny recover`. Each step goes through the queue or the clock that guards that work, so none is done twice."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from core.errors import PennyError, SpentError, unforeseen
from memory.indexes import Progress
from penny.companion import Penny
from penny.operations.backups import nightly
from penny.operations.backups.shelf import backups_in
from penny.scheduler import JOBS

log = logging.getLogger(__name__)

RETRIED_FOR = timedelta(days=30)
_ANSWER_SECONDS = 600
_SEND_SECONDS = 15
_POLL_SECONDS = 0.05


async def recover(penny: Penny, progress: Progress) -> str:
    """The report. If a step fails, the others are still done, and the report is raised."""
    steps = {
        "Indexes": _indexes,
        "Inbox": _inbox,
        "Outbox": _outbox,
        "Timed jobs": _timed_jobs,
        "Background": _background,
    }
    lines, failed = [], False
    for name, step in steps.items():
        progress(f"{name}…")
        try:
            lines.append(f"{name}: {await step(penny, progress)}")
        except PennyError as error:
            failed = True
            lines.append(f"{name}: {error}")
        except Exception as error:
            log.exception("Recovery failed at: %s", name)
            failed = True
            lines.append(f"{name}: {unforeseen(error)}")
    report = penny.services.settings.redact("\n".join(lines))
    if failed:
        raise PennyError(report)
    return report


async def _indexes(penny: Penny, progress: Progress) -> str:
    indexes = penny.services.indexes
    penny.services.embedder.try_again()
    done = "rebuilt" if await indexes.repair(progress) else "in agreement"
    return f"{done}; {await indexes.state()}"


async def _inbox(penny: Penny, _: Progress) -> str:
    """The worker needs no telling. But if this process is the holder, it has to stay until they are answered."""
    memory = penny.services.memory
    if not (waited := {message.id for message in await memory.inbox.waiting()}):
        return "nothing waits."

    async def answered() -> bool:
        return waited.isdisjoint(message.id for message in await memory.inbox.waiting())

    try:
        async with asyncio.timeout(_ANSWER_SECONDS):
            await memory.outbox.bell.until(answered)
    except TimeoutError:
        raise PennyError("she is still at the messages that wait. /cancel drops the oldest.") from None
    return f"{len(waited):,} answered."


async def _outbox(penny: Penny, _: Progress) -> str:
    services = penny.services
    deliveries, since = services.memory.deliveries, services.clock.now() - RETRIED_FOR
    requeued = await deliveries.requeue(list(penny.lines), since)
    waited = await deliveries.waiting()
    for line in penny.lines.values():
        line.hurried = True
    services.memory.outbox.bell.ring()
    with suppress(TimeoutError):
        async with asyncio.timeout(_SEND_SECONDS):
            while await _is_sending(penny):  # noqa: ASYNC110 - A courier rings no bell.
                await asyncio.sleep(_POLL_SECONDS)
    left = await deliveries.waiting()
    lost = [loss for loss in await deliveries.given_up(since) if loss.channel in penny.lines]
    sent = sum(waited.values()) - sum(left.values()) - len(lost)
    said = [f"{requeued:,} requeued."] * bool(requeued) + [f"{sent:,} sent."] * (sent > 0)
    for name, count in left.items():
        state = penny.lines[name].state if name in penny.lines else "not in use just now."
        said.append(f"{count:,} left for {name}, which is {state}")
    if lost:
        said.append(f"{len(lost):,} refused again. {lost[0].problem}")
    return " ".join(said) or "nothing waits."


async def _is_sending(penny: Penny) -> bool:
    waiting = await penny.services.memory.deliveries.waiting()
    return any(
        name in waiting and line.up.is_set() and (line.hurried or not line.stuck) for name, line in penny.lines.items()
    )


async def _timed_jobs(penny: Penny, _: Progress) -> str:
    services, watches = penny.services, penny.services.memory.watches
    due, backups = await _due_schedules(penny), backups_in(services.settings)
    looks = {row.id: (row.checked, row.failures) for row in await watches.all()}
    await nightly.end_pause(services)
    await penny.scheduler.catch_up_timed()
    left = due & await _due_schedules(penny)
    tried = [row for row in await watches.all() if looks.get(row.id) != (row.checked, row.failures)]
    said = [f"{len(due - left):,} of {len(due):,} due schedules done."] * bool(due)
    said += [f"{sum(not row.failures for row in tried):,} of {len(tried):,} due watches checked."] * bool(tried)
    said += [f"Made the backup {each.path.name}." for each in backups_in(services.settings) if each not in backups]
    if await nightly.has_failed(services):
        raise PennyError(" ".join([*said, "The backup failed. `penny errors` says why."]))
    return " ".join(said) or "none was missed."


async def _due_schedules(penny: Penny) -> set[int]:
    now = await penny.services.now()
    return {row.id for row in await penny.services.memory.schedules.all(now) if row.next_run <= now}


async def _background(penny: Penny, progress: Progress) -> str:
    said, failed = [], False
    for job in JOBS:
        try:
            if await penny.scheduler.run_if_missed(job, progress):
                said.append(f"{job.graph} ran.")
        except SpentError:
            said.append(f"{job.graph} goes on tomorrow, since today's budget is spent.")
        except PennyError as error:
            failed = True
            said.append(f"{job.graph} failed. {error}")
    if failed:
        raise PennyError(" ".join(said))
    return " ".join(said) or "nothing was missed."
