"""A model on a server, and what has been learnt about it."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal, NamedTuple, Self
from urllib.parse import urlsplit

DEFAULT_WINDOW = 4096

Kind = Literal[
    "Ollama", "LM Studio", "llama.cpp", "vLLM", "omlx", "the server", "the built-in runtime",
    "OpenAI", "OpenRouter", "Anthropic",
]  # fmt: skip


class Cloud(NamedTuple):
    host: str
    window: int
    """For a model whose window it does not list."""


PROVIDERS: dict[str, Kind] = {
    "ollama": "Ollama",
    "openai": "OpenAI",
    "openrouter": "OpenRouter",
    "anthropic": "Anthropic",
}
CLOUDS: dict[Kind, Cloud] = {
    "OpenAI": Cloud("api.openai.com", 128_000),
    "OpenRouter": Cloud("openrouter.ai", 32_768),
    "Anthropic": Cloud("api.anthropic.com", 200_000),
}

_ALWAYS_THINKS = re.compile(r"gpt-oss|thinking|reason|\br1\b|qwq|magistral|^o\d|^gpt-[5-9](?!.*chat)", re.IGNORECASE)


class SetBy(NamedTuple):
    """Where the owner changes each part of an endpoint, for an error to name."""

    model: str
    url: str
    key: str

    @classmethod
    def of(cls, prefix: str) -> Self:
        return cls(f"{prefix}_MODEL", f"{prefix}_API_URL", f"{prefix}_API_KEY")


@dataclass
class Endpoint:
    url: str
    """Up to and including the API's version."""
    key: str = field(repr=False)
    model: str
    kind: Kind = "the server"
    window: int = DEFAULT_WINDOW
    role: Literal["model", "vision", "embedding"] = "model"
    set_by: SetBy = field(default_factory=lambda: SetBy.of("LLM"))
    relayed: bool = False
    """The server passes prompts on to a cloud."""
    refused: set[str] = field(default_factory=set)
    """Parameters that the server does not take."""
    seen_thinking: bool = False
    unmarked_thinking: bool = False
    """Its template opens the `<think>` block, so a reply begins with thinking that looks like an answer."""

    @property
    def root(self) -> str:
        return self.url.removesuffix("/v1")

    @property
    def built_in(self) -> bool:
        return self.kind == "the built-in runtime"

    @property
    def server(self) -> str:
        return self.kind if self.built_in else f"{self.kind} at {host_of(self.url)}"

    @property
    def local(self) -> bool:
        return self.built_in or (is_loopback(self.url) and not self.relayed and self.kind not in CLOUDS)

    @property
    def thinks(self) -> bool:
        return self.seen_thinking or bool(_ALWAYS_THINKS.search(self.model.removeprefix("openai/")))

    @property
    def provider(self) -> str:
        return self.kind.lower() if self.kind in PROVIDERS.values() else ""


def split_provider(model: str) -> tuple[str | None, str]:
    """OpenAI does not serve its open models, so `openai/gpt-oss-20b` is the name that another server knows."""
    provider, slash, name = model.partition("/")
    if slash and provider.lower() in PROVIDERS and not model.lower().startswith("openai/gpt-oss"):
        return provider.lower(), name
    return None, model


def is_relayed(model: str) -> bool:
    """Ollama passes requests for a model of such a name on to its cloud."""
    return model.lower().endswith((":cloud", "-cloud"))


def api_url(address: str) -> str:
    """The base of the API, from an address that may lack `/v1` or go on past it."""
    address = address.removesuffix("/chat/completions").removesuffix("/embeddings")
    return address if re.search(r"/v\d", urlsplit(address).path) else f"{address}/v1"


def host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def is_loopback(url: str) -> bool:
    name = urlsplit(url).hostname or ""
    try:
        return ip_address(name).is_loopback or ip_address(name).is_unspecified
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
