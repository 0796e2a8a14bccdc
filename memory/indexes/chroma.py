"""Chroma, at arm's length.

It runs in a child process. Its core can crash on damaged files, its import takes seconds, its client waits for a server
for ever, and it reads whatever `.env` it finds. A child can be started aside, timed out and killed.
"""

import asyncio
import contextlib
import hashlib
import os
import pickle
import shutil
import sys
from pathlib import Path
from typing import Any

from core.errors import StorageError
from core.models.endpoint import host_of, is_loopback
from core.records import Ledger
from core.settings import Settings

_PASSED_ON = ("PATH", "HOME", "SYSTEMROOT", "TMP", "TEMP", "PYTHON", "LD_", "DYLD_", "SSL_", "LANG", "LC_")


class ChromaError(StorageError):
    """Chroma failed, and its process has been ended."""


class Chroma:
    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self._url, self._ledger = settings.chroma_url, ledger
        self._folder = settings.penny_home / "chroma"
        # On a server, a snapshot or another Penny must not get at these collections.
        self._prefix = f"penny-{hashlib.sha256(os.fsencode(settings.penny_home)).hexdigest()[:8]}-"
        self._child: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._calls: set[asyncio.Task[Any]] = set()
        self.host = host_of(self._url) if self._url else None
        self.local = not self._url or is_loopback(self._url)

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.returncode is None

    async def start(self) -> None:
        await self.stop()
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", str(Path(__file__).with_name("chroma_child.py"))),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.DEVNULL,
                cwd=self._folder,
                env={name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)},
                process_group=0,  # Ctrl-C in the terminal is meant for Penny.
            )
        except OSError as error:
            raise self._failure() from error
        assert self._child.stdin
        self._child.stdin.write(pickle.dumps((self._url or str(self._folder), self._prefix)))

    async def stop(self) -> None:
        """Chroma loses nothing by being killed."""
        if child := self._child:
            with contextlib.suppress(ProcessLookupError):
                child.kill()
            await child.wait()
            if self._child is child:
                self._child = None

    async def remove_files(self) -> None:
        await self.stop()
        if self._folder.is_file():
            self._folder.unlink()
        await asyncio.to_thread(shutil.rmtree, self._folder.resolve(), ignore_errors=True)

    async def call(self, method: str, *arguments: object, seconds: float = 120) -> Any:
        """Run a method of the child's `Collections`."""
        # A caller who gives up must not leave a reply in the pipe for the next one.
        call = asyncio.create_task(self._exchange(self._child, pickle.dumps((method, arguments)), seconds))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        if (reply := await asyncio.shield(call)) is None:
            raise self._failure()
        return pickle.loads(reply)

    async def aclose(self) -> None:
        await self.stop()
        await asyncio.gather(*self._calls, return_exceptions=True)

    async def _exchange(self, child: asyncio.subprocess.Process | None, request: bytes, seconds: float) -> bytes | None:
        async with self._turn:
            if not (child and child.stdin and child.stdout and child.returncode is None):
                return None
            if self.host:
                await self._ledger.record(self.host, "index")
            try:
                async with asyncio.timeout(seconds):
                    child.stdin.write(request)
                    return await child.stdout.readexactly(int.from_bytes(await child.stdout.readexactly(4)))
            except (OSError, EOFError):
                if self._child is child:
                    await self.stop()
                return None

    def _failure(self) -> ChromaError:
        if self.host:
            return ChromaError(f"The Chroma server at {self.host} does not answer. Start it, or unset CHROMA_URL.")
        return ChromaError(f"Chroma cannot use {self._folder}. Check the disk's free space and the permissions.")
