"""How Telegram's chats and messages are named in Penny's store."""

from telegram import Message


def id_of(bot: int, chat: int, number: int) -> str:
    """Numbers start afresh in each chat and with each bot, so a new bot's messages must not pass for old ones."""
    return f"{bot}:{chat}:{number}"


def number_of(message_id: str) -> int:
    return int(message_id.rpartition(":")[2])


def address_of(message: Message) -> str:
    return f"{message.chat_id}#{message.message_thread_id}" if message.is_topic_message else str(message.chat_id)


def place_of(address: str) -> tuple[int, int | None]:
    """The chat, and the topic within it."""
    chat, _, topic = address.partition("#")
    return int(chat), int(topic) if topic else None
