"""Sends and rewrites her messages. Where Telegram refuses their form, the words still go."""

import logging
import re
import textwrap
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from telegram import Bot, InlineKeyboardMarkup, LinkPreviewOptions, Message, ReplyParameters
from telegram.constants import FileSizeLimit, MessageLimit, ParseMode
from telegram.error import BadRequest

from channels.markup.runs import utf16_length
from channels.markup.telegram import shown
from channels.telegram import buttons
from channels.telegram.names import number_of, place_of
from core.channels import Enclosure, Outgoing, Ref

log = logging.getLogger(__name__)

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
"""For a preview, Telegram would visit the page."""
_BAD_MARKUP = "entities"
"""They cannot be parsed, or there are too many."""
_LINK = re.compile(r'<a href="([^"]*)">(.*?)</a>', re.DOTALL)


class Writer:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._ahead: dict[str, int] = {}
        """The last file that went ahead of its text, by key, so that another try does not repeat it."""

    async def send(self, message: Outgoing) -> list[int]:
        """The numbers of the messages that it became."""
        if message.file and message.key not in self._ahead:
            fits = utf16_length(shown(message.text)) <= MessageLimit.CAPTION_LENGTH
            with suppress(BadRequest):
                number = await self._send_file(message, message.file, captioned=fits)
                if fits:
                    return [number]
                self._ahead = {message.key: number}
        numbers = await self._send_text(message)
        return [self._ahead.pop(message.key), *numbers] if message.key in self._ahead else numbers

    async def rewrite(self, ref: Ref, text: str) -> None:
        """An edit that names no buttons removes them."""
        chat, number = place_of(ref.address)[0], number_of(ref.id)
        edit = partial(self._bot.edit_message_text, chat_id=chat, message_id=number, link_preview_options=_NO_PREVIEW)
        with _passing("not modified"):
            with _passing(_BAD_MARKUP):
                await edit(text, parse_mode=ParseMode.HTML)
                return
            await edit(_plain(text)[-1])

    async def _send_file(self, message: Outgoing, file: Enclosure, *, captioned: bool) -> int:
        """As something to look at or play where Telegram takes it so, and otherwise as a document."""
        chat, topic = place_of(message.address)

        async def send(method: Callable[..., Awaitable[Message]]) -> int:
            sent = await method(
                chat,
                file.data,
                filename=file.name or None,
                caption=message.text if captioned else None,
                parse_mode=ParseMode.HTML,
                message_thread_id=topic,
                reply_parameters=_quote(message),
                reply_markup=_keyboard(message) if captioned else None,
            )
            return sent.id

        if not file.name:
            return await send(self._bot.send_photo)
        with suppress(BadRequest):
            if file.mime.startswith("image/") and len(file.data) <= FileSizeLimit.PHOTOSIZE_UPLOAD:
                return await send(self._bot.send_photo)
            if file.mime in ("audio/mpeg", "audio/mp4"):
                return await send(self._bot.send_audio)
            if file.mime == "video/mp4":
                return await send(self._bot.send_video)
        return await send(self._bot.send_document)

    async def _send_text(self, message: Outgoing) -> list[int]:
        chat, topic = place_of(message.address)
        send = partial(
            self._bot.send_message,
            chat,
            message_thread_id=topic,
            reply_parameters=_quote(message),
            link_preview_options=_NO_PREVIEW,
        )
        with _passing(_BAD_MARKUP):
            return [(await send(message.text, ParseMode.HTML, reply_markup=_keyboard(message))).id]
        log.warning("Telegram refused a message's markup, so it goes as plain text")
        *earlier, last = _plain(message.text)
        return [(await send(piece)).id for piece in earlier] + [(await send(last, reply_markup=_keyboard(message))).id]


@contextmanager
def _passing(words: str) -> Iterator[None]:
    """Telegram's refusals differ only in their wording."""
    try:
        yield
    except BadRequest as error:
        if words not in error.message.lower():
            raise


def _quote(message: Outgoing) -> ReplyParameters | None:
    """The owner may have deleted their message meanwhile."""
    return ReplyParameters(number_of(message.quoting.id), allow_sending_without_reply=True) if message.quoting else None


def _keyboard(message: Outgoing) -> InlineKeyboardMarkup | None:
    if message.approval:
        return buttons.for_approval(message.approval)
    return buttons.for_feedback() if message.feedback else None


def _plain(markup: str) -> list[str]:
    """With its links spelt out, it may no longer fit one message. A character takes two units at most."""
    text = shown(_LINK.sub(r"\2 (\1)", markup))
    if utf16_length(text) <= MessageLimit.MAX_TEXT_LENGTH:
        return [text]
    return textwrap.wrap(text, MessageLimit.MAX_TEXT_LENGTH // 2, replace_whitespace=False, break_on_hyphens=False)
