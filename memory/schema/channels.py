"""How the shared history maps onto the chat services."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Row


class HandleRow(Row):
    """A service's id for a message, or for one part of it.

    It outlives a forgotten message, which the service could otherwise deliver again.
    """

    __tablename__ = "handles"
    __table_args__ = (UniqueConstraint("channel", "external_id"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    channel: Mapped[str]
    external_id: Mapped[str]
    address: Mapped[str]
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"), index=True)


class DeliveryRow(Row):
    """How far a message has got. It stays only if the message was given up on."""

    __tablename__ = "deliveries"

    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True)
    parts_sent: Mapped[int] = mapped_column(default=0)
    given_up: Mapped[datetime | None]
    problem: Mapped[str | None]


class MarkRow(Row):
    """A place that must survive a restart: where a channel had read to, or where the conversation's window starts."""

    __tablename__ = "marks"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class AttachmentRow(Row):
    """A file that came with a message. A chat service keeps the bytes of its own."""

    __tablename__ = "attachments"

    id: Mapped[int] = mapped_column(primary_key=True)
    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    kind: Mapped[Literal["file", "voice"]]
    name: Mapped[str]
    mime: Mapped[str]
    size: Mapped[int | None]
    reference: Mapped[str]
    content: Mapped[bytes | None] = mapped_column(deferred=True)
    """What a browser sent, until the message is answered."""
