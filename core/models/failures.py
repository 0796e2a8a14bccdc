"""What a model server's refusals mean, and what the owner can do about them."""

import json
import re

from core.errors import ModelError, SilentError
from core.models.endpoint import CLOUDS, PROVIDERS, Endpoint, split_provider
from core.text import shorten

_OVERFLOW = re.compile(
    r"exceed_context_size|context_length_exceeded|maximum (?:context|model) length|context (?:length|size|window)"
    r"|prompt (?:is )?too long",
    re.IGNORECASE,
)
_WINDOW = re.compile(
    r"(?:\bn_ctx\W{1,4}|(?:context (?:length|size|window)|model length) (?:is |of |\()(?:only )?|tokens > )(\d{3,8})\b"
)


class UnreachableError(ModelError):
    """Nothing listens there."""


class BrokenError(ModelError):
    """The connection ended before the reply did."""


class BusyError(ModelError):
    """Worth another try in a moment."""


class GarbledError(ModelError):
    """The server could not parse what its own model wrote."""


class WindowError(ModelError):
    def __init__(self, message: str, window: int | None) -> None:
        super().__init__(message)
        self.window = window


class RejectedError(ModelError):
    """The server may take the request without one of its parameters."""

    def __init__(self, message: str, complaint: str) -> None:
        super().__init__(message)
        self.complaint = complaint


def named(endpoint: Endpoint) -> str:
    """The server, at the start of a sentence."""
    return endpoint.server.replace("the ", "The ", 1)


def _look_at(endpoint: Endpoint) -> str:
    if endpoint.built_in:
        return "Ask again to restart it; if this goes on, free some memory or use a smaller model."
    return "Ask again later." if endpoint.kind in CLOUDS else "Look at its log, then ask again."


def unreachable(endpoint: Endpoint) -> UnreachableError:
    first = "Check the connection" if endpoint.kind in CLOUDS else "Start it"
    cure = _look_at(endpoint) if endpoint.built_in else f"{first}, or check {endpoint.set_by.url}."
    return UnreachableError(f"{named(endpoint)} cannot be reached. {cure}")


def silent(endpoint: Endpoint, seconds: float) -> ModelError:
    return SilentError(
        f"{named(endpoint)} was silent for {seconds:g} seconds. Restart it, use a smaller model, or raise LLM_TIMEOUT."
    )


def broke_off(endpoint: Endpoint) -> ModelError:
    return BrokenError(f"{named(endpoint)} broke off in the middle of its reply. {_look_at(endpoint)}")


def endless(endpoint: Endpoint) -> ModelError:
    return SilentError(f"{named(endpoint)} never finished its reply. Restart it, or use another model.")


def foreign(endpoint: Endpoint) -> ModelError:
    return ModelError(f"{named(endpoint)} does not answer like a model server. Check {endpoint.set_by.url}.")


def missing_model(endpoint: Endpoint) -> ModelError:
    cure = f"Set {endpoint.set_by.model} to one that it has."
    if endpoint.kind == "Ollama":
        cure = f"Run: ollama pull {endpoint.model}"
    if (provider := split_provider(endpoint.model)[0]) and endpoint.kind not in CLOUDS:
        cure = f"For the name to pick {PROVIDERS[provider]}, remove {endpoint.set_by.url}."
    return ModelError(f"{named(endpoint)} has no model called {endpoint.model}. {cure}")


def refusal(endpoint: Endpoint, status: int, body: object) -> ModelError:
    """`body` is the error as the server sent it, parsed if it was JSON. It may come under status 200."""
    whole = (body if isinstance(body, str) else json.dumps(body))[:10_000]
    server = named(endpoint)
    if status in (401, 403):
        return ModelError(f"{server} refused the key ({status}). Check {endpoint.set_by.key}.")
    if status == 402 or "insufficient_quota" in whole or "credit balance is too low" in whole:
        return ModelError(f"{server} says that the account has no credit left. Top it up, or use a local model.")
    if status in (429, 502, 503, 529):
        return BusyError(f"{server} is busy or still loading ({status}). Ask again in a moment.")
    if _OVERFLOW.search(whole):
        told = _WINDOW.search(whole)
        message = f"The prompt does not fit the window of {endpoint.model}. Give it a larger one on the server."
        return WindowError(message, int(told[1]) if told else None)
    if "model_not_found" in whole or (status == 404 and "model" in whole.lower()):
        return missing_model(endpoint)
    if status in (404, 405) or 300 <= status < 400:
        return foreign(endpoint)
    if "parsing tool call" in whole:
        return GarbledError(f"{endpoint.model} wrote a broken tool call. Ask again, or use another model.")
    said = _message(body).replace(endpoint.key, "[secret]") if len(endpoint.key) > 3 else _message(body)
    said = f": {shorten(' '.join(said.split()), 200).rstrip('.')}" if said else ""
    message = f"{server} failed{'' if status == 200 else f' ({status})'}{said}. {_look_at(endpoint)}"
    if status in (400, 422) or re.search("response_format|json_schema|grammar", whole):
        return RejectedError(message, whole)
    return ModelError(message)


def unquoted(error: ModelError) -> str:
    """For the log: without the server's own words, which may quote the prompt."""
    return re.sub(r"( failed(?: \(\d+\))?): .*", r"\1.", str(error), flags=re.DOTALL)


def _message(body: object) -> str:
    if isinstance(body, dict):
        return _message(body.get("error") or body.get("message") or body.get("detail"))
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""
