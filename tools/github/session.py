"""Requests with her credentials: renewed tokens, renamed repositories, and lists that come in pages."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

import httpx

from core.clock import Clock
from core.records import Purpose
from core.settings import Settings
from tools.github.auth import Credentials, Identity, missing_credentials
from tools.github.errors import GitHubError, unreadable
from tools.github.kept import Kept
from tools.github.wire import Wire, failure
from tools.web import Fetched, Web

_PAGE_SIZE = 100


class Session:
    def __init__(self, settings: Settings, web: Web, clock: Clock) -> None:
        self._settings = settings
        self._wire = Wire(settings.github_api_url, web, clock)
        self._credentials = Credentials(settings, self._wire, clock)
        self._identity: Identity | None = None
        self._kept = Kept()

    async def token(self) -> str:
        if token := await self._credentials.token():
            return token
        raise GitHubError(f"That needs access to GitHub. {missing_credentials(self._settings)}")

    async def identity(self) -> Identity:
        """Asked once. An installation's token may not ask who it is, so the App does."""
        if not self._identity:
            proof = await self._credentials.proof()
            reply = await self._wire.send(
                "GET", self._wire.url + ("/app" if proof else "/user"), proof or await self.token()
            )
            name = (_accepted(reply).json_object() or {}).get("slug" if proof else "login")
            if not name or not isinstance(name, str):
                raise unreadable()
            self._identity = Identity(f"{name}[bot]" if proof else name, shared=not proof)
        return self._identity

    async def request(self, method: str, path: str, body: object = None) -> Any:
        """The reply's JSON. Nothing is sent twice unless GitHub said that it did not act on it."""
        return _parsed(await self._send(method, self._wire.url + path, body, "github"))

    async def listed(
        self,
        path: str,
        limit: int,
        query: Mapping[str, str] | None = None,
        *,
        purpose: Purpose = "github",
        within: str = "",
    ) -> list[Any]:
        """The first `limit` items of a list. Some lists come in an object, under the key `within`."""
        items: list[Any] = []
        size = min(limit, _PAGE_SIZE)
        url: str | None = f"{self._wire.url}{path}?{httpx.QueryParams(query).set('per_page', size)}"
        while url and len(items) < limit:
            reply = await self._send("GET", url, None, purpose)
            page = _parsed(reply)
            if within and isinstance(page, dict):
                page = page.get(within)
            if not isinstance(page, list):
                raise unreadable()
            if len(page) >= size:  # It can gain a next page, and yet count as not modified.
                self._kept.take(url)
            items += page
            url = httpx.Response(200, headers=reply.headers).links.get("next", {}).get("url") if page else None
        return items[:limit]

    async def download(self, path: str) -> str | None:
        """Text that GitHub keeps on another server, behind a signed address. None if it is not to be had."""
        reply = await self._authorised("GET", self._wire.url + path, None, "github")
        if (moved := _moved(reply)) and moved.startswith(f"{self._wire.url}/repositories/"):  # It was renamed.
            reply = await self._authorised("GET", moved, None, "github")
        if signed := _moved(reply):
            return await self._wire.stored(signed)
        return None if reply.status in (403, 404, 410) else _accepted(reply).body.decode("utf-8-sig", "replace")

    async def _send(self, method: str, url: str, body: object, purpose: Purpose) -> Fetched:
        earlier = self._kept.take(url) if method == "GET" else None
        reply = await self._authorised(method, url, body, purpose, earlier.headers["etag"] if earlier else "")
        if earlier and reply.status == 304:
            reply = earlier
        if method == "GET":
            self._kept.put(url, reply)
        if moved := _moved(reply):
            reply = await self._authorised(method, moved, body, purpose)
        return _accepted(reply)

    async def _authorised(self, method: str, url: str, body: object, purpose: Purpose, etag: str = "") -> Fetched:
        send = partial(self._wire.send, method, url, body=body, purpose=purpose, etag=etag)
        reply = await send(token := await self._credentials.token())
        if reply.status == 401 and self._credentials.discard(token):
            reply = await send(await self._credentials.token())
        return reply


def _moved(reply: Fetched) -> str | None:
    return reply.headers.get("location") if reply.status in (301, 302, 307, 308) else None


def _accepted(reply: Fetched) -> Fetched:
    if not 200 <= reply.status < 300:
        raise failure(reply)
    return reply


def _parsed(reply: Fetched) -> Any:
    try:
        return None if reply.status == 204 else json.loads(reply.body)
    except (ValueError, RecursionError):
        raise unreadable() from None
