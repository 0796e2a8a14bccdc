"""Long work in a process of its own. In a thread it would take turns with every reply, and could not be ended."""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")

_LENGTH_BYTES = 8


class Worker:
    """Does one thing at a time. Its process starts on first use, and again after it was ended."""

    def __init__(self) -> None:
        self._child: asyncio.subprocess.Process | None = None

    async def run(self, work: Callable[[], T]) -> T:
        """`work` must pickle. Raises what it raises, or `ChildProcessError` if the process dies. A cancel ends it."""
        try:
            reply = await self._exchange(pickle.dumps(work))
        except BaseException:
            await self.aclose()
            raise
        outcome: T | Exception = await asyncio.to_thread(pickle.loads, reply)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def aclose(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()

    async def _exchange(self, request: bytes) -> bytes:
        pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
        self._child = child = self._child or await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, stderr=nowhere, process_group=0
        )
        assert child.stdin
        assert child.stdout
        child.stdin.write(request)
        try:
            return await child.stdout.readexactly(int.from_bytes(await child.stdout.readexactly(_LENGTH_BYTES)))
        except asyncio.IncompleteReadError:
            raise ChildProcessError from None


def _serve() -> None:
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    while requests.peek(1):
        work = pickle.load(requests)
        try:
            reply = pickle.dumps(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller
            reply = pickle.dumps(error)
        replies.write(len(reply).to_bytes(_LENGTH_BYTES) + reply)
        replies.flush()


if __name__ == "__main__":
    _serve()
