"""Notices that wait to be sent together."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Origin, Row

Severity = Literal["critical", "high", "medium", "low", "info"]
Awaited = Literal["digest", "quiet"]
"""`quiet` is the end of quiet hours or of a mute."""
NOTICE_RUN = "notice-"
"""Before the id of the run that called the verb, it makes the `run_id` of the message that the call sent."""


class DigestRow(Row):
    __tablename__ = "digest"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[datetime]
    """When it first came."""
    origin: Mapped[Origin]
    run_id: Mapped[str]
    """The last run that brought it."""
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    text: Mapped[str]
    severity: Mapped[Severity]
    channel: Mapped[str | None]
    """Set if one was named."""
    awaits: Mapped[Awaited]
    count: Mapped[int]
    shown_in: Mapped[str | None]
    """The run of a `/digest` that lists it. It goes once that run's reply is stored."""
