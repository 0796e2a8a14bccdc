"""What she looked into by herself."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Origin, Row
from memory.schema.learned import Valence

SeedKind = Literal["like", "question", "free", "asked", "private"]
"""A like, an earlier web question, free exploration, `/think`, or a private matter that the owner opened to her."""

IS_NEW = "coalesce(shared_in, shared, withdrawn) IS NULL"
"""A thought that waits to be sent or read. As three tests, it would lead SQLite to the index on `shared_in`."""


class ThoughtRow(Row):
    __tablename__ = "thoughts"
    __table_args__ = (
        Index("ix_thoughts_new", "time", sqlite_where=text(IS_NEW)),
        Index("ix_thoughts_archive", "time", sqlite_where=text(f"NOT ({IS_NEW})")),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    origin: Mapped[Origin]
    title: Mapped[str]
    text: Mapped[str]
    """Checked Markdown that cites `sources` as `[n]`."""
    sources: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    image: Mapped[str | None]
    time: Mapped[datetime] = mapped_column(index=True)
    reflection: Mapped[str] = mapped_column(server_default="")
    """Her inner monologue. It is not checked, so it is never sent."""

    seed_kind: Mapped[SeedKind] = mapped_column(server_default="free")
    seed: Mapped[str] = mapped_column(server_default="")
    """The topic or question that she started from."""
    preference_id: Mapped[int | None] = mapped_column(ForeignKey("preferences.id", ondelete="SET NULL"), index=True)
    """The like that seeded it."""
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    """The message that seeded it."""
    run_id: Mapped[str | None] = mapped_column(index=True)
    """The run that researched it, whose trace leads to its pages."""

    shared_in: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"), index=True)
    """The message that carries it, from the moment that it enters the outbox."""
    shared: Mapped[datetime | None]
    """When a channel confirmed that message."""
    withdrawn: Mapped[str | None]
    """Why it will not be sent after all."""
    valence: Mapped[Valence | None]
    """What the owner made of it."""
    read: Mapped[datetime | None]
    """When the owner opened or rated it. From then on it cannot count as ignored."""

    @property
    def is_new(self) -> bool:
        return not (self.shared_in or self.shared or self.withdrawn)


class ImageRow(Row):
    """The picture of a page that a thought or a message cites."""

    __tablename__ = "images"

    id: Mapped[int] = mapped_column(primary_key=True)
    url: Mapped[str] = mapped_column(unique=True)
    time: Mapped[datetime]
    width: Mapped[int]
    data: Mapped[bytes]
    """A JPEG or PNG of her own making. Empty if the address gave no picture."""


class SeedingRow(Row):
    """A seed that was tried, whatever came of it. Without these, a barren one would be tried for ever."""

    __tablename__ = "seedings"

    id: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[SeedKind]
    preference_id: Mapped[int | None] = mapped_column(ForeignKey("preferences.id", ondelete="CASCADE"), index=True)
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    time: Mapped[datetime] = mapped_column(index=True)
    run_id: Mapped[str | None] = mapped_column(index=True)
    outcome: Mapped[Literal["thought", "nothing"] | None]
    """None while it is under way, and after an outage, which does not count as a try."""
