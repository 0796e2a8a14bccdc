"""The process that holds the data folder: it runs Penny, and serves her API to every other."""

import asyncio
import errno
import logging
import socket
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass

import uvicorn

from channels.browser.frames import MAX_FRAME_BYTES
from core.clock import Clock
from core.errors import SettingsError
from core.logs import logging_to_file
from core.settings import Settings
from nodes.services import Services
from penny import __version__
from penny.api import create_api
from penny.companion import Penny
from penny.home import Home, address_at
from penny.machine import keep_one_heap
from penny.messaging.serving import serving_channels
from penny.operations.backups.swap import settle
from penny.wiring import open_penny

log = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 2
_LAST_CALL_SECONDS = 0.005
"""For a connection that was just accepted, or just closed, to be counted as such."""


@dataclass(frozen=True)
class Holder:
    penny: Penny
    address: str
    notice: str | None
    """Set if the API is not on the port that was asked for."""


@asynccontextmanager
async def hold(
    home: Home, environment: Mapping[str, str], clock: Clock, *, any_port: bool, channels: bool = True
) -> AsyncIterator[Holder]:
    """Run on a folder whose lock has been taken, and release it afterwards. A brief command needs no `channels`."""
    keep_one_heap()
    try:
        settings = Settings.load(environment)
        with logging_to_file(settings), _listen(settings, any_port) as listener:
            host, port = listener.getsockname()[:2]
            address = address_at(host, port)
            moved = settings.browser_port not in (0, port)
            notice = f"{_in_use(settings)} For now the API is at {address}." if moved else None
            await asyncio.to_thread(settle, home.path)
            async with (
                open_penny(environment, clock) as penny,
                _serving(penny, home, listener),
                serving_channels(penny) if channels else nullcontext(),
                _warming_up(penny.services),
            ):
                home.announce(address)
                log.info("Penny %s is ready at %s", __version__, address)
                yield Holder(penny, address, notice)
    finally:
        home.release()


@asynccontextmanager
async def _warming_up(services: Services) -> AsyncIterator[None]:
    """Slow imports, done while the owner types. They come last, since they would slow the rest of the start."""

    async def warm_up() -> None:
        for part in (services.model, services.reader, services.embedder):
            await part.warm_up()

    warming = asyncio.create_task(warm_up())
    try:
        yield
    finally:
        warming.cancel()
        await asyncio.gather(warming, return_exceptions=True)


def _listen(settings: Settings, any_port: bool) -> socket.socket:
    host = settings.browser_host.strip("[]")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, settings.browser_port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            raise SettingsError(
                f"Cannot listen on {host}, port {settings.browser_port}: {getattr(error, 'strerror', error)}. "
                "Check BROWSER_HOST and BROWSER_PORT."
            ) from error
        if not any_port:
            raise SettingsError(_in_use(settings)) from error
    return socket.create_server((host, 0), family=family)


def _in_use(settings: Settings) -> str:
    return f"Port {settings.browser_port} is in use. Stop the program that has it, or set BROWSER_PORT to another."


class _Server(uvicorn.Server):
    """uvicorn's own wakes ten times a second to see whether it should stop, and sleeps once more as it does."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.stop = asyncio.Event()

    async def main_loop(self) -> None:
        while not self.stop.is_set():
            await self.on_tick(0)  # It renews the Date header.
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stop.wait(), 1)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        await asyncio.sleep(_LAST_CALL_SECONDS)
        if self.server_state.connections or self.server_state.tasks:
            await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the command that is running."""
        yield


@asynccontextmanager
async def _serving(penny: Penny, home: Home, listener: socket.socket) -> AsyncIterator[None]:
    config = uvicorn.Config(
        create_api(penny, home.token() or ""),
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    await asyncio.to_thread(config.load)  # Left to the server, its imports would stop the loop once she is ready.
    # Small writes, such as one event of a stream, would otherwise each wait for the last to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        await penny.turns.dismiss()
        server.stop.set()
        await serving
