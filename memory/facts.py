"""Facts about the owner, decisions, open threads and insights."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session, aliased

from core.errors import InputError
from memory.database import Store, transaction
from memory.schema import FactKind, FactRow, MessageRow

_CURRENT = select(FactRow).filter_by(ended=None).order_by(FactRow.time.desc(), FactRow.id.desc())


@dataclass(frozen=True)
class Entry:
    """A new fact, and the ids of the facts that it corrects or closes."""

    fact: FactRow
    ends: Sequence[int] = ()


def enter(session: Session, entry: Entry) -> None:
    """What was said later stands, in whatever order the two were learned."""
    fact = entry.fact
    session.add(fact)
    session.flush()
    for rival in session.scalars(select(FactRow).where(FactRow.id.in_(entry.ends)).order_by(FactRow.time)).all():
        older, newer = (rival, fact) if rival.time <= fact.time else (fact, rival)
        if older.ended is None:
            older.ended, older.superseded_by = newer.time, newer.id


class Facts(Store):
    @transaction
    def replacing(self, session: Session, message_ids: Collection[int]) -> dict[int, FactRow]:
        """By message, the fact that has superseded one of its own. A merged duplicate is no replacement."""
        old = aliased(FactRow)
        query = select(old.message_id, FactRow).join(old, old.superseded_by == FactRow.id)
        rows = session.execute(query.where(old.message_id.in_(message_ids), old.text != FactRow.text))
        return {message_id: fact for message_id, fact in rows if message_id and message_id != fact.message_id}

    @transaction
    def current(
        self,
        session: Session,
        *,
        kinds: Collection[FactKind] | None = None,
        project: str | None = None,
        limit: int | None = None,
        private: bool = True,
    ) -> list[FactRow]:
        """Those that have not ended, newest first."""
        query = _CURRENT.limit(limit)
        if kinds is not None:
            query = query.where(FactRow.kind.in_(kinds))
        if not private:
            query = query.where(~exists().where(MessageRow.id == FactRow.message_id, MessageRow.kind == "private"))
        if project:
            query = query.filter_by(project=project.removeprefix("#").lower())
        return list(session.scalars(query))

    @transaction
    def all(self, session: Session) -> list[FactRow]:
        """Ended ones too, newest first."""
        return list(session.scalars(select(FactRow).order_by(FactRow.time.desc(), FactRow.id.desc())))

    @transaction
    def add(self, session: Session, entry: Entry) -> bool:
        """False if its message has been erased."""
        if entry.fact.message_id is not None and not session.get(MessageRow, entry.fact.message_id):
            return False
        enter(session, entry)
        return True

    @transaction
    def merge(self, session: Session, kept_id: int, others: Collection[int]) -> None:
        """The others end and point to the one that is kept. Each keeps its own quote and message."""
        if session.scalar(select(FactRow.id).filter_by(id=kept_id, ended=None)):
            repeats = update(FactRow).filter_by(ended=None).where(FactRow.id.in_(others))
            session.execute(repeats.values(ended=self.clock.now(), superseded_by=kept_id))

    @transaction
    def supersede(self, session: Session, old_id: int, fact: FactRow) -> None:
        old = session.scalar(select(FactRow).filter_by(id=old_id, ended=None))
        if not old:
            raise InputError("That no longer holds, so there is nothing to correct. Correct what replaced it.")
        # Only its message makes a fact private, and the correction must stay as private as it was.
        fact.message_id = session.scalar(select(MessageRow.id).filter_by(id=old.message_id, kind="private"))
        enter(session, Entry(fact, [old_id]))

    @transaction
    def close(self, session: Session, thread_id: int, *, closed: bool) -> None:
        session.execute(update(FactRow).filter_by(id=thread_id).values(ended=self.clock.now() if closed else None))
