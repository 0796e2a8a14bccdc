"""One chat service's connection: kept up, and with a state that `/debug` can show."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace

from channels import open_channel
from core.bell import Bell
from core.channels import Attachment, Channel, Desk, Outgoing, Ref
from core.errors import ChannelError, OutageError, PennyError, UndeliverableError, unforeseen
from core.markup import escape
from core.messages import Answer
from nodes.services import Services

log = logging.getLogger(__name__)

LONGEST_PAUSE = 60
CALL_SECONDS = 150
"""For any one call, should a library not give up by itself."""
_STEADY_SECONDS = 10
_ASIDE_TRIES = 4
_ASIDES_KEPT = 50
_WARNING_SECONDS = 10


class Line:
    channel: Channel
    """There once the line has been opened."""

    def __init__(self, name: str, services: Services) -> None:
        self.name = name
        self.up = asyncio.Event()
        self.sending = asyncio.Lock()
        """Held from a send until its id is stored, since a quick reaction to it can arrive first."""
        self.problem: str | None = None
        """Why it is down."""
        self.stuck: str | None = None
        """Why the outbox is not moving although it is up."""
        self.hurried = False
        """Asks the courier to end its pauses."""
        self.changed = Bell()
        """Rings as it comes up or goes down."""
        self._services = services
        self._opening = asyncio.Lock()
        self._is_open = self._is_wanted = False
        self._asides: asyncio.Queue[tuple[Ref, Answer]] = asyncio.Queue(_ASIDES_KEPT)
        self._warned = False
        self._unrecorded = 0

    @property
    def state(self) -> str:
        if self.up.is_set() and not self.channel.owners:
            return f"connected, but {self.channel.owners_setting} is empty. Write to her, and the log names your id."
        if self.up.is_set():
            return f"connected, but cannot send. {self.stuck}" if self.stuck else "connected."
        if not self._is_wanted:
            return "off until `penny` or `penny serve` runs."
        return f"down, and retrying. {self.problem}" if self.problem else "connecting."

    def pause(self, failures: int, error: BaseException | None = None, longest: float = LONGEST_PAUSE) -> float:
        backoff: float = min(self._services.settings.channel_retry_seconds * 2 ** min(failures - 1, 30), longest)
        return max(backoff, error.wait if isinstance(error, OutageError) else 0)

    def told(self, error: Exception) -> str:
        if isinstance(error, PennyError):
            return self._services.settings.redact(str(error))
        log.error("%s met something unexpected", self.name, exc_info=error)
        return unforeseen(error)

    async def stay_connected(self, desk: Desk, while_up: Callable[[], AbstractContextManager[None]]) -> None:
        self._is_wanted = True
        failures, now = 0, asyncio.get_running_loop().time
        while True:
            began, error = now(), None
            try:
                await self._listen(desk, while_up)
            except Exception as caught:  # noqa: BLE001 - Nothing that a service sends may stop a channel.
                error = caught
            problem = self.told(error) if error else "The connection closed."
            if problem != self.problem:
                log.warning("%s is down. %s", self.name, problem)
            # One that held for a while is taken up again at once, since Signal keeps nothing for a client that is away.
            failures = 1 if not self.problem and now() - began > _STEADY_SECONDS else failures + 1
            self.problem = problem
            self.changed.ring()
            longest = self.channel.reconnect_seconds if self._is_open else LONGEST_PAUSE
            await asyncio.sleep(self.pause(failures, error, longest))

    def connected(self) -> None:
        if not self.up.is_set():
            log.info("%s is connected", self.name)
        self.problem = None
        self.up.set()
        self.changed.ring()

    async def forever(self, work: Callable[[], Awaitable[None]]) -> None:
        """A full disk or a bug costs a pause, and not the channel."""
        failures = 0
        while True:
            try:
                await work()
            except Exception as error:  # noqa: BLE001
                self.stuck, failures = self.told(error), failures + 1
                await asyncio.sleep(self.pause(failures))

    async def send(self, message: Outgoing) -> list[str]:
        await self._record()
        try:
            async with asyncio.timeout(CALL_SECONDS):
                return list(await self.channel.send(message))
        except PennyError:
            raise
        except Exception as error:
            raise ChannelError(self.told(error)) from error

    async def download(self, attachment: Attachment) -> bytes:
        """It needs no connection, so it also serves a process that only works off the inbox."""
        await self._open()
        await self._record()
        return await self.channel.download(attachment)

    async def aclose(self) -> None:
        if self._is_open:
            await self.channel.aclose()

    async def parts(self, answer: Answer) -> list[str]:
        return await asyncio.to_thread(self.channel.parts, answer)

    async def home(self) -> str:
        return await self.channel.home(await self._services.memory.handles.last_address(self.name))

    async def say(
        self, address: str, answer: Answer, *, tries: int = _ASIDE_TRIES, approval: str | None = None
    ) -> list[Ref]:
        """Past the outbox, for what must not be stored or is worthless later. Gives the parts that it became."""
        refs, parts = [], await self.parts(answer)
        for number, part in enumerate(parts, 1):
            message = Outgoing(address, part, secrets.token_hex(12))
            ids = await self._insist(replace(message, approval=approval) if number == len(parts) else message, tries)
            refs.append(Ref(address, ids[-1]))
        return refs

    def say_soon(self, asked: Ref, answer: Answer) -> None:
        """The same, without holding up what is being received."""
        with suppress(asyncio.QueueFull):
            self._asides.put_nowait((asked, answer))

    async def warn_of_storage(self, address: str | None, text: str) -> None:
        """Once, until a reply has gone out again. It needs no write, so the ledger hears of it when there is room."""
        if self._warned or not self._is_open:
            return
        self._warned, self._unrecorded = True, self._unrecorded + 1
        try:
            async with asyncio.timeout(_WARNING_SECONDS):
                [part, *_] = await self.parts(Answer(text=escape(self._services.settings.redact(text))))
                await self.channel.send(Outgoing(address or await self.home(), part, secrets.token_hex(12)))
        except Exception as error:  # noqa: BLE001 - A notice that fails must not take the channel with it.
            self._warned = False
            log.warning("%s did not take a notice. %s", self.name, self.told(error))

    def delivered(self) -> None:
        self._warned = False

    async def work(self) -> None:
        while True:
            asked, answer = await self._asides.get()
            await self.up.wait()
            try:
                await self.say(asked.address, answer)
            except ChannelError as error:
                log.warning("%s did not take a notice. %s", self.name, error)

    async def _open(self) -> None:
        async with self._opening:
            if not self._is_open:
                self.channel = await asyncio.to_thread(open_channel, self.name, self._services.settings)
                self._is_open = True

    async def _record(self) -> None:
        self._unrecorded, owed = 0, self._unrecorded
        try:
            while True:
                await self._services.memory.ledger.record(self.channel.host, "channel")
                if not owed:
                    return
                owed -= 1
        finally:
            self._unrecorded += owed

    async def _insist(self, message: Outgoing, tries: int) -> list[str]:
        for failures in range(1, tries):
            try:
                return await self.send(message)
            except UndeliverableError:
                raise
            except ChannelError as error:
                await asyncio.sleep(self.pause(failures, error))
        return await self.send(message)

    async def _listen(self, desk: Desk, while_up: Callable[[], AbstractContextManager[None]]) -> None:
        async def reachable() -> None:
            await self.up.wait()
            stack.enter_context(while_up())

        await self._open()
        if not self.problem:  # An outage is one entry, however many tries it takes.
            await self._record()
        with ExitStack() as stack:
            waiting = asyncio.create_task(reachable())
            try:
                await self.channel.listen(desk)
            finally:
                waiting.cancel()
                self.up.clear()
