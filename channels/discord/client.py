"""The library's client, pointed where the settings say, and what it learns by logging in."""

import logging
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import discord
from discord.http import Route

from channels.discord.failures import without_retries
from core.errors import OutageError
from core.models.endpoint import is_loopback
from core.settings import Settings

log = logging.getLogger(__name__)

_SPARE_SESSIONS = 10

# Those warnings are about calls, which she does not make. Voice messages need neither package.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


def new_client(settings: Settings) -> discord.Client:
    url, in_server = settings.discord_api_url, bool(settings.discord_channel_id)
    Route.BASE = url  # The library has no other place for it.
    direct = is_loopback(url) or proxy_bypass(urlsplit(url).netloc)
    return discord.Client(
        intents=discord.Intents(
            guilds=True,
            dm_messages=True,
            dm_reactions=True,
            guild_messages=in_server,
            guild_reactions=in_server,
            message_content=in_server,
        ),
        allowed_mentions=discord.AllowedMentions.none(),
        max_messages=None,
        max_ratelimit_timeout=30,
        http_trace=without_retries(),
        proxy=None if direct else getproxies().get("https"),
    )


def application_owner(client: discord.Client) -> str:
    """A team's application is owned by a made-up user, who never writes."""
    application = client.application
    assert application
    return str(application.team.owner_id if application.team else application.owner.id)


async def direct_chats(client: discord.Client, owners: tuple[str, ...]) -> list[int]:
    """Discord does not list a bot's direct messages, but opening one again gives the same chat."""
    chats = []
    for owner in owners:
        try:
            chats.append(int((await client.http.start_private_message(owner))["id"]))
        except discord.HTTPException as error:
            log.warning(
                "Discord opens no direct messages with %s (code %s). Check DISCORD_OWNER_ID.", owner, error.code
            )
    return chats


async def gateway_url(client: discord.Client, settings: Settings) -> str:
    """Another API never gets Discord's gateway by default. It is asked for its own."""
    named = None
    with suppress(discord.NotFound):
        _, named, sessions = await client.http.get_bot_gateway()
        if sessions["remaining"] <= _SPARE_SESSIONS:
            raise OutageError(
                "She has connected to Discord so often today that it would soon revoke her token, so she waits. "
                "The log has the reasons.",
                sessions["reset_after"] / 1000,
            )
    configured = settings.discord_gateway_url
    url = named if configured == Settings.model_fields["discord_gateway_url"].default else configured
    if not url or not url.startswith(("ws://", "wss://")):
        raise OutageError("She has no address for Discord's gateway. Set DISCORD_GATEWAY_URL to a ws:// or wss:// one.")
    return url
