"""When she spoke unasked, and whether she may."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Row

NoticeKind = Literal["thought", "check-in"]


class NoticeRow(Row):
    """It outlives its message, so that forgetting does not lift the daily cap."""

    __tablename__ = "notices"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[NoticeKind]
    time: Mapped[datetime] = mapped_column(index=True)
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"), index=True)


class MuteRow(Row):
    """One row at most, while she is muted."""

    __tablename__ = "mute"

    id: Mapped[int] = mapped_column(primary_key=True)
    until: Mapped[datetime | None]


class RecheckRow(Row):
    """How far the owner's later messages have been read for one seed: a like, or a message."""

    __tablename__ = "rechecks"

    id: Mapped[int] = mapped_column(primary_key=True)
    preference_id: Mapped[int | None] = mapped_column(ForeignKey("preferences.id", ondelete="CASCADE"), index=True)
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    read_to: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    settled: Mapped[bool]
    """Whether that last message ended the matter. Forgetting it opens the matter again."""
