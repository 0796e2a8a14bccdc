"""Asks the backends in order, until one finds something."""

import logging
from dataclasses import dataclass

from core.budget import charge
from core.errors import SearchError
from core.evidence import Hit
from core.records import Ledger
from core.settings import Settings
from core.text import shorten
from tools.browsing import Browsing
from tools.plain import one_line
from tools.search.backend import Backend, Outage, Recency
from tools.search.brave import Brave
from tools.search.browser import InBrowser
from tools.search.ddgs import Ddgs, Scraper
from tools.search.searxng import SearXNG
from tools.web import Web

BACKENDS: dict[str, type[Backend]] = {backend.name: backend for backend in (SearXNG, Brave, Ddgs, InBrowser)}

# Brave's limits, and more than any engine makes use of.
MAX_QUERY_CHARS = 400
MAX_QUERY_WORDS = 50

# To SearXNG these start a command (!engine, :language, <timeout). There and on DuckDuckGo, some send the
# query on to another site.
_COMMAND_MARKS = "!:<?\\"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Found:
    hits: list[Hit]
    backend: str
    maybe_blocked: bool = False
    """There are no hits, and the backend cannot tell whether that is because it was blocked."""


class Search:
    def __init__(
        self,
        settings: Settings,
        web: Web,
        ledger: Ledger,
        *,
        browsing: Browsing | None = None,
        scraper: Scraper | None = None,
    ) -> None:
        """`scraper` takes the place of the ddgs library, which cannot be pointed at another address."""
        self._backends = backends_for(settings, web, ledger)
        for backend in self._backends:
            if scraper and isinstance(backend, Ddgs):
                backend.scraper = scraper
            if browsing and isinstance(backend, InBrowser):
                backend.browsing = browsing

    @property
    def names(self) -> list[str]:
        return [backend.name for backend in self._backends]

    @property
    def disclosure(self) -> str:
        """One sentence on who receives the owner's queries."""
        if not self._backends:
            return "Search is off, so no query leaves this machine."
        return f"Searches go to {', or failing that to '.join(backend.recipient for backend in self._backends)}."

    async def find(self, query: str, *, recency: Recency | None = None) -> Found:
        """No hits means that nothing was found. Raises `SearchError` if no backend could be asked."""
        if not self._backends:
            raise SearchError(f"Search is off. To turn it on, set SEARCH_BACKENDS to any of {', '.join(BACKENDS)}.")
        if not (query := _words_only(query)):
            return Found([], self._backends[0].name)
        outages, empty = [], []
        for backend in self._backends:
            charge("searches")
            try:
                if hits := await backend.find(query, recency):
                    return Found(hits, backend.name)
                empty.append(backend)
            except Outage as outage:
                logger.warning("The search backend %s failed", backend.name)
                outages.append(str(outage))
        if not empty:
            raise SearchError(f"Search failed: {' '.join(outages)}")
        surest = min(empty, key=lambda backend: backend.hides_blocks)
        return Found([], surest.name, maybe_blocked=surest.hides_blocks)


def backends_for(settings: Settings, web: Web, ledger: Ledger) -> list[Backend]:
    return [BACKENDS[name](settings, web, ledger) for name in _chosen(settings)]


def _chosen(settings: Settings) -> list[str]:
    if settings.search_backends is not None:
        return list(settings.search_backends)
    return [name for name, backend in BACKENDS.items() if backend.is_configured(settings)] or [Ddgs.name]


def _words_only(query: str) -> str:
    words = (word.lstrip(_COMMAND_MARKS).rstrip("!") for word in one_line(query).split()[:MAX_QUERY_WORDS])
    return shorten(" ".join(filter(None, words)), MAX_QUERY_CHARS).removesuffix("…")
