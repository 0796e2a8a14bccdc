"""One session on Discord's gateway. The library speaks the protocol, and Penny decides when to try again."""

import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NoReturn

import discord
from discord.gateway import DiscordWebSocket, ReconnectWebSocket
from yarl import URL

from channels.discord.failures import explained
from core.errors import OutageError

log = logging.getLogger(__name__)


class Gateway:
    """`Client.connect` would start new sessions unseen, end on a malformed event, and run handlers out of order."""

    def __init__(self, client: discord.Client, events: Iterable[str], hear: Callable[[str, Any], None]) -> None:
        self._client = client
        self._is_established = False
        self._hear = hear
        # In place of the library's own parsers, which would also keep the server's people in a cache.
        parsers = client._connection.parsers
        parsers.clear()
        parsers.update({event: partial(self._heard, event) for event in ("READY", "RESUMED", *events)})

    async def run(self, url: str) -> NoReturn:
        """Resumes after a break, at which Discord replays what was missed. Ends once that is not possible."""
        where: dict[str, Any] = {"gateway": URL(url), "initial": True}
        while True:
            self._is_established = False
            try:
                async with explained():
                    socket = await DiscordWebSocket.from_client(self._client, **where)
                async with explained(seconds=None):
                    await self._read(socket)
            except ReconnectWebSocket as broken:
                if not (broken.resume and self._is_established):
                    raise OutageError("Discord ended the session.") from broken
            where = {"gateway": socket.gateway, "session": socket.session_id, "sequence": socket.sequence}
            where["resume"] = True

    async def _read(self, socket: DiscordWebSocket) -> NoReturn:
        try:
            while True:
                try:
                    await socket.poll_event()
                except (ValueError, LookupError, TypeError, AttributeError):
                    log.debug("Passed over a malformed frame from Discord")
        finally:
            await socket.close(code=1000)  # It also stops the heartbeat's thread.

    def _heard(self, event: str, data: Any) -> None:
        self._is_established |= event in ("READY", "RESUMED")
        self._hear(event, data)
