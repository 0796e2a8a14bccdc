"""What the notify verb sends, and what waits to be sent together."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from uuid import uuid4

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from core.errors import TooLargeError
from core.messages import Answer
from memory.database import Store, transaction
from memory.outbox import post
from memory.schema import MessageRow, RunRow
from memory.schema.digest import NOTICE_RUN, Awaited, DigestRow

MAX_WAITING = 500

Compose = Callable[[Sequence[DigestRow]], tuple[Answer, int]]
"""One message, and how many of the notices it holds, from the first on."""


class Digest(Store):
    """Ring the outbox's bell after sending."""

    @transaction
    def send(self, session: Session, answer: Answer, *, channel: str, run_id: str, hourly: int) -> None:
        """Once a run, however often that is resumed."""
        now = self.clock.now()
        if session.scalar(select(MessageRow.id).filter_by(run_id=NOTICE_RUN + run_id)):
            return
        lately = MessageRow.time.between(now - timedelta(hours=1), now)
        sent = select(func.count()).where(lately, MessageRow.run_id.startswith(NOTICE_RUN))
        if (session.scalar(sent) or 0) >= hourly:
            raise TooLargeError(
                f"That was not sent: the limit is {hourly} notices an hour. "
                "Send it later, or with severity low, which waits for the digest."
            )
        post(session, answer, channel=channel, run_id=NOTICE_RUN + run_id, time=now)

    @transaction
    def hold(self, session: Session, notice: DigestRow) -> int:
        """How often it has come while it waited."""
        waiting = _waiting(session)
        for row in waiting:
            if _identity(row) == _identity(notice):
                row.count += row.run_id != notice.run_id
                row.run_id, row.shown_in = notice.run_id, None
                return row.count
        if len(waiting) >= MAX_WAITING:
            raise TooLargeError(
                f"That was not kept: at most {MAX_WAITING} notices can wait. /digest shows and clears them."
            )
        notice.time, notice.count = self.clock.now(), 1
        session.add(notice)
        return 1

    @transaction
    def waiting(self, session: Session) -> list[DigestRow]:
        """Oldest first."""
        return _waiting(session)

    @transaction
    def release(self, session: Session, awaited: Awaited, named: str | None, channel: str, compose: Compose) -> None:
        """Sends one message to `channel`, of the notices that awaited this and named that."""
        if rows := [row for row in _waiting(session) if (row.awaits, row.channel) == (awaited, named)]:
            answer, held = compose(rows)
            post(session, answer, channel=channel, run_id=f"digest-{uuid4().hex}", time=self.clock.now())
            session.execute(delete(DigestRow).where(DigestRow.id.in_([row.id for row in rows[:held]])))

    @transaction
    def show(self, session: Session, run_id: str, compose: Compose) -> Answer | None:
        """For that run's reply. The notices stay until it is stored, so that a kill or a cancel loses none."""
        if not (rows := _waiting(session)):
            return None
        answer, held = compose(rows)
        for row in rows[:held]:
            row.shown_in = run_id
        return answer


def _waiting(session: Session) -> list[DigestRow]:
    shown = select(DigestRow.id).join(RunRow, RunRow.id == DigestRow.shown_in).where(RunRow.outcome == "done")
    if ids := session.scalars(shown).all():
        session.execute(delete(DigestRow).where(DigestRow.id.in_(ids)))
    return list(session.scalars(select(DigestRow).order_by(DigestRow.id)))


def _identity(row: DigestRow) -> tuple[str | None, ...]:
    return row.text, row.severity, row.channel, row.awaits
