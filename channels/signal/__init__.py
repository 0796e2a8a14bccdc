"""Signal, through a signal-cli-rest-api bridge."""

from channels.signal.channel import Signal
from core.channels import Channel
from core.settings import Settings


def create(settings: Settings) -> Channel:
    return Signal(settings)
