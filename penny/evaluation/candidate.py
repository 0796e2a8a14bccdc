"""The model that is being tried, behind the real door, with a note of all that it gives and how long it takes."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import BaseModel

from core.clock import Clock
from core.errors import InputError, ModelError
from core.models import Model, Prompt, Written
from core.models.endpoint import PROVIDERS
from core.models.roles import BACKGROUND_ROLES, chat_place, role_place
from core.models.typed import T
from core.records import ModelCall, Purpose
from core.settings import OFF, Settings
from core.settings.values import address

_MODELS = ("LLM_", *(f"{provider.upper()}_API_" for provider in PROVIDERS))
_OTHER_MODELS = tuple(f"LLM_{role.upper()}_" for role in (*BACKGROUND_ROLES, "vision", "embedding"))


def model_settings(environment: Mapping[str, str], model: str | None, url: str | None) -> dict[str, str]:
    """Only what says where the model is. It plays every role, and the owner's key goes to its own server alone."""
    kept = {
        name: value
        for name, value in environment.items()
        if name.startswith(_MODELS) and not name.startswith(_OTHER_MODELS)
    }
    if not (model or url):
        return kept
    kept = {name: value for name, value in kept.items() if (name, value.lower()) != ("LLM_API_URL", OFF)}
    settings = Settings.load(kept | {"PENNY_HOME": environment["PENNY_HOME"]})
    kept = _without(kept, "LLM_MODEL", "LLM_MODEL_PATH") | ({"LLM_MODEL": model} if model else {})
    if url:
        try:
            address(url)
        except ValueError as error:
            raise InputError(f"Mend --url: {error}.") from None
        return kept | {"LLM_API_URL": url, "LLM_API_KEY": role_place(settings, "eval", model, url).key}
    if model and model.lower().endswith(".gguf"):
        if not (path := Path(model).expanduser().absolute()).is_file():
            raise InputError(f"There is no file {path}. Give --model a GGUF file, or the name of a server's model.")
        return _without(kept, "LLM_API_URL", "LLM_MODEL") | {"LLM_MODEL_PATH": str(path)}
    is_a_providers = role_place(settings, "eval", model, None).url != chat_place(settings).url
    return _without(kept, "LLM_API_URL", "LLM_API_KEY") if is_a_providers else kept


def _without(values: Mapping[str, str], *names: str) -> dict[str, str]:
    return {name: value for name, value in values.items() if name not in names}


@dataclass(frozen=True)
class Stream:
    """How one piece of writing arrived."""

    wait: float
    """Seconds until its first words could be shown."""
    tokens: float
    """Those that came after them. None are counted if the server does not tell, or sends all at once."""
    seconds: float


@dataclass
class Notes:
    """What the model did in one case."""

    calls: list[ModelCall] = field(default_factory=list)
    given: list[BaseModel | Written] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    streams: list[Stream] = field(default_factory=list)

    def decision(self, schema: type[T]) -> T | None:
        return next((each for each in self.given if isinstance(each, schema)), None)


class _Notebook:
    """Stands in for the run log and the privacy ledger, which are part of the owner's memory."""

    def __init__(self) -> None:
        self.notes = Notes()

    async def log_call(self, call: ModelCall) -> None:
        self.notes.calls.append(call)

    async def record(self, host: str, purpose: Purpose, sent: str = "") -> None:
        """The scorecard names the one server that is sent anything."""


class Candidate(Model):
    def __init__(self, settings: Settings) -> None:
        self._notebook = _Notebook()
        super().__init__(settings, self._notebook, self._notebook, Clock())

    def new_notes(self) -> Notes:
        """They fill up from now on."""
        self._notebook.notes = Notes()
        return self._notebook.notes

    async def decide(self, prompt: Prompt, schema: type[T], *, purpose: str, reply_tokens: int = 200) -> T:
        notes = self._notebook.notes
        try:
            decision = await super().decide(prompt, schema, purpose=purpose, reply_tokens=reply_tokens)
        except ModelError as error:
            notes.errors.append(str(error))
            raise
        notes.given.append(decision)
        return decision

    async def write(
        self, prompt: Prompt, *, purpose: str, reply_tokens: int = 400, on_text: Callable[[str], None] | None = None
    ) -> Written:
        notes, started = self._notebook.notes, time.monotonic()
        calls_before = len(notes.calls)
        shown: list[tuple[float, int]] = []

        def watch(text: str) -> None:
            shown.append((time.monotonic(), len(text)))
            if on_text:
                on_text(text)

        try:
            written = await super().write(prompt, purpose=purpose, reply_tokens=reply_tokens, on_text=watch)
        except ModelError as error:
            notes.errors.append(str(error))
            raise
        notes.given.append(written)
        if shown and len(notes.calls) == calls_before + 1:  # A second try would blur both figures.
            call, (first, opening), (last, whole) = notes.calls[-1], shown[0], shown[-1]
            share = (whole - opening) / (whole + len(call.thinking))
            notes.streams.append(Stream(first - started, (call.reply_tokens or 0) * share, last - first))
        return written
