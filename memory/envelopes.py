"""Test mode's messages pass the one inbox and outbox in envelopes.

An envelope is a command with a fixed text. The words are in a column that nothing indexes, learns from or exports,
and only for as long as they are needed. The empty envelope stays, so that a message which a channel delivers again
is still known, and never taken for a real one.
"""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from core.messages import Answer
from memory.database import Store, transaction
from memory.schema import InboxRow, MessageRow, OutboxRow, SandboxedRow, SandboxStep

MARK = "[TEST]"
_COVERS = {"user": "/test", "assistant": f"{MARK} That reply has been erased."}
_FULL = MessageRow.enclosed.is_not(None)
_ANY_FULL = select(MessageRow.id).where(_FULL).limit(1)


@dataclass(frozen=True)
class Asked:
    """What `/test` was sent with: a prompt, or the mode that is wanted. With neither, it switches."""

    prompt: str = ""
    on: bool | None = None


def route(session: Session, channel: str, asked: Asked | None) -> SandboxStep | None:
    """What a new message means for test mode. The mode changes as the message is stored, so once and in order."""
    inside = session.get(SandboxedRow, channel)
    if asked is None:
        return "turn" if inside else None
    if asked.prompt:
        return "turn" if inside else "once"
    if asked.on or (asked.on is None and not inside):
        session.merge(SandboxedRow(channel=channel))
        return "enter"
    session.execute(delete(SandboxedRow).filter_by(channel=channel))
    return "leave"


def enclose(row: MessageRow, step: SandboxStep, words: Answer) -> None:
    row.kind, row.text, row.sources, row.quoted_id = "command", _COVERS[row.role], [], None
    row.sandbox, row.enclosed = step, words.model_dump(mode="json")


class Envelopes(Store):
    @transaction
    def is_on(self, session: Session, channel: str) -> bool:
        return session.get(SandboxedRow, channel) is not None

    @transaction
    def texts(self, session: Session) -> list[str]:
        return [words["text"] for words in session.scalars(select(MessageRow.enclosed).where(_FULL)) if words]

    @transaction
    def empty_delivered(self, session: Session, sparing: str | None = None) -> None:
        """Outside test mode, a reply is kept only until it has arrived. `sparing` is a run that is still being read."""
        if not session.scalar(_ANY_FULL):
            return
        _empty(
            session,
            MessageRow.run_id.is_distinct_from(sparing),
            MessageRow.channel.not_in(select(SandboxedRow.channel)),
            MessageRow.id.not_in(select(InboxRow.message_id)),
            MessageRow.id.not_in(select(OutboxRow.message_id)),
        )

    @transaction
    def empty_answered(self, session: Session, channel: str) -> None:
        _empty(session, MessageRow.channel == channel, MessageRow.id.not_in(select(InboxRow.message_id)))

    @transaction
    def empty_all(self, session: Session, channel: str | None = None) -> None:
        _empty(session, *[MessageRow.channel == channel] * (channel is not None))


def _empty(session: Session, *which: ColumnElement[bool]) -> None:
    session.execute(delete(OutboxRow).where(OutboxRow.message_id.in_(select(MessageRow.id).where(_FULL, *which))))
    session.execute(update(MessageRow).where(_FULL, *which).values(enclosed=None))
