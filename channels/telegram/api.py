"""The connection to the Bot API, and its failures in Penny's terms. The token is in every address, and stays here."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from typing import Any

import httpx
from telegram import Bot, Update
from telegram.error import ChatMigrated, Conflict, Forbidden, InvalidToken, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from core.channels import MAX_ATTACHMENT_BYTES, within_limit
from core.errors import ChannelError, OutageError, PennyError, TooLargeError, UndeliverableError
from core.models.connection import open_client

log = logging.getLogger(__name__)
os.environ.setdefault("PTB_TIMEDELTA", "true")  # Or the library warns of that coming change at every 429.

_TIMEOUT_SECONDS = 30
"""Generous, because a send that is given up too early may have arrived, and is then repeated."""
_BAD_TOKEN_SECONDS = 300
_RIVAL_SECONDS = 30
_TOO_LARGE = f"Telegram gives a bot no file above {MAX_ATTACHMENT_BYTES // 10**6} MB. Send a smaller one."


class _Polling(HTTPXRequest):
    """The library refuses a whole batch for one update that it cannot read, and Telegram would send it for a day."""

    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        reply = HTTPXRequest.parse_json_payload(payload)
        if isinstance(updates := reply.get("result"), list):
            reply["result"] = [_legible(each) for each in updates if isinstance(each, dict) and "update_id" in each]
        return reply


def _legible(update: dict[str, Any]) -> dict[str, Any]:
    try:
        Update.de_json(update)
    except Exception:  # noqa: BLE001 - The library lets through whatever its constructors raise.
        log.warning("Passed over an update from Telegram that could not be read")
        return {"update_id": update["update_id"]}
    return update


class Api:
    def __init__(self, url: str, token: str) -> None:
        def request(kind: type[HTTPXRequest], **options: Any) -> HTTPXRequest:
            return kind(media_write_timeout=2 * _TIMEOUT_SECONDS, httpx_kwargs=options)

        self._secret = token.rpartition(":")[2] or token  # The colon is written in two ways.
        self._calls = open_client(partial(request, HTTPXRequest), url, timeout=_TIMEOUT_SECONDS)
        self._polls = open_client(partial(request, _Polling), url, timeout=_TIMEOUT_SECONDS)
        self._files = open_client(httpx.AsyncClient, url, timeout=_TIMEOUT_SECONDS)
        self.bot = Bot(token, f"{url}/bot", f"{url}/file/bot", self._calls, self._polls)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (TelegramError, httpx.HTTPError) as error:
            raise self._explain(error) from None

    async def download(self, file_id: str) -> bytes:
        """The library would read a file of any size. Its address lasts an hour, so it is asked for each time."""
        with self.explained():
            file = await self.bot.get_file(file_id)
            if not file.file_path:
                raise ChannelError("Telegram no longer has that file. Send it again.")
            async with self._files.stream("GET", file.file_path) as response:
                if not response.is_success:
                    raise ChannelError(f"Telegram answered {response.status_code} for that file. Send it again.")
                return await within_limit(response.aiter_bytes(), _TOO_LARGE)

    async def aclose(self) -> None:
        await self._calls.shutdown()
        await self._polls.shutdown()
        await self._files.aclose()

    def _explain(self, error: Exception) -> PennyError:
        # The library adds the whole of a body that is no JSON, and a proxy's page may quote the address.
        said = str(error).partition(". Parsing the server")[0].replace(self._secret, "[secret]")[:200].rstrip(".")
        words = said.lower()
        if isinstance(cause := error.__cause__ or error, httpx.HTTPError):
            return OutageError(
                f"Cannot reach Telegram ({type(cause).__name__}). Check the network and TELEGRAM_API_URL."
            )
        if isinstance(error, InvalidToken):
            return OutageError(
                "Telegram does not know that token. Get it from @BotFather with /token, and set TELEGRAM_BOT_TOKEN.",
                _BAD_TOKEN_SECONDS,
            )
        if isinstance(error, RetryAfter):
            seconds = _pause(error)
            return OutageError(f"Telegram wants a pause of {seconds:g} s.", seconds)
        if isinstance(error, Conflict):
            return OutageError(
                "Another program is taking this Telegram bot's messages. Stop it, or give each a bot of its own.",
                _RIVAL_SECONDS,
            )
        if isinstance(error, Forbidden) or "chat not found" in words:
            return ChannelError(f"That Telegram chat is closed to her ({said}). Open it, and press Start or Unblock.")
        if "file is too big" in words:
            return TooLargeError(_TOO_LARGE)
        if isinstance(error, ChatMigrated) or "is too long" in words or "text is empty" in words:
            return UndeliverableError(f"Telegram will not take the message ({said}).")
        if "gateway" in words or "service unavailable" in words:
            return OutageError(f"Telegram is not working just now ({said}). That usually passes.")
        return ChannelError(f"Telegram refused ({said}).")


def _pause(error: RetryAfter) -> float:
    pause = error.retry_after
    return pause.total_seconds() if isinstance(pause, timedelta) else pause
