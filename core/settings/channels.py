"""The settings of the chat services."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from core.settings.base import Group
from core.settings.values import Address, Key, Seconds, split

ChatService = Literal["signal", "discord", "telegram"]
CREDENTIALS = {"signal": "SIGNAL_NUMBER", "discord": "DISCORD_BOT_TOKEN", "telegram": "TELEGRAM_BOT_TOKEN"}
"""The chat services, each with the setting that it cannot do without."""
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def _phone(value: str) -> str:
    if not re.fullmatch(r"\+[1-9]\d{5,14}", number := re.sub(r"[\s().-]", "", value.replace("(0)", "")), re.ASCII):
        raise ValueError("it should be a phone number with its country code, such as +447700900123")
    return number


def _signal_people(value: object) -> object:
    """A number may have spaces in it, so a space parts two people only before a plus."""
    if not isinstance(value, str):
        return value
    people = re.split(rf"[,;]|(?=\+)|({_UUID})", value.lower())
    return [each if re.fullmatch(_UUID, each) else _phone(each) for each in people if each and each.strip()]


def _user_id(value: str) -> str:
    if not re.fullmatch(r"[0-9]{1,20}", value):
        raise ValueError("it should be a numeric id, and not a name")
    return str(int(value))


Id = Annotated[str, AfterValidator(_user_id)]
Ids = Annotated[tuple[Id, ...], BeforeValidator(split)]


class ChannelSettings(Group):
    channel_type: Annotated[tuple[ChatService, ...], BeforeValidator(split)] | None = None
    """Comma-separated `signal`, `discord`, `telegram`, or `none`. Unset: all that have credentials."""
    channel_retry_seconds: Seconds = 0.5
    """The first pause after a failed connection or send. It doubles, up to a minute."""

    signal_number: Annotated[str, AfterValidator(_phone)] | None = None
    """The number that the Signal bridge is registered or linked to."""
    signal_owner: Annotated[tuple[str, ...], BeforeValidator(_signal_people)] = ()
    """Your numbers or UUIDs, if she has a number of her own. Unset: Note to Self alone."""
    signal_api_url: Address = "http://localhost:8080"
    """Address of signal-cli-rest-api."""

    discord_bot_token: Key | None = None
    """The Discord bot's token."""
    discord_channel_id: Id | None = None
    """The server channel in which she talks. Unset: direct messages alone."""
    discord_owner_id: Ids = ()
    """Your Discord user ids. Unset: the application's owner."""
    discord_api_url: Address = "https://discord.com/api/v10"
    """Address of Discord's API."""
    discord_gateway_url: str = "wss://gateway.discord.gg"
    """Address of Discord's gateway."""

    telegram_bot_token: Key | None = None
    """The Telegram bot's token."""
    telegram_allowed_peers: Ids = ()
    """Your Telegram user ids. Unset: nobody."""
    telegram_allow_groups: bool = False
    """Whether she answers you in groups, where everyone reads along."""
    telegram_api_url: Address = "https://api.telegram.org"
    """Address of Telegram's Bot API."""

    whisper_model: str = "small"
    """The faster-whisper model for voice notes: a size, a Hugging Face name or a folder."""

    @property
    def channels(self) -> list[str]:
        """The names of those that are to run."""
        configured = [name for name, setting in CREDENTIALS.items() if getattr(self, setting.lower())]
        return [name for name in configured if self.channel_type is None or name in self.channel_type]

    @model_validator(mode="after")
    def _channels_are_configured(self) -> Self:
        for name in self.channel_type or ():
            if name not in self.channels:
                raise ValueError(f"CHANNEL_TYPE lists {name}, but {CREDENTIALS[name]} is not set")
        return self
