"""A turn can end in a question of hers, which the owner's next message on that channel then answers."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from memory.schema import MessageRow, RunRow

_ANSWER_WITHIN = timedelta(hours=1)


def run_that_asked(
    session: Session, channel: str, outcome: str, time: datetime, before: int | None = None
) -> RunRow | None:
    """The last turn there, or the last before that message, if it had this outcome a short while before `time`."""
    said = select(MessageRow.run_id).filter_by(role="user", channel=channel)
    said = said.where(MessageRow.time > time - _ANSWER_WITHIN)
    if before is not None:
        said = said.where(MessageRow.id < before)
    last = said.order_by(MessageRow.time.desc(), MessageRow.id.desc()).limit(1).scalar_subquery()
    return session.scalar(select(RunRow).where(RunRow.id == last, RunRow.outcome == outcome))
