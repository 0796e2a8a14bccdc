"""Her own workers, such as Piper and faster-whisper, none of which outlasts its caller's patience."""

import asyncio
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from core.errors import PennyError

MAX_WORK_MINUTES = 20


@asynccontextmanager
async def working(command: Sequence[str], orders: bytes, minutes: float, **options: Any) -> AsyncIterator[Process]:
    """Raises `TimeoutError`. The child's input stays open for as long as she lives, so it can tell when she is gone."""
    child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, **options)
    assert child.stdin
    try:
        async with asyncio.timeout(minutes * 60):
            child.stdin.write(orders)
            yield child
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        child.stdin.close()
        await child.wait()


async def run_in(folder: Path, command: Sequence[str], orders: bytes = b"") -> tuple[int, str]:
    """Its exit code, and the last thing that it complained of."""
    try:
        async with working(command, orders, MAX_WORK_MINUTES, cwd=folder, stdout=DEVNULL, stderr=PIPE) as child:
            assert child.stderr
            complaints = (await child.stderr.read()).decode(errors="replace")
            return await child.wait(), complaints.strip().rpartition("\n")[2]
    except TimeoutError:
        raise PennyError(f"I gave up after {MAX_WORK_MINUTES} minutes. Ask for something shorter.") from None
