"""A Penny for one case: an empty memory, a fixed day, and bundled pages in place of the web."""

import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from core.clock import Clock
from core.errors import FetchError, WeatherError
from core.evidence import Hit, Page
from core.models import Model
from core.settings import OFF
from nodes.services import Services
from penny.evaluation.cases import page
from penny.wiring import open_services
from tools.reading import Reader
from tools.search import Found, Recency, Search
from tools.weather import Weather

NOW = datetime(2026, 8, 5, 10, 0, tzinfo=UTC)

_SHUT = dict.fromkeys(("LLM_API_URL", "SEARCH_BACKENDS", "WEATHER_API_URL", "EMBEDDING_ONNX_MODEL"), OFF)


class _Stopped(Clock):
    runs_by_itself = False

    def now(self) -> datetime:
        return NOW


class _Shelf(Search):
    """Finds the same pages whatever the query, so that a poor query is not marked a second time."""

    def __init__(self, services: Services, pages: Sequence[Page]) -> None:
        super().__init__(services.settings, services.web, services.memory.ledger)
        self._hits = [Hit(url=each.url, title=each.title) for each in pages]

    async def find(self, query: str, *, recency: Recency | None = None) -> Found:
        return Found(self._hits, "the bundled pages")


class _ShelfReader(Reader):
    def __init__(self, services: Services, pages: Sequence[Page]) -> None:
        super().__init__(services.web)
        self._pages = {each.url: each for each in pages}

    async def read(self, url: str) -> Page:
        if url not in self._pages:
            raise FetchError("Only the bundled pages can be read here.")
        return self._pages[url]


class _NoForecast(Weather):
    """A question is routed as if there were forecasts, and none is fetched."""

    @property
    def enabled(self) -> bool:
        return True

    async def forecast(self, place: str, first: date, last: date) -> Page:
        raise WeatherError("No forecast is fetched here.")


class Stage:
    def __init__(self, folder: Path, model: Model) -> None:
        self._blank, self._home = folder / "blank", folder / "case"
        self.model = model

    @asynccontextmanager
    async def open(self, page_names: Sequence[str] = ()) -> AsyncIterator[Services]:
        """These services have no model, until `with_model` gives them the one on trial."""
        if not self._blank.exists():  # Copying a database is much quicker than making one.
            async with self._services(self._blank):
                pass
        shutil.copytree(self._blank, self._home)
        pages = [page(name) for name in page_names]
        try:
            async with self._services(self._home) as services:
                yield replace(
                    services,
                    search=_Shelf(services, pages),
                    reader=_ShelfReader(services, pages),
                    weather=_NoForecast(services.settings, services.web),
                )
        finally:
            shutil.rmtree(self._home, ignore_errors=True)

    def with_model(self, services: Services) -> Services:
        return replace(services, model=self.model)

    @asynccontextmanager
    async def _services(self, home: Path) -> AsyncIterator[Services]:
        environment = _SHUT | {"PENNY_HOME": str(home), "TZ": "UTC"}
        async with open_services(environment, _Stopped(), is_copy=True) as services:
            yield services
