"""Reads the best results and the owner's links, all at once."""

import asyncio
from datetime import date
from urllib.parse import urlsplit

from core.errors import FetchError, ModelError
from core.evidence import Hit, Page
from nodes.progress import announce
from nodes.selection.freshness import is_outdated
from nodes.services import Services
from nodes.state import Lookup, ResearchState
from tools.web import normalise

_TOO_SLOW = "It took too long."
_EXTRACTION_SECONDS = 5

Reading = asyncio.Task[Page | str]
"""Gives the page, or what went wrong."""


async def read(services: Services, state: ResearchState) -> ResearchState:
    round_ = _Round(services, state["today"])
    try:
        return {"lookups": await asyncio.gather(*map(round_.serve, state["lookups"]))}
    finally:
        await round_.abandon()


class _Round:
    """A page that two parts of a question need is read and stored once."""

    def __init__(self, services: Services, today: date) -> None:
        self._services = services
        self._today = today
        self._readings: dict[str, Reading] = {}
        self._stored: dict[Page, int] = {}
        self._storing = asyncio.Lock()

    async def serve(self, lookup: Lookup) -> Lookup:
        if lookup.settled:
            return lookup
        return await (self._link(lookup) if lookup.kind == "link" else self._results(lookup))

    async def abandon(self) -> None:
        for reading in self._readings.values():
            reading.cancel()
        await asyncio.gather(*self._readings.values(), return_exceptions=True)

    async def _link(self, lookup: Lookup) -> Lookup:
        reading = self._start(lookup.query)
        await asyncio.wait([reading], timeout=self._services.settings.tool_timeout)
        page = reading.result() if reading.done() else _TOO_SLOW
        if isinstance(page, str):
            return lookup.but(visits={lookup.query: page}, problem=f"I couldn't read your link. {page}", settled=True)
        return lookup.but(visits={lookup.query: ""}, page_ids=await self._store([page]), settled=True)

    async def _results(self, lookup: Lookup) -> Lookup:
        new = [hit for hit in lookup.hits if hit.url not in lookup.visits]
        hits = [hit for hit in new if not is_outdated(hit.title, hit.published, lookup, self._today)]
        outcomes = await self._race(hits)
        pages = [
            page.model_copy(update={"published": page.published or hit.published})
            for hit, page in outcomes.items()
            if isinstance(page, Page)
        ]
        if not pages and (not lookup.page_ids or len(lookup.sent) == 1):
            pages = [_snippet(hit) for hit in hits if hit.snippet][: 2 * self._services.parameters.pages_per_query]
        visits = {hit.url: "It is out of date." for hit in new if hit not in hits}
        visits |= {hit.url: page if isinstance(page, str) else "" for hit, page in outcomes.items()}
        return lookup.but(
            hits=[hit for hit in new if hit.url not in visits],
            visits=lookup.visits | visits,
            page_ids=lookup.page_ids + await self._store(pages),
            outdated=lookup.outdated + len(new) - len(hits),
        )

    async def _race(self, hits: list[Hit]) -> dict[Hit, Page | str]:
        """A dead page gives its place to the next result. Once one page is in, the others have only a moment more."""
        settings, parameters = self._services.settings, self._services.parameters
        now = asyncio.get_running_loop().time
        deadline = now() + min(settings.tool_timeout, settings.fetch_timeout + _EXTRACTION_SECONDS)
        wanted = parameters.pages_per_query
        reserves = hits[wanted : 2 * wanted]
        readings = {hit: self._start(hit.url) for hit in hits[:wanted]}
        pending = set(readings.values())
        while pending and now() < deadline:
            done, pending = await asyncio.wait(pending, timeout=deadline - now(), return_when=asyncio.FIRST_COMPLETED)
            for reading in done:
                if isinstance(reading.result(), Page):
                    deadline = min(deadline, now() + parameters.slow_page_seconds)
                elif reserves:
                    hit = reserves.pop(0)
                    readings[hit] = self._start(hit.url)
                    pending.add(readings[hit])
        return {hit: reading.result() if reading.done() else _TOO_SLOW for hit, reading in readings.items()}

    def _start(self, url: str) -> Reading:
        key = normalise(url)
        if key not in self._readings:
            announce(f"Reading {urlsplit(url).hostname}…", "reading")
            self._readings[key] = asyncio.create_task(self._read(url))
        return self._readings[key]

    async def _read(self, url: str) -> Page | str:
        try:
            return await self._services.reader.read(url)
        except (FetchError, ModelError) as error:
            return str(error)

    async def _store(self, pages: list[Page]) -> list[int]:
        async with self._storing:
            new = [page for page in dict.fromkeys(pages) if page not in self._stored]
            self._stored |= zip(new, await self._services.memory.pages.add(new), strict=True)
        return list(dict.fromkeys(self._stored[page] for page in pages))


def _snippet(hit: Hit) -> Page:
    return Page(url=hit.url, title=hit.title, text=hit.snippet, published=hit.published, kind="snippet")
