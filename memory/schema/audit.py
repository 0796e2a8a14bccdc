"""What she was asked to do, and what came of it."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Row

Chooser = Literal["owner", "model"]
Ending = Literal["success", "failure", "blocked", "refused", "unanswered", "interrupted"]
"""`blocked` by a guard, `refused` by the owner. A call counts as `interrupted` until it ends in another way."""


class AuditRow(Row):
    """One call of a verb. It outlives its run, so `run_id` is no foreign key."""

    __tablename__ = "audit"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[datetime] = mapped_column(index=True)
    run_id: Mapped[str | None] = mapped_column(index=True)
    verb: Mapped[str]
    route: Mapped[str]
    chooser: Mapped[Chooser]
    action: Mapped[str]
    approved: Mapped[bool]
    ending: Mapped[Ending]
    seconds: Mapped[float]
    error: Mapped[str]
    result: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    """Kept for a change, so that a resumed run reports it and does not make it again."""
