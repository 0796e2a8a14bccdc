"""The owner's latest message. Every turn looks it up, so that has to be quick in a history of any length."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, or_, select
from sqlalchemy.orm import Session

from memory.schema import MessageRow

_BEFORE = bindparam("before", type_=Integer)
_LATEST = (
    select(MessageRow.channel, MessageRow.run_id)
    .where(MessageRow.kind.in_(("chat", "private", "command")), MessageRow.time > bindparam("since"))
    .where(MessageRow.role == "user", MessageRow.run_id.is_not(None), or_(_BEFORE.is_(None), MessageRow.id < _BEFORE))
    # The concatenation keeps SQLite off the index on channel, by which it would sort all that was ever said there.
    .where(MessageRow.channel.concat("").in_(bindparam("channels")))
    .order_by(MessageRow.time.desc(), MessageRow.id.desc())
    .limit(1)
)


class Said(NamedTuple):
    channel: str
    run_id: str


def last_said(session: Session, channels: Sequence[str], since: datetime, before: int | None = None) -> Said | None:
    """On any of these channels. `before` is a message's id."""
    row = session.execute(_LATEST, {"channels": channels, "since": since, "before": before}).first()
    return Said._make(row) if row else None
