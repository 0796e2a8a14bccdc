"""The one door to the model."""

import asyncio
import logging
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal

from core.clock import Clock
from core.errors import ModelError
from core.models import discovery, failures, hub, output, typed
from core.models.caller import Call, Caller, R, UnusableError, import_client, prompt_budget
from core.models.choice import OFFERED_FILE, SURVEY_SECONDS, Choice, ModelStatus
from core.models.endpoint import DEFAULT_WINDOW, Endpoint, SetBy, api_url
from core.models.prompt import Prompt, fit, made_safe, size
from core.models.request import Reply
from core.models.roles import CHAT, chat_place, role_place
from core.models.runtime import Runtime
from core.models.typed import T
from core.records import CallLog, Ledger
from core.settings import Settings
from core.settings.values import NO_KEY

log = logging.getLogger(__name__)

MAX_IMAGE_BYTES = 20_000_000
IMAGE_TYPES = ("image/jpeg", "image/png", "image/webp")

_TEMPERATURE = 0.3
_RESAMPLING_TEMPERATURE = 0.7
_PLAINLY = "\n\nYou have no tools. Write your reply now."
_DESCRIBE = "Describe this image briefly and exactly, and copy out any text in it."
_QUESTION_CHARS = 500
_SEEN_TOKENS = 800


@dataclass(frozen=True)
class Written:
    text: str
    cut_off: bool
    """The reply reached its token limit."""


class Model:
    """Every failure is a `ModelError` that names the cause and the cure."""

    def __init__(self, settings: Settings, ledger: Ledger, calls: CallLog, clock: Clock) -> None:
        self._settings, self._ledger, self._calls, self.clock = settings, ledger, calls, clock
        self._runtime = Runtime(settings.llm_context_tokens or DEFAULT_WINDOW, settings.llm_idle_unload_seconds)
        place = chat_place(settings)
        self._choice = self._chat = Choice(place, settings, ledger, clock, self._runtime)
        self._choices = {place: self._chat}
        self._caller = Caller(settings, ledger, calls, self._runtime, CHAT)

    @property
    def sees(self) -> bool:
        return self._settings.llm_vision_model is not None

    def for_role(self, role: str, model: str | None = None, url: str | None = None) -> "Model":
        """The same door, to that role's model. It is cheap, and needs no closing.

        `model` and `url` are a council member's. Whatever is wrong with them shows in `status`, and fails each call.
        """
        place = role_place(self._settings, role, model, url)
        if place not in self._choices:
            self._choices[place] = Choice(place, self._settings, self._ledger, self.clock, self._runtime)
        door = copy(self)
        door._choice = self._choices[place]
        door._caller = Caller(self._settings, self._ledger, self._calls, self._runtime, role)
        return door

    async def status(self) -> ModelStatus:
        return await self._choice.status()

    async def measured(self) -> Endpoint:
        """Where the model is, with the window that it has now."""
        return await self._choice.measured()

    async def warm_up(self) -> None:
        """Do the slow imports now, if there is a model to need them."""
        if (await self.status()).name:
            await import_client()

    async def room(self, prompt: Prompt, reply_tokens: int) -> int:
        """Tokens that can be added to the task before anything more has to be left out. Never raises."""
        try:
            endpoint = await self._choice.measured()
        except ModelError:
            endpoint = Endpoint("", "", "", window=self._choice.window)
        budget = prompt_budget(endpoint, reply_tokens)
        return max(budget - size(await asyncio.to_thread(fit, self._safe(prompt), budget)), 0)

    async def write(
        self, prompt: Prompt, *, purpose: str, reply_tokens: int = 400, on_text: Callable[[str], None] | None = None
    ) -> Written:
        """`on_text` gets the whole draft each time that it changes, so a second try simply starts over."""
        return await self._write(await self._choice.measured(), prompt, purpose, reply_tokens, on_text)

    async def decide(self, prompt: Prompt, schema: type[T], *, purpose: str, reply_tokens: int = 200) -> T:
        def read(reply: Reply) -> T:
            text, _ = output.split(reply.content)
            # `split` ends at a template token, and a call that is written out may stand behind one.
            behind_token = "" if text else reply.content.partition("|>{")[2]
            for candidate in (reply.tool_arguments, text, "{" + behind_token):
                if (decision := typed.parse(candidate, schema)) is not None:
                    return decision
            raise UnusableError("not the JSON that was asked for")

        prompt, in_words = self._safe(prompt), typed.instruction(schema)
        first = Call(
            purpose,
            prompt,
            reply_tokens,
            0,
            read,
            response_format=typed.response_format(schema),
            format_in_words=in_words,
        )
        # At temperature 0, the same request would bring the same reply.
        spelt_out = replace(prompt, task=prompt.task + in_words)
        second = replace(first, prompt=spelt_out, format_in_words="", reply_tokens=2 * reply_tokens)
        return await self._either(await self._choice.measured(), first, second)

    async def check_sight(self, *, private: bool = False) -> None:
        """Raises unless there is a vision model that may be shown this image."""
        if not self.sees:
            raise ModelError("No model here can see images. Set LLM_VISION_MODEL to one that can.")
        if private and not await self._stays_here(endpoint := await self.endpoint_for("vision")):
            raise ModelError(f"A private message stays here, and your vision model is elsewhere ({endpoint.model}).")

    async def describe_image(self, data: bytes, mime: str, question: str = "") -> str:
        """`question` is what the description has to serve."""
        await self.check_sight()
        if mime not in IMAGE_TYPES or not 0 < len(data) <= MAX_IMAGE_BYTES:
            raise ModelError(
                f"That image cannot be read. Send a JPEG, PNG or WebP of up to {MAX_IMAGE_BYTES // 10**6} MB."
            )
        endpoint = await self.endpoint_for("vision")
        task = _DESCRIBE + f" Include all that it shows about this: {question[:_QUESTION_CHARS]}" * bool(question)
        return (await self._write(endpoint, Prompt("", (), task), "vision", _SEEN_TOKENS, image=(data, mime))).text

    async def download(self, on_progress: Callable[[int, int], None]) -> None:
        """Fetch the offered model. `on_progress` gets the bytes that are there, and the total."""
        await hub.fetch(OFFERED_FILE, self._settings.hf_endpoint, self._ledger, on_progress)

    async def endpoint_for(self, role: Literal["vision", "embedding"]) -> Endpoint:
        """Where the vision or embedding model is. The chat model's key goes to the chat model's server alone."""
        settings, chat = self._settings, chat_place(self._settings)
        url, key, name = (getattr(settings, f"llm_{role}_{part}") for part in ("api_url", "api_key", "model"))
        endpoint = Endpoint(
            api_url(url or chat.url or ""), NO_KEY, name, role=role, set_by=SetBy.of(f"LLM_{role.upper()}")
        )
        shared = endpoint.url == chat.url
        if shared:
            endpoint.kind = chat.kind
        if (shared or not url) and (await self._chat.status()).name:
            text = await self._chat.endpoint()
            if not text.built_in:
                endpoint.url, endpoint.kind, shared = text.url, text.kind, True
        if not url and not shared:
            raise ModelError(f"No server is known for {name}. Set {endpoint.set_by.url}.")
        if key or shared:
            endpoint.key = key.get_secret_value() if key else chat.key
        return endpoint

    async def aclose(self) -> None:
        await self._runtime.aclose()

    async def _stays_here(self, endpoint: Endpoint) -> bool:
        """A server on this machine may still pass a model's work on to a cloud, so it is asked."""
        if not endpoint.local:
            return False
        try:
            async with asyncio.timeout(SURVEY_SECONDS):
                kind, listed = await discovery.survey(endpoint)
        except TimeoutError:
            raise failures.unreachable(endpoint) from None
        return discovery.choose(endpoint, kind, listed, must_be_listed=False).local

    def _safe(self, prompt: Prompt) -> Prompt:
        return made_safe(prompt, self._settings.redact)

    async def _write(
        self,
        endpoint: Endpoint,
        prompt: Prompt,
        purpose: str,
        reply_tokens: int,
        on_text: Callable[[str], None] | None = None,
        image: tuple[bytes, str] | None = None,
    ) -> Written:
        prompt, shown = self._safe(prompt), ""

        def show(text: str) -> None:
            nonlocal shown
            if on_text and text and text != shown:
                on_text(shown := text)

        def on_content(reply: Reply) -> None:
            if on_text and (not endpoint.unmarked_thinking or "</think>" in reply.content):
                show(output.draft(reply.content, prompt.task))

        def read(reply: Reply) -> Written:
            text, _ = output.split(reply.content)
            if flaw := "a tool call" if reply.tool_arguments else output.flaw(text, prompt.task, cut_off=reply.cut_off):
                raise UnusableError(flaw)
            show(text)
            return Written(text, reply.cut_off)

        first = Call(purpose, prompt, reply_tokens, _TEMPERATURE, read, on_content, image=image)
        reminded = replace(prompt, task=prompt.task + _PLAINLY)
        return await self._either(endpoint, first, replace(first, prompt=reminded, temperature=_RESAMPLING_TEMPERATURE))

    async def _either(self, endpoint: Endpoint, first: Call[R], second: Call[R]) -> R:
        """The rubbish is never shown to the model, which would make more of it likelier."""
        try:
            try:
                return await self._caller.call(endpoint, first)
            except (UnusableError, failures.GarbledError):
                return await self._caller.call(endpoint, second)
        except UnusableError as error:
            log.warning("%s twice gave an unusable reply (%s).", endpoint.model, error)
            raise ModelError(
                f"{endpoint.model} twice gave an unusable reply ({error}). Ask again, or use a larger model."
            ) from None
        except ModelError as error:
            log.error("%s", failures.unquoted(error))
            if endpoint.role == "model" and not isinstance(error, failures.WindowError | failures.BusyError):
                self._choice.forget()
            raise
