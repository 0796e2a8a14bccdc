"""A server as a child process. The SDK's own transport reads without a limit, and can leave grandchildren running."""

import asyncio
import json
import math
import signal
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

from core.cancelling import unbroken
from tools.mcp.errors import FLOODED, MAX_BYTES
from tools.programs import signal_group

MAX_MESSAGES = 5000

_GRACE_SECONDS = 0.5
_KEPT_ERROR_BYTES = 20_000

_Streams = tuple[MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]]


class Child(asyncio.SubprocessProtocol):
    def __init__(self, give_up: Callable[[str], None]) -> None:
        self.complaints = bytearray()
        """The end of its stderr."""
        self._give_up = give_up
        self._received = self._messages = 0
        self._pending = bytearray()
        self._exited = asyncio.Event()

    @asynccontextmanager
    async def running(
        self, words: Sequence[str], folder: Path, variables: Mapping[str, str]
    ) -> AsyncIterator[_Streams]:
        self._heard, incoming = anyio.create_memory_object_stream[SessionMessage | Exception](math.inf)
        outgoing, said = anyio.create_memory_object_stream[SessionMessage](math.inf)
        with self._heard, incoming, outgoing, said:
            try:
                self._process, _ = await asyncio.get_running_loop().subprocess_exec(
                    lambda: self, *words, cwd=folder, env=variables, start_new_session=True
                )
            except OSError as error:
                self._give_up(f"could not be started: {error.filename}: {error.strerror}. Check its command and args.")
                raise
            stdin = self._process.get_pipe_transport(0)
            assert isinstance(stdin, asyncio.WriteTransport)
            writing = asyncio.create_task(_write(said, stdin))
            try:
                yield incoming, outgoing
            finally:
                writing.cancel()
                with anyio.CancelScope(shield=True):
                    await unbroken(self._end(stdin))

    async def _end(self, stdin: asyncio.WriteTransport) -> None:
        """The signals go out even if it has left by itself, for whatever it started."""
        stdin.close()
        for number in (signal.SIGTERM, signal.SIGKILL):
            await self._wait()
            signal_group(self._process.get_pid(), number)
        await self._wait()
        self._process.close()

    async def _wait(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._exited.wait(), _GRACE_SECONDS)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._received += len(data)
        if self._received > MAX_BYTES:
            self._give_up(FLOODED)
        elif fd == 2:
            self.complaints = (self.complaints + data)[-_KEPT_ERROR_BYTES:]
        else:
            self._pending += data
            if b"\n" in data:
                *lines, self._pending = self._pending.split(b"\n")
                for line in lines:
                    self._hear(line)

    def _hear(self, line: bytearray) -> None:
        """Many a server prints a greeting between its messages."""
        if b'"jsonrpc"' not in line:
            return
        self._messages += 1
        if self._messages > MAX_MESSAGES:
            self._give_up(f"sent over {MAX_MESSAGES:,} messages for one call, so I cut it off.")
        else:
            with suppress(ValueError, RecursionError, anyio.ClosedResourceError, anyio.BrokenResourceError):
                # JavaScript cuts an emoji in half when it shortens a text, and the SDK's parser refuses the half.
                whole = json.dumps(json.loads(line.decode(errors="replace")), ensure_ascii=False)
                message = jsonrpc_message_adapter.validate_json(whole.encode(errors="replace"), by_name=False)
                self._heard.send_nowait(SessionMessage(message))

    def process_exited(self) -> None:
        """Its last words may still be in the pipes, which a child of its own may hold open."""
        self._exited.set()
        asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._heard.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._heard.close()

    @property
    def status(self) -> int | None:
        return self._process.get_returncode() if self._exited.is_set() else None


async def _write(said: MemoryObjectReceiveStream[SessionMessage], stdin: asyncio.WriteTransport) -> None:
    async for each in said:
        if not stdin.is_closing():
            stdin.write(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
