"""What the doors to the model and to the web write down. `memory` keeps it, under the current run."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal, Protocol

current_run: ContextVar[str | None] = ContextVar("current_run", default=None)

Purpose = Literal[
    "search", "page", "browser", "weather", "model", "embedding", "vision", "download", "index", "channel",
    "mail", "github", "git", "watch", "image", "mcp", "relayed",
]  # fmt: skip


class Ledger(Protocol):
    async def record(self, host: str, purpose: Purpose, sent: str = "") -> None:
        """Note what is about to be sent to `host`: a query, a page's address, a place. Prompts are in the run log."""


@dataclass(frozen=True)
class ModelCall:
    """One request to a model, whatever came of it."""

    purpose: str
    model: str
    messages: list[dict[str, str]]
    response: str
    thinking: str
    prompt_tokens: int | None
    reply_tokens: int | None
    seconds: float
    outcome: Literal["ok", "unusable", "failed", "cancelled"]
    error: str = ""
    role: str = "chat"
    provider: str = ""
    """As in `provider/name`. Empty for any other server."""
    elsewhere: str = ""
    """The server, if the prompt left this machine."""


class CallLog(Protocol):
    async def log_call(self, call: ModelCall) -> None: ...
