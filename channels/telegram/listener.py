"""Fetches updates and hands them to the desk. Asking for later ones is what confirms them, so that comes last."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from telegram import Bot, BotCommandScopeChat, CallbackQuery, Chat, InlineKeyboardMarkup, Message, Update, User
from telegram.constants import BotCommandLimit
from telegram.error import Conflict, TelegramError

from channels.telegram import buttons, reading
from channels.telegram.names import id_of
from core.channels import Desk, Reaction
from core.errors import OutageError, StorageError

log = logging.getLogger(__name__)

_WANTED = (Update.MESSAGE, Update.EDITED_MESSAGE, Update.MESSAGE_REACTION, Update.CALLBACK_QUERY)
_POLL_SECONDS = 25
_IDLE_SECONDS = 0.5
"""The least that an empty poll takes, since a server or a proxy may answer it at once."""
_ALBUM_SECONDS = 0.7
"""Nothing marks an album's last file, so it counts as whole once it has not grown for this long."""


class Listener:
    """It lasts for one connection. What it leaves unconfirmed comes again, and the desk knows repeats."""

    def __init__(self, bot: Bot, desk: Desk, owners: Collection[str], allow_groups: bool) -> None:
        self._bot, self._desk, self._owners, self._allow_groups = bot, desk, owners, allow_groups
        self._without_menu = set(owners)

    async def run(self) -> None:
        await self._bot.get_me()
        updates = await self._poll(None, 0)
        self._desk.connected()
        for owner in self._owners:
            await self._offer_menu(owner)
        held: list[Update] = []
        now = asyncio.get_running_loop().time
        while True:
            bundles = reading.bundles(updates)
            held = bundles.pop() if updates and reading.album_of(updates[-1]) and bundles[-1] != held else []
            for bundle in bundles:
                await self._take(bundle)
            if held:
                await asyncio.sleep(_ALBUM_SECONDS)
            began = now()
            # No offset is kept for longer, since Telegram numbers afresh after a quiet week.
            updates = await self._poll(bundles[-1][-1].update_id + 1 if bundles else None, _POLL_SECONDS)
            if not updates:
                await asyncio.sleep(began + _IDLE_SECONDS - now())

    async def _poll(self, offset: int | None, seconds: int) -> Sequence[Update]:
        try:
            return await self._bot.get_updates(offset, timeout=seconds, allowed_updates=_WANTED)
        except Conflict as error:
            if "webhook" not in error.message.lower():
                raise
        await self._bot.delete_webhook(drop_pending_updates=False)
        raise OutageError("The Telegram bot's messages went to a webhook, so I removed that.")

    async def _take(self, bundle: Sequence[Update]) -> None:
        update = bundle[0]
        try:
            if press := update.callback_query:
                await self._pressed(press)
            elif not (user := update.effective_user) or not self._is_for_her(update.effective_chat, user):
                return
            elif update.message_reaction:
                for reaction in reading.reactions(update.message_reaction, user, self._bot.bot):
                    await self._desk.reacted(reaction)
            elif update.message:
                await self._said([each.message for each in bundle if each.message])
                await self._offer_menu(str(user.id))
            elif update.edited_message:  # Its time is too coarse to tell two edits apart.
                await self._said([update.edited_message], edit=str(update.update_id))
        except StorageError:
            raise
        except Exception:
            log.exception("Passed over an update from Telegram that made no sense")

    def _is_for_her(self, chat: Chat | None, user: User) -> bool:
        if not chat or user.is_bot:
            return False
        if chat.type in (Chat.GROUP, Chat.SUPERGROUP):
            return self._allow_groups and str(user.id) in self._owners
        return chat.type == Chat.PRIVATE

    async def _said(self, messages: Sequence[Message], edit: str | None = None) -> None:
        if message := reading.incoming(messages, self._bot.bot):
            await self._desk.received(replace(message, edit=edit))

    async def _pressed(self, press: CallbackQuery) -> None:
        """The button spins until it is answered. By then the press has counted, so a failure to answer is no matter."""
        sender, message, note = [str(press.from_user.id)], press.message, None
        is_owner, (action, subject) = sender[0] in self._owners, buttons.meaning(press.data)
        if action in (buttons.APPROVE, buttons.DENY):
            if not self._desk.decided(sender, subject, action == buttons.APPROVE) and is_owner:
                note = "That request is no longer open."
                await self._show(press, None)  # A restart leaves the buttons of a request that it ended.
        elif action in (buttons.RATE, buttons.UNRATE) and subject in buttons.THUMBS and message and is_owner:
            target, removed = id_of(self._bot.id, message.chat.id, message.message_id), action == buttons.UNRATE
            await self._desk.reacted(Reaction(sender, target, subject, removed))
            await self._show(press, buttons.for_feedback(None if removed else subject))
        with suppress(TelegramError):
            await press.answer(note)

    async def _show(self, press: CallbackQuery, keyboard: InlineKeyboardMarkup | None) -> None:
        if message := press.message:
            with suppress(TelegramError):
                await self._bot.edit_message_reply_markup(message.chat.id, message.message_id, reply_markup=keyboard)

    async def _offer_menu(self, user: str) -> None:
        """For the owner's chat alone. Telegram refuses until they have opened it, so their next message tries again."""
        if user in self._without_menu:
            longest = BotCommandLimit.MAX_DESCRIPTION
            menu = [(name, summary.replace("`", "")[:longest]) for name, summary in self._desk.commands.items()]
            with suppress(TelegramError):
                await self._bot.set_my_commands(menu, BotCommandScopeChat(int(user)))
                self._without_menu.remove(user)
