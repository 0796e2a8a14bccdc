"""What Telegram's updates say, in Penny's terms."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from telegram import (
    Message,
    MessageEntity,
    MessageOriginChannel,
    MessageOriginChat,
    MessageOriginHiddenUser,
    MessageOriginUser,
    MessageReactionUpdated,
    ReactionType,
    ReactionTypeEmoji,
    Update,
    User,
)

from channels.telegram.names import address_of, id_of
from core.channels import MAX_ATTACHMENT_BYTES, Attachment, Incoming, Reaction, Ref

_ADDRESSED = re.compile(r"(/\w+)@(\w+)")


def album_of(update: Update) -> str | None:
    return update.message.media_group_id if update.message else None


def bundles(updates: Sequence[Update]) -> list[list[Update]]:
    """An album comes as one update for each file, and is one message to the person who sent it."""
    return [list(bundle) for _, bundle in groupby(updates, lambda update: album_of(update) or update.update_id)]


def incoming(messages: Sequence[Message], me: User) -> Incoming | None:
    """One message, or an album. None for stickers and the like, and for another bot's commands."""
    first = messages[0]
    text = "\n\n".join(filter(None, map(_words, messages)))
    files = [file for message in messages if (file := _attachment(message))]
    if not first.from_user or not (text or files):
        return None
    if author := _other_author(first):
        text = _passed_on(text, author)
        files = [replace(file, kind="file") for file in files]  # A voice note is taken for the owner speaking.
    elif command := _ADDRESSED.match(text):
        if command[2].lower() != (me.username or "").lower():
            return None
        text = command[1] + text[command.end() :]
    quoted = first.reply_to_message
    return Incoming(
        [str(first.from_user.id)],
        Ref(address_of(first), id_of(me.id, first.chat_id, first.id)),
        text,
        id_of(me.id, quoted.chat_id, quoted.id) if quoted else None,
        files,
    )


def reactions(change: MessageReactionUpdated, sender: User, me: User) -> list[Reaction]:
    """Telegram gives the whole list before and after. Removals come first, so that a swap ends with the new one."""
    old, new = _emoji(change.old_reaction), _emoji(change.new_reaction)
    target = id_of(me.id, change.chat.id, change.message_id)
    changed = [emoji for emoji in old + new if (emoji in old) != (emoji in new)]
    return [Reaction([str(sender.id)], target, emoji, removed=emoji in old) for emoji in changed]


def _emoji(signs: Sequence[ReactionType]) -> list[str]:
    return [sign.emoji for sign in signs if isinstance(sign, ReactionTypeEmoji)]


def _words(message: Message) -> str:
    """With the addresses that hide behind labels, which she could not open otherwise."""
    links = [each.url for each in message.entities or message.caption_entities if each.type == MessageEntity.TEXT_LINK]
    return "\n".join(filter(None, [message.text or message.caption, *dict.fromkeys(links)]))


def _other_author(message: Message) -> str | None:
    match message.forward_origin:
        case None:
            return message.via_bot.full_name if message.via_bot else None
        case MessageOriginUser(sender_user=user):
            return user.full_name
        case MessageOriginHiddenUser(sender_user_name=name) if name:
            return name
        case MessageOriginChat(sender_chat=chat) | MessageOriginChannel(chat=chat) if chat.title:
            return chat.title
    return "someone else"


def _passed_on(text: str, author: str) -> str:
    """All that is theirs, the name too, is in the quote. Commands are known by either end, so both ends are ours."""
    quote = "\n".join(f"> {line}" for line in f"{author}:\n{text}".splitlines())
    return f"Forwarded message:\n\n{quote}\n\n(Someone else's words, forwarded.)"


def _attachment(message: Message) -> Attachment | None:
    if sizes := sorted(message.photo, key=lambda size: size.width * size.height):
        photo = next((size for size in reversed(sizes) if (size.file_size or 0) <= MAX_ATTACHMENT_BYTES), sizes[0])
        return Attachment("file", "photo.jpg", "image/jpeg", photo.file_size, photo.file_id)
    if voice := message.voice:
        return Attachment("voice", "voice.ogg", voice.mime_type or "audio/ogg", voice.file_size, voice.file_id)
    if note := message.video_note:
        return Attachment("file", "video.mp4", "video/mp4", note.file_size, note.file_id)
    # A GIF is a kind of sticker, although it is also listed as a document.
    if not message.animation and (file := message.audio or message.video or message.document):
        mime = file.mime_type or "application/octet-stream"
        return Attachment(
            "voice" if message.audio else "file", file.file_name or "file", mime, file.file_size, file.file_id
        )
    return None
