"""The history that all channels share."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Select, bindparam, false, func, select, tuple_
from sqlalchemy.orm import Session, aliased

from core.messages import Message, Role
from memory.database import Store, transaction
from memory.marks import WINDOW_START
from memory.schema import MarkRow, MessageKind, MessageRow
from memory.transcript import Entry, entries


@dataclass(frozen=True)
class Exchange:
    question: Message | None
    """None if she spoke unasked."""
    answer: Message

    @property
    def messages(self) -> list[Message]:
        return [self.question, self.answer] if self.question else [self.answer]


_QUESTION = aliased(MessageRow)
# Every turn asks this, and building the query takes longer than running it.
_EXCHANGES = (
    select(_QUESTION, MessageRow)
    .select_from(MessageRow)
    .outerjoin(_QUESTION, MessageRow.reply_to == _QUESTION.id)
    .where(MessageRow.kind.in_(bindparam("kinds")), MessageRow.role == "assistant", MessageRow.id > bindparam("start"))
    .order_by(MessageRow.time.desc(), MessageRow.id.desc())
    .limit(bindparam("limit"))
)


def as_message(row: MessageRow) -> Message:
    message = Message.model_validate(row, from_attributes=True)
    return Message.model_validate(dict(message) | row.enclosed) if row.enclosed else message


def _is_private(session: Session, row: MessageRow) -> bool:
    """A command's reply is not marked, although it may cite mail or, like /why, quote the answer before it."""
    if (row.kind, row.role) != ("command", "assistant"):
        return row.kind == "private"
    answers = select(MessageRow.kind).filter_by(role="assistant").where(MessageRow.kind.not_in(("command", "imported")))
    before = session.scalar(answers.where(MessageRow.id < row.id).order_by(MessageRow.id.desc()).limit(1))
    return before == "private" or any(source.get("kind") == "mail" for source in row.sources)


def _newest_first(session: Session, before: int | None) -> Select[Any]:
    query = select(MessageRow).filter_by(sandbox=None).order_by(MessageRow.time.desc(), MessageRow.id.desc())
    if before is None:
        return query
    last = session.get(MessageRow, before)
    return query.where(tuple_(MessageRow.time, MessageRow.id) < (last.time, last.id) if last else false())


class Messages(Store):
    @transaction
    def page(
        self,
        session: Session,
        limit: int,
        *,
        before: int | None = None,
        offset: int = 0,
        role: Role | None = None,
        channel: str | None = None,
    ) -> list[Message]:
        """Newest first. `before` is the id of the last message on the page before."""
        query = _newest_first(session, before).limit(limit).offset(offset)
        if role:
            query = query.where(MessageRow.role == role)
        if channel:
            query = query.where(MessageRow.channel == channel)
        return [as_message(row) for row in session.scalars(query)]

    @transaction
    def transcript(self, session: Session, limit: int, before: int | None) -> list[Entry]:
        return entries(session, session.scalars(_newest_first(session, before).limit(limit)).all())

    @transaction
    def exchanges(self, session: Session, limit: int, *, private: bool) -> list[Exchange]:
        """What she said last, back to any `/reset`, each with the question that it answered. Oldest first."""
        kinds: list[MessageKind] = ["chat", "unprompted", "private"] if private else ["chat", "unprompted"]
        start = int(session.scalar(select(MarkRow.value).filter_by(name=WINDOW_START)) or 0)
        rows = session.execute(_EXCHANGES, {"kinds": kinds, "start": start, "limit": limit})
        return [Exchange(as_message(asked) if asked else None, as_message(answer)) for asked, answer in rows][::-1]

    @transaction
    def start_afresh(self, session: Session) -> None:
        """By her replies' ids: questions may have been stored early, while they waited their turn."""
        session.merge(MarkRow(name=WINDOW_START, value=str(session.scalar(select(func.max(MessageRow.id))) or 0)))

    @transaction
    def thread(self, session: Session, last_id: int, limit: int, *, private: bool) -> list[Message]:
        """A message and those that it answers or quotes, walked back. Oldest first."""
        found: list[Message] = []
        row = session.get(MessageRow, last_id)
        while row and not row.sandbox and len(found) < limit and (private or not _is_private(session, row)):
            found.insert(0, as_message(row))
            parent = row.quoted_id or row.reply_to
            row = session.get(MessageRow, parent) if parent else None
        return found

    @transaction
    def said_next(self, session: Session, ids: Iterable[int], within: timedelta) -> dict[int, Message]:
        """For each of these, what the same person said next, if that was soon after."""
        found = {}
        for row in session.scalars(select(MessageRow).where(MessageRow.id.in_(list(ids)))).all():
            same = select(MessageRow).filter_by(kind=row.kind, role=row.role, speaker=row.speaker)
            soon = same.where(MessageRow.id > row.id, MessageRow.time.between(row.time, row.time + within))
            if following := session.scalar(soon.order_by(MessageRow.time, MessageRow.id).limit(1)):
                found[row.id] = as_message(following)
        return found

    @transaction
    def count(self, session: Session) -> int:
        return session.scalar(select(func.count()).where(MessageRow.sandbox.is_(None))) or 0
