"""A turn can end in a question of hers, which the owner's next message on that channel then answers."""

from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from memory.lately import last_said
from memory.schema import RunRow

_ANSWER_WITHIN = timedelta(hours=1)


def run_that_asked(
    session: Session, channel: str, outcome: str, time: datetime, before: int | None = None
) -> RunRow | None:
    """The last turn there, or the last before that message, if it had this outcome a short while before `time`."""
    said = last_said(session, [channel], time - _ANSWER_WITHIN, before)
    run = session.get(RunRow, said.run_id) if said else None
    return run if run and run.outcome == outcome else None
