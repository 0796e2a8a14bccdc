"""Outgoing messages stay here until their channel confirms them."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from core.messages import Message
from memory.database import Store, transaction
from memory.messages import as_message
from memory.schema import MessageRow, OutboxRow


class Outbox(Store):
    @transaction
    def unconfirmed(self, session: Session, channel: str) -> list[Message]:
        query = select(MessageRow).join(OutboxRow).where(MessageRow.channel == channel).order_by(OutboxRow.message_id)
        return [as_message(row) for row in session.scalars(query)]

    @transaction
    def confirm(self, session: Session, run_id: str) -> None:
        """The channel has shown what that run said."""
        session.execute(
            delete(OutboxRow).where(OutboxRow.message_id.in_(select(MessageRow.id).filter_by(run_id=run_id)))
        )
