"""Scheduled tasks and reminders. Sending and moving on are one transaction, so that none is lost or doubled."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from itertools import count
from typing import Any
from uuid import uuid4
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, delete, select, update
from sqlalchemy.orm import Session

from core.clock import Clock
from core.errors import TooLargeError
from core.messages import Answer, Message
from core.recurrence import follows_the_wall, is_over, moment, next_after
from memory.asking import run_that_asked
from memory.database import Database, Store, transaction
from memory.messages import as_message
from memory.outbox import post
from memory.schema import CitationRow, MessageRow, RunRow, ScheduleKind, ScheduleRow

MAX_SCHEDULES = 500
MAX_TASK_CHARS = 2000
GRAPH = "schedule"
"""What the run log calls a scheduled task."""
ASKED = "asked when"
"""The outcome of a turn that ended in a question about the timing."""

REMINDED = "reminded"
"""The outcome of a run that sent a reminder."""

_WORDS = "reminder"
_BRIEFINGS_KEPT = 14
_RESUMED_WITHIN = timedelta(hours=1)
"""An older checkpoint would deliver the forecast of the day on which she was stopped."""


@dataclass(frozen=True)
class Entry:
    kind: ScheduleKind
    task: str
    rule: str | None
    next_run: datetime
    zone: str


def zone_name(now: datetime) -> str:
    """Empty where the system does not name its zone."""
    return getattr(now.tzinfo, "key", None) or ""


def free_number(database: Session | Connection) -> int | None:
    taken = set(database.scalars(select(ScheduleRow.number)))
    return next(number for number in count(1) if number not in taken) if len(taken) < MAX_SCHEDULES else None


class Schedules(Store):
    def __init__(self, database: Database, clock: Clock) -> None:
        super().__init__(database, clock)
        self.changed = True
        """Tells the timetable to look again, so that it need not ask the database each second."""

    @transaction
    def all(self, session: Session, now: datetime) -> list[ScheduleRow]:
        """By number. Repeats are first moved to the zone of `now`, if the owner has changed it."""
        rows = list(session.scalars(select(ScheduleRow).order_by(ScheduleRow.number)))
        for row in rows:
            if row.zone != zone_name(now) and row.rule and follows_the_wall(row.rule) and row.next_run > now:
                wall = row.next_run.astimezone(ZoneInfo(row.zone) if row.zone else None)
                here = moment(wall, now.tzinfo)
                following = next_after(row.rule, now, here)
                # A flight east can jump over its hour. A daily one can wait, but the monthly rent cannot.
                cannot_wait = following - now > timedelta(days=1) or is_over(row.rule, following, now.tzinfo)
                row.next_run = here if here <= now and cannot_wait else following
                row.zone, self.changed = zone_name(now), True
        return rows

    @transaction
    def add(self, session: Session, entry: Entry, message_id: int | None = None) -> ScheduleRow:
        """A message that is taken up again after a kill sets nothing twice."""
        if message_id and (row := session.scalar(select(ScheduleRow).filter_by(message_id=message_id))):
            return row
        if (number := free_number(session)) is None:
            raise TooLargeError(f"I keep at most {MAX_SCHEDULES} schedules and reminders. Drop one with /unschedule.")
        session.add(row := ScheduleRow(number=number, message_id=message_id, failing=False, told=[], **asdict(entry)))
        self.changed = True
        return row

    @transaction
    def change(self, session: Session, schedule_id: int, entry: Entry) -> ScheduleRow | None:
        self.changed = True
        changed = update(ScheduleRow).filter_by(id=schedule_id).values(run_id=None, failing=False, **asdict(entry))
        return session.scalar(changed.returning(ScheduleRow))

    @transaction
    def remove(self, session: Session, ids: Collection[int]) -> None:
        self.changed = True
        session.execute(delete(ScheduleRow).where(ScheduleRow.id.in_(ids)))

    @transaction
    def begin(self, session: Session, due: ScheduleRow) -> str | None:
        """The run that was cut short, or a new one. None if it has been changed or cancelled meanwhile."""
        if not (row := _unchanged(session, due)):
            return None
        run = session.get(RunRow, row.run_id) if row.run_id else None
        if not run or run.finished or self.clock.now() - run.started > _RESUMED_WITHIN:
            session.add(run := RunRow(id=uuid4().hex, graph=GRAPH, started=self.clock.now()))
            row.run_id = run.id
        return run.id

    @transaction
    def conclude(
        self,
        session: Session,
        due: ScheduleRow,
        answer: Answer | None,
        *,
        channel: str,
        now: datetime,
        next_run: datetime | None,
        outcome: str,
        failing: bool = False,
        rests_on: Collection[int] = (),
    ) -> None:
        """Sends `answer`, and moves on to `next_run`, without which the schedule is over. Ring the bell after."""
        if not (row := _unchanged(session, due)):
            return
        if answer and row.kind == "reminder":  # A one-off's row is about to go, and a snooze needs its words.
            row.run_id = uuid4().hex
            session.add(RunRow(id=row.run_id, graph=GRAPH, started=now, trace={_WORDS: row.task}))
        if answer:
            message = post(session, answer, channel=channel, run_id=row.run_id or uuid4().hex, time=now)
            drawn_on = session.scalars(select(MessageRow.id).where(MessageRow.id.in_(rests_on))).all()
            session.add_all(CitationRow(reply_id=message.id, message_id=message_id) for message_id in drawn_on)
            if outcome in ("answered", "quoted"):
                row.told = [*row.told, message.id][-_BRIEFINGS_KEPT:]
        session.execute(update(RunRow).where(RunRow.id == row.run_id).values(finished=now, outcome=outcome))
        if next_run is None:
            session.delete(row)
        elif next_run == row.next_run:
            row.run_id, row.failing = None, failing
        else:
            row.run_id, row.failing, row.next_run, row.zone = None, failing, next_run, zone_name(now)
        self.changed = True

    @transaction
    def close_abandoned(self, session: Session) -> list[str]:
        """The runs of tasks that were changed, cancelled or forgotten while they were under way."""
        current = select(ScheduleRow.run_id).where(ScheduleRow.run_id.is_not(None))
        left = update(RunRow).filter_by(graph=GRAPH, finished=None).where(RunRow.id.not_in(current))
        return list(session.scalars(left.values(finished=self.clock.now(), outcome="cancelled").returning(RunRow.id)))

    @transaction
    def briefings(self, session: Session, schedule_id: int) -> list[Message]:
        """Oldest first."""
        told = session.scalar(select(ScheduleRow.told).filter_by(id=schedule_id)) or []
        rows = session.scalars(select(MessageRow).where(MessageRow.id.in_(told)).order_by(MessageRow.id))
        return [as_message(row) for row in rows]

    @transaction
    def last_reminder(self, session: Session, within: timedelta) -> tuple[str, int] | None:
        """The words of the one that was sent last, and its message."""
        sent = select(RunRow.trace, MessageRow.id).join(MessageRow, MessageRow.run_id == RunRow.id)
        sent = sent.where(RunRow.outcome == REMINDED, MessageRow.time > self.clock.now() - within)
        last = session.execute(sent.order_by(MessageRow.id.desc()).limit(1)).first()
        return (last.trace[_WORDS], last.id) if last and _WORDS in (last.trace or {}) else None

    @transaction
    def open_question(self, session: Session, channel: str, message_id: int) -> dict[str, Any] | None:
        """The trace of the turn before this message, if that asked for a timing a short while ago."""
        run = run_that_asked(session, channel, ASKED, self.clock.now(), message_id)
        return run.trace if run else None


def _unchanged(session: Session, due: ScheduleRow) -> ScheduleRow | None:
    return session.scalar(select(ScheduleRow).filter_by(id=due.id, next_run=due.next_run, task=due.task, kind=due.kind))
