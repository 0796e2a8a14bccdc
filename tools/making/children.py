"""Runs a program that does not outlast its caller's patience."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from core.errors import PennyError

MAX_WORK_MINUTES = 20


async def run_in(folder: Path, command: Sequence[str], orders: bytes = b"") -> tuple[int, str]:
    """Its exit code, and the last thing that it complained of. Its input stays open for as long as she lives."""
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    child = await asyncio.create_subprocess_exec(*command, cwd=folder, stdin=pipe, stdout=nowhere, stderr=pipe)
    assert child.stdin and child.stderr
    try:
        async with asyncio.timeout(MAX_WORK_MINUTES * 60):
            child.stdin.write(orders)
            complaints = (await child.stderr.read()).decode(errors="replace")
            return await child.wait(), complaints.strip().rpartition("\n")[2]
    except TimeoutError:
        raise PennyError(f"I gave up after {MAX_WORK_MINUTES} minutes. Ask for something shorter.") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        child.stdin.close()
        await child.wait()
