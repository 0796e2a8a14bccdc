"""What the models were used for, in numbers."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from memory.schema.base import Row


class UsageRow(Row):
    """One call. It holds no words and points at no run, so it outlives the run log and forgetting."""

    __tablename__ = "usage"

    id: Mapped[int] = mapped_column(primary_key=True)
    time: Mapped[datetime] = mapped_column(index=True)
    role: Mapped[str]
    model: Mapped[str]
    provider: Mapped[str]
    """As in `provider/name`. Empty for any other server."""
    elsewhere: Mapped[str]
    """The server, if the prompt left this machine."""
    prompt_tokens: Mapped[int | None]
    reply_tokens: Mapped[int | None]
