"""The settings that give a role a model of its own, the providers' addresses and keys, and what models cost."""

import re
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, model_validator

from core.settings.base import Group
from core.settings.values import Address, Key

Window = Annotated[int, Field(ge=1024, le=10_000_000)]

_AMOUNT = r"\$?(\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})"
_PRICED = re.compile(rf"([^=\s]+)\s*=\s*{_AMOUNT}\s*/\s*{_AMOUNT}")


class Price(NamedTuple):
    """For a million tokens."""

    prompt: Decimal
    reply: Decimal


def _prices(value: object) -> object:
    if not isinstance(value, str):
        return value
    if _PRICED.sub("", value).strip(",; \t\n"):
        raise ValueError("each entry should be MODEL=IN/OUT for a million tokens, such as gpt-5-mini=0.25/2")
    return {name.lstrip(",;").lower(): amounts for name, *amounts in _PRICED.findall(value)}


def in_setting(member: str) -> str:
    """A council member's name as it stands in a setting: `devils-advocate` is `DEVILS_ADVOCATE`."""
    return re.sub(r"\W+", "_", member.replace("'", "")).upper()


class RoleSettings(Group):
    llm_history_model: str | None = None
    """Model that learns from your messages and from pages: a name, or `provider/name`. Default: the chat model."""
    llm_history_api_url: Address | None = None
    """Its endpoint. Default: its provider's, or else the chat model's."""
    llm_history_api_key: Key | None = None
    """Its key. Default: the key that is set for that endpoint."""
    llm_history_context_tokens: Window | None = None
    """Its window, where the server does not tell it."""
    llm_thinking_model: str | None = None
    """Model that thinks in the background: a name, or `provider/name`. Default: the chat model."""
    llm_thinking_api_url: Address | None = None
    """Its endpoint. Default: its provider's, or else the chat model's."""
    llm_thinking_api_key: Key | None = None
    """Its key. Default: the key that is set for that endpoint."""
    llm_thinking_context_tokens: Window | None = None
    """Its window, where the server does not tell it."""
    llm_member_api_key: dict[str, Key] = Field(default={})
    """Key for a council member's own server. Put its name in place of `MEMBER`, as in `LLM_CRITIC_API_KEY`."""
    llm_member_context_tokens: dict[str, Window] = Field(default={})
    """Window of a council member's own model, where the server does not tell it. Named in the same way."""

    ollama_api_url: Address = "http://127.0.0.1:11434"
    """Where `ollama/NAME` is served."""
    ollama_api_key: Key | None = None
    """Its key, if it needs one."""
    openai_api_url: Address = "https://api.openai.com/v1"
    """Where `openai/NAME` is served."""
    openai_api_key: Key | None = None
    """Its key. It is used only if a role names OpenAI."""
    openrouter_api_url: Address = "https://openrouter.ai/api/v1"
    """Where `openrouter/MAKER/NAME` is served."""
    openrouter_api_key: Key | None = None
    """Its key. It is used only if a role names OpenRouter."""
    anthropic_api_url: Address = "https://api.anthropic.com/v1"
    """Where `anthropic/NAME` is served."""
    anthropic_api_key: Key | None = None
    """Its key. It is used only if a role names Anthropic."""

    llm_prices: Annotated[dict[str, Price], BeforeValidator(_prices)] = Field(default={})
    """For `/usage`: comma-separated `MODEL=IN/OUT`, each the price of a million tokens, as in `gpt-5-mini=0.25/2`."""

    @model_validator(mode="before")
    @classmethod
    def _gather_members(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The owner names the members, so their settings cannot be declared one by one."""
        undeclared = {name: value for name, value in given.items() if name.lower() not in cls.model_fields}
        return given | {
            f"LLM_MEMBER_{part}": {
                found[1]: value
                for name, value in undeclared.items()
                if (found := re.fullmatch(f"LLM_(.+)_{part}", name))
            }
            for part in ("API_KEY", "CONTEXT_TOKENS")
        }
