"""Standing watches, and what each last saw."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Origin, Row

Target = Literal["page", "feeds", "github", "packages", "cves"]


class WatchRow(Row):
    __tablename__ = "watches"
    __table_args__ = (UniqueConstraint("target", "scope", "look_for"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int]
    """What the owner calls it by: the lowest that was free."""
    target: Mapped[Target]
    scope: Mapped[str]
    look_for: Mapped[str]
    seconds: Mapped[float | None]
    """Between two checks. None follows WATCH_INTERVAL."""
    origin: Mapped[Origin]
    time: Mapped[datetime]
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    """The message that set it."""
    title: Mapped[str]
    summary: Mapped[str]
    """What the last good check saw, in a sentence."""
    state: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    """What the next check is compared with."""
    checks: Mapped[int]
    """Good or failed. Of two checks that overlap, only the first to raise this counts."""
    checked: Mapped[datetime | None]
    """When the last good check was."""
    retry: Mapped[datetime | None]
    """After a failure, or while its service wants a pause: the next check, in place of the usual one."""
    failures: Mapped[int]
    """Since the last good check."""
    error: Mapped[str]
    failure_told: Mapped[bool]
