"""The owner's journal."""

from datetime import date, datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Origin, Row


class JournalRow(Row):
    """One addition to a day. It is never changed, and is in no index, so that no search or thought can draw on it."""

    __tablename__ = "journal"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    day: Mapped[date] = mapped_column(index=True)
    """In the owner's zone."""
    time: Mapped[datetime]
    origin: Mapped[Origin]
    run_id: Mapped[str | None] = mapped_column(index=True)
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    wins: Mapped[list[str]] = mapped_column(JSON)
    blockers: Mapped[list[str]] = mapped_column(JSON)
    mood_score: Mapped[int | None]
    energy_score: Mapped[int | None]
    mood_text: Mapped[str]
    energy_text: Mapped[str]
    note: Mapped[str]
    remember_tomorrow: Mapped[str]
    project: Mapped[str]
    weekly_review_flag: Mapped[bool]
