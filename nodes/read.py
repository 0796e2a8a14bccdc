"""Reads the best results and the owner's links, all at once. The browser serves where a site turns her away."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import date
from urllib.parse import urlsplit

from core.errors import FetchError, ModelError
from core.evidence import Hit, Page
from nodes.progress import announce
from nodes.selection.freshness import is_outdated
from nodes.services import Services
from nodes.state import Lookup, ResearchState, is_attended, is_chat
from tools.browsing import is_browsed, owner_waits
from tools.web import TurnedAwayError, normalise

_TOO_SLOW = "It took too long."
_EXTRACTION_SECONDS = 5

Reading = asyncio.Task[Page | str]
"""Gives the page, or what went wrong."""


async def read(services: Services, state: ResearchState) -> ResearchState:
    owner_waits.set(is_attended(state))
    # A thought leads to further queries, so it must not rest on what only the owner may see.
    round_ = _Round(services, state["today"], may_browse=is_chat(state))
    try:
        return {"lookups": await asyncio.gather(*map(round_.serve, state["lookups"]))}
    finally:
        await round_.abandon()


class _Round:
    """A page that two parts of a question need is read and stored once."""

    def __init__(self, services: Services, today: date, *, may_browse: bool) -> None:
        self._services = services
        self._today = today
        self._may_browse = may_browse
        self._may_ask = owner_waits.get()
        """About a search result. Once in a round is enough."""
        self._readings: dict[str, Reading] = {}
        self._visits: dict[str, Reading] = {}
        self._turned_away: set[str] = set()
        self._stored: dict[Page, int] = {}
        self._storing = asyncio.Lock()

    async def serve(self, lookup: Lookup) -> Lookup:
        if lookup.settled:
            return lookup
        return await (self._link(lookup) if lookup.kind in ("link", "browser") else self._results(lookup))

    async def abandon(self) -> None:
        readings = [*self._readings.values(), *self._visits.values()]
        for reading in readings:
            reading.cancel()
        await asyncio.gather(*readings, return_exceptions=True)

    async def _link(self, lookup: Lookup) -> Lookup:
        if lookup.kind == "link":
            reading = self._start(lookup.query)
            await asyncio.wait([reading], timeout=self._services.settings.tool_timeout)
            page = reading.result() if reading.done() else _TOO_SLOW
        if lookup.kind == "browser" or self._browser_may_cure(lookup.query):
            page = await self._visit(lookup.query)
        if isinstance(page, str):
            return lookup.but(visits={lookup.query: page}, problem=f"I couldn't read your link. {page}", settled=True)
        kind = "browser" if is_browsed(page) else "link"
        return lookup.but(kind=kind, visits={lookup.query: ""}, page_ids=await self._store([page]), settled=True)

    async def _results(self, lookup: Lookup) -> Lookup:
        new = [hit for hit in lookup.hits if hit.url not in lookup.visits]
        hits = [hit for hit in new if not is_outdated(hit.title, hit.published, lookup, self._today)]
        outcomes = await self._race(hits)
        if all(isinstance(outcome, str) for outcome in outcomes.values()):
            outcomes |= await self._last_resort(list(outcomes), is_first_search=len(lookup.sent) == 1)
        pages = [
            page.model_copy(update={"published": page.published or hit.published})
            for hit, page in outcomes.items()
            if isinstance(page, Page)
        ]
        if not pages and (not lookup.page_ids or len(lookup.sent) == 1):
            pages = [_snippet(hit) for hit in hits if hit.snippet][: 2 * self._services.parameters.pages_per_query]
        visits = {hit.url: "It is out of date." for hit in new if hit not in hits}
        visits |= {hit.url: page if isinstance(page, str) else "" for hit, page in outcomes.items()}
        if any(map(is_browsed, pages)):
            lookup = lookup.but(kind="browser", settled=True)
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

    async def _last_resort(self, hits: list[Hit], *, is_first_search: bool) -> dict[Hit, Page | str]:
        """No result could be fetched. Those on allowed sites go to the browser, or else she asks about one."""
        browsing = self._services.browsing
        allowed = {hit: await browsing.is_allowed(hit.url) for hit in hits if self._browser_may_cure(hit.url)}
        chosen = [hit for hit in allowed if allowed[hit]][: self._services.parameters.pages_per_query]
        if not chosen and self._may_ask and is_first_search:
            chosen = [hit for hit in allowed if allowed[hit] is None][:1]
            self._may_ask = not chosen
        return dict(zip(chosen, await asyncio.gather(*(self._visit(hit.url) for hit in chosen)), strict=True))

    def _browser_may_cure(self, url: str) -> bool:
        return self._may_browse and normalise(url) in self._turned_away and self._services.browsing.available

    def _visit(self, url: str) -> Reading:
        """It has time limits of its own, which stand still while the owner is asked."""
        if url not in self._visits:
            announce(f"Reading {urlsplit(url).hostname} in your browser…", "reading")
            self._visits[url] = asyncio.create_task(self._read(url, self._services.browsing.read))
        return self._visits[url]

    def _start(self, url: str) -> Reading:
        key = normalise(url)
        if key not in self._readings:
            announce(f"Reading {urlsplit(url).hostname}…", "reading")
            self._readings[key] = asyncio.create_task(self._read(url, self._services.reader.read))
        return self._readings[key]

    async def _read(self, url: str, reader: Callable[[str], Awaitable[Page]]) -> Page | str:
        try:
            return await reader(url)
        except (FetchError, ModelError) as error:
            if isinstance(error, TurnedAwayError):
                self._turned_away.add(normalise(url))
            return str(error)

    async def _store(self, pages: list[Page]) -> list[int]:
        async with self._storing:
            new = [page for page in dict.fromkeys(pages) if page not in self._stored]
            self._stored |= zip(new, await self._services.memory.pages.add(new), strict=True)
        return list(dict.fromkeys(self._stored[page] for page in pages))


def _snippet(hit: Hit) -> Page:
    return Page(url=hit.url, title=hit.title, text=hit.snippet, published=hit.published, kind="snippet")
