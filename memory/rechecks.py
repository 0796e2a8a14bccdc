"""What the owner has said since a thought's seed, and whether that ended the matter."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.schema import MentionRow, MessageRow, PreferenceRow, ThoughtRow
from memory.schema.notices import RecheckRow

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


def _later_than_seed(session: Session, thought: ThoughtRow) -> ColumnElement[bool]:
    """For a like, later than its last mention: to bring it up again opens a settled matter."""
    if thought.preference_id and (like := session.get(PreferenceRow, thought.preference_id)):
        mentions = select(func.max(MessageRow.id)).join(MentionRow).where(MentionRow.preference_id == like.id)
        mentioned = session.scalar(mentions.where(MessageRow.time >= like.time)) or 0
        return (MessageRow.time > like.time) | ((MessageRow.time == like.time) & (MessageRow.id > mentioned))
    if thought.message_id and (seed := session.get(MessageRow, thought.message_id)):
        return (MessageRow.time > seed.time) | ((MessageRow.time == seed.time) & (MessageRow.id > seed.id))
    return MessageRow.time >= thought.time


class Rechecks(Store):
    @transaction
    def since(self, session: Session, thought: ThoughtRow) -> Since:
        later = select(MessageRow).filter_by(role="user").where(_later_than_seed(session, thought))
        later = later.where(MessageRow.kind.in_(("chat", "private")))
        if (seed := _seed(thought)) and (mark := session.scalar(select(RecheckRow).filter_by(**seed))):
            if mark.settled and session.scalar(later.where(MessageRow.id == mark.read_to)):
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
