"""Finds out what a server is, which of its models to use, and how large the window really is."""

import asyncio
import json
import math
import re
from dataclasses import dataclass, replace
from typing import Any

import httpx

from core.errors import ModelError
from core.models import failures
from core.models.connection import open_client
from core.models.endpoint import CLOUDS, Endpoint, Kind, is_relayed, split_provider

MAX_LISTING_BYTES = 8_000_000
UNNAMED = "default"
ANTHROPIC_VERSION = "2023-06-01"

_NOT_FOR_CHAT = re.compile(
    r"embed|bert|minilm|\b(?:bge|e5|gte)\b|rerank|whisper|\btts\b|transcribe|audio|realtime|dall-e|image|flux"
    r"|moderation|guard|davinci|babbage|sora",
    re.IGNORECASE,
)
_SPECIALIST = re.compile(r"code|math|\bbase\b|llava|\bocr\b", re.IGNORECASE)
_SIZE = re.compile(r"(?<![\d.])(\d{1,4}(?:\.\d{1,2})?)([bm])\b", re.IGNORECASE)
_OWNERS: dict[str, Kind] = {"llamacpp": "llama.cpp", "vllm": "vLLM", "omlx": "omlx"}


@dataclass(frozen=True)
class Listed:
    name: str
    chats: bool = True
    loaded: bool = False
    relayed: bool = False
    parameters: str = ""
    window: int | None = None
    follows_schema: bool = True

    def merit(self) -> tuple[bool, bool, bool, float]:
        """Tiny models answer poorly and huge ones slowly. One that is loaded needs no more memory."""
        size = _SIZE.search(self.parameters) or _SIZE.search(self.name)
        billions = max(float(size[1]) / (1000 if size[2] in "mM" else 1), 0.01) if size else 4
        return billions >= 2.5, self.loaded, not _SPECIALIST.search(self.name), -abs(math.log(billions / 12))


async def is_model_server(endpoint: Endpoint) -> bool:
    """Asked without the key, which whatever else listens on that port has no need to see."""
    status, body = await _ask(replace(endpoint, key=""), f"{endpoint.url}/models")
    return status == 401 or (isinstance(body, dict) and (body.get("object") == "list" or bool(_entries(body, "data"))))


async def survey(endpoint: Endpoint) -> tuple[Kind, list[Listed] | None]:
    """The kind of server, and its models if it lists them."""
    cloud = endpoint.kind in CLOUDS
    whole = "?limit=1000" if endpoint.kind == "Anthropic" else ""  # It lists 20 at a time.
    status, body = await _ask(endpoint, f"{endpoint.url}/models{whole}")
    if status == 401:
        raise failures.refusal(endpoint, status, body)
    if status != 200 or not isinstance(body, dict) or "data" not in body:
        return endpoint.kind if cloud else "the server", None
    entries = _entries(body, "data")
    if cloud:
        return endpoint.kind, [_from_cloud(entry) for entry in entries]
    kind = _OWNERS.get(str(entries[0].get("owned_by")), "the server") if entries else "the server"
    if kind == "the server":
        (_, tags), (_, studio) = await asyncio.gather(
            _ask(endpoint, f"{endpoint.root}/api/tags"), _ask(endpoint, f"{endpoint.root}/api/v0/models")
        )
        if isinstance(tags, dict) and "models" in tags:
            running = await _running(endpoint)
            return "Ollama", [_from_ollama(entry, running) for entry in _entries(tags, "models", "name")]
        if any("state" in entry for entry in _entries(studio, "data")):
            return "LM Studio", [_from_studio(entry) for entry in _entries(studio, "data")]
    window = None
    if kind in ("llama.cpp", "the server"):
        _, props = await _ask(endpoint, f"{endpoint.root}/props")
        window = _window(props.get("default_generation_settings"), "n_ctx") if isinstance(props, dict) else None
    return kind, [
        Listed(
            entry["id"],
            chats=not _NOT_FOR_CHAT.search(entry["id"].rpartition("/")[2]),
            window=window or _window(entry, "max_model_len", "context_length", "context_window"),
        )
        for entry in entries
    ]


def choose(endpoint: Endpoint, kind: Kind, listed: list[Listed] | None, *, must_be_listed: bool) -> Endpoint:
    """`endpoint` with its model, or the best one if it names none, and with the window that the server tells."""
    # Anthropic takes `response_format` and ignores it, so the format has to be put in words.
    endpoint = replace(endpoint, kind=kind, refused={"response_format"} if kind == "Anthropic" else set())
    provider, bare = split_provider(endpoint.model)
    if provider and provider == endpoint.provider and kind != "OpenRouter" and not _named(endpoint.model, listed or []):
        endpoint.model = bare  # The name and the address say the same.
    if listed is None and not must_be_listed:
        return replace(endpoint, model=endpoint.model or UNNAMED)
    if endpoint.model:
        model = _named(endpoint.model, listed or [])
        if model is None and (must_be_listed or kind == "Ollama"):
            raise failures.missing_model(endpoint)
        # Servers take aliases that they do not list, and llama.cpp takes any name.
        model = model or Listed(endpoint.model, window=listed[0].window if listed and len(listed) == 1 else None)
    else:
        model = max((one for one in listed or [] if one.chats and not one.relayed), key=Listed.merit, default=None)
        if model is None:
            cure = "Run: ollama pull qwen3:4b-instruct" if kind == "Ollama" else "Load one there."
            raise ModelError(f"{failures.named(endpoint)} has no chat model. {cure}")
    if not model.follows_schema:
        endpoint.refused.add("response_format")
    name = endpoint.model if endpoint.model and kind == "Ollama" else model.name
    return replace(endpoint, model=name, window=model.window or endpoint.window, relayed=model.relayed)


async def live_window(endpoint: Endpoint) -> int | None:
    """Ollama and LM Studio settle the window as they load a model, and Ollama cuts a longer prompt without a word."""
    if endpoint.kind == "LM Studio":
        _, body = await _ask(endpoint, f"{endpoint.root}/api/v0/models")
        model = _named(endpoint.model, [_from_studio(entry) for entry in _entries(body, "data")])
    elif not (model := _named(endpoint.model, await _running(endpoint))):
        await _ask(endpoint, f"{endpoint.root}/api/generate", {"model": endpoint.model})  # With no prompt, it loads.
        model = _named(endpoint.model, await _running(endpoint))
    return model.window if model else None


def _named(name: str, listed: list[Listed]) -> Listed | None:
    return next((model for model in listed if model.name.lower() in (name.lower(), f"{name.lower()}:latest")), None)


async def _running(endpoint: Endpoint) -> list[Listed]:
    _, body = await _ask(endpoint, f"{endpoint.root}/api/ps")
    return [Listed(one["name"], window=_window(one, "context_length")) for one in _entries(body, "models", "name")]


def _from_ollama(entry: dict[str, Any], running: list[Listed]) -> Listed:
    name, details, abilities = entry["name"], entry.get("details") or {}, entry.get("capabilities")
    loaded = _named(name, running)
    return Listed(
        name,
        chats="completion" in abilities if abilities else not _NOT_FOR_CHAT.search(f"{name} {details.get('family')}"),
        loaded=loaded is not None,
        relayed=bool(entry.get("remote_host")) or is_relayed(name),
        parameters=str(details.get("parameter_size", "")),
        window=loaded.window if loaded else None,
    )


def _from_cloud(entry: dict[str, Any]) -> Listed:
    """OpenRouter drops a parameter that a model does not take without a word, and lists those that it does."""
    taken = entry.get("supported_parameters")
    return Listed(
        entry["id"],
        chats=not _NOT_FOR_CHAT.search(entry["id"]),
        window=_window(entry, "context_length", "max_input_tokens"),
        follows_schema=not isinstance(taken, list) or "structured_outputs" in taken,
    )


def _from_studio(entry: dict[str, Any]) -> Listed:
    return Listed(
        entry["id"],
        chats=entry.get("type") != "embeddings",
        loaded=entry.get("state") == "loaded",
        window=_window(entry, "loaded_context_length"),
    )


def _entries(body: object, field: str, name: str = "id") -> list[dict[str, Any]]:
    entries = body.get(field) if isinstance(body, dict) else None
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict) and isinstance(entry.get(name), str)]


def _window(entry: object, *names: str) -> int | None:
    values = [entry.get(name) for name in names] if isinstance(entry, dict) else []
    return next((value for value in values if isinstance(value, int) and value > 0), None)


async def _ask(endpoint: Endpoint, url: str, post: dict[str, str] | None = None) -> tuple[int, object]:
    """The status, and the body if it is JSON. The caller sets the time limit."""
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    if endpoint.kind == "Anthropic":  # Its list of models is no part of what it has in common with OpenAI.
        headers = {"x-api-key": endpoint.key, "anthropic-version": ANTHROPIC_VERSION}
    content = bytearray()
    try:
        async with (
            # The first client imports its transport and reads the certificates.
            await asyncio.to_thread(open_client, httpx.AsyncClient, url, timeout=None) as client,
            client.stream("POST" if post else "GET", url, json=post, headers=headers) as response,
        ):
            async for piece in response.aiter_bytes():
                content += piece
                if len(content) > MAX_LISTING_BYTES:
                    break
    except (httpx.ConnectError, httpx.ProxyError, httpx.InvalidURL, UnicodeError) as error:
        raise failures.unreachable(endpoint) from error
    except httpx.HTTPError:
        return 0, None
    try:
        return response.status_code, json.loads(content)
    except (ValueError, RecursionError):
        return response.status_code, None
