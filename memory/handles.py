"""The chat services' own ids for messages, and the files that came with them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import bindparam, select
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from core.channels import Attachment, Incoming, Ref
from core.uploads import Upload
from memory.database import Store, transaction
from memory.schema import AttachmentRow, HandleRow, InboxRow, MessageRow, RunRow, SandboxedRow

_ATTACHED = select(AttachmentRow).filter_by(message_id=bindparam("message")).order_by(AttachmentRow.id)


@dataclass(frozen=True)
class Edited:
    """The message that an edit rewords."""

    text: str
    run_id: str
    quoted_id: int | None
    waiting: bool
    carried_out: bool
    """It was a command, and it worked."""


def external_id(message: Incoming) -> str:
    return f"{message.ref.id}/{message.edit}" if message.edit else message.ref.id


def ref_of(handle: HandleRow) -> Ref:
    return Ref(handle.address, handle.external_id.partition("/")[0])


def tie(session: Session, channel: str, address: str, ids: Sequence[str], message_id: int | None) -> None:
    for each in ids:
        row = insert(HandleRow).values(channel=channel, external_id=each, address=address, message_id=message_id)
        session.execute(row.on_conflict_do_update(["channel", "external_id"], set_={"message_id": message_id}))


def arrived(session: Session, channel: str, message: Incoming, message_id: int) -> None:
    """Within the transaction that stores the message. From now on, its id on the service means its latest wording."""
    tie(session, channel, message.ref.address, [message.ref.id, external_id(message)], message_id)
    session.add_all(AttachmentRow(message_id=message_id, **asdict(each)) for each in message.attachments)


class Handles(Store):
    @transaction
    def is_known(self, session: Session, channel: str, message: Incoming) -> bool:
        return bool(session.scalar(select(HandleRow.id).filter_by(channel=channel, external_id=external_id(message))))

    @transaction
    def pass_over(self, session: Session, channel: str, message: Incoming) -> None:
        """It was dealt with and is not stored, so only its id keeps it from being dealt with again."""
        row = HandleRow(channel=channel, external_id=external_id(message), address=message.ref.address)
        if not session.scalar(select(HandleRow.id).filter_by(channel=channel, external_id=row.external_id)):
            session.add(row)

    @transaction
    def message_id(self, session: Session, channel: str, service_id: str) -> int | None:
        return session.scalar(select(HandleRow.message_id).filter_by(channel=channel, external_id=service_id))

    @transaction
    def edited(self, session: Session, channel: str, service_id: str) -> Edited | None:
        handled = select(MessageRow).filter_by(role="user").join(HandleRow)
        query = handled.where(HandleRow.channel == channel, HandleRow.external_id == service_id)
        if not (row := session.scalar(query)) or not row.run_id:
            return None
        if row.sandbox == "turn" and not session.get(SandboxedRow, channel):  # It went with its test memory.
            return None
        run = session.get(RunRow, row.run_id)
        carried_out = row.kind == "command" and (not run or run.outcome == "done")
        waiting = bool(session.get(InboxRow, row.id))
        return Edited(row.text, row.run_id, row.quoted_id, waiting, carried_out and not waiting)

    @transaction
    def ref(self, session: Session, message_id: int) -> Ref | None:
        handle = session.scalar(select(HandleRow).filter_by(message_id=message_id).limit(1))
        return ref_of(handle) if handle else None

    @transaction
    def crossed(self, session: Session, message_id: int, run_id: str) -> bool:
        """Whether the owner wrote this before that run's reply, on the same chat service, could have reached them."""
        said = session.scalar(select(HandleRow).filter_by(message_id=message_id))
        reply = session.scalar(select(MessageRow).filter_by(run_id=run_id, role="assistant"))
        if not said or not reply or reply.channel != said.channel:
            return False
        shown = session.scalar(select(HandleRow).filter_by(message_id=reply.id))
        return not (shown and (said.id > shown.id or ref_of(said).is_after(ref_of(shown))))

    @transaction
    def last_address(self, session: Session, channel: str) -> str | None:
        theirs = select(HandleRow.address).filter_by(channel=channel).join(MessageRow).filter_by(role="user")
        return session.scalar(theirs.order_by(HandleRow.message_id.desc()).limit(1))

    @transaction
    def attachments(self, session: Session, message_id: int) -> list[Attachment]:
        return [_attachment(row) for row in session.scalars(_ATTACHED, {"message": message_id})]


def _attachment(row: AttachmentRow) -> Attachment:
    fields = row.kind, row.name, row.mime, row.size, row.reference
    return Attachment(*fields) if row.content is None else Upload(*fields, row.content)
