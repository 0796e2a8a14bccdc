"""The built-in runtime: llama.cpp in a child process, so that its crash is not Penny's."""

import asyncio
import json
import logging
import os
import secrets
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from core.cancelling import unbroken
from core.errors import ModelError
from core.models.endpoint import Endpoint

LOAD_SECONDS = 300

_CHILD = Path(__file__).with_name("runtime_child.py")
_log = logging.getLogger(__name__)


def check_model_file(path: Path) -> None:
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}. Check LLM_MODEL_PATH.") from error
    if magic != b"GGUF":
        raise ModelError(f"{path} is not a GGUF model. Download it again, or set LLM_MODEL_PATH to a .gguf file.")


class Runtime:
    def __init__(self, window: int, idle_seconds: float) -> None:
        self._window, self._idle_seconds = window, idle_seconds
        self._key = secrets.token_urlsafe(24)
        self._path = Path()
        self._url = ""
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._unloading: asyncio.Task[None] | None = None

    def serve(self, path: Path) -> Endpoint:
        """The endpoint for that model. It gets its address in `running`."""
        self._path = path
        return Endpoint(self._url, self._key, path.stem, "the built-in runtime", self._window)

    @asynccontextmanager
    async def running(self, endpoint: Endpoint) -> AsyncIterator[None]:
        """Holds the one slot, so that a call which waits for it is not taken for a silent one."""
        async with self._turn:
            if self._unloading:
                self._unloading.cancel()
            if self._process is None or self._process.returncode is not None:
                await self._start()
            endpoint.url = self._url
            try:
                yield
            finally:
                self._unloading = asyncio.create_task(self._unload_when_idle()) if self._process else None

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await unbroken(process.communicate(b""))

    async def aclose(self) -> None:
        if self._unloading:
            self._unloading.cancel()
            await asyncio.wait([self._unloading])  # It may be in the midst of ending the child.
        await self.stop()

    async def _unload_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        _log.info("Unloading the idle built-in model")
        await self.stop()

    async def _start(self) -> None:
        await self.stop()
        check_model_file(self._path)
        _log.info("Starting the built-in runtime")
        try:
            async with asyncio.timeout(LOAD_SECONDS):
                address = await self._spawn()
        except OSError:  # TimeoutError is one.
            address = ""
        except asyncio.CancelledError:
            await self.stop()
            raise
        if not address.startswith("http://"):
            await self.stop()
            raise ModelError(
                f"The built-in runtime could not load {self._path}. The file may be damaged, or too large for the "
                "free memory. Download it again, lower LLM_CONTEXT_TOKENS, or use a smaller model."
            )
        self._url = f"{address}/v1"

    async def _spawn(self) -> str:
        process = self._process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",  # Or the modules beside it would hide those of the same name in Python.
            _CHILD,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env={name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")},
            start_new_session=True,  # Out of reach of the terminal's Ctrl-C.
        )
        assert process.stdin and process.stdout
        # Through the pipe, because anyone on the machine can read a command line.
        orders = {"path": str(self._path), "window": self._window, "key": self._key}
        process.stdin.write(json.dumps(orders).encode() + b"\n")
        return (await process.stdout.readline()).decode().strip()
