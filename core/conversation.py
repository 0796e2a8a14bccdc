"""Penny, as a channel sees her."""

from collections.abc import AsyncIterator
from typing import Protocol

from pydantic import BaseModel

from core.messages import Approval, Event, Message, Settled


class Introduction(BaseModel, frozen=True):
    """What the owner should know as a conversation opens."""

    version: str
    model: str
    """Which model answers, or why none does."""
    offer: str | None
    """A model that `/model download` would fetch."""
    search: str
    """Who gets to see the queries."""
    commands: dict[str, str]


class Conversation(Protocol):
    async def introduction(self) -> Introduction: ...

    async def said_before(self) -> list[str]:
        """The owner's latest messages on this channel, newest first."""

    def send(self, text: str) -> AsyncIterator[Event]:
        """The turn's events up to its reply, or `PennyError`. Cancelling the task that reads them cancels the turn."""

    async def undelivered(self) -> list[Message]:
        """Waits a while for messages that this channel has not confirmed."""

    async def confirm(self, run_id: str) -> None: ...

    def approvals(self) -> AsyncIterator[Approval | Settled]:
        """Each request and its outcome. It ends when the connection does."""

    async def decide(self, approval_id: str, approve: bool) -> None: ...
