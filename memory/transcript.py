"""Messages with all that a page shows beside their words."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from core.messages import Message
from core.uploads import Form, form_of
from memory.schema import AttachmentRow, InboxRow, MessageKind, MessageRow, ReactionRow

_QUOTED_CHARS = 300


class Attached(BaseModel, frozen=True):
    form: Form
    name: str
    url: str | None
    """Of a page or a selection."""


class Entry(Message, frozen=True):
    kind: MessageKind
    speaker: str | None
    waiting: bool
    """It has yet to be answered."""
    reaction: str | None
    quoted: str | None
    """The start of the message that it quotes."""
    attachments: list[Attached]


def entries(session: Session, rows: Sequence[MessageRow]) -> list[Entry]:
    ids = [row.id for row in rows]
    waiting = set(session.scalars(select(InboxRow.message_id)))
    reactions = session.scalars(select(ReactionRow).where(ReactionRow.message_id.in_(ids)))
    emoji = {reaction.message_id: reaction.emoji for reaction in reactions}
    attached = defaultdict(list)
    for file in session.scalars(select(AttachmentRow).where(AttachmentRow.message_id.in_(ids)).order_by("id")):
        form, name = form_of(file.mime), "Voice note" if file.kind == "voice" else file.name
        attached[file.message_id].append(Attached(form=form, name=name, url=None if form == "file" else file.reference))

    def entry(row: MessageRow) -> Entry:
        message = Message.model_validate(row, from_attributes=True)
        quoted = session.get(MessageRow, row.quoted_id) if row.quoted_id else None
        return Entry(
            **dict(message) | {"sources": [source.as_shown() for source in message.sources]},
            kind=row.kind,
            speaker=row.speaker,
            waiting=row.id in waiting,
            reaction=emoji.get(row.id),
            quoted=quoted.text[:_QUOTED_CHARS] if quoted else None,
            attachments=attached[row.id],
        )

    return [entry(row) for row in rows]
