"""Penny as a whole, and the one way in for a message."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from uuid import uuid4

from channels.browser.tabs import Tabs
from core.channels import Incoming
from core.messages import Answer, Event, Replied, checked_text
from nodes.services import Services
from penny.approvals import Approvals
from penny.attachments import with_placeholder
from penny.background import Background
from penny.browser.pairing import Pairing
from penny.calls import Calls
from penny.commands import UNDOING, parse
from penny.forgetting import Forgetter
from penny.messaging.line import Line
from penny.sandbox import Sandbox, asked_in
from penny.scheduler import Scheduler
from penny.turns import Turns


@dataclass(frozen=True)
class Penny:
    services: Services
    turns: Turns
    approvals: Approvals
    background: Background
    scheduler: Scheduler
    forgetter: Forgetter
    sandbox: Sandbox
    lines: Mapping[str, Line]
    pairing: Pairing
    tabs: Tabs
    calls: Calls

    async def hear(
        self, channel: str, external_id: str | None, text: str, quoted_id: int | None
    ) -> AsyncIterator[Event]:
        """Take in a message. The events that follow end with its reply."""
        taken = await self.take(channel, external_id, text, quoted_id)
        return _at_once(taken) if isinstance(taken, Answer) else self.turns.follow(taken)

    async def take(
        self, channel: str, external_id: str | None, text: str, quoted_id: int | None, incoming: Incoming | None = None
    ) -> str | Answer:
        """The id of the run that will answer it. What skips the queue is stored nowhere, and gets its answer here."""
        text = checked_text(with_placeholder(text) if incoming and incoming.attachments else text)
        self.scheduler.heard()
        async with self.background.held_back():
            test = asked_in(text)
            match parse(test.prompt if test else text):
                case ("forget", rest) if test or await self.sandbox.is_on(channel):
                    return await self.sandbox.forget(channel, rest, self.turns)
                case ("forget", rest):
                    return await self.forgetter.command(channel, rest)
                case ("cancel" | "stop", rest) if not await self.services.memory.journal.is_asking(channel):
                    idle = f"Nothing is running. {UNDOING}" if rest else "Nothing is running."
                    return Answer(text="Cancelled." if await self.turns.cancel_current() else idle)
            return await self.turns.submit(channel, external_id, text, quoted_id, incoming)


async def _at_once(answer: Answer) -> AsyncIterator[Event]:
    yield Replied(text=answer.text, run_id=uuid4().hex)
