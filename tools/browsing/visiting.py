"""A visit in the owner's browser. Each address on its way passes the guard, the owner's rules and the ledger."""

import re
from urllib.parse import urldefrag

import httpx

from core.browsing import Browser, Rendered
from core.domains import spelled
from core.errors import FetchError, InputError
from core.evidence import Page
from core.messages import Source
from core.records import Ledger
from core.settings import Settings
from tools.browsing.permissions import Permissions
from tools.browsing.waiting import time_limit
from tools.reading import extract_html
from tools.reading.reader import extracted
from tools.reading.walls import asks_for_login
from tools.web import TurnedAwayError, host_of
from tools.web.guard import Resolver, checked_url, permitted_addresses, system_resolver

_NO_BROWSER = "No browser is connected. Open Firefox with the add-on, and turn on tool use in its Settings."

# Scripts did run, so "Please enable JavaScript" is not what the page says.
_NOSCRIPT = re.compile(r"<noscript\b(?:(?!<noscript\b).){0,5000}?</noscript>", re.IGNORECASE | re.DOTALL)


def is_browsed(page: Page | Source) -> bool:
    """What the browser read is kept as a document, like a file of the owner's: it is never summarised or researched."""
    return page.kind == "document" and bool(re.match("https?://", page.url))


class Browsing:
    def __init__(
        self,
        settings: Settings,
        browser: Browser | None,
        permissions: Permissions,
        ledger: Ledger,
        *,
        resolver: Resolver = system_resolver,
    ) -> None:
        self.permissions = permissions
        self._settings = settings
        self._browser = browser
        self._ledger = ledger
        self._resolver = resolver

    @property
    def available(self) -> bool:
        return bool(self._browser and self._browser.available)

    async def read(self, address: str) -> Page:
        """Raises `FetchError`. The page has no image, which would be fetched without the browser."""
        rendered = await self.visit(address)
        url, host = rendered.url, host_of(rendered.url)
        try:
            page = await extracted(lambda: extract_html(_NOSCRIPT.sub("", rendered.html).encode(), url, "utf-8"), url)
        except TurnedAwayError:
            raise FetchError(f"{host} showed no page in your browser either. Open it yourself to see why.") from None
        if asks_for_login(address, page, rendered.html):
            raise FetchError(f"{host} wants a login in your browser too. Sign in there, and ask me again.")
        return page.model_copy(update={"kind": "document", "image": None})

    async def visit(self, address: str, *, query: str = "") -> Rendered:
        """`query` is what the address asks a search engine. Raises `FetchError`."""
        first = checked_url(address)
        if not self._browser or not self._browser.available:
            raise FetchError(_NO_BROWSER)

        async def gate(hop: str) -> None:
            url = await self._admitted(hop)
            if query and url == first:
                await self._ledger.record(host_of(str(url)), "search", query)
            else:
                await self._ledger.record(host_of(str(url)), "browser", str(url))

        seconds, fragment = self._settings.tool_timeout, urldefrag(address.strip()).fragment
        try:
            async with time_limit(seconds):
                # The browser gets the spelling that the guard saw. A page of scripts may need its fragment.
                return await self._browser.visit(f"{first}#{fragment}" if fragment else str(first), gate)
        except TimeoutError:
            raise FetchError(
                f"Your browser took longer than {seconds:g} s. Try again, or raise TOOL_TIMEOUT."
            ) from None

    async def is_allowed(self, address: str) -> bool | None:
        """None if the owner would have to be asked."""
        try:
            standing = await self.permissions.standing(_host(checked_url(address)))
        except FetchError:
            return False
        return standing and standing == "allowed"

    async def _admitted(self, address: str) -> httpx.URL:
        """A blocked name is not even looked up, and the owner is not asked about what the guard would refuse."""
        url = checked_url(address)
        await self.permissions.refuse_blocked(host := _host(url))
        await permitted_addresses(url, self._resolver, self._settings.fetch_allow_hosts)
        await self.permissions.require(host, str(url))
        return url


def _host(url: httpx.URL) -> str:
    try:
        return spelled(url.raw_host.decode("ascii"))
    except InputError:  # With a backslash or an escape in it, a browser would go to another host than the guard saw.
        raise FetchError("That is not a valid web address. Check how its host is spelled.") from None
