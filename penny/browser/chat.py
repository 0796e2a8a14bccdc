"""The chat's side of a socket: messages in, and running turns and approvals out."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from channels.browser.chat_frames import CHANNEL, Asking, CatchUp, Erased, Passing, Received, Say, Stop, Turn, Working
from channels.browser.frames import Decision
from channels.browser.prose import prose
from channels.browser.session import Session
from core.approval import NO_LONGER_OPEN
from core.channels import Incoming, Ref
from core.errors import InputError
from core.messages import Answer, Approval, Event, Replied, Settled
from memory.inbox import Waiting
from penny.browser.uploads import uploads_in
from penny.companion import Penny

_DRAFT_SECONDS = 0.12
"""A model writes faster than anyone reads, and each draft is parsed and sent whole."""


@asynccontextmanager
async def attend(penny: Penny, session: Session) -> AsyncIterator[None]:
    chat = _Chat(penny, session)
    session.on(Say, chat.hear)
    session.on(Stop, chat.stop)
    session.on(CatchUp, chat.catch_up)
    session.on(Decision, chat.decide)
    showing = asyncio.create_task(chat.show_turns())
    try:
        turns = penny.turns
        with turns.audience.joined_by(chat.note), turns.after_pauses(chat.erased), penny.approvals.heard_by(chat.ask):
            yield
    finally:
        showing.cancel()


class _Chat:
    def __init__(self, penny: Penny, session: Session) -> None:
        self._penny, self._session = penny, session
        self._memory = penny.services.memory
        self._stirred = asyncio.Event()

    async def hear(self, said: Say) -> None:
        uploads = uploads_in(said, self._penny.services.settings.redact)
        incoming = Incoming((), Ref("", said.id), said.text, attachments=uploads)
        # Its id outlives a message, so one that was forgotten meanwhile is not stored again.
        if not await self._memory.handles.is_known(CHANNEL, incoming):
            taken = await self._penny.take(CHANNEL, said.id, said.text, said.reply_to, incoming)
            if isinstance(taken, Answer):
                await self._memory.handles.pass_over(CHANNEL, incoming)
                self._session.send(Passing.of(taken, said.id))
        run_id, testing = await self._memory.inbox.run_of(CHANNEL, said.id)
        self._session.send(Received(id=said.id, run_id=run_id, testing=testing))

    async def stop(self, stop: Stop) -> None:
        await self._penny.turns.cancel(stop.run_id)

    async def catch_up(self, missed: CatchUp) -> None:
        for run_id in missed.run_ids:
            if reply := await self._memory.inbox.reply(run_id):
                self._session.send(Passing.of(reply, run_id))

    async def decide(self, decision: Decision) -> None:
        if not self._penny.approvals.answer(decision.id, decision.approve):
            raise InputError(NO_LONGER_OPEN)

    def ask(self, event: Approval | Settled) -> None:
        if isinstance(event, Approval):
            left = event.expires - self._penny.services.clock.now()
            event = Asking(**dict(event), seconds_left=left.total_seconds())
        self._session.send(event)

    def note(self, message: Waiting, event: Event) -> None:
        if isinstance(event, Replied) and message.sandbox and message.channel == CHANNEL:
            self._session.send(Passing.of(event, event.run_id))
        self._stirred.set()

    def erased(self) -> None:
        self._session.send(Erased())
        self._stirred.set()

    async def show_turns(self) -> None:
        shown = None
        while True:
            self._stirred.clear()
            if (turn := self._turn()) != shown:
                self._session.send(Working(turn=(shown := turn)))
                await asyncio.sleep(_DRAFT_SECONDS)
            await self._stirred.wait()

    def _turn(self) -> Turn | None:
        """Another channel's test mode is its own affair."""
        progress = self._penny.turns.audience.progress
        if not progress or (progress.message.sandbox and progress.message.channel != CHANNEL):
            return None
        message = progress.message
        return Turn(run_id=message.run_id, channel=message.channel, status=progress.status, draft=prose(progress.draft))
