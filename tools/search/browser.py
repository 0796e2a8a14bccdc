"""Any search engine's results page, read in the owner's browser."""

from functools import partial
from urllib.parse import quote

from core.errors import FetchError
from core.evidence import Hit
from tools.browsing import Browsing
from tools.reading.reader import extracted
from tools.search.backend import Backend, Outage, Recency
from tools.web import host_of


class InBrowser(Backend):
    name = "browser"
    browsing: Browsing
    """Set by `Search`."""

    @property
    def recipient(self) -> str:
        return f"{host_of(self._prefix)} (in your browser, with your logins)"

    async def find(self, query: str, recency: Recency | None) -> list[Hit]:
        """Engines share no way to ask for recent results, so `recency` goes unused."""
        from tools.search.results import results_in

        prefix, words = self._prefix, quote(query, safe="")
        address = prefix.replace("%s", words) if "%s" in prefix else prefix + words
        try:
            page = await self.browsing.visit(address, query=query)
            return await extracted(partial(results_in, page.html, page.url), page.url)
        except FetchError as error:
            raise Outage(str(error)) from None

    @property
    def _prefix(self) -> str:
        return self.browsing.permissions.parameters.current.search_url
