"""One request to a chat model: the parameters that each server wants, and what came back."""

from dataclasses import dataclass
from typing import Any

from core.models.endpoint import CLOUDS, Endpoint

_OPTIONAL = ("response_format", "reasoning_effort", "chat_template_kwargs", "stream_options", "temperature")


@dataclass
class Reply:
    """Filled as it arrives, so that a failed or cancelled call can be logged with what it had."""

    content: str = ""
    reasoning: str = ""
    tool_arguments: str = ""
    finish_reason: str | None = None
    prompt_tokens: int | None = None
    reply_tokens: int | None = None

    @property
    def length(self) -> int:
        return len(self.content) + len(self.reasoning) + len(self.tool_arguments)

    @property
    def cut_off(self) -> bool:
        return self.finish_reason == "length"


def parameters(
    endpoint: Endpoint, max_tokens: int, temperature: float, response_format: dict[str, Any] | None
) -> dict[str, Any]:
    # OpenAI refuses the older name, and Ollama ignores the newer one.
    newer = endpoint.kind == "OpenAI" or "max_tokens" in endpoint.refused
    wanted = {
        "max_completion_tokens" if newer else "max_tokens": max_tokens,
        "temperature": None if endpoint.kind == "OpenAI" and endpoint.thinks else temperature,
        "stream_options": {"include_usage": True},
        "response_format": response_format,
        **_little_thinking(endpoint),
    }
    return {name: value for name, value in wanted.items() if value is not None and name not in endpoint.refused}


def _little_thinking(endpoint: Endpoint) -> dict[str, Any]:
    if endpoint.kind in ("Ollama", "LM Studio"):
        return {"reasoning_effort": "low" if "gpt-oss" in endpoint.model else "none"}  # gpt-oss cannot stop.
    effort = {"reasoning_effort": "low"} if endpoint.thinks else {}
    if endpoint.kind in CLOUDS or (endpoint.kind == "the server" and not endpoint.seen_thinking):
        return effort
    return effort | {"chat_template_kwargs": {"enable_thinking": False, "reasoning_effort": "low"}}


def to_drop(sent: dict[str, Any], complaint: str) -> set[str]:
    """The parameters to leave out after a refusal: those that it names, or else all that can be spared."""
    if "max_tokens" in sent and "max_completion_tokens" in complaint:
        return {"max_tokens"}
    spare = sent.keys() & _OPTIONAL
    return {name for name in spare if name in complaint} or spare
