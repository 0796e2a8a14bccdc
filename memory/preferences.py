"""Likes and dislikes, and the messages that showed them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import bindparam, delete, func, or_, select, update
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.schema import MentionRow, MessageRow, Origin, PreferenceRow, ThoughtRow, Valence

_STRONGEST = (
    select(PreferenceRow)
    .filter_by(valence=bindparam("valence"))
    .where(or_(PreferenceRow.mentions >= bindparam("mentions"), PreferenceRow.origin == "owner"))
    .order_by(PreferenceRow.mentions.desc(), PreferenceRow.time.desc(), PreferenceRow.id.desc())
    .limit(bindparam("limit"))
)
_NO_LIMIT = -1


@dataclass(frozen=True)
class Opinion:
    topic: str
    valence: Valence
    origin: Origin
    time: datetime
    message_id: int | None
    matches: Sequence[int] = ()
    """The ids of the preferences on the same topic, of either valence, closest first."""


def mention(session: Session, opinion: Opinion) -> PreferenceRow | None:
    """The preference that the opinion counts for. None if the owner has said the opposite since."""
    matches = [row for row_id in opinion.matches if (row := session.get(PreferenceRow, row_id))]
    opposed = [row for row in matches if row.valence != opinion.valence]
    if any(row.time > opinion.time for row in opposed):
        return None
    for outdated in opposed:
        session.delete(outdated)
    row = next((row for row in matches if row.valence == opinion.valence), None)
    if row is None:
        row = PreferenceRow(
            origin=opinion.origin, topic=opinion.topic, valence=opinion.valence, mentions=0, time=opinion.time
        )
        session.add(row)
        session.flush()
    if opinion.message_id is not None:
        if session.get(MentionRow, (row.id, opinion.message_id)):
            return row
        session.add(MentionRow(preference_id=row.id, message_id=opinion.message_id))
    row.mentions += 1
    row.time = max(row.time, opinion.time)
    if opinion.origin == "owner":
        row.origin = "owner"
    return row


def withdraw(session: Session, message_id: int) -> None:
    """Takes back a message's mentions. A preference that rested on them alone goes too."""
    for row in session.scalars(select(PreferenceRow).join(MentionRow).filter_by(message_id=message_id)).all():
        session.execute(delete(MentionRow).filter_by(preference_id=row.id, message_id=message_id))
        row.mentions -= 1
        if row.mentions < 1:
            session.delete(row)


class Preferences(Store):
    @transaction
    def listed(
        self, session: Session, valence: Valence, *, min_mentions: int = 1, limit: int | None = None
    ) -> list[PreferenceRow]:
        """Most mentioned first, then newest. Those stated by command count whatever their mentions."""
        wanted = {"valence": valence, "mentions": min_mentions, "limit": _NO_LIMIT if limit is None else limit}
        return list(session.scalars(_STRONGEST, wanted))

    @transaction
    def all(self, session: Session) -> list[PreferenceRow]:
        return list(session.scalars(select(PreferenceRow).order_by(PreferenceRow.id)))

    @transaction
    def add(self, session: Session, opinion: Opinion) -> PreferenceRow | None:
        """None if its message has been erased, or the opposite was said later."""
        if opinion.message_id is not None and not session.get(MessageRow, opinion.message_id):
            return None
        return mention(session, opinion)

    @transaction
    def remove(self, session: Session, ids: Collection[int]) -> None:
        session.execute(delete(PreferenceRow).where(PreferenceRow.id.in_(ids)))

    @transaction
    def last_shown_by(self, session: Session, ids: Collection[int]) -> dict[int, MessageRow]:
        """For each preference, its latest message. One of Penny's stands for the owner's reaction to it."""
        rows = session.execute(
            select(MentionRow.preference_id, MessageRow, func.max(MessageRow.time))
            .join(MessageRow)
            .where(MentionRow.preference_id.in_(ids))
            .group_by(MentionRow.preference_id)
        )
        return {preference_id: message for preference_id, message, _ in rows}

    @transaction
    def merge(self, session: Session, kept_id: int, others: Collection[int]) -> None:
        """The mentions and thoughts of the others go over to the one that is kept."""
        if kept := session.get(PreferenceRow, kept_id):
            _absorb(session, kept, others)

    @transaction
    def correct(self, session: Session, old_id: int, opinion: Opinion) -> PreferenceRow | None:
        """New words keep its mentions and thoughts. A change of heart replaces it, as a spoken one does."""
        row = mention(session, replace(opinion, matches=[old_id, *opinion.matches]))
        if row and row.id == old_id:
            row.topic = opinion.topic
            _absorb(session, row, opinion.matches)
        return row


def _absorb(session: Session, kept: PreferenceRow, others: Collection[int]) -> None:
    for other in session.scalars(select(PreferenceRow).where(PreferenceRow.id.in_(others))).all():
        kept.mentions += other.mentions
        for message_id in session.scalars(select(MentionRow.message_id).filter_by(preference_id=other.id)).all():
            if session.get(MentionRow, (kept.id, message_id)):
                kept.mentions -= 1
            else:
                session.add(MentionRow(preference_id=kept.id, message_id=message_id))
        kept.time = max(kept.time, other.time)
        if other.origin == "owner":
            kept.origin = "owner"
        session.execute(update(ThoughtRow).filter_by(preference_id=other.id).values(preference_id=kept.id))
        session.delete(other)
