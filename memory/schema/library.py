"""The documents that she was given to keep."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Origin, Row

DocumentKind = Literal["document", "picture", "recording", "bookmarks"]


class DocumentRow(Row):
    __tablename__ = "documents"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    origin: Mapped[Origin]
    kind: Mapped[DocumentKind]
    source: Mapped[str] = mapped_column(index=True)
    """A real path, a web address, or an attachment's address."""
    title: Mapped[str]
    digest: Mapped[str]
    """Of what was read, to tell whether it has changed. Empty until all its passages are stored."""
    project: Mapped[str | None]
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    time: Mapped[datetime]


class PassageRow(Row):
    """A document's passages have rising ids, in reading order."""

    __tablename__ = "passages"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id", ondelete="CASCADE"), index=True)
    place: Mapped[str]
    """Where a reader finds it: "page 3", "row 12", "at 1:05", a heading, or nothing."""
    text: Mapped[str]
