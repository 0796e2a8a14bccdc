"""All that she has learned, a page at a time, with where each thing came from."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import Select, String, cast, func, select
from sqlalchemy.orm import Session

from core.errors import InputError
from memory.database import Store, transaction
from memory.matching import holding
from memory.schema import FactRow, KnowledgeRow, MentionRow, MessageRow, PreferenceRow, ReadingRow
from memory.schema.notes import NoteRow

Kind = Literal["preference", "fact", "decision", "thread", "insight", "knowledge", "note"]
Learned = PreferenceRow | FactRow | KnowledgeRow | NoteRow


@dataclass(frozen=True)
class Traced:
    row: Learned
    message: MessageRow | None
    """The latest that showed it, or for which its page was read."""
    successor: FactRow | None


class Shelves(Store):
    @transaction
    def page(self, session: Session, kind: Kind, limit: int, offset: int, *, words: str, ended: bool) -> list[Traced]:
        """Newest first. With `ended`, what no longer holds comes too."""
        table = _table(kind)
        query = _matching(session, kind, words, ended).order_by(table.time.desc(), table.id.desc())
        rows = session.scalars(query.limit(limit).offset(offset)).all()
        return [Traced(row, _latest_behind(session, row), _successor(session, row)) for row in rows]

    @transaction
    def counts(self, session: Session, *, words: str, ended: bool) -> dict[Kind, int]:
        counted = select(func.count())
        return {
            kind: session.scalar(counted.select_from(_matching(session, kind, words, ended).subquery())) or 0
            for kind in get_args(Kind)
        }

    @transaction
    def get(self, session: Session, kind: Kind, row_id: int) -> Learned:
        row: Learned | None = session.scalar(_matching(session, kind, "", ended=True).filter_by(id=row_id))
        if not row:
            raise InputError("I no longer have that. It may have been forgotten or replaced.")
        return row

    @transaction
    def said_in(self, session: Session, row: PreferenceRow | FactRow) -> set[int]:
        """The ids of the owner's messages that it was drawn from."""
        return set(session.scalars(_behind(row).with_only_columns(MessageRow.id).where(MessageRow.role == "user")))


def _table(kind: Kind) -> type[Learned]:
    own: dict[Kind, type[Learned]] = {"preference": PreferenceRow, "knowledge": KnowledgeRow, "note": NoteRow}
    return own.get(kind, FactRow)


def _matching(session: Session, kind: Kind, words: str, ended: bool) -> Select[Any]:
    if kind == "preference":
        return select(PreferenceRow).where(holding(session, words, PreferenceRow.topic))
    if kind == "knowledge":
        columns = (KnowledgeRow.title, KnowledgeRow.summary, KnowledgeRow.url)
        return select(KnowledgeRow).where(holding(session, words, *columns))
    if kind == "note":
        tags = func.json_each(NoteRow.tags).table_valued("value")
        labels = select(func.group_concat("#" + cast(tags.c.value, String), " ")).scalar_subquery()
        return select(NoteRow).where(holding(session, words, NoteRow.text, NoteRow.author, labels))
    matching = holding(session, words, FactRow.text, FactRow.reason, FactRow.quote, "#" + FactRow.project)
    facts = select(FactRow).filter_by(kind=kind).where(matching)
    return facts if ended else facts.filter_by(ended=None)


def _latest_behind(session: Session, row: Learned) -> MessageRow | None:
    return None if isinstance(row, NoteRow) else session.scalar(_behind(row).limit(1))


def _behind(row: PreferenceRow | FactRow | KnowledgeRow) -> Select[MessageRow]:
    messages = select(MessageRow).order_by(MessageRow.time.desc(), MessageRow.id.desc())
    match row:
        case FactRow():
            return messages.filter_by(id=row.message_id)
        case PreferenceRow():
            return messages.join(MentionRow).where(MentionRow.preference_id == row.id)
        case KnowledgeRow():
            return messages.join(ReadingRow).where(ReadingRow.knowledge_id == row.id)


def _successor(session: Session, row: Learned) -> FactRow | None:
    return session.get(FactRow, row.superseded_by) if isinstance(row, FactRow) and row.superseded_by else None
