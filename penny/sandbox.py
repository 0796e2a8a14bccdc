"""`/test`: for each channel that asks, an empty memory with graphs of its own, served by the real model and tools."""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

from core.channels import Incoming, Ref
from core.errors import InputError, PennyError, StorageError
from core.messages import Answer, Draft, Event
from core.parameters import DECLARED
from core.records import CallLog, ModelCall, current_run
from memory.checkpoints import Checkpoints
from memory.envelopes import MARK, Asked, Envelopes
from memory.forgetting import Eraser, Sought
from memory.inbox import Result, Waiting
from memory.indexes import open_indexes
from memory.recall import Recall
from memory.stores import open_memory
from memory.usage import Usage
from nodes.services import Services
from penny.commands import kind_of, parse
from penny.forgetting import Forgetter, Worker
from penny.graphs import open_graphs
from penny.home import SNAPSHOTS
from penny.messaging.line import Line
from penny.responder import Responder
from tools.mcp import McpClient
from tools.verbs.trial import TrialFiles

log = logging.getLogger(__name__)

_PREFIX = "test-"
_FILES = "files-"
"""A workspace lies beside its memory, since the reply to `/test PROMPT` outlasts that, and may carry a file."""
_SWITCHES = {"on": True, "start": True, "off": False, "stop": False, "exit": False}
_NOTICES = {
    "enter": "Test mode is on for this channel, with a memory of its own. Nothing said here reaches my real one, "
    "and no reminder, watch or notice comes from it. Searches still go out, and an action that you approve is real. "
    "Send /test to leave and erase it, with the files that I made in it.",
    "leave": "Test mode is off, and its memory is erased. What you say next is for real.",
}

_test_log: ContextVar[CallLog | None] = ContextVar("test_log", default=None)


@dataclass(frozen=True)
class SplitLog:
    """Lets one model serve both memories: a prompt is logged in the one that it came from."""

    real: CallLog
    usage: Usage

    async def log_call(self, call: ModelCall) -> None:
        await (_test_log.get() or self.real).log_call(call)
        if _test_log.get():
            await self.usage.add(call)  # A test costs real tokens.


def asked_in(text: str) -> Asked | None:
    match parse(text):
        case ("test", rest):
            return Asked(on=_SWITCHES[rest.lower()]) if rest.lower() in _SWITCHES else Asked(rest)
    return None


def marked(text: str) -> str:
    """A list or a quote has to begin its line."""
    return f"{MARK} {text}" if text[:1].isalpha() else f"{MARK}\n\n{text}"


@dataclass(frozen=True)
class _Room:
    """One channel's test memory, open."""

    services: Services
    checkpoints: Checkpoints
    responder: Responder
    forgetter: Forgetter
    stack: AsyncExitStack


@dataclass(frozen=True)
class _InTransit:
    """The copies of a test memory's messages that lie in the real database, for its own `/forget`."""

    envelopes: Envelopes
    channel: str

    async def matches(self, needle: Sought) -> int:
        return 0  # They are counted in the test memory.

    async def clear(self) -> None:
        await self.envelopes.empty_all(self.channel)
        await self.envelopes.database.scour()


class Sandbox:
    def __init__(self, services: Services, lines: Mapping[str, Line]) -> None:
        self._real = services
        self._lines = lines
        self._envelopes = Envelopes(services.memory.database, services.clock)
        self._parent = services.settings.penny_home / SNAPSHOTS
        self._rooms: dict[str, _Room] = {}
        self._doors = asyncio.Lock()
        self._begun: dict[str, tuple[_Room, Waiting]] = {}

    async def respond(self, message: Waiting, emit: Callable[[Event], None]) -> Result:
        """The answer to an envelope. It has yet to pass `conclude`."""
        if message.sandbox == "leave":
            await self._erase(message.channel)
            await self._envelopes.empty_answered(message.channel)
            await asyncio.to_thread(shutil.rmtree, self._workspace(message.channel), ignore_errors=True)
            await self._scour()
        if message.sandbox in _NOTICES:
            return Result(Answer(text=_NOTICES[message.sandbox]), "done")
        if not message.text:
            raise InputError("That message was erased before I could answer it. Send it again.")
        try:
            if message.sandbox == "once":
                await self._erase(message.channel)
            return await self._turn(await self._room(message.channel), message, emit)
        except StorageError as error:  # Which would otherwise hold up the real messages behind this one.
            raise PennyError(f"{error} Leaving test mode with /test discards its memory.") from error

    async def conclude(self, message: Waiting, result: Result) -> Result:
        """Store how the turn ended in the test memory, and give what goes to the owner."""
        await self._real.memory.documents.detach(message.id)
        if begun := self._begun.pop(message.run_id, None):
            room, inner = begun
            with suppress(StorageError):  # The next turn reports it.
                await room.services.memory.inbox.answer(inner, result)
                await room.services.memory.outbox.confirm(inner.run_id)
            await room.checkpoints.discard(inner.run_id)
            room.services.indexes.nudge()
        if message.sandbox == "once" and (begun or message.attempts):
            await self._erase(message.channel)
        if message.sandbox == "leave":
            return result
        return Result(result.answer.reworded(marked(result.answer.text)), result.outcome)

    async def tidy(self, sparing: str | None = None) -> None:
        """Erase the replies to `/test PROMPT` that have arrived, and then their files."""
        await self._envelopes.empty_delivered(sparing)
        for folder in await asyncio.to_thread(lambda: list(self._parent.glob(f"{_FILES}*"))):
            if not await self.is_on(folder.name.removeprefix(_FILES)) and not await self._envelopes.texts():
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)

    async def is_on(self, channel: str) -> bool:
        return await self._envelopes.is_on(channel)

    async def forget(self, channel: str, typed: str, turns: Worker) -> Answer:
        """`/forget` within test mode, which leaves the real memory alone."""
        if not await self.is_on(channel):
            return Answer(text=marked("Outside test mode, the test memory is empty. Send /forget by itself."))
        async with turns.paused():
            answer = await (await self._room(channel)).forgetter.command(channel, typed)
        return Answer(text=marked(f"{answer.text}\n\nThis covers the test memory only."))

    async def matches(self, needle: Sought) -> int:
        count = sum(map(needle.is_in, await self._envelopes.texts()))
        for folder in await asyncio.to_thread(lambda: list(self._parent.glob(f"{_PREFIX}*"))):
            with suppress(StorageError):  # A damaged test memory must not stand in the way of forgetting.
                room = await self._room(folder.name.removeprefix(_PREFIX))
                count += len(await Eraser(room.services.memory.database, self._real.clock).find(needle))
        return count

    async def clear(self) -> None:
        """Close every test memory, so that its files can go, and empty every envelope. The mode stays as it is."""
        await self.aclose()
        await self._envelopes.empty_all()

    async def aclose(self) -> None:
        async with self._doors:
            self._begun.clear()
            while self._rooms:
                await self._rooms.popitem()[1].stack.aclose()

    async def _turn(self, room: _Room, message: Waiting, emit: Callable[[Event], None]) -> Result:
        inbox = room.services.memory.inbox
        attachments = await self._real.memory.handles.attachments(message.id)
        incoming = Incoming((), Ref("", message.run_id), message.text, attachments=attachments)
        run_id = await inbox.receive(
            message.channel, message.run_id, message.text, kind_of(message.text), incoming=incoming
        )
        if reply := await inbox.reply(run_id):  # She was stopped between storing it here and sending it.
            return Result(reply, "done")
        inner = next(each for each in await inbox.waiting() if each.run_id == run_id)
        self._begun[message.run_id] = room, inner
        await inbox.begin(inner)
        current_run.set(run_id)
        _test_log.set(room.services.memory.runs)
        return await room.responder.respond(
            inner, lambda event: emit(Draft(text=marked(event.text)) if isinstance(event, Draft) else event)
        )

    async def _room(self, channel: str) -> _Room:
        async with self._doors:
            if channel not in self._rooms:
                async with AsyncExitStack() as stack:
                    services = await stack.enter_async_context(_open_apart(self._real, self._folder(channel)))
                    services = replace(services, files=TrialFiles(self._real.settings, self._workspace(channel)))
                    graphs, checkpoints = await stack.enter_async_context(open_graphs(services))
                    responder = Responder(services, graphs, self._lines)
                    forgetter = Forgetter(services, (), checkpoints, _InTransit(self._envelopes, channel))
                    self._rooms[channel] = _Room(services, checkpoints, responder, forgetter, stack.pop_all())
            return self._rooms[channel]

    async def _erase(self, channel: str) -> None:
        async with self._doors:
            if room := self._rooms.pop(channel, None):
                await room.stack.aclose()
            await asyncio.to_thread(shutil.rmtree, self._folder(channel), ignore_errors=True)

    async def _scour(self) -> None:
        try:
            await self._real.memory.database.scour()
        except StorageError as error:
            log.warning("Old bytes of test messages may remain: %s", error)

    def _folder(self, channel: str) -> Path:
        return self._parent / f"{_PREFIX}{channel}"

    def _workspace(self, channel: str) -> Path:
        return self._parent / f"{_FILES}{channel}"


@asynccontextmanager
async def _open_apart(real: Services, folder: Path) -> AsyncIterator[Services]:
    """The profile comes along, because it sets the time zone and is what queries are cleared of."""
    is_new = not await asyncio.to_thread(folder.exists)
    home = real.settings.penny_home
    elsewhere = {"penny_home": folder, "db_path": None, "chroma_url": None, "log_file": None}
    settings = real.settings.model_copy(update=elsewhere)
    with suppress(OSError):  # Opening the memory gives the reason.
        folder.parent.mkdir(mode=0o700, exist_ok=True)
    parameters = {name: real.parameters.value(name) for name in DECLARED}
    async with open_memory(settings, parameters, real.clock) as memory:
        memory.ledger = real.memory.ledger  # What leaves the machine does so for real.
        if is_new:
            await memory.profile.save(await real.memory.profile.get())
        async with open_indexes(settings, memory, real.embedder) as indexes:
            recall = Recall(memory, indexes, real.embedder)
            mcp = McpClient(settings, {}, memory.ledger)  # With no server, since one may hold real notes.
            yield replace(
                real, settings=settings, memory=memory, indexes=indexes, recall=recall, mcp=mcp, real_home=home
            )
