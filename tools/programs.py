"""Runs another program from an argument list: no shell, no terminal, none of her secrets, and a time limit."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Annotated

from pydantic import AfterValidator

from core.cancelling import unbroken
from core.errors import PennyError

MAX_OUTPUT_BYTES = 2_000_000

_INHERITED = frozenset((
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY",
    "DBUS_SESSION_BUS_ADDRESS", "SSH_AUTH_SOCK", "GNUPGHOME", "SSL_CERT_FILE", "SSL_CERT_DIR",
))  # fmt: skip
_DRAIN_SECONDS = 1
_GRACE_SECONDS = 1


def _passable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it should hold no NUL character")
    return text


Word = Annotated[str, AfterValidator(_passable)]
"""What the system can pass to a program, as an argument, a folder or a variable."""


@dataclass(frozen=True)
class Ended:
    status: int | None
    """None if it ran out of time. Negative if a signal ended it."""
    output: bytes
    errors: bytes
    cut: bool
    """Whether the start of the output is missing."""


def inherited(*more: str) -> dict[str, str]:
    """The part of her environment that is the login session's. It is an allow list, so no key is in it."""
    return {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED or name in more or name.startswith(("LC_", "XDG_"))
    }


async def run_program(
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    seconds: float,
    *,
    given: bytes = b"",
    merged: bool = False,
    sweep: bool = False,
) -> Ended:
    """When time runs out, or on a cancel, all that it started is ended with it. With `sweep`, also when it exits."""
    starting = asyncio.create_task(_start(arguments, folder, environment, merged))
    try:
        process, watch = await unbroken(starting)  # Cancelled halfway, asyncio would end the program but not its group.
        stdin = process.get_pipe_transport(0)
        assert isinstance(stdin, asyncio.WriteTransport)
        stdin.write(given)
        stdin.write_eof()
        await asyncio.wait([watch.exited], timeout=seconds)
        status = process.get_returncode()
        if status is not None and sweep:
            signal_group(process.get_pid(), signal.SIGKILL)
        if status is not None:  # A server that it left running may hold the pipes open for good.
            await asyncio.wait([watch.drained], timeout=_DRAIN_SECONDS)
    finally:
        if not starting.cancelled() and not starting.exception():
            await _close(*starting.result())
    return Ended(status, bytes(watch.streams[1]), bytes(watch.streams[2]), watch.cut)


async def _start(
    arguments: Sequence[str], folder: Path, environment: Mapping[str, str], merged: bool
) -> tuple[asyncio.SubprocessTransport, "_Watch"]:
    try:
        return await asyncio.get_running_loop().subprocess_exec(
            _Watch, *arguments, cwd=folder, env=environment, stderr=STDOUT if merged else PIPE, start_new_session=True
        )
    except OSError as error:
        raise PennyError(f"I could not start {arguments[0]}: {error.strerror}. Check that it is installed.") from None


async def _close(process: asyncio.SubprocessTransport, watch: "_Watch") -> None:
    try:
        if not watch.exited.done():
            await _end_group(process.get_pid(), watch)
    finally:
        process.close()


async def _end_group(group: int, watch: "_Watch") -> None:
    """Gently at first, so that it can remove its lock files."""
    try:
        signal_group(group, signal.SIGTERM)
        await asyncio.wait([watch.drained], timeout=_GRACE_SECONDS)
    finally:
        signal_group(group, signal.SIGKILL)
    await asyncio.wait([watch.exited], timeout=_GRACE_SECONDS)


def signal_group(group: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


class _Watch(asyncio.SubprocessProtocol):
    def __init__(self) -> None:
        self.streams = {1: bytearray(), 2: bytearray()}
        self.cut = False
        self.exited = asyncio.get_running_loop().create_future()
        self.drained = asyncio.get_running_loop().create_future()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        kept = self.streams[fd]
        kept += data
        self.cut |= len(kept) > MAX_OUTPUT_BYTES
        del kept[:-MAX_OUTPUT_BYTES]

    def process_exited(self) -> None:
        self.exited.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        self.drained.set_result(None)
