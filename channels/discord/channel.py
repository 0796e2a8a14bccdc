"""Discord as a `Channel`. An address is a chat's id."""

import io
import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import discord

from channels.discord.access import access_to
from channels.discord.buttons import buttons_for
from channels.discord.client import application_owner, direct_chats, gateway_url, new_client
from channels.discord.failures import explained
from channels.discord.files import fetch_attachment
from channels.discord.listener import Listener
from channels.markup import render
from core.channels import PROGRESS, Attachment, Desk, Outgoing, Ref
from core.errors import ChannelError, OutageError
from core.messages import Answer, Stage
from core.settings import Settings

log = logging.getLogger(__name__)


class Discord:
    name = "discord"
    has_buttons = True
    max_file_bytes = 10 * 2**20
    owners_setting = "DISCORD_OWNER_ID"
    reconnect_seconds = 60.0

    def __init__(self, settings: Settings) -> None:
        self.host = urlsplit(settings.discord_api_url).hostname or ""
        self.owners = settings.discord_owner_id
        self._settings = settings
        self._server_chat = int(settings.discord_channel_id) if settings.discord_channel_id else None
        self._direct_chats: list[int] = []
        self._connected: discord.Client | None = None
        self._shown: dict[Ref, set[str]] = {}

    async def check(self) -> str | None:
        async with new_client(self._settings) as client, explained():
            await self._log_in(client)
            if not self._server_chat:
                return None
            access = await access_to(client, self._server_chat)
            access.require()
            return access.shortfall

    async def listen(self, desk: Desk) -> None:
        async with new_client(self._settings) as client:
            async with explained():
                await self._log_in(client)
                her_ids = await self._enter(client)
                self._direct_chats = await direct_chats(client, self.owners)
                url = await gateway_url(client, self._settings)
            self._connected = client
            try:
                await Listener(client, desk, her_ids, self.owners).run(url, self._chats)
            finally:
                self._connected = None

    async def home(self, last: str | None) -> str:
        """Others read along in the server channel, so it serves only while the owner chooses to talk there."""
        if last and int(last) in self._chats:
            return last
        if not self._direct_chats:
            raise ChannelError("Discord opens no direct messages with you. Check DISCORD_OWNER_ID.")
        return str(self._direct_chats[0])

    def parts(self, answer: Answer) -> list[str]:
        return render(answer, "discord")

    async def send(self, message: Outgoing) -> Sequence[str]:
        async with explained():
            if sent := message.file:
                file = discord.File(io.BytesIO(sent.data), sent.name or f"picture.{sent.mime.rpartition('/')[2]}")
                with suppress(discord.HTTPException):
                    return await self._post(message, file=file)
            try:
                return await self._post(message)
            except discord.Forbidden as error:
                chat = int(message.address)
                if chat == self._server_chat and (obstacle := (await access_to(self._client, chat)).obstacle):
                    raise ChannelError(obstacle) from error
                raise

    async def typing(self, address: str) -> None:
        async with explained():
            await self._chat(address).typing()

    async def progress(self, ref: Ref, stage: Stage | None) -> None:
        """Discord keeps every reaction, so the last is taken away. After a restart, it may have been any."""
        message = self._chat(ref.address).get_partial_message(int(ref.id))
        wanted = {PROGRESS[stage]} if stage else set()
        stale = self._shown.pop(ref, set() if stage else set(PROGRESS.values())) - wanted
        async with explained():
            if stage:
                self._shown[ref] = stale | wanted
                await message.add_reaction(PROGRESS[stage])
            for emoji in stale:
                await self._client.http.remove_own_reaction(ref.address, ref.id, emoji)
                self._shown.get(ref, set()).discard(emoji)

    async def settle(self, prompt: Ref, text: str) -> None:
        async with explained():
            await self._chat(prompt.address).get_partial_message(int(prompt.id)).edit(content=text, view=None)

    async def download(self, attachment: Attachment) -> bytes:
        return await fetch_attachment(attachment.reference, self._settings.discord_api_url)

    async def aclose(self) -> None:
        """Nothing stays open once `listen` has ended."""

    @property
    def _client(self) -> discord.Client:
        if not self._connected:
            raise OutageError("Discord is not connected.")
        return self._connected

    @property
    def _chats(self) -> list[int]:
        return [*self._direct_chats, *filter(None, [self._server_chat])]

    def _chat(self, address: str) -> discord.PartialMessageable:
        return self._client.get_partial_messageable(int(address))

    async def _log_in(self, client: discord.Client) -> None:
        assert self._settings.discord_bot_token
        await client.login(self._settings.discord_bot_token.get_secret_value().removeprefix("Bot "))
        self.owners = self._settings.discord_owner_id or (application_owner(client),)

    async def _enter(self, client: discord.Client) -> set[int]:
        """Checks the server channel, and gives the ids by which she can be mentioned."""
        assert client.user
        if not self._server_chat:
            return {client.user.id}
        access = await access_to(client, self._server_chat)
        access.require()
        if access.shortfall:
            log.warning("%s She works without.", access.shortfall)
        return {client.user.id, access.role or client.user.id}

    async def _post(self, message: Outgoing, **extras: Any) -> list[str]:
        if quoting := message.quoting:
            extras["reference"] = discord.MessageReference(
                message_id=int(quoting.id), channel_id=int(quoting.address), fail_if_not_exists=False
            )
        if message.approval:
            extras["view"] = buttons_for(message.approval)
        sent = await self._chat(message.address).send(message.text, nonce=message.key, suppress_embeds=True, **extras)
        return [str(sent.id)]
