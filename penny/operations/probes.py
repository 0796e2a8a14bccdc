"""Tries what the settings point at: models, search and chat services. It needs no lock, and stores nothing."""

import asyncio
from collections.abc import Awaitable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from channels import open_channel
from core.clock import Clock
from core.errors import ModelError, PennyError
from core.models import Model
from core.models.endpoint import DEFAULT_WINDOW, Endpoint
from core.models.prompt import Prompt
from core.records import ModelCall, Purpose
from core.settings import OFF, Settings
from tools.search.backend import Backend, Outage
from tools.search.browser import InBrowser
from tools.search.chain import backends_for
from tools.web import Web

Status = Literal["ok", "warn", "fail"]

QUERY = "weather"
"""All that a search backend is sent."""
CHANNEL_SECONDS = 20

_QUESTION = Prompt("", (), "What colour is grass? Give it as `colour`.")
_WIDER = {
    "Ollama": "Start Ollama with OLLAMA_CONTEXT_LENGTH=16384, or raise Context length in its settings.",
    "LM Studio": "Load the model again with a Context Length of 16384.",
    "llama.cpp": "Start llama-server with --ctx-size 16384.",
    "vLLM": "Start vLLM with --max-model-len 16384.",
}


@dataclass(frozen=True)
class Finding:
    name: str
    status: Status
    detail: str
    cure: str = ""

    @classmethod
    def of(cls, name: str, status: Status, problem: object, cure: str = "") -> "Finding":
        """From one of her errors, whose first sentence is the cause and the rest the cure."""
        cause, stop, rest = str(problem).partition(". ")
        return cls(name, status, cause + stop.strip(), rest or cure)


@dataclass
class Outings:
    """What the probes sent, since the real ledger is the holder's to write."""

    entries: list[tuple[str, Purpose, str]] = field(default_factory=list)

    async def record(self, host: str, purpose: Purpose, sent: str = "") -> None:
        self.entries.append((host, purpose, sent))

    async def log_call(self, call: ModelCall) -> None:
        """A probe's question is no run of hers."""


class _Answer(BaseModel):
    colour: Literal["green", "purple"]


async def bounded(name: str, check: Awaitable[list[Finding]], seconds: float, settings: Settings) -> list[Finding]:
    """Whatever happens to a check, it ends in time, as findings that hold no secret."""
    try:
        async with asyncio.timeout(seconds):
            findings = await check
    except TimeoutError:
        findings = [Finding(name, "fail", f"No answer within {seconds:g} s.", "See whether it hangs, and try again.")]
    except PennyError as error:
        findings = [Finding.of(name, "fail", error, "Mend that, and try again.")]
    except OSError as error:
        detail = f"Cannot use {error.filename or 'it'}: {error.strerror}."
        findings = [Finding(name, "fail", detail, "Check its owner and permissions.")]
    except Exception as error:  # noqa: BLE001 - The other checks go on. Its text may quote anything.
        findings = [Finding(name, "fail", f"The check broke ({type(error).__name__}).", "Please report that as a bug.")]
    return [Finding(f.name, f.status, settings.redact(f.detail), settings.redact(f.cure)) for f in findings]


async def try_model(settings: Settings, outings: Outings | None = None) -> list[Finding]:
    """The chat model."""
    async with aclosing(open_model(settings, outings or Outings())) as model:
        return await try_role("model", model, settings)


def open_model(settings: Settings, outings: Outings) -> Model:
    return Model(settings, outings, outings, Clock())


async def try_role(name: str, model: Model, settings: Settings) -> list[Finding]:
    """Whether it is there, its real window, and its typed output. Loading it and asking it get a time limit each."""
    if settings.llm_api_url == OFF:
        return [Finding(name, "warn", "It is turned off, so she can only quote.", "Remove LLM_API_URL=none.")]

    async def run() -> list[Finding]:
        endpoint = await model.measured()
        where = "on this machine" if endpoint.local else "not on this machine"
        found = Finding(name, "ok", f"{(await model.status()).name}, from {endpoint.server}, {where}.")
        try:
            await model.decide(_QUESTION, _Answer, purpose="doctor", reply_tokens=50)
        except ModelError as error:
            # A server that lists no models shows only now whether it has this one.
            return [Finding.of(name, "fail", error, f"Check {endpoint.set_by.model}.")]
        return [found, _window(f"{name} window", endpoint), _typed(f"{name} output", endpoint)]

    return await bounded(name, run(), 2 * settings.llm_timeout + 10, settings)


def _window(name: str, endpoint: Endpoint) -> Finding:
    size = f"{endpoint.window:,} tokens"
    if endpoint.window > DEFAULT_WINDOW or (endpoint.built_in and endpoint.window == DEFAULT_WINDOW):
        return Finding(name, "ok", f"{size}.")
    setting = endpoint.set_by.model.replace("_MODEL", "_CONTEXT_TOKENS")
    setting = setting if setting.startswith("LLM_") else "LLM_CONTEXT_TOKENS"
    cure = _WIDER.get(endpoint.kind, f"If the model takes more, set {setting} to that.")
    return Finding(name, "warn", f"{size}. She keeps within that, so she reads and recalls less for an answer.", cure)


def _typed(name: str, endpoint: Endpoint) -> Finding:
    if "response_format" in endpoint.refused and endpoint.local:
        detail = "Typed output works, but the server does not enforce it, so a small model will sometimes miss."
        return Finding(name, "warn", detail, "Update the server, or use one that takes a JSON schema.")
    return Finding(name, "ok", "Typed output works.")


async def try_search(settings: Settings, outings: Outings | None = None) -> list[Finding]:
    """Each backend by itself, since one that works would hide the others."""
    outings = outings or Outings()
    async with aclosing(Web(settings, outings)) as web:
        tries = [
            bounded(f"search {backend.name}", _try_backend(backend), settings.fetch_timeout + 10, settings)
            for backend in backends_for(settings, web, outings)
        ]
        findings = [finding for found in await asyncio.gather(*tries) for finding in found]
    return findings or [Finding("search", "warn", "It is turned off.", "Remove SEARCH_BACKENDS=none.")]


async def _try_backend(backend: Backend) -> list[Finding]:
    name = f"search {backend.name}"
    if isinstance(backend, InBrowser):
        return [Finding(name, "warn", "Not tried: only she can reach the add-on.", "Ask her something to try it.")]
    try:
        hits = await backend.find(QUERY, None)
    except Outage as outage:
        return [Finding.of(name, "fail", outage, "Try again later, or add another to SEARCH_BACKENDS.")]
    if not hits:
        cure = "It may be blocked. Try again later, or add another to SEARCH_BACKENDS."
        return [Finding(name, "warn", f"It answers, but found nothing for “{QUERY}”.", cure)]
    return [Finding(name, "ok", f"It finds results for “{QUERY}”.")]


async def try_channel(name: str, settings: Settings, outings: Outings | None = None) -> list[Finding]:
    """Tries the credentials. Nothing is sent to a chat, and nothing that waits there is taken."""

    async def run() -> list[Finding]:
        async with aclosing(await asyncio.to_thread(open_channel, name, settings)) as channel:
            await (outings or Outings()).record(channel.host, "channel")
            shortfall = await channel.check()
        if not channel.owners:
            cure = f"Set {channel.owners_setting}. Write to her, and `penny errors` names your id."
            return [Finding(name, "warn", "The credentials work, but she answers nobody.", cure)]
        if shortfall:
            return [Finding.of(name, "warn", shortfall)]
        return [Finding(name, "ok", f"{channel.host} accepts her account.")]

    return await bounded(name, run(), CHANNEL_SECONDS, settings)
