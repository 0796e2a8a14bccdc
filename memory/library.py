"""The documents that she was given to keep."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import String, delete, func, insert, select, update
from sqlalchemy.orm import Session

from core.evidence import Section
from memory.database import Store, transaction
from memory.schema import MarkRow
from memory.schema.library import DocumentRow, PassageRow

_BATCH = 500
"""Passages to a transaction, so that a long document keeps no message waiting."""
_HOME = "library paths start at"


class Shelved(NamedTuple):
    document: DocumentRow
    passages: int


def source_of(path: Path) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(path).decode(errors="backslashreplace")


class Library(Store):
    async def keep(self, document: DocumentRow, passages: Sequence[Section]) -> None:
        """An earlier copy from the same source serves until this one is whole."""
        digest, document.digest = document.digest, ""
        await self._begin(document)
        for start in range(0, len(passages), _BATCH):
            await self._add(document.id, passages[start : start + _BATCH])
        await self._complete(document, digest)

    @transaction
    def _begin(self, session: Session, document: DocumentRow) -> None:
        document.time = self.clock.now()
        session.add(document)

    @transaction
    def _add(self, session: Session, document_id: int, passages: Sequence[Section]) -> None:
        if session.get(DocumentRow, document_id):
            session.execute(insert(PassageRow), [{"document_id": document_id, **one._asdict()} for one in passages])

    @transaction
    def _complete(self, session: Session, document: DocumentRow, digest: str) -> None:
        earlier = (DocumentRow.source == document.source) & (DocumentRow.id < document.id)
        project = document.project or session.scalar(select(func.max(DocumentRow.project)).where(earlier))
        session.execute(delete(DocumentRow).where(earlier))
        session.execute(update(DocumentRow).filter_by(id=document.id).values(digest=digest, project=project))

    @transaction
    def copy_of(self, session: Session, source: str) -> DocumentRow | None:
        return session.scalar(select(DocumentRow).filter_by(source=source).where(DocumentRow.digest != ""))

    @transaction
    def label(self, session: Session, document_id: int, project: str) -> None:
        session.execute(update(DocumentRow).filter_by(id=document_id).values(project=project))

    @transaction
    def follow(self, session: Session, home: Path) -> None:
        """Files in the data folder move with it, and must be known again at their new paths."""
        now, mark = source_of(home.resolve()) + os.sep, session.get(MarkRow, _HOME)
        if mark and mark.value != now:
            within = func.substr(DocumentRow.source, 1, len(mark.value)) == mark.value
            moved = now + func.substr(DocumentRow.source, len(mark.value) + 1, type_=String)
            session.execute(update(DocumentRow).where(within).values(source=moved))
        session.merge(MarkRow(name=_HOME, value=now))

    @transaction
    def listed(self, session: Session) -> list[Shelved]:
        """Newest first."""
        passages = select(func.count()).where(PassageRow.document_id == DocumentRow.id).scalar_subquery()
        query = select(DocumentRow, passages).where(DocumentRow.digest != "").order_by(DocumentRow.id.desc())
        return [Shelved(*row) for row in session.execute(query)]

    @transaction
    def documents(self, session: Session) -> list[DocumentRow]:
        """Newest first."""
        return list(
            session.scalars(select(DocumentRow).where(DocumentRow.digest != "").order_by(DocumentRow.id.desc()))
        )

    @transaction
    def opening(self, session: Session, document_id: int, limit: int, place: str = "") -> list[PassageRow]:
        """Of the document, or of one place in it."""
        query = select(PassageRow).filter_by(document_id=document_id).order_by(PassageRow.id)
        return list(session.scalars((query.filter_by(place=place) if place else query).limit(limit)))

    @transaction
    def remove(self, session: Session, source: str) -> None:
        session.execute(delete(DocumentRow).filter_by(source=source))
