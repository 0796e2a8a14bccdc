"""Paired browsers."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Row


class DeviceRow(Row):
    __tablename__ = "devices"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    """Of its token, so that a copy of the database lets nobody in."""
    paired: Mapped[datetime]
    last_seen: Mapped[datetime]
