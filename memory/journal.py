"""The owner's journal."""

from datetime import date
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from core.messages import Answer
from core.records import current_run
from memory.asking import run_that_asked
from memory.database import Store, transaction
from memory.outbox import post
from memory.schema import JournalRow, MessageRow

ASKED = "asked for the journal"
"""The outcome of a turn that ends in one of the journal's questions."""


class Journal(Store):
    @transaction
    def add(self, session: Session, row: JournalRow) -> None:
        """Once a run, however often that is resumed."""
        row.time, row.run_id = self.clock.now(), current_run.get()
        if not (row.run_id and session.scalar(select(JournalRow.id).filter_by(run_id=row.run_id))):
            session.add(row)

    @transaction
    def between(self, session: Session, first: date, last: date) -> list[JournalRow]:
        """Both days included, oldest first."""
        query = select(JournalRow).where(JournalRow.day.between(first, last))
        return list(session.scalars(query.order_by(JournalRow.day, JournalRow.id)))

    @transaction
    def days_before(self, session: Session, day: date, limit: int) -> list[date]:
        """Those that have an entry, newest first."""
        query = select(JournalRow.day).distinct().where(JournalRow.day < day)
        return list(session.scalars(query.order_by(JournalRow.day.desc()).limit(limit)))

    @transaction
    def keep_private(self, session: Session, message_id: int) -> None:
        """Nothing is learned from a private message, and no turn that may search sees it."""
        session.execute(update(MessageRow).filter_by(id=message_id, kind="chat").values(kind="private"))

    @transaction
    def open_question(self, session: Session, channel: str, message_id: int) -> dict[str, Any] | None:
        """The trace of the turn before this message, if that asked one of the questions a short while earlier."""
        if not (message := session.get(MessageRow, message_id)):
            return None
        run = run_that_asked(session, channel, ASKED, message.time, message_id)
        return run.trace if run else None

    @transaction
    def is_asking(self, session: Session, channel: str) -> bool:
        """Whether the next message there would answer one of the questions."""
        return run_that_asked(session, channel, ASKED, self.clock.now()) is not None

    @transaction
    def remind(self, session: Session, day: date, answer: Answer, channel: str) -> bool:
        """False if that day has an entry, or has had its reminder. Ring the outbox's bell after."""
        run_id = f"journal-{day}"
        written, sent = select(JournalRow.id).filter_by(day=day), select(MessageRow.id).filter_by(run_id=run_id)
        if session.scalar(written) or session.scalar(sent):
            return False
        post(session, answer, channel=channel, run_id=run_id, time=self.clock.now())
        return True
