"""Decides which model serves: the configured one, a local server's, or the built-in one."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from core.clock import Clock
from core.errors import ModelError
from core.models import discovery, failures, hub
from core.models.endpoint import CLOUDS, DEFAULT_WINDOW, Endpoint, api_url, host_of, is_loopback
from core.models.roles import Place
from core.models.runtime import Runtime, check_model_file
from core.records import Ledger
from core.settings import OFF, Settings

log = logging.getLogger(__name__)

DISCOVERY_SECONDS = 3
SURVEY_SECONDS = 10
WINDOW_HOLDS_FOR = timedelta(minutes=1)


@dataclass(frozen=True)
class Offer:
    """The built-in model, which can be downloaded."""

    name: str
    size: int
    licence: str


OFFER = Offer("Qwen3-4B-Instruct-2507", 2_497_281_120, "Apache-2.0")
OFFERED_FILE = hub.HubFile("unsloth/Qwen3-4B-Instruct-2507-GGUF", "Qwen3-4B-Instruct-2507-Q4_K_M.gguf")


@dataclass(frozen=True)
class ModelStatus:
    name: str | None
    server: str
    window: int
    local: bool
    problem: str | None = None
    """Why there is no model, with the cure."""
    offer: Offer | None = None


class _NothingFoundError(ModelError):
    """Nothing is configured, and no model is at hand."""


class Choice:
    def __init__(self, place: Place, settings: Settings, ledger: Ledger, clock: Clock, runtime: Runtime) -> None:
        self._place, self._settings, self._ledger, self._clock, self._runtime = place, settings, ledger, clock, runtime
        self.window = place.window or (CLOUDS[place.kind].window if place.kind in CLOUDS else DEFAULT_WINDOW)
        """Where the server does not tell it."""
        self._lock = asyncio.Lock()
        self._chosen: Endpoint | None = None
        self._measured: datetime | None = None
        self._logged: str | None = None

    async def status(self) -> ModelStatus:
        try:
            chosen = await self.endpoint()
        except ModelError as error:
            url, kind = self._place.url, self._place.kind
            return ModelStatus(
                name=None,
                server=f"{kind} at {host_of(url)}" if url else "no server",
                window=self.window,
                local=is_loopback(url) and kind not in CLOUDS if url else True,
                problem=self._settings.redact(str(error)),
                offer=OFFER if isinstance(error, _NothingFoundError) else None,
            )
        # llama.cpp names a model by the path of its file.
        name = Path(chosen.model).stem if chosen.model.endswith(".gguf") else chosen.model
        return ModelStatus(name, chosen.server, chosen.window, chosen.local)

    async def endpoint(self) -> Endpoint:
        async with self._lock:
            if self._chosen is None:
                try:
                    self._chosen, self._measured, self._logged = await self._choose(), None, None
                except ModelError as error:  # An outage is one entry, however often she looks.
                    if self._settings.llm_api_url != OFF and self._logged != (problem := failures.unquoted(error)):
                        log.error("%s", problem)
                        self._logged = problem
                    raise
            return self._chosen

    async def measured(self) -> Endpoint:
        """The endpoint, with the window that it has now."""
        chosen, now = await self.endpoint(), self._clock.now()
        fresh = self._measured is not None and now - self._measured < WINDOW_HOLDS_FOR
        if chosen.kind not in ("Ollama", "LM Studio") or chosen.relayed or fresh:
            return chosen
        await self._record(chosen)
        try:
            async with asyncio.timeout(self._settings.llm_timeout):
                window = await discovery.live_window(chosen)
        except TimeoutError:
            raise failures.silent(chosen, self._settings.llm_timeout) from None
        except failures.UnreachableError:
            return chosen  # The call itself will fail, and be logged.
        if window:
            chosen.window, self._measured = window, now
        return chosen

    def forget(self) -> None:
        """Look again on the next use."""
        self._chosen = None

    async def _choose(self) -> Endpoint:
        place = self._place
        if place.problem:
            raise ModelError(place.problem)
        if place.url:
            return await self._configured(self._at(place.url))
        if place.path:
            return self._built_in(place.path)
        found = await self._discover()
        if isinstance(found, Endpoint):
            return found
        if place.unless_listed:
            raise ModelError(place.unless_listed)
        if found and place.model:
            raise found
        if place.built_in and (downloaded := hub.cached(OFFERED_FILE)):
            return self._built_in(downloaded)
        if place.model:
            raise ModelError(f"No local server has {place.model}. Start the one that does, or set {place.set_by.url}.")
        raise _NothingFoundError(
            str(found or "No model was found. Start Ollama or LM Studio, or run `penny` to download the built-in one.")
        )

    def _at(self, address: str) -> Endpoint:
        place = self._place
        return Endpoint(api_url(address), place.key, place.model or "", place.kind, self.window, set_by=place.set_by)

    def _built_in(self, path: Path) -> Endpoint:
        check_model_file(path)
        return self._runtime.serve(path)

    async def _configured(self, endpoint: Endpoint) -> Endpoint:
        await self._record(endpoint)
        try:
            async with asyncio.timeout(SURVEY_SECONDS):
                kind, listed = await discovery.survey(endpoint)
        except TimeoutError:
            raise failures.unreachable(endpoint) from None
        if self._place.unless_listed and endpoint.model not in [model.name for model in listed or []]:
            raise ModelError(self._place.unless_listed)
        return discovery.choose(endpoint, kind, listed, must_be_listed=False)

    async def _discover(self) -> Endpoint | ModelError | None:
        """The first server that has a fitting model, or else why the first model server will not do."""
        probes = [asyncio.create_task(self._probe(self._at(url))) for url in self._settings.llm_discovery_urls]
        problem = None
        try:
            for probe in probes:
                if isinstance(found := await probe, Endpoint):
                    return found
                problem = problem or found
        finally:
            for probe in probes:
                probe.cancel()
            await asyncio.gather(*probes, return_exceptions=True)
        return problem

    async def _probe(self, endpoint: Endpoint) -> Endpoint | ModelError | None:
        await self._record(endpoint)
        try:
            async with asyncio.timeout(DISCOVERY_SECONDS):
                if not await discovery.is_model_server(endpoint):
                    return None
                kind, listed = await discovery.survey(endpoint)
        except (TimeoutError, ModelError):
            return None
        try:
            return discovery.choose(endpoint, kind, listed, must_be_listed=True) if listed is not None else None
        except ModelError as error:
            return error

    async def _record(self, endpoint: Endpoint) -> None:
        if not is_loopback(endpoint.url):
            await self._ledger.record(host_of(endpoint.url), "model")
