"""Discord, through discord.py: one server channel, and the owner's direct messages."""

from channels.discord.channel import Discord
from core.channels import Channel
from core.settings import Settings


def create(settings: Settings) -> Channel:
    return Discord(settings)
