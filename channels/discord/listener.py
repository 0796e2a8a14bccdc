"""Brings what is said on Discord to the desk: first what she missed, then what is live, all in order."""

import asyncio
import logging
from collections import deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, NoReturn

import discord
from pydantic import ValidationError

from channels.discord.buttons import answer_press
from channels.discord.envelopes import Message, Placed, Press, Reacted
from channels.discord.failures import explained
from channels.discord.gateway import Gateway
from core.cancelling import alongside
from core.channels import Desk
from core.errors import StorageError

log = logging.getLogger(__name__)

_PAGE = 100
_EVENTS = ("MESSAGE_CREATE", "MESSAGE_UPDATE", "MESSAGE_REACTION_ADD", "MESSAGE_REACTION_REMOVE", "INTERACTION_CREATE")


class Listener:
    """For one session."""

    def __init__(self, client: discord.Client, desk: Desk, her_ids: Collection[int], owners: Collection[str]) -> None:
        self._client, self._desk, self._her_ids, self._owners = client, desk, her_ids, owners
        self._marks: dict[int, int] = {}
        """In each of her chats, the last message that needs no second look."""
        self._events: asyncio.Queue[tuple[str, Any]] = asyncio.Queue()
        self._presses: asyncio.Queue[Any] = asyncio.Queue()

    async def run(self, url: str, chats: Iterable[int]) -> None:
        for chat in chats:
            await self._follow(chat)
        gateway = Gateway(self._client, _EVENTS, self._hear)
        async with alongside(gateway.run(url), self._take_events(), self._take_presses()) as tasks:
            await next(asyncio.as_completed(tasks))

    def _hear(self, event: str, data: Any) -> None:
        if event == "INTERACTION_CREATE":  # It must be answered within three seconds, so it waits behind no message.
            self._presses.put_nowait(data)
        else:
            self._events.put_nowait((event, data))

    async def _take_presses(self) -> NoReturn:
        while True:
            with suppress(ValidationError):
                press = Press.model_validate(await self._presses.get())
                await answer_press(self._client, self._desk, press, self._owners)

    async def _take_events(self) -> NoReturn:
        while True:
            event, data = await self._events.get()
            if event == "READY":  # Only now, so that nothing falls between the history and the live events.
                await self._catch_up()
                self._desk.connected()
            elif event in _EVENTS:
                await self._take(event, data)

    async def _take(self, event: str, data: Any) -> None:
        try:
            place = Placed.model_validate(data)
            if place.channel_id in self._marks or not place.guild_id:
                await self._pass_on(event, data)
        except ValidationError:
            log.debug("Passed over a malformed %s", event)
        except StorageError:
            raise
        except Exception:  # Otherwise every catching up would end at this message.
            log.exception("Passed over a %s that could not be taken in", event)

    async def _pass_on(self, event: str, data: Any) -> None:
        if "REACTION" in event:
            removed = event == "MESSAGE_REACTION_REMOVE"
            if reaction := Reacted.model_validate(data).reaction(self._her_ids, removed=removed):
                await self._desk.reacted(reaction)
            return
        message = Message.model_validate(data)
        if event == "MESSAGE_CREATE":
            if said := message.incoming(self._her_ids):
                await self._desk.received(said)
            if message.channel_id in self._marks and message.id > self._marks[message.channel_id]:
                await self._move_mark(message.channel_id, message.id)
        # A link's preview also comes as an update, but with no time of editing.
        elif message.edited_timestamp and (edit := message.incoming(self._her_ids, edit=message.edited_timestamp)):
            await self._desk.received(edit)

    async def _follow(self, chat: int) -> None:
        """What was said in a chat before she first came is not for her."""
        if mark := await self._desk.mark(str(chat)):
            self._marks[chat] = int(mark)
        else:
            latest = await self._page(chat, limit=1)
            await self._move_mark(chat, int(latest[0]["id"]) if latest else 0)

    async def _catch_up(self) -> None:
        """Ids grow with time across all chats, so always taking the lowest restores the order of writing."""
        pages = {chat: await self._page(chat, after=mark) for chat, mark in self._marks.items()}
        while pages := {chat: page for chat, page in pages.items() if page}:
            chat = min(pages, key=lambda chat: int(pages[chat][0]["id"]))
            await self._take("MESSAGE_CREATE", data := pages[chat].popleft())
            if not pages[chat]:
                pages[chat] = await self._page(chat, after=int(data["id"]))

    async def _page(self, chat: int, *, limit: int = _PAGE, after: int | None = None) -> deque[Any]:
        async with explained():
            newest_first = await self._client.http.logs_from(chat, limit, after=after)
        return deque(reversed(newest_first))

    async def _move_mark(self, chat: int, message_id: int) -> None:
        await self._desk.set_mark(str(chat), str(message_id))
        self._marks[chat] = message_id
