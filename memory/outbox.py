"""Every outgoing message enters the history here, and waits until its channel confirms it."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from core.bell import Bell
from core.clock import Clock
from core.messages import Answer, Message
from memory.database import Database, Store, transaction
from memory.lately import last_said
from memory.messages import as_message
from memory.schema import MessageKind, MessageRow, OutboxRow, ThoughtRow

CONFIRMED_BY_HISTORY = {"api", "browser"}
"""Channels for which being in the history is delivery."""
_STILL_IN_USE = timedelta(days=30)


def post(
    session: Session,
    answer: Answer,
    *,
    channel: str,
    run_id: str,
    time: datetime,
    kind: MessageKind = "unprompted",
    reply_to: int | None = None,
    thought_id: int | None = None,
    deliver: bool = True,
) -> MessageRow:
    """Within the caller's transaction, so that a message and the record of having sent it are one. Ring the bell after.

    A run posts one message at most.
    """
    row = MessageRow(
        channel=channel,
        role="assistant",
        origin="penny",
        kind=kind,
        text=answer.text,
        sources=[source.model_dump(mode="json") for source in answer.sources],
        files=[file.model_dump() for file in answer.files],
        time=time,
        reply_to=reply_to,
        run_id=run_id,
    )
    session.add(row)
    session.flush()
    waits = deliver and channel not in CONFIRMED_BY_HISTORY
    if waits:
        session.add(OutboxRow(message_id=row.id))
    if thought_id is not None:
        session.execute(
            update(ThoughtRow).filter_by(id=thought_id).values(shared_in=row.id, shared=None if waits else time)
        )
    return row


def confirm(session: Session, message_ids: Collection[int], time: datetime) -> None:
    session.execute(delete(OutboxRow).where(OutboxRow.message_id.in_(message_ids)))
    carried = update(ThoughtRow).where(ThoughtRow.shared_in.in_(message_ids), ThoughtRow.shared.is_(None))
    session.execute(carried.values(shared=time))


class Outbox(Store):
    def __init__(self, database: Database, clock: Clock, services: Sequence[str]) -> None:
        super().__init__(database, clock)
        self.bell = Bell()
        self._services = services

    @transaction
    def destination(self, session: Session, preferred: str) -> str:
        """Where an unprompted message goes. A script's call does not draw it away from a channel that is in use."""
        # A browser shows every channel's messages, and may be closed, so it draws none away from a phone.
        conversations = [*(self._services or ["browser"]), "terminal"]
        if preferred in (*conversations, *CONFIRMED_BY_HISTORY):
            return preferred
        last = last_said(session, conversations, self.clock.now() - _STILL_IN_USE)
        return last.channel if last else next(iter(self._services), "api")

    @transaction
    def unconfirmed(self, session: Session, channel: str) -> list[Message]:
        query = select(MessageRow).join(OutboxRow).where(MessageRow.channel == channel).order_by(OutboxRow.message_id)
        return [as_message(row) for row in session.scalars(query)]

    @transaction
    def confirm(self, session: Session, run_id: str) -> None:
        """The channel has shown what that run said."""
        confirm(session, session.scalars(select(MessageRow.id).filter_by(run_id=run_id)).all(), self.clock.now())
