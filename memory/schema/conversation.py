"""The conversation, and the records of how it went."""

from datetime import date, datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, false, text
from sqlalchemy.orm import Mapped, mapped_column

from core.evidence import PageKind
from core.messages import Role
from core.records import Purpose
from memory.schema.base import Origin, Row

MessageKind = Literal["chat", "private", "command", "imported", "unprompted"]
"""`private` turns are hidden from turns that may search. Commands and their replies are no part of the conversation.
`imported` messages are recalled, but never answered or replayed. `unprompted` ones answer no message."""

SandboxStep = Literal["enter", "turn", "leave", "once"]


class MessageRow(Row):
    __tablename__ = "messages"
    # Without AUTOINCREMENT, SQLite would hand an erased message's id to the next one.
    __table_args__ = (
        UniqueConstraint("channel", "external_id"),
        Index("ix_messages_kind", "kind", "time"),
        Index("ix_messages_enclosing", "channel", sqlite_where=text("enclosed IS NOT NULL")),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    channel: Mapped[str]
    external_id: Mapped[str | None]
    role: Mapped[Role]
    origin: Mapped[Origin]
    kind: Mapped[MessageKind]
    text: Mapped[str]
    time: Mapped[datetime] = mapped_column(index=True)
    sources: Mapped[list[dict[str, Any]]] = mapped_column(default=list)
    files: Mapped[list[dict[str, Any]]] = mapped_column(default=list, server_default="[]")
    """Where the files that go with it lie. Their content is not in here."""
    reply_to: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    run_id: Mapped[str | None] = mapped_column(index=True)
    quoted_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"), index=True)
    """The message that this one quotes."""
    speaker: Mapped[str | None]
    """Who said it, where an import names someone."""
    imported_id: Mapped[str | None]
    """Its id in the file that it came from. Files may reuse ids, so its `external_id` is a fingerprint instead."""
    digested: Mapped[bool] = mapped_column(server_default=false(), index=True)
    """Whether the history graph is done with it."""
    sandbox: Mapped[SandboxStep | None]
    """Set on the envelope of a message in test mode."""
    enclosed: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    """An envelope's text, sources and files, until they are erased."""


class SandboxedRow(Row):
    """A channel that is in test mode."""

    __tablename__ = "sandboxed"

    channel: Mapped[str] = mapped_column(primary_key=True)


class ReactionRow(Row):
    """The owner's emoji on a message. A new one replaces it."""

    __tablename__ = "reactions"

    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True)
    emoji: Mapped[str]
    time: Mapped[datetime]
    digested: Mapped[bool] = mapped_column(server_default=false())


class CitationRow(Row):
    """A reply that rests on one of the owner's messages, and is forgotten with it."""

    __tablename__ = "citations"

    reply_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True)
    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True, index=True)


class InboxRow(Row):
    """A message that has no reply yet."""

    __tablename__ = "inbox"

    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True)
    attempts: Mapped[int] = mapped_column(default=0)


class OutboxRow(Row):
    """A message that its channel has not confirmed yet."""

    __tablename__ = "outbox"

    message_id: Mapped[int] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), primary_key=True)


class RunRow(Row):
    __tablename__ = "runs"
    __table_args__ = (Index("ix_runs_graph", "graph", "started"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    graph: Mapped[str]
    message_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="CASCADE"), index=True)
    started: Mapped[datetime] = mapped_column(index=True)
    finished: Mapped[datetime | None]
    outcome: Mapped[str | None]
    trace: Mapped[dict[str, Any]] = mapped_column(default=dict)
    steps: Mapped[list[dict[str, Any]]] = mapped_column(server_default="[]")
    """Names of nodes, and times. No words of anyone's."""


class ModelCallRow(Row):
    __tablename__ = "model_calls"

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str | None] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    time: Mapped[datetime]
    purpose: Mapped[str]
    model: Mapped[str]
    messages: Mapped[list[dict[str, Any]]]
    response: Mapped[str]
    thinking: Mapped[str]
    prompt_tokens: Mapped[int | None]
    reply_tokens: Mapped[int | None]
    seconds: Mapped[float]
    outcome: Mapped[str]
    error: Mapped[str]


class PageRow(Row):
    """A page as one run read it."""

    __tablename__ = "pages"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str | None] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), index=True)
    origin: Mapped[Origin]
    time: Mapped[datetime]
    kind: Mapped[PageKind]
    url: Mapped[str]
    title: Mapped[str]
    published: Mapped[date | None]
    image: Mapped[str | None]
    structured: Mapped[str]
    text: Mapped[str]
    digested: Mapped[bool] = mapped_column(server_default=false())


class LedgerRow(Row):
    """Something that was sent out. It outlives its run, so `run_id` is no foreign key."""

    __tablename__ = "ledger"

    id: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[str | None] = mapped_column(index=True)
    time: Mapped[datetime] = mapped_column(index=True)
    host: Mapped[str]
    purpose: Mapped[Purpose]
    sent: Mapped[str]


class ProfileRow(Row):
    """One row at most. With no name, it records that the owner has been asked."""

    __tablename__ = "profile"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str | None]
    location: Mapped[str | None]
    zone: Mapped[str | None]
    waiting_id: Mapped[int | None] = mapped_column(ForeignKey("messages.id", ondelete="SET NULL"))
    """The question that she put off in order to ask for the profile."""


class ParameterRow(Row):
    __tablename__ = "parameters"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]
