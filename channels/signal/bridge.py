"""The REST API of signal-cli-rest-api. Every failure comes out as a `ChannelError`."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal
from urllib.parse import quote

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from channels.signal.refusals import RejectedError, refusal
from core.channels import MAX_ATTACHMENT_BYTES, within_limit
from core.errors import ChannelError, ModelError, OutageError
from core.models.connection import open_client
from core.models.endpoint import host_of, is_loopback
from core.settings import Settings

_CALL_SECONDS = 130
"""The bridge gives signal-cli 120. To hang up before it does would lose a read, or repeat a send."""
_CONNECT_SECONDS = 10
_POLL = {"timeout": 1, "max_messages": 50, "ignore_stories": "true"}
_RATE_LIMIT_PAUSES = 60
_TOO_LARGE = f"That file is over {MAX_ATTACHMENT_BYTES // 10**6} MB. Send a part of it."


class Bridge:
    def __init__(self, settings: Settings) -> None:
        self._url, self._number = settings.signal_api_url, settings.signal_number
        self._rate_limit_pause = settings.channel_retry_seconds * _RATE_LIMIT_PAUSES
        self.host = host_of(self._url)
        timeout = httpx.Timeout(_CALL_SECONDS, connect=_CONNECT_SECONDS)
        try:
            self._http = open_client(httpx.AsyncClient, self._url, base_url=self._url, timeout=timeout)
        except ModelError as error:
            raise ChannelError(str(error)) from error

    async def pushes(self) -> bool:
        """Whether messages come over a WebSocket. If not, they are polled."""
        with self._reaching():
            response = await self._http.get("/v1/about", timeout=_CONNECT_SECONDS)
        if response.is_server_error:
            raise self._refusal(response)
        if not isinstance(mode := _fields(response).get("mode"), str):
            raise OutageError(f"What answers at {self.host} is no signal-cli-rest-api. Check SIGNAL_API_URL.")
        return mode.startswith("json-rpc")

    async def accounts(self) -> list[str]:
        listed = _json(await self._call("GET", "/v1/accounts"))
        return [str(number) for number in listed] if isinstance(listed, list) else []

    async def check_account(self) -> None:
        """A WebSocket for an unknown number would connect, and stay silent for ever."""
        try:
            accounts = await self.accounts()
        except RejectedError:  # A bridge that does not list its accounts may well have hers.
            return
        if self._number not in accounts:
            cure = f"It has {', '.join(accounts)}. Mend SIGNAL_NUMBER, or run" if accounts else "Run"
            raise OutageError(f"The Signal bridge has no account {self._number}. {cure} `penny signal link`.")

    async def poll(self) -> str:
        """Signal forgets what this returns."""
        return (await self._call("GET", f"/v1/receive/{self._number}", params=_POLL)).text

    async def stream(self, connected: Callable[[], None], take: Callable[[str], None]) -> None:
        """Gives `take` each frame, until the connection ends."""
        address = f"ws{self._url.removeprefix('http')}/v1/receive/{self._number}"
        proxy: Literal[True] | None = None if is_loopback(self._url) else True
        with self._reaching():
            async with connect(address, proxy=proxy, max_queue=None, close_timeout=1) as socket:
                connected()
                reading = asyncio.create_task(_read(socket, take))
                try:
                    await asyncio.shield(reading)
                finally:  # What arrives while the socket closes has been handed over for good, too.
                    await socket.close()
                    await asyncio.gather(reading, return_exceptions=True)

    async def send(self, recipient: str, text: str, extras: Mapping[str, object]) -> str:
        """Gives its timestamp. Without `notify_self`, a note to self would arrive in silence, as if the owner's own."""
        body = {"number": self._number, "recipients": [recipient], "message": text, **extras}
        response = await self._call("POST", "/v2/send", json=body | {"text_mode": "styled", "notify_self": True})
        match _fields(response):
            case {"errors": {"recipients": [{"reason": reason}, *_]}}:
                raise refusal(400, {"error": reason}, self._rate_limit_pause)
            case {"timestamp": timestamp} if str(timestamp).isdecimal():
                return str(timestamp)
        return str(time.time_ns() // 1_000_000)  # It was taken, so another try would only repeat it.

    async def react(self, author: str, timestamp: str, emoji: str, *, remove: bool = False) -> None:
        body = {"recipient": author, "target_author": author, "timestamp": int(timestamp), "reaction": emoji}
        await self._call("DELETE" if remove else "POST", f"/v1/reactions/{self._number}", json=body)

    async def typing(self, recipient: str, *, stop: bool = False) -> None:
        path = f"/v1/typing-indicator/{self._number}"
        await self._call("DELETE" if stop else "PUT", path, json={"recipient": recipient})

    async def download(self, file_id: str) -> bytes:
        with self._reaching():
            async with self._http.stream("GET", _file_path(file_id)) as response:
                if response.status_code == 404:
                    raise ChannelError("The Signal bridge no longer has that file. Send it again.")
                if not response.is_success:
                    await response.aread()
                    raise self._refusal(response)
                return await within_limit(response.aiter_bytes(), _TOO_LARGE)

    async def delete(self, file_id: str) -> None:
        await self._call("DELETE", _file_path(file_id), timeout=_CONNECT_SECONDS)

    async def link(self, device: str) -> str:
        """What the QR code is to hold. The bridge then waits for the phone by itself."""
        response = await self._call("GET", "/v1/qrcodelink/raw", params={"device_name": device})
        if not isinstance(uri := _fields(response).get("device_link_uri"), str):
            raise ChannelError("The Signal bridge gave no link. Read its log, and update it.")
        return uri.strip()

    async def set_profile(self, name: str, base64_avatar: str) -> None:
        await self._call("PUT", f"/v1/profiles/{self._number}", json={"name": name, "base64_avatar": base64_avatar})

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _call(self, method: str, path: str, **options: Any) -> httpx.Response:
        with self._reaching():
            response = await self._http.request(method, path, **options)
        if not response.is_success:
            raise self._refusal(response)
        return response

    def _refusal(self, response: httpx.Response) -> ChannelError:
        return refusal(response.status_code, _json(response), self._rate_limit_pause)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, WebSocketException, OSError) as error:
            raise OutageError(
                f"The Signal bridge at {self.host} does not answer. "
                "It takes up to a minute to start. If it is running, check SIGNAL_API_URL."
            ) from error


async def _read(socket: ClientConnection, take: Callable[[str], None]) -> None:
    async for frame in socket:
        take(frame if isinstance(frame, str) else frame.decode(errors="replace"))


def _file_path(file_id: str) -> str:
    return f"/v1/attachments/{quote(file_id, safe='')}"


def _json(response: httpx.Response) -> object:
    try:
        return response.json()
    except ValueError:
        return None


def _fields(response: httpx.Response) -> dict[str, object]:
    """Releases after 0.100 wrap the reply to a send in a list."""
    match _json(response):
        case dict(fields) | [dict(fields), *_]:
            return fields
    return {}
