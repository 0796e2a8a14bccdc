"""Store, then act: a message is here from its arrival until its reply is stored, whatever happens in between."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.dialects.sqlite import insert
from sqlalchemy.orm import Session

from core.channels import Incoming
from core.errors import InputError
from core.messages import Answer, Reply
from memory.database import Store, transaction
from memory.envelopes import Asked, enclose, route
from memory.handles import arrived
from memory.messages import as_message
from memory.outbox import post
from memory.schema import AttachmentRow, CitationRow, InboxRow, MessageKind, MessageRow, ProfileRow, RunRow, SandboxStep

# Building a query takes longer than running it, so those of every turn are built once.
_SAME = select(MessageRow.run_id).filter_by(channel=bindparam("channel"), external_id=bindparam("id"))
_REPLY = select(MessageRow).filter_by(run_id=bindparam("run"), role="assistant")
_WAITING = select(MessageRow, InboxRow.attempts).join(InboxRow).order_by(InboxRow.message_id)
_COUNT_ATTEMPT = update(InboxRow).filter_by(message_id=bindparam("message")).values(attempts=InboxRow.attempts + 1)
_OPEN_RUN = insert(RunRow).on_conflict_do_nothing()
_TAKE_OUT = delete(InboxRow).filter_by(message_id=bindparam("message"))
_DROP_UPLOADS = update(AttachmentRow).filter_by(message_id=bindparam("message")).values(content=None)
_CLOSE_RUN = update(RunRow).filter_by(id=bindparam("run"))


@dataclass(frozen=True)
class Waiting:
    """A message of the owner's that has yet to be answered."""

    id: int
    run_id: str
    channel: str
    kind: MessageKind
    text: str
    attempts: int = 0
    quoted_id: int | None = None
    sandbox: SandboxStep | None = None
    """Set if it belongs to test mode."""


@dataclass(frozen=True)
class Result:
    """How a turn ended."""

    answer: Answer
    outcome: str
    kind: MessageKind = "command"
    question_id: int | None = None
    """The question that this answers, if that is an earlier one which waited for the profile."""
    rests_on: Collection[int] = ()
    """Earlier messages that the answer draws on."""
    thought_id: int | None = None
    """The thought that the answer carries."""


class Inbox(Store):
    @transaction
    def receive(
        self,
        session: Session,
        channel: str,
        external_id: str | None,
        text: str,
        kind: MessageKind,
        quoted_id: int | None = None,
        test: Asked | None = None,
        incoming: Incoming | None = None,
    ) -> str:
        """The id of the run that answers this message. A message that came before is not stored again."""
        if external_id is not None and (run_id := session.scalar(_SAME, {"channel": channel, "id": external_id})):
            return run_id
        if quoted_id is not None and not session.get(MessageRow, quoted_id):
            raise InputError(f"There is no message {quoted_id} to reply to. If it was forgotten, drop the quote.")
        run_id = uuid4().hex
        row = MessageRow(
            channel=channel,
            external_id=external_id or run_id,
            role="user",
            origin="owner",
            kind=kind,
            text=text,
            time=self.clock.now(),
            run_id=run_id,
            quoted_id=quoted_id,
        )
        if step := route(session, channel, test):
            enclose(row, step, Answer(text=test.prompt if test else text))
        session.add(row)
        session.flush()
        session.add(InboxRow(message_id=row.id))
        if incoming:
            arrived(session, channel, incoming, row.id)
        return run_id

    @transaction
    def run_of(self, session: Session, channel: str, external_id: str) -> tuple[str | None, bool]:
        """The run that answers a message, if that is stored, and whether it belongs to test mode."""
        row = session.scalar(select(MessageRow).filter_by(channel=channel, external_id=external_id))
        return (row.run_id, bool(row.sandbox)) if row else (None, False)

    @transaction
    def waiting(self, session: Session) -> list[Waiting]:
        """Oldest first."""
        return [
            Waiting(row.id, row.run_id or "", row.channel, row.kind, _words(row), attempts, row.quoted_id, row.sandbox)
            for row, attempts in session.execute(_WAITING)
        ]

    @transaction
    def begin(self, session: Session, message: Waiting, *, counted: bool = True) -> None:
        """Count an attempt, and open the run unless an earlier attempt did."""
        if counted:
            session.connection().execute(_COUNT_ATTEMPT, {"message": message.id})
        graph = "command" if message.kind == "command" else "chat"
        run = {"id": message.run_id, "graph": graph, "message_id": message.id, "started": self.clock.now()}
        session.connection().execute(_OPEN_RUN, run)

    @transaction
    def answer(self, session: Session, message: Waiting, result: Result) -> None:
        """One transaction stores the reply and takes the message out of the inbox, so it is answered exactly once."""
        connection = session.connection()
        if not connection.execute(_TAKE_OUT, {"message": message.id}).rowcount:
            return
        connection.execute(_DROP_UPLOADS, {"message": message.id})
        cancelled = result.outcome == "cancelled"
        row = post(
            session,
            Answer(text="") if message.sandbox else result.answer,
            channel=message.channel,
            run_id=message.run_id,
            time=self.clock.now(),
            kind=result.kind,
            reply_to=result.question_id or message.id,
            thought_id=result.thought_id,
            deliver=not cancelled,
        )
        if message.sandbox:
            enclose(row, message.sandbox, result.answer)
            session.execute(update(MessageRow).filter_by(id=message.id).values(enclosed=None))
        if result.rests_on:
            drawn_on = session.scalars(select(MessageRow.id).where(MessageRow.id.in_(result.rests_on))).all()
            session.add_all(CitationRow(reply_id=row.id, message_id=message_id) for message_id in drawn_on)
        connection.execute(_CLOSE_RUN, {"run": message.run_id, "finished": row.time, "outcome": result.outcome})
        if result.question_id or (cancelled and message.channel != "api" and not message.sandbox):
            session.execute(update(ProfileRow).values(waiting_id=None))

    @transaction
    def reply(self, session: Session, run_id: str) -> Reply | None:
        row = session.scalar(_REPLY, {"run": run_id})
        return Reply.model_validate(as_message(row), from_attributes=True) if row else None


def _words(row: MessageRow) -> str:
    return str((row.enclosed or {}).get("text", "")) if row.sandbox else row.text
