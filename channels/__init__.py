"""The ways to reach Penny, one transport each."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.channels import Channel
    from core.settings import Settings


def open_channel(name: str, settings: "Settings") -> "Channel":
    """A chat service's package has a `create`. Its library is slow to load, so only those in use are imported."""
    channel: Channel = import_module(f"channels.{name}").create(settings)
    return channel
