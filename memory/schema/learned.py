"""What she has learned. Each row is tied to the messages that it came from, and is forgotten with them."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Origin, Row

FactKind = Literal["fact", "decision", "thread", "insight"]
Valence = Literal["like", "dislike"]

# An index entry must never come to stand for another row than it was made from.
_IDS_NOT_REUSED = ({"sqlite_autoincrement": True},)


class FactRow(Row):
    """A fact about the owner, a decision, an open thread, or an insight into how they like to be spoken to."""

    __tablename__ = "facts"
    __table_args__ = _IDS_NOT_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[FactKind]
    origin: Mapped[Origin]
    """`owner` if they stated it by command, `penny` if she drew it from their words."""
    subject: Mapped[str]
    """What it is about, in a few words. A correction has the same subject."""
    text: Mapped[str]
    reason: Mapped[str | None]
    quote: Mapped[str]
    """The owner's own words, as they stand in the message."""
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    project: Mapped[str | None]
    time: Mapped[datetime]
    """When it was said."""
    ended: Mapped[datetime | None]
    """When it was superseded, merged or closed."""
    superseded_by: Mapped[int | None] = mapped_column(ForeignKey("facts.id", ondelete="SET NULL"), index=True)


class PreferenceRow(Row):
    __tablename__ = "preferences"
    __table_args__ = _IDS_NOT_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    origin: Mapped[Origin]
    """`owner` if they stated it by command, `penny` if she drew it from their words."""
    topic: Mapped[str]
    valence: Mapped[Valence]
    mentions: Mapped[int]
    time: Mapped[datetime]
    """When it was last mentioned."""


class MentionRow(Row):
    """A message, or a reaction to one, that showed a preference."""

    __tablename__ = "mentions"

    preference_id: Mapped[int] = mapped_column(ForeignKey("preferences.id", ondelete="CASCADE"), primary_key=True)
    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True, index=True)


class KnowledgeRow(Row):
    """The summary of one page."""

    __tablename__ = "knowledge"
    __table_args__ = _IDS_NOT_REUSED

    id: Mapped[int] = mapped_column(primary_key=True)
    origin: Mapped[Origin]
    url: Mapped[str] = mapped_column(unique=True)
    """Normalised."""
    title: Mapped[str]
    summary: Mapped[str]
    time: Mapped[datetime]
    """When the page was last read."""


class ReadingRow(Row):
    """A message for which a summarised page was read."""

    __tablename__ = "readings"

    knowledge_id: Mapped[int] = mapped_column(ForeignKey("knowledge.id", ondelete="CASCADE"), primary_key=True)
    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True, index=True)
