"""A model on a server, and what has been learnt about it."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

DEFAULT_WINDOW = 4096

Kind = Literal["Ollama", "LM Studio", "llama.cpp", "vLLM", "omlx", "the server", "the built-in runtime"]

_ALWAYS_THINKS = re.compile(r"gpt-oss|thinking|reason|\br1\b|qwq|magistral|^o\d|^gpt-[5-9](?!.*chat)", re.IGNORECASE)


@dataclass
class Endpoint:
    url: str
    """Up to and including the API's version."""
    key: str = field(repr=False)
    model: str
    kind: Kind = "the server"
    window: int = DEFAULT_WINDOW
    role: Literal["model", "vision", "embedding"] = "model"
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
        return self.built_in or (is_loopback(self.url) and not self.relayed)

    @property
    def thinks(self) -> bool:
        return self.seen_thinking or bool(_ALWAYS_THINKS.search(self.model))

    def setting(self, name: str) -> str:
        """The environment name that sets `name` for this role."""
        return f"LLM_{name}" if self.role == "model" else f"LLM_{self.role.upper()}_{name}"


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
