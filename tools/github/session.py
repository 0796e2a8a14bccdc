"""Requests with her credentials: renewed tokens, renamed repositories, and lists that come in pages."""

import json
from typing import Any

import httpx

from core.clock import Clock
from core.records import Purpose
from core.settings import Settings
from tools.github.auth import Credentials
from tools.github.errors import LostReplyError
from tools.github.wire import Wire, failure
from tools.web import Fetched, Web

_PAGE_SIZE = 100


class Session:
    def __init__(self, settings: Settings, web: Web, clock: Clock) -> None:
        self._wire = Wire(settings.github_api_url, web, clock)
        self._credentials = Credentials(settings, self._wire, clock)

    async def request(self, method: str, path: str, body: object = None) -> Any:
        """The reply's JSON. Nothing is sent twice unless GitHub said that it did not act on it."""
        return _parsed(await self._send(method, self._wire.url + path, body, "github"))

    async def listed(self, path: str, limit: int, *, purpose: Purpose = "github", **query: str) -> list[Any]:
        """The first `limit` items of a list."""
        items: list[Any] = []
        url: str | None = f"{self._wire.url}{path}?{httpx.QueryParams(query).set('per_page', min(limit, _PAGE_SIZE))}"
        while url and len(items) < limit:
            reply = await self._send("GET", url, None, purpose)
            if not isinstance(page := _parsed(reply), list):
                raise unreadable()
            items += page
            url = httpx.Response(200, headers=reply.headers).links.get("next", {}).get("url") if page else None
        return items[:limit]

    async def _send(self, method: str, url: str, body: object, purpose: Purpose) -> Fetched:
        async def attempt(address: str) -> Fetched:
            return await self._wire.send(method, address, await self._credentials.token(), body=body, purpose=purpose)

        reply = await attempt(url)
        if reply.status == 401 and self._credentials.discard():
            reply = await attempt(url)
        if reply.status in (301, 302, 307, 308) and (moved := reply.headers.get("location")):
            reply = await attempt(moved)
        if not 200 <= reply.status < 300:
            raise failure(reply)
        return reply


def unreadable() -> LostReplyError:
    return LostReplyError("GitHub's reply could not be read. Check GITHUB_API_URL, or try again later.")


def _parsed(reply: Fetched) -> Any:
    try:
        return None if reply.status == 204 else json.loads(reply.body)
    except (ValueError, RecursionError):
        raise unreadable() from None
