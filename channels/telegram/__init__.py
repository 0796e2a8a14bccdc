"""Telegram's Bot API, by long polling."""

from channels.telegram.channel import Telegram
from core.channels import Channel
from core.settings import Settings


def create(settings: Settings) -> Channel:
    return Telegram(settings)
