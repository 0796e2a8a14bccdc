"""Other programs that may use her memory. Of a token only the digest is kept, so a copy lets nobody in."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Row


class AppClientRow(Row):
    """An OAuth registration. Anyone may make one, and it grants nothing."""

    __tablename__ = "app_clients"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    redirect_uris: Mapped[list[str]] = mapped_column(JSON)
    scopes: Mapped[list[str]] = mapped_column(JSON)
    registered: Mapped[datetime]
    approved: Mapped[bool] = mapped_column(default=False)
    """Such a one outlives its app, since programs keep their id, and come back with it."""


class AppRow(Row):
    """What the owner has granted."""

    __tablename__ = "apps"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    scopes: Mapped[list[str]] = mapped_column(JSON)
    connected: Mapped[datetime]
    last_used: Mapped[datetime | None]
    client_id: Mapped[str | None] = mapped_column(ForeignKey("app_clients.id", ondelete="CASCADE"), unique=True)
    """None for a token that the owner made, which lasts until it is revoked."""
    issued: Mapped[datetime]
    access_digest: Mapped[str] = mapped_column(unique=True)
    access_scopes: Mapped[list[str]] = mapped_column(JSON)
    """A refresh may ask for fewer than were granted."""
    refresh_digest: Mapped[str | None]
    family_digest: Mapped[str | None] = mapped_column(unique=True)
    """Of the part that all its refresh tokens share, by which a spent one is known without being kept."""
