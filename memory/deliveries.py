"""The outbox, as a chat service's courier works through it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import and_, delete, func, select
from sqlalchemy.orm import Session, aliased

from core.channels import Ref
from core.messages import Message
from memory.database import Store, transaction
from memory.handles import ref_of, tie
from memory.messages import as_message
from memory.outbox import confirm
from memory.schema import DeliveryRow, HandleRow, MessageRow, OutboxRow, ThoughtRow


@dataclass(frozen=True)
class Parcel:
    message: Message
    question: Ref | None
    question_text: str
    parts_sent: int
    is_thought: bool
    given_up_before: bool


@dataclass(frozen=True)
class Loss:
    channel: str
    time: datetime
    problem: str


class Deliveries(Store):
    @transaction
    def next(self, session: Session, channel: str) -> list[Parcel]:
        """The oldest message for each chat, so that one which is closed to her holds up no other."""
        asked = aliased(MessageRow)
        oldest = (
            select(func.min(MessageRow.id), HandleRow, asked.text)
            .select_from(MessageRow)
            .outerjoin(asked, and_(asked.run_id == MessageRow.run_id, asked.id < MessageRow.id))
            .outerjoin(HandleRow, HandleRow.message_id == asked.id)
            # With a join, or a channel that an index can serve, SQLite would go through the whole history.
            .where(MessageRow.id.in_(select(OutboxRow.message_id)), MessageRow.channel.concat("") == channel)
            .group_by(HandleRow.address)
            .order_by(func.min(MessageRow.id))
        )
        return [
            Parcel(
                as_message(session.get_one(MessageRow, message_id)),
                ref_of(handle) if handle else None,
                question or "",
                session.scalar(select(DeliveryRow.parts_sent).filter_by(message_id=message_id)) or 0,
                bool(session.scalar(select(ThoughtRow.id).filter_by(shared_in=message_id))),
                bool(session.scalar(select(DeliveryRow.problem).filter_by(message_id=message_id))),
            )
            for message_id, handle, question in session.execute(oldest).all()
        ]

    @transaction
    def sent(self, session: Session, message: Message, address: str, ids: Sequence[str], part: int, of: int) -> bool:
        """The service has confirmed one more part. False if the message was forgotten meanwhile."""
        if not session.get(MessageRow, message.id):
            return False
        tie(session, message.channel, address, ids, message.id)
        if part < of:
            session.merge(DeliveryRow(message_id=message.id, parts_sent=part))
        else:
            session.execute(delete(DeliveryRow).filter_by(message_id=message.id))
            confirm(session, [message.id], self.clock.now())
        return True

    @transaction
    def give_up(self, session: Session, message_id: int, problem: str) -> None:
        if session.execute(delete(OutboxRow).filter_by(message_id=message_id).returning(OutboxRow.message_id)).all():
            session.merge(DeliveryRow(message_id=message_id, given_up=self.clock.now(), problem=problem))

    @transaction
    def requeue(self, session: Session, channels: Collection[str], since: datetime) -> int:
        """Puts back what was given up on. The parts that arrived stay counted, and so are not sent again."""
        lost = select(DeliveryRow).join(MessageRow).where(DeliveryRow.given_up >= since)
        rows = session.scalars(lost.where(MessageRow.channel.in_(channels))).all()
        for row in rows:
            row.given_up = None
            session.add(OutboxRow(message_id=row.message_id))
        return len(rows)

    @transaction
    def given_up(self, session: Session, since: datetime) -> list[Loss]:
        """Newest first."""
        query = select(MessageRow.channel, MessageRow.time, DeliveryRow.problem).join(DeliveryRow)
        rows = session.execute(query.where(DeliveryRow.given_up >= since).order_by(MessageRow.id.desc()))
        return [Loss(channel, time, problem or "") for channel, time, problem in rows]

    @transaction
    def waiting(self, session: Session) -> dict[str, int]:
        """How many messages each channel has yet to confirm."""
        counts = select(MessageRow.channel, func.count()).join(OutboxRow).group_by(MessageRow.channel)
        return dict(session.execute(counts).all())
