"""Notes that other agents save. They stand apart from the facts, which only the owner's words can make or end."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Origin, Row


class NoteRow(Row):
    __tablename__ = "notes"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    origin: Mapped[Origin]
    author: Mapped[str] = mapped_column(index=True)
    """The name of the client that saved it."""
    text: Mapped[str]
    tags: Mapped[list[str]] = mapped_column(JSON)
    confidence: Mapped[float]
    """Its author's, from 0 to 1."""
    time: Mapped[datetime]


class QuestionRow(Row):
    """A question that a note answers. Each has a vector of its own."""

    __tablename__ = "questions"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    note_id: Mapped[int] = mapped_column(ForeignKey("notes.id", ondelete="CASCADE"), index=True)
    text: Mapped[str]
