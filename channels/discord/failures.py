"""Tells what went wrong with Discord, and whether the service or the message is to blame."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
import discord

from core.errors import ChannelError, OutageError, UndeliverableError

_CALL_SECONDS = 45
_SETUP_SECONDS = 120
"""Discord bans an address that keeps failing, so what only the owner can mend is tried seldom."""
_NEVER_TAKEN = {
    10003: "That Discord chat no longer exists.",
    50006: "Discord found the message empty.",
    50035: "Discord refused the message's form.",
    200000: "The server's AutoMod blocked the message. Ask again in a direct message.",
    240000: "Discord blocked a link in the message as harmful.",
}
_DIRECT_MESSAGES_CLOSED = (50007, 50278)
_BAD_TOKEN = (
    "Discord does not accept DISCORD_BOT_TOKEN. "
    "In the Developer Portal, choose Bot, then Reset Token, and set the new one."
)
_NO_INTENT = (
    "Discord does not let her read the server channel. "
    "In the Developer Portal, choose Bot, and switch on Message Content Intent."
)


def without_retries() -> aiohttp.TraceConfig:
    """The library would sleep on a 429 or a 5xx and try five times, while `/debug` said that all was well."""

    async def inspect(_session: object, _context: object, ended: aiohttp.TraceRequestEndParams) -> None:
        response = ended.response
        if response.status != 429 and response.status < 500:
            return
        async with response:
            if response.status == 429:
                raise _pause(await _retry_after(response))
            # A 500 can be one message's doing. The others come from what stands in front of the API.
            kind = ChannelError if response.status == 500 else OutageError
            raise kind(f"Discord answered {response.status}. See discordstatus.com if that lasts.")

    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(inspect)
    return trace


@asynccontextmanager
async def explained(seconds: float | None = _CALL_SECONDS) -> AsyncIterator[None]:
    """The library's errors can quote a request, so none of their text is passed on."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except discord.LoginFailure as error:
        raise OutageError(_BAD_TOKEN, _SETUP_SECONDS) from error
    except discord.ConnectionClosed as error:
        reason = {4004: _BAD_TOKEN, 4014: _NO_INTENT}.get(error.code)
        raise OutageError(reason or f"Discord closed the connection ({error.code}).", _SETUP_SECONDS) from error
    except discord.RateLimited as error:
        raise _pause(error.retry_after) from error
    except discord.HTTPException as error:
        raise _refusal(error) from error
    except (aiohttp.ClientError, OSError) as error:
        raise OutageError(f"Discord cannot be reached ({type(error).__name__}). Check the network.") from error


def _refusal(error: discord.HTTPException) -> ChannelError:
    if error.status == 401:
        return OutageError(_BAD_TOKEN, _SETUP_SECONDS)
    if error.code in _NEVER_TAKEN:
        return UndeliverableError(_NEVER_TAKEN[error.code])
    if error.code in _DIRECT_MESSAGES_CLOSED:
        return ChannelError(
            "Discord does not let her write to you. "
            "Share a server with her, and allow Direct Messages in that server's Privacy Settings."
        )
    return ChannelError(f"Discord refused with {error.status} (code {error.code}).")


def _pause(seconds: float) -> OutageError:
    return OutageError("Discord wants a pause, because of its rate limit.", seconds)


async def _retry_after(response: aiohttp.ClientResponse) -> float:
    """Discord's own 429 has the exact time in its body. Cloudflare's is a web page, with a header at best."""
    with suppress(ValueError, LookupError, TypeError):
        return float((await response.json(content_type=None))["retry_after"])
    with suppress(ValueError, LookupError):
        return float(response.headers["Retry-After"])
    return _SETUP_SECONDS
