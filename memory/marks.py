"""Places that must survive a restart."""

from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.schema import MarkRow

WINDOW_START = "window"
"""The id of the last message before the conversation began afresh."""


class Marks(Store):
    @transaction
    def get(self, session: Session, name: str) -> str | None:
        row = session.get(MarkRow, name)
        return row.value if row else None

    @transaction
    def set(self, session: Session, name: str, value: str) -> None:
        session.merge(MarkRow(name=name, value=value))
