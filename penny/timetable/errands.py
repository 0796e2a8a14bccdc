"""One reminder or one try at a task, and what the owner is told of it."""

import logging
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from core.errors import PennyError, StorageError, unforeseen
from core.markup import aside, escape
from core.messages import Answer
from core.records import current_run
from core.recurrence import is_over, next_after
from core.settings import OFF
from core.text import shorten
from memory.checkpoints import Checkpoints
from memory.schedules import REMINDED
from memory.schema import ScheduleRow
from nodes.services import Services
from nodes.state import ChatInput
from nodes.timing.wording import local
from penny.runner import Runner

log = logging.getLogger(__name__)

LATE_AFTER = timedelta(minutes=2)
PAUSES = tuple(timedelta(seconds=seconds) for seconds in (10, 20, 30, 60, 180, 600, 900, 1800))
"""Between the tries at a task, which is stale after the last. Counted in tries, so that sleep does not use them up."""
QUIET_TRIES = 4
"""A laptop that has just woken needs a moment to find its network, and that is no news."""


@dataclass(frozen=True)
class _Retry:
    due: datetime
    tries: int
    at: datetime


@dataclass(frozen=True)
class _Attempt:
    outcome: str
    answer: Answer
    """If it failed, the reason."""
    rests_on: Collection[int] = ()


class Errands:
    def __init__(self, services: Services, chat: Runner, checkpoints: Checkpoints) -> None:
        self._services = services
        self._memory = services.memory
        self._chat = chat
        self._checkpoints = checkpoints
        self._retries: dict[int, _Retry] = {}

    def due_at(self, row: ScheduleRow) -> datetime:
        retry = self._retry(row)
        return retry.at if retry else row.next_run

    async def remind(self, row: ScheduleRow) -> None:
        now = await self._services.now()
        text = f"Reminder: {escape(row.task)}{_lateness(row, now)}"
        await self._conclude(row, Answer(text=text), now, _following(row, now), REMINDED)

    async def run(self, row: ScheduleRow) -> None:
        if not (run_id := await self._memory.schedules.begin(row)):
            return
        current_run.set(run_id)
        tries = retry.tries if (retry := self._retry(row)) else 0
        is_last = tries >= len(PAUSES)
        attempt = await self._attempt(row, run_id, is_last)
        now, title = await self._services.now(), escape(shorten(" ".join(row.task.split()), 100))
        self._retries.pop(row.id, None)
        if attempt.outcome != "failed":
            text = f"**{title}**\n\n{attempt.answer.text}{_lateness(row, now)}"
            answer = attempt.answer.reworded(text)
            await self._conclude(row, answer, now, _following(row, now), attempt.outcome, rests_on=attempt.rests_on)
        else:
            tells = tries >= QUIET_TRIES and not row.failing
            notice = (
                f"I couldn't do your scheduled task “{title}”. {attempt.answer.text}\n\nIt stays scheduled and I'll "
                f"keep trying, without saying this again. `/unschedule {row.number}` drops it."
            )
            stale = _following(row, now) or now + timedelta(days=1)
            if not is_last:
                self._retries[row.id] = _Retry(row.next_run, tries + 1, now + PAUSES[tries])
            next_run = stale if is_last else row.next_run
            answer_once = Answer(text=notice) if tells else None
            await self._conclude(row, answer_once, now, next_run, "failed", failing=row.failing or tells)
        log.info("Run %s of schedule %s: %s", run_id, row.id, attempt.outcome)
        await self._checkpoints.discard(run_id)

    async def _attempt(self, row: ScheduleRow, run_id: str, is_last: bool) -> _Attempt:
        """A model that should be there is waited for. On the last try, quotes are better than nothing."""
        status = await self._services.model.status()
        waits_for_model = not is_last and self._services.settings.llm_api_url != OFF and not status.offer
        if waits_for_model and status.problem:
            return _failed(status.problem)
        given: ChatInput = {"text": row.task, "mode": "auto", "schedule_id": row.id}
        try:
            state = await self._chat.run(run_id, given, lambda _: None)
        except StorageError:
            raise
        except PennyError as error:
            return _failed(str(error))
        except Exception as error:  # A bug costs this try, and not the schedule.
            log.exception("Run %s failed", run_id)
            return _failed(unforeseen(error))
        outcome, lookups = state["outcome"], state.get("lookups", [])
        if waits_for_model and state["model_problem"]:
            return _failed(state["model_problem"])
        cut_off = any(each.maybe_blocked or (each.visits and all(each.visits.values())) for each in lookups)
        if outcome in ("failed", "no model") or (outcome == "nothing found" and cut_off):
            return _Attempt("failed", state["reply"])
        return _Attempt(outcome, state["reply"], state.get("rests_on", ()))

    async def _conclude(
        self,
        row: ScheduleRow,
        answer: Answer | None,
        now: datetime,
        next_run: datetime | None,
        outcome: str,
        *,
        failing: bool = False,
        rests_on: Collection[int] = (),
    ) -> None:
        channel = await self._memory.outbox.destination(self._services.parameters.notify_channel)
        await self._memory.schedules.conclude(
            row,
            answer,
            channel=channel,
            now=now,
            next_run=next_run,
            outcome=outcome,
            failing=failing,
            rests_on=rests_on,
        )
        self._memory.outbox.bell.ring()
        self._services.indexes.nudge()

    def _retry(self, row: ScheduleRow) -> _Retry | None:
        retry = self._retries.get(row.id)
        return retry if retry and retry.due == row.next_run else None


def _failed(reason: str) -> _Attempt:
    log.warning("A try of a scheduled task failed")  # The reason may quote the task.
    return _Attempt("failed", Answer(text=escape(reason)))


def _following(row: ScheduleRow, now: datetime) -> datetime | None:
    """Counted from now, so the runs that were missed merge into this one."""
    if not row.rule:
        return None
    following = next_after(row.rule, now, row.next_run)
    return None if is_over(row.rule, following, now.tzinfo) else following


def _lateness(row: ScheduleRow, now: datetime) -> str:
    is_late = now - row.next_run > LATE_AFTER
    return f"\n\n{aside(f'This is late: it was due {local(row.next_run, now)}.')}" if is_late else ""
