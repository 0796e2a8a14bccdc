"""Every request for a page, a search or a forecast leaves through here."""

import asyncio
import json
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import httpx

from core.errors import FetchError
from core.records import Ledger, Purpose
from core.settings import Settings
from tools.web.body import ACCEPTED_ENCODINGS, read_body
from tools.web.guard import Resolver, checked_url, permitted_addresses, system_resolver

MAX_PAGE_BYTES = 10_000_000
MAX_PDF_BYTES = 30_000_000
MAX_SERVICE_BYTES = 5_000_000
MAX_REDIRECTS = 8

_MAX_ADDRESSES = 4
_CONNECT_SECONDS = 3  # For an address that has others behind it, such as IPv6 on a network that drops it.
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Penny)",
    "Accept": "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8",
    "Accept-Encoding": ACCEPTED_ENCODINGS,
    # The pool knows connections by IP address, and would reuse one that was verified for another name.
    "Connection": "close",
}


class ServiceError(FetchError):
    """A configured service gave no reply. The caller knows which setting to point at."""


class TurnedAwayError(FetchError):
    """The site wants what a browser has: a login, cookies, scripts or a person."""


@dataclass(frozen=True)
class Fetched:
    url: str
    """Where it came from in the end, without any password."""
    status: int
    headers: httpx.Headers
    body: bytes

    @property
    def mime(self) -> str:
        return _mime(self.headers)

    @property
    def charset(self) -> str | None:
        return httpx.Response(self.status, headers=self.headers).charset_encoding

    def json_object(self) -> dict[str, Any] | None:
        try:
            value = json.loads(self.body)
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


class Web:
    """Uses httpx's transport without its client, which would keep cookies, obey proxies and log each address."""

    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        *,
        resolver: Resolver = system_resolver,
        transport: httpx.AsyncBaseTransport | None = None,
    ) -> None:
        self._settings = settings
        self._ledger = ledger
        self._resolver = resolver
        if transport:
            self._transport = transport

    @cached_property
    def _transport(self) -> httpx.AsyncBaseTransport:
        """Made on first use, since loading the certificates takes a while."""
        return httpx.AsyncHTTPTransport()

    async def aclose(self) -> None:
        if "_transport" in vars(self):
            await self._transport.aclose()

    async def fetch(self, address: str) -> Fetched:
        """A public page. Anything but success is a `FetchError`."""
        url = checked_url(address)
        first_host = _host(url)
        async with self._in_time(first_host):
            for _ in range(MAX_REDIRECTS + 1):
                addresses = await permitted_addresses(url, self._resolver, self._settings.fetch_allow_hosts)
                await self._ledger.record(_host(url), "page", str(url))
                async with _explained(_host(url)), aclosing(await self._connect(url, addresses)) as response:
                    if not response.has_redirect_location:
                        return await _page(url, response)
                    url = checked_url(response.headers["location"], base=url)
        raise TurnedAwayError(
            f"{first_host} redirected more than {MAX_REDIRECTS} times. It may need cookies: open it in a browser."
        )

    async def ask(
        self,
        address: str,
        params: Mapping[str, str],
        *,
        purpose: Purpose,
        sent: str,
        headers: Mapping[str, str] | None = None,
        method: str = "GET",
        json: object = None,
        form: Mapping[str, str] | None = None,
        seconds: float | None = None,
        max_bytes: int = MAX_SERVICE_BYTES,
    ) -> Fetched:
        """A configured service, which may be private. Any status is returned, and no redirect is followed."""
        try:
            url = httpx.URL(address).copy_merge_params(params)
        except (httpx.InvalidURL, ValueError):
            raise ServiceError("its address is not valid.") from None
        own = _HEADERS | {"Accept": "application/json"} | dict(headers or {})
        if url.userinfo:
            own["Authorization"] = "Basic " + b64encode(f"{url.username}:{url.password}".encode()).decode()
            url = url.copy_with(userinfo=b"")
        host = _host(url)
        await self._ledger.record(host, purpose, sent)
        request = httpx.Request(method, url, headers=own, json=json, data=form)
        try:
            async with (
                self._in_time(host, seconds),
                _explained(host),
                aclosing(await self._transport.handle_async_request(request)) as response,
            ):
                body = await read_body(response, host, max_bytes)
        except FetchError as error:
            raise ServiceError(str(error)) from None
        return Fetched(str(url), response.status_code, response.headers, body)

    async def _connect(self, url: httpx.URL, addresses: list[str]) -> httpx.Response:
        *earlier, last = sorted(addresses, key=lambda address: ":" in address)[:_MAX_ADDRESSES]
        for address in earlier:
            try:
                return await self._transport.handle_async_request(_pinned(url, address, _CONNECT_SECONDS))
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
        return await self._transport.handle_async_request(_pinned(url, last, None))

    @asynccontextmanager
    async def _in_time(self, host: str, seconds: float | None = None) -> AsyncIterator[None]:
        """One deadline for the whole exchange, so that a byte a second cannot keep it alive."""
        cure = "Try again." if seconds else "Try again, or raise FETCH_TIMEOUT."
        seconds = seconds or self._settings.fetch_timeout
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            raise FetchError(f"{host} took longer than {seconds:g} s. {cure}") from None


def _pinned(url: httpx.URL, address: str, connect_seconds: float | None) -> httpx.Request:
    """A request that goes to `address`, while the server and its certificate still answer to the name."""
    return httpx.Request(
        "GET",
        url.copy_with(host=address),
        headers={"Host": _host(url)} | _HEADERS,
        extensions={"sni_hostname": url.raw_host.decode().removesuffix("."), "timeout": {"connect": connect_seconds}},
    )


async def _page(url: httpx.URL, response: httpx.Response) -> Fetched:
    host, status = _host(url), response.status_code
    if status not in (200, 203):
        kind = TurnedAwayError if status in (401, 402, 403, 429) else FetchError
        raise kind(f"{host} answered {status}. {_advice(status)}")
    mime = _mime(response.headers)
    if mime.startswith(("audio/", "video/")):
        raise FetchError(f"{host} sent sound or video, which I cannot read. Look for a transcript.")
    limit = MAX_PDF_BYTES if mime == "application/pdf" else MAX_PAGE_BYTES
    return Fetched(str(url), status, response.headers, await read_body(response, host, limit))


def _advice(status: int) -> str:
    if status in (401, 402, 403, 451):
        return "It wants a login, or turns programs away. Open it in a browser and paste the text."
    if status in (404, 410):
        return "There is no such page. Check the address."
    if status == 429:
        return "It has had too many requests. Try again later."
    return "The site is having trouble. Try again later." if status >= 500 else "It sent no page. Try it in a browser."


@asynccontextmanager
async def _explained(host: str) -> AsyncIterator[None]:
    """The library's own words are left out: they may quote a header, and so a key."""
    try:
        yield
    except (httpx.HTTPError, OSError) as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, ssl.SSLCertVerificationError):
            told = f"{host} has a certificate that I cannot trust. If it is your own, name its CA in SSL_CERT_FILE."
        elif isinstance(error, httpx.ConnectError):
            told = f"I could not connect to {host}. Check that it is up, and that this machine is online."
        else:
            told = f"{host} broke off its reply. Try again later."
        raise FetchError(told) from None


def _host(url: httpx.URL) -> str:
    return url.netloc.decode("ascii")


def _mime(headers: httpx.Headers) -> str:
    return str(headers.get("content-type", "")).partition(";")[0].strip().lower()
