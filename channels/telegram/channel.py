"""Telegram, as Penny sees it."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from telegram.constants import ChatAction, ReactionEmoji

from channels.markup import render
from channels.telegram.api import Api
from channels.telegram.listener import Listener
from channels.telegram.names import id_of, number_of, place_of
from channels.telegram.writer import Writer
from core.channels import Attachment, Desk, Outgoing, Ref
from core.errors import OutageError
from core.messages import Answer, Stage
from core.settings import Settings

_PROGRESS: Mapping[Stage, ReactionEmoji] = {
    "thinking": ReactionEmoji.THINKING_FACE,
    "searching": ReactionEmoji.EYES,
    "reading": ReactionEmoji.NERD_FACE,
}
"""A bot may react only from a fixed list, which has none of the emoji that she uses elsewhere."""


class Telegram:
    """A `Channel`."""

    name = "telegram"
    has_buttons = True
    max_file_bytes = 50_000_000
    owners_setting = "TELEGRAM_ALLOWED_PEERS"
    reconnect_seconds = 60.0

    def __init__(self, settings: Settings) -> None:
        assert settings.telegram_bot_token
        self.host = urlsplit(settings.telegram_api_url).hostname or ""
        self.owners = settings.telegram_allowed_peers
        self._allow_groups = settings.telegram_allow_groups
        self._api = Api(settings.telegram_api_url, settings.telegram_bot_token.get_secret_value())
        self._bot = self._api.bot
        self._writer = Writer(self._bot)

    async def check(self) -> str | None:
        with self._api.explained():
            await self._bot.get_me()
        return None

    async def listen(self, desk: Desk) -> None:
        with self._api.explained():
            await Listener(self._bot, desk, self.owners, self._allow_groups).run()

    async def home(self, last: str | None) -> str:
        """Never a group. A private chat has its person's id."""
        if not self.owners:
            raise OutageError(f"She has nobody to write to on Telegram. Add your id to {self.owners_setting}.")
        return last if last and last in self.owners else self.owners[0]

    def parts(self, answer: Answer) -> list[str]:
        return render(answer, "telegram")

    async def send(self, message: Outgoing) -> Sequence[str]:
        with self._api.explained():
            numbers = await self._writer.send(message)
        return [id_of(self._bot.id, place_of(message.address)[0], number) for number in numbers]

    async def typing(self, address: str) -> None:
        chat, topic = place_of(address)
        with self._api.explained():
            await self._bot.send_chat_action(chat, ChatAction.TYPING, topic)

    async def progress(self, ref: Ref, stage: Stage | None) -> None:
        emoji = [_PROGRESS[stage]] if stage else []
        with self._api.explained():
            await self._bot.set_message_reaction(place_of(ref.address)[0], number_of(ref.id), emoji)

    async def settle(self, prompt: Ref, text: str) -> None:
        with self._api.explained():
            await self._writer.rewrite(prompt, text)

    async def download(self, attachment: Attachment) -> bytes:
        return await self._api.download(attachment.reference)

    async def aclose(self) -> None:
        await self._api.aclose()
