"""Where each role's model is, and which key may go there. Decided from the settings alone."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import SecretStr

from core.models.endpoint import CLOUDS, PROVIDERS, Kind, SetBy, api_url, split_provider
from core.settings import OFF, Settings
from core.settings.roles import in_setting
from core.settings.values import NO_KEY, address

CHAT = "chat"
BACKGROUND_ROLES = ("history", "thinking")


@dataclass(frozen=True)
class Place:
    """Roles that come to the same place share all that is learnt about it."""

    model: str | None
    url: str | None
    """Unset: a local server that has the model."""
    key: str = field(repr=False)
    window: int | None
    set_by: SetBy
    kind: Kind = "the server"
    built_in: bool = False
    """The built-in runtime may serve. There is one, and it holds the chat model."""
    path: Path | None = None
    problem: str | None = None
    """Why nothing can serve."""
    unless_listed: str | None = None
    """The problem, unless the server lists a model of exactly this name."""


def chat_place(settings: Settings) -> Place:
    url, key = settings.llm_api_url, settings.llm_api_key.get_secret_value()
    place = Place(settings.llm_model, None, key, settings.llm_context_tokens, SetBy.of("LLM"))
    if url == OFF:
        return replace(place, problem="The model is turned off. To use one, remove LLM_API_URL=none.")
    if url:
        return _at(place, url)
    if settings.llm_model_path:
        return replace(place, built_in=True, path=settings.llm_model_path)
    return _by_provider(settings, place, None, place) or replace(place, built_in=True)


def role_place(settings: Settings, role: str, model: str | None, url: str | None) -> Place:
    """`model` and `url` are a council member's."""
    chat, prefix = chat_place(settings), f"LLM_{in_setting(role)}"
    if role in BACKGROUND_ROLES and not (model or url):
        parts = ("model", "api_url", "api_key", "context_tokens")
        model, url, key, window = (getattr(settings, f"llm_{role}_{part}") for part in parts)
        set_by = SetBy.of(prefix)
    else:
        key = settings.llm_member_api_key.get(in_setting(role))
        window = settings.llm_member_context_tokens.get(in_setting(role))
        set_by = SetBy(f"the model in {role}'s file", f"the address in {role}'s file", f"{prefix}_API_KEY")
    if settings.llm_api_url == OFF or not (model or url):
        return chat

    if url:
        try:
            url = api_url(address(url))
        except ValueError as error:
            return Place(model, None, NO_KEY, window, set_by, problem=f"Mend {set_by.url}: {error}.")
        if url != chat.url:
            return _at(Place(model, None, _revealed(key) or _key_for(settings, url), window, set_by), url)
    beside_chat = Place(
        model or chat.model,
        chat.url,
        chat.key,
        window or chat.window,
        chat.set_by._replace(model=set_by.model),
        chat.kind,
    )
    # Beside a chat on OpenRouter, `anthropic/…` and a second key may well be meant for OpenRouter.
    own = None if chat.kind == "OpenRouter" and split_provider(model or "")[0] != "ollama" else _revealed(key)
    if not url and (named := _by_provider(settings, Place(model, None, NO_KEY, window, set_by), own, beside_chat)):
        return named
    if key and (url or role in BACKGROUND_ROLES):
        return replace(beside_chat, key=key.get_secret_value(), set_by=beside_chat.set_by._replace(key=set_by.key))
    return beside_chat


def _by_provider(settings: Settings, place: Place, own_key: str | None, otherwise: Place) -> Place | None:
    """None if the name picks no provider.

    Hugging Face and OpenRouter have names that begin with `openai/` too. So without its key a cloud is never
    asked, and the name is looked for whole in the place `otherwise`.
    """
    provider, name = split_provider(place.model or "")
    if not provider:
        return None
    kind, prefix = PROVIDERS[provider], provider.upper()
    url, key = api_url(getattr(settings, f"{provider}_api_url")), getattr(settings, f"{provider}_api_key")
    if not name:
        return replace(place, problem=f"Name one of {kind}'s models after the slash in {place.set_by.model}.")
    if kind in CLOUDS and not (key or own_key):
        return replace(otherwise, unless_listed=f"{place.model} needs a key for {kind}. Set {prefix}_API_KEY.")
    set_by = SetBy.of(prefix)._replace(model=place.set_by.model)
    if own_key:
        return Place(name, url, own_key, place.window, set_by._replace(key=place.set_by.key), kind)
    return Place(name, url, _revealed(key) or _key_for(settings, url), place.window, set_by, kind)


def _at(place: Place, url: str) -> Place:
    host = urlsplit(url).hostname
    kind = next((kind for kind, cloud in CLOUDS.items() if cloud.host == host), place.kind)
    return replace(place, url=api_url(url), kind=kind)


def _key_for(settings: Settings, url: str) -> str:
    """The key that the owner set for this very address."""
    for prefix in ("llm", *PROVIDERS):
        known, key = getattr(settings, f"{prefix}_api_url"), _revealed(getattr(settings, f"{prefix}_api_key"))
        if known and key and key != NO_KEY and api_url(known) == url:
            return key
    return NO_KEY


def _revealed(key: SecretStr | None) -> str | None:
    return key.get_secret_value() if key else None
