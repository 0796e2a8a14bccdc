"""What she is to do or say at set times."""

from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Row

ScheduleKind = Literal["task", "reminder"]


class ScheduleRow(Row):
    __tablename__ = "schedules"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    number: Mapped[int]
    """What the owner calls it by: the lowest that was free. A place in a list would shift as others fall due."""
    kind: Mapped[ScheduleKind]
    task: Mapped[str]
    rule: Mapped[str | None]
    """As in `core.recurrence`. None for a one-off."""
    zone: Mapped[str]
    """The zone in which `next_run` was worked out."""
    next_run: Mapped[datetime] = mapped_column(index=True)
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    """The message that set it."""
    run_id: Mapped[str | None]
    """The run that is under way, which a restart resumes."""
    failing: Mapped[bool] = mapped_column(server_default=false())
    """Whether the owner has been told of a failure since it last worked."""
    told: Mapped[list[int]] = mapped_column(JSON, server_default="[]")
    """The messages of its latest briefings."""
