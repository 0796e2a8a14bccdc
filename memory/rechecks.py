"""What the owner has said since a thought's seed, and whether that ended the matter."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.schema import MentionRow, MessageRow, PreferenceRow, RecheckRow, ThoughtRow

_MESSAGES = 500


@dataclass(frozen=True)
class Since:
    messages: list[MessageRow]
    """Those not yet read for this seed, oldest first."""
    settled: bool = False
    private_seed: bool = False


def _seed(thought: ThoughtRow) -> dict[str, int]:
    if thought.preference_id:
        return {"preference_id": thought.preference_id}
    return {"message_id": thought.message_id} if thought.message_id else {}


def _later_than_seed(session: Session, seeded: ThoughtRow | RecheckRow) -> ColumnElement[bool]:
    """For a like, later than its last mention: to bring it up again opens a settled matter."""
    if seeded.preference_id:
        like = session.get_one(PreferenceRow, seeded.preference_id)
        mentions = select(func.max(MessageRow.id)).join(MentionRow).where(MentionRow.preference_id == like.id)
        time, message_id = like.time, session.scalar(mentions.where(MessageRow.time >= like.time)) or 0
    else:
        message = session.get_one(MessageRow, seeded.message_id)
        time, message_id = message.time, message.id
    return (MessageRow.time > time) | ((MessageRow.time == time) & (MessageRow.id > message_id))


def _is_settled(session: Session, mark: RecheckRow) -> bool:
    ending = select(MessageRow.id).filter_by(id=mark.read_to)
    return mark.settled and session.scalar(ending.where(_later_than_seed(session, mark))) is not None


class Rechecks(Store):
    @transaction
    def settled(self, session: Session) -> set[tuple[int | None, int | None]]:
        """The seeds that the owner has moved on from, as a like's id and a message's id, one of which is None."""
        marks = session.scalars(select(RecheckRow).filter_by(settled=True)).all()
        return {(mark.preference_id, mark.message_id) for mark in marks if _is_settled(session, mark)}

    @transaction
    def since(self, session: Session, thought: ThoughtRow) -> Since:
        seed = _seed(current) if (current := session.get(ThoughtRow, thought.id)) else {}
        newer = _later_than_seed(session, current) if current and seed else MessageRow.time >= thought.time
        later = select(MessageRow).filter_by(role="user").where(newer, MessageRow.kind.in_(("chat", "private")))
        if seed and (mark := session.scalar(select(RecheckRow).filter_by(**seed))):
            if _is_settled(session, mark):
                return Since([], settled=True)
            later = later.where(MessageRow.id > mark.read_to)
        messages = list(session.scalars(later.order_by(MessageRow.id.desc()).limit(_MESSAGES)))[::-1]
        kind = session.scalar(select(MessageRow.kind).filter_by(id=thought.message_id))
        return Since(messages, private_seed=kind == "private")

    @transaction
    def mark(self, session: Session, thought: ThoughtRow, read_to: int, *, settled: bool) -> None:
        """Nothing is kept for a thought without a seed, or if something was erased meanwhile."""
        current = session.get(ThoughtRow, thought.id)
        if current and (seed := _seed(current)) and session.get(MessageRow, read_to):
            session.execute(delete(RecheckRow).filter_by(**seed))
            session.add(RecheckRow(**seed, read_to=read_to, settled=settled))
