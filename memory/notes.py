"""The notes that other agents save."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from core.errors import TooLargeError
from memory.database import Store, transaction
from memory.schema import NoteRow, QuestionRow

MAX_A_DAY = 200
"""From one client in 24 hours, so that an agent in a loop cannot bury the rest."""


class Notes(Store):
    @transaction
    def save(
        self, session: Session, author: str, text: str, tags: Sequence[str], confidence: float, questions: Sequence[str]
    ) -> tuple[NoteRow, bool]:
        """The note, and whether it is new. A repeat changes nothing, so a client may safely send it again."""
        if there := session.scalar(select(NoteRow).filter_by(author=author, text=text)):
            return there, False
        now = self.clock.now()
        lately = select(func.count()).where(NoteRow.author == author, NoteRow.time > now - timedelta(days=1))
        if (session.scalar(lately) or 0) >= MAX_A_DAY:
            raise TooLargeError(f"{author} has saved {MAX_A_DAY} notes in 24 hours, the limit. Save this one tomorrow.")
        note = NoteRow(origin="agent", author=author, text=text, tags=list(tags), confidence=confidence, time=now)
        session.add(note)
        session.flush()
        session.add_all(QuestionRow(note_id=note.id, text=question) for question in questions)
        return note, True

    @transaction
    def all(self, session: Session) -> list[NoteRow]:
        """Newest first."""
        return list(session.scalars(select(NoteRow).order_by(NoteRow.time.desc(), NoteRow.id.desc())))

    @transaction
    def get(self, session: Session, ids: Collection[int]) -> list[NoteRow]:
        return list(session.scalars(select(NoteRow).where(NoteRow.id.in_(ids))))

    @transaction
    def questions(self, session: Session, ids: Collection[int]) -> dict[int, list[str]]:
        return questions_of(session, ids)


def questions_of(session: Session, ids: Collection[int]) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {note_id: [] for note_id in ids}
    for row in session.scalars(select(QuestionRow).where(QuestionRow.note_id.in_(ids)).order_by(QuestionRow.id)):
        found[row.note_id].append(row.text)
    return found
