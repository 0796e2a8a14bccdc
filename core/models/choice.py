"""Decides which model serves: the configured one, a local server's, or the built-in one."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from core.clock import Clock
from core.errors import ModelError
from core.models import discovery, failures, hub
from core.models.endpoint import DEFAULT_WINDOW, Endpoint, api_url, host_of, is_loopback
from core.models.runtime import Runtime, check_model_file
from core.records import Ledger
from core.settings import OFF, Settings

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
    def __init__(self, settings: Settings, ledger: Ledger, clock: Clock) -> None:
        self._settings, self._ledger, self._clock = settings, ledger, clock
        self._window = settings.llm_context_tokens or DEFAULT_WINDOW
        self._lock = asyncio.Lock()
        self._chosen: Endpoint | None = None
        self._measured: datetime | None = None
        self.runtime = Runtime(self._window, settings.llm_idle_unload_seconds)

    async def status(self) -> ModelStatus:
        try:
            chosen = await self.endpoint()
        except ModelError as error:
            url = self._settings.llm_api_url
            configured = url is not None and url != OFF
            return ModelStatus(
                name=None,
                server=f"the server at {host_of(url)}" if url and configured else "no server",
                window=self._window,
                local=is_loopback(url) if url and configured else True,
                problem=self._settings.redact(str(error)),
                offer=OFFER if isinstance(error, _NothingFoundError) else None,
            )
        # llama.cpp names a model by the path of its file.
        name = Path(chosen.model).stem if chosen.model.endswith(".gguf") else chosen.model
        return ModelStatus(name, chosen.server, chosen.window, chosen.local)

    async def endpoint(self) -> Endpoint:
        async with self._lock:
            if self._chosen is None:
                self._chosen, self._measured = await self._choose(), None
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
        settings = self._settings
        if settings.llm_api_url == OFF:
            raise ModelError("The model is turned off. To use one, remove LLM_API_URL=none.")
        if settings.llm_api_url:
            return await self._configured(self._at(settings.llm_api_url))
        if settings.llm_model_path:
            return self._built_in(settings.llm_model_path)
        found = await self._discover()
        if isinstance(found, Endpoint):
            return found
        if found and settings.llm_model:
            raise found
        if downloaded := hub.cached(OFFERED_FILE):
            return self._built_in(downloaded)
        if settings.llm_model:
            raise ModelError(f"No local server has {settings.llm_model}. Start the one that does, or set LLM_API_URL.")
        raise _NothingFoundError(
            str(found or "No model was found. Start Ollama or LM Studio, or run `penny` to download the built-in one.")
        )

    def _at(self, address: str) -> Endpoint:
        key = self._settings.llm_api_key.get_secret_value()
        return Endpoint(api_url(address), key, self._settings.llm_model or "", window=self._window)

    def _built_in(self, path: Path) -> Endpoint:
        check_model_file(path)
        return self.runtime.serve(path)

    async def _configured(self, endpoint: Endpoint) -> Endpoint:
        await self._record(endpoint)
        try:
            async with asyncio.timeout(SURVEY_SECONDS):
                kind, listed = await discovery.survey(endpoint)
        except TimeoutError:
            raise failures.unreachable(endpoint) from None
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
