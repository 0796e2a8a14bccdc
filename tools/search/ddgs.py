"""The keyless default: the ddgs library reads one search engine's result page."""

import asyncio
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from core.errors import SettingsError
from core.evidence import Hit
from tools.search.backend import Backend, Outage, Recency, hits_from
from tools.threads import detached

# Listed here so that start-up need not import ddgs. A test holds this to the library's own list.
ENGINE_HOSTS = {
    "brave": "search.brave.com",
    "duckduckgo": "html.duckduckgo.com",
    "grokipedia": "grokipedia.com",
    "mojeek": "www.mojeek.com",
    "startpage": "www.startpage.com",
    "wikipedia": "en.wikipedia.org",
    "yahoo": "search.yahoo.com",
}
_CURE = "Try later, choose another DDGS_ENGINE, or set SEARXNG_URL or BRAVE_API_KEY."

Scraper = Callable[[str, str, str | None, float], list[dict[str, str]] | None]
"""From engine, query, time limit (`d`, `w`, `m`, `y`) and seconds, to `{title, href, body}` entries.
`None` means that the engine turned the request away."""


def scrape(engine: str, query: str, timelimit: str | None, seconds: float) -> list[dict[str, str]] | None:
    """Goes to the engine's own class. `DDGS.text` would ask every engine if it did not know this one, and
    works in a thread pool that Python waits for at exit."""
    from ddgs.engines import ENGINES

    if engine not in ENGINES["text"]:
        raise Outage(f"The installed ddgs has no engine called {engine}. Choose another DDGS_ENGINE.")
    searcher = ENGINES["text"][engine](proxy=os.environ.get("DDGS_PROXY"), timeout=math.ceil(seconds))
    results = searcher.search(query, timelimit=timelimit)
    return None if results is None else [vars(result) for result in results]


@dataclass
class Ddgs(Backend):
    name = "ddgs"
    hides_blocks = True
    scraper: Scraper = scrape

    def __post_init__(self) -> None:
        if self.settings.ddgs_engine not in ENGINE_HOSTS:
            raise SettingsError(f"Bad setting. DDGS_ENGINE should be one of {', '.join(ENGINE_HOSTS)}.")

    @property
    def recipient(self) -> str:
        return f"{ENGINE_HOSTS[self.settings.ddgs_engine]} (through the ddgs library)"

    async def find(self, query: str, recency: Recency | None) -> list[Hit]:
        engine, seconds = self.settings.ddgs_engine, self.settings.fetch_timeout
        host = ENGINE_HOSTS[engine]
        await self.ledger.record(host, "search", query)
        try:
            async with asyncio.timeout(seconds):
                entries = await detached(partial(self.scraper, engine, query, recency[0] if recency else None, seconds))
        except Outage:
            raise
        except TimeoutError:
            raise Outage(f"{host} took longer than {seconds:g} s. {_CURE}") from None
        except Exception as error:  # noqa: BLE001 - a scraper fails in any way once the page that it reads changes
            raise Outage(f"ddgs got no results page from {host} ({type(error).__name__}). {_CURE}") from None
        if entries is None:
            raise Outage(f"{host} turned the search away. {_CURE}")
        return hits_from(entries, url="href", snippet="body")
