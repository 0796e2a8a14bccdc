"""Fetches an attachment by its signed address, which needs no token and lasts about a day."""

import httpx

from core.channels import MAX_ATTACHMENT_BYTES, within_limit
from core.errors import ChannelError, OutageError
from core.models.connection import open_client

_HOSTS = ("cdn.discordapp.com", "media.discordapp.net")
_SILENT_SECONDS = 30
_TOO_LARGE = f"That file is over {MAX_ATTACHMENT_BYTES // 10**6} MB. Send a smaller one."


def is_attachment_url(url: str, api_url: str) -> bool:
    """The address comes from outside, and must not send her anywhere else."""
    try:
        wanted, api = httpx.URL(url), httpx.URL(api_url)
    except httpx.InvalidURL:
        return False
    allowed = [(api.scheme, api.host, api.port), *(("https", host, None) for host in _HOSTS)]
    return (wanted.scheme, wanted.host, wanted.port) in allowed


async def fetch_attachment(url: str, api_url: str) -> bytes:
    if not is_attachment_url(url, api_url):
        raise ChannelError("That file is not on Discord's own servers, so I did not fetch it.")
    try:
        async with (
            open_client(httpx.AsyncClient, url, timeout=_SILENT_SECONDS, follow_redirects=False) as client,
            client.stream("GET", url, headers={"Accept-Encoding": "identity"}) as response,
        ):
            if response.status_code == 429 or response.is_server_error:
                raise OutageError(f"Discord answered {response.status_code} for that file. Send it again later.")
            if not response.is_success:
                raise ChannelError("Discord no longer has that file, or its address has expired. Send it again.")
            return await within_limit(response.aiter_raw(), _TOO_LARGE)
    except httpx.HTTPError as error:
        raise OutageError("Discord cannot be reached for that file. Send it again later.") from error
