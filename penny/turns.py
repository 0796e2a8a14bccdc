"""The queue of turns. Messages are stored first and answered in order; a cancel skips the queue."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import date
from functools import partial

from core.channels import Incoming
from core.errors import InputError, PennyError, StorageError
from core.logs import log_path
from core.markup import escape
from core.messages import Accepted, Answer, Event, Failed, Message, Replied
from core.records import current_run
from memory.checkpoints import Checkpoints
from memory.inbox import Result, Waiting
from memory.room import lacks_room
from nodes.services import Services
from penny.audience import Audience
from penny.commands import kind_of
from penny.responder import Responder
from penny.sandbox import Sandbox, asked_in

log = logging.getLogger(__name__)

MAX_ATTEMPTS = 12
"""A message that takes the process down with it must not do so for ever."""
_LONGEST_PAUSE = 30

_CANCELLED = Result(Answer(text="Cancelled."), "cancelled")
_GIVEN_UP = Result(
    Answer(text=f"I was stopped {MAX_ATTEMPTS} times while answering that, so I gave up on it. Try other words."),
    "failed",
)
_STOPPING = Failed(
    text="Penny is stopping. Your message is stored, and she will answer it when she is back.", stopping=True
)


def _held_up(error: StorageError) -> Failed:
    return Failed(text=f"{error} Your message is stored, and I'll keep trying.")


class Turns:
    def __init__(self, services: Services, responder: Responder, sandbox: Sandbox, checkpoints: Checkpoints) -> None:
        self._services = services
        self._memory = services.memory
        self._responder = responder
        self._sandbox = sandbox
        self._checkpoints = checkpoints
        self._arrived = asyncio.Event()
        self._bell = services.memory.outbox.bell
        self._running: dict[str, asyncio.Task[Result]] = {}
        self._cancelled: set[str] = set()
        self._working = asyncio.Lock()
        self._pauses = 0
        self._introduced = False
        self._resumers: list[Callable[[], None]] = []
        self.audience = Audience()
        self.dismissed = asyncio.Event()
        self._tidied: date | None = None
        self._stored = asyncio.Event()
        self._uncounted: str | None = None
        """The run that a full disk holds up. That is no fault of its message's."""
        self._unstored: dict[str, Result] = {}
        """A reply that waits for room, so that its command is not carried out twice."""

    async def submit(
        self, channel: str, external_id: str | None, text: str, quoted_id: int | None, incoming: Incoming | None = None
    ) -> str:
        """Store a message, and return the id of the run that answers it."""
        text = self._services.settings.redact(text)
        try:
            run_id = await self._memory.inbox.receive(
                channel, external_id, text, kind_of(text), quoted_id, asked_in(text), incoming
            )
        except StorageError as error:
            raise StorageError(f"Your message was not stored. {error}") from error
        finally:
            self._arrived.set()
        self._stored.set()
        return run_id

    def take_up_question(self) -> None:
        """The profile came by another way than a message. A question that waits for it is answered next."""
        self._introduced = True
        self._arrived.set()

    async def follow(self, run_id: str) -> AsyncIterator[Event]:
        """A run's events from now on, ending with its reply or with the reason why that must wait."""
        with self.audience.following(run_id) as events:
            yield Accepted(run_id=run_id)
            if not await self._is_waiting(run_id):
                events.put_nowait(await self._ending(run_id))
            elif self.dismissed.is_set():
                events.put_nowait(_STOPPING)
            while not isinstance(event := await events.get(), Replied | Failed):
                yield event
            yield event

    async def cancel(self, run_id: str) -> bool:
        """Whether there was such a turn still to cancel."""
        message = next((message for message in await self._memory.inbox.waiting() if message.run_id == run_id), None)
        if message is None or message.sandbox in ("enter", "leave"):  # The mode changed when that was stored.
            return False
        self._cancelled.add(run_id)
        if turn := self._running.get(run_id):
            turn.cancel()
        else:
            await self._conclude(message, _CANCELLED)
        return True

    async def cancel_current(self) -> bool:
        waiting = await self._memory.inbox.waiting()
        return bool(waiting) and await self.cancel(waiting[0].run_id)

    @contextmanager
    def after_pauses(self, listener: Callable[[], None]) -> Iterator[None]:
        """Only forgetting pauses her, so any message may be gone by then."""
        self._resumers.append(listener)
        try:
            yield
        finally:
            self._resumers.remove(listener)

    async def undelivered(self, channel: str, wait: float) -> list[Message]:
        with suppress(TimeoutError):
            async with asyncio.timeout(wait):
                await self._bell.until(lambda: self._has_news(channel))
        return await self._memory.outbox.unconfirmed(channel)

    async def drained(self) -> None:
        """Returns once no reply is being waited for."""
        await self._bell.until(self._is_drained)

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """No turn runs in here. One that was running starts again afterwards, if its message is still there."""
        self._pauses += 1
        try:
            for turn in self._running.values():
                turn.cancel()
            async with self._working:
                self._unstored.clear()
                yield
        finally:
            self._pauses -= 1
            for listener in self._resumers:
                listener()
        for run_id in self.audience.followed:
            if not await self._is_waiting(run_id):
                self.audience.tell_followers(await self._ending(run_id), of=run_id)
        self._bell.ring()

    async def dismiss(self) -> None:
        """Tell everyone who waits that she is stopping."""
        self.dismissed.set()
        self.audience.tell_followers(_STOPPING)
        self._bell.ring()

    async def work(self) -> None:
        pause = 1
        while True:
            self._arrived.clear()
            self._stored.clear()
            try:
                async with self._working:
                    answered = await self._answer_next()
                pause = 1
                if not answered:
                    self._cancelled.clear()
                    await self._tidy_daily()
                    await self._arrived.wait()
            except StorageError as error:
                log.error("The inbox is held up: %s", error)
                self.audience.tell_followers(_held_up(error))
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._stored.wait(), pause)
                pause = min(pause * 2, _LONGEST_PAUSE)

    async def _answer_next(self) -> bool:
        """False if no message is waiting."""
        if self._introduced:  # Only between turns, or a turn that is taking it up would answer it too.
            await self._memory.profile.release_question()
            self._introduced = False
        if not (waiting := await self._memory.inbox.waiting()):
            return False
        message = waiting[0]
        try:
            if result := self._unstored.get(message.run_id) or await self._attempt(message):
                self._unstored = {message.run_id: result}
                await self._conclude(message, result)
                self._unstored.clear()
        except StorageError as error:
            self._uncounted = message.run_id if lacks_room(error) else None
            self.audience.tell_watchers(message, _held_up(error))
            raise
        return True

    async def _attempt(self, message: Waiting) -> Result | None:
        """None if a pause cut it short."""
        await self._memory.inbox.begin(message, counted=message.run_id != self._uncounted)
        if message.run_id in self._cancelled:
            return _CANCELLED
        if message.attempts >= MAX_ATTEMPTS:
            return _GIVEN_UP
        if self._pauses:
            return None
        turn = self._running[message.run_id] = asyncio.create_task(self._respond(message))
        try:
            with self.audience.showing(message):
                await asyncio.wait([turn])
        finally:
            del self._running[message.run_id]
            if turn.cancel():  # She is stopping. The checkpoint stays, and the next start goes on from it.
                await asyncio.wait([turn])
        if turn.cancelled():
            return _CANCELLED if message.run_id in self._cancelled else None
        return turn.result()

    async def _respond(self, message: Waiting) -> Result:
        current_run.set(message.run_id)
        try:
            responder = self._sandbox if message.sandbox else self._responder
            return await responder.respond(message, partial(self.audience.tell, message))
        except StorageError:
            raise
        except PennyError as error:
            if not isinstance(error, InputError):  # Only its kind, since its text may quote the owner.
                log.warning("Run %s failed (%s). Its reply says why.", message.run_id, type(error).__name__)
            return Result(Answer(text=escape(str(error))), "failed")
        except Exception as error:
            # A bug costs this turn, and not the ones behind it.
            log.exception("Run %s failed", message.run_id)
            where = log_path(self._services.settings)
            text = (
                f"Something broke on my side ({type(error).__name__}). Try again; if it stays, {where} has the details."
            )
            return Result(Answer(text=escape(text)), "failed")

    async def _conclude(self, message: Waiting, result: Result) -> None:
        if message.sandbox:
            result = await self._sandbox.conclude(message, result)
        await self._memory.inbox.answer(message, result)
        await self._sandbox.tidy(sparing=message.run_id)
        log.info("Run %s on %s: %s", message.run_id, message.channel, result.outcome)
        await self._checkpoints.discard(message.run_id)
        self.audience.tell(message, await self._ending(message.run_id))
        self._services.indexes.nudge()
        self._bell.ring()

    async def _has_news(self, channel: str) -> bool:
        return self.dismissed.is_set() or bool(await self._memory.outbox.unconfirmed(channel))

    async def _is_drained(self) -> bool:
        return not {message.run_id for message in await self._memory.inbox.waiting()} & self.audience.followed

    async def _is_waiting(self, run_id: str) -> bool:
        return any(message.run_id == run_id for message in await self._memory.inbox.waiting())

    async def _ending(self, run_id: str) -> Replied:
        reply = await self._memory.inbox.reply(run_id)
        return Replied(**dict(reply)) if reply else Replied(text="That has been forgotten.", run_id=run_id)

    async def _tidy_daily(self) -> None:
        if (today := self._services.clock.now().date()) != self._tidied:
            await self._sandbox.tidy()
            self._tidied = today
