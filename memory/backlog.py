"""The messages and reactions that the history graph has yet to learn from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import ColumnElement, and_, func, or_, select, update
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.facts import Entry, enter
from memory.preferences import Opinion, mention
from memory.schema import FactRow, InboxRow, MessageRow, ProfileRow, ReactionRow


class Item(BaseModel, frozen=True):
    """A message of the owner's, or their reaction to a message."""

    message_id: int
    reaction: bool = False


@dataclass(frozen=True)
class Said:
    item: Item
    text: str
    """The owner's words. For a reaction, the question that the message answered, if there is one."""
    time: datetime
    emoji: str | None = None


def _owners_own() -> ColumnElement[bool]:
    name = select(func.lower(ProfileRow.name)).scalar_subquery()
    return and_(
        MessageRow.role == "user",
        MessageRow.origin == "owner",
        MessageRow.kind.in_(("chat", "imported")),
        or_(MessageRow.speaker.is_(None), func.lower(MessageRow.speaker) == name),
    )


def _waiting() -> ColumnElement[bool]:
    return and_(MessageRow.digested.is_(False), _owners_own(), MessageRow.id.not_in(select(InboxRow.message_id)))


def _read(session: Session, item: Item) -> Said | None:
    if not item.reaction:
        message = session.scalar(select(MessageRow).filter_by(id=item.message_id).where(_waiting()))
        return Said(item, message.text, message.time) if message else None
    reaction = session.get(ReactionRow, item.message_id)
    if not reaction or reaction.digested:
        return None
    question_id = session.scalar(select(MessageRow.reply_to).filter_by(id=item.message_id, role="assistant"))
    question = session.scalar(select(MessageRow.text).filter_by(id=question_id).where(_owners_own()))
    return Said(item, question or "", reaction.time, reaction.emoji)


class Backlog(Store):
    @transaction
    def next(self, session: Session, limit: int) -> list[Item]:
        """Live messages, then reactions, then imported messages, each oldest first."""
        messages = select(MessageRow.id).where(_waiting()).order_by(MessageRow.time, MessageRow.id)
        reactions = select(ReactionRow.message_id).filter_by(digested=False).order_by(ReactionRow.time)
        items: list[Item] = []
        for query in (messages.filter_by(kind="chat"), reactions, messages.filter_by(kind="imported")):
            found = session.scalars(query.limit(limit - len(items)))
            items += [Item(message_id=message_id, reaction=query is reactions) for message_id in found]
        return items

    @transaction
    def count(self, session: Session) -> int:
        messages = session.scalar(select(func.count()).select_from(MessageRow).where(_waiting()))
        reactions = session.scalar(select(func.count()).select_from(ReactionRow).filter_by(digested=False))
        return (messages or 0) + (reactions or 0)

    @transaction
    def read(self, session: Session, item: Item) -> Said | None:
        """None once it is digested or erased."""
        return _read(session, item)

    @transaction
    def digest(
        self,
        session: Session,
        said: Said,
        opinions: Sequence[Opinion] = (),
        entries: Sequence[Entry] = (),
        consulted: Collection[int] = (),
    ) -> int | None:
        """Stores what was learned together with the mark that it was. Gives the number of opinions that counted.

        None, with nothing written, if the words or one of the `consulted` facts are no longer there to learn from.
        """
        kept = session.scalar(select(func.count()).where(FactRow.id.in_(consulted)))
        if _read(session, said.item) != said or kept != len(consulted):
            return None
        message_id = said.item.message_id
        if said.item.reaction:
            session.execute(update(ReactionRow).filter_by(message_id=message_id).values(digested=True))
        else:
            session.execute(update(MessageRow).filter_by(id=message_id).values(digested=True))
        for entry in entries:
            enter(session, entry)
        return sum(mention(session, opinion) is not None for opinion in opinions)
