"""The two calls to the local model: one reads a pair and gives one word, the other writes and reads no pair."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.resources import files
from typing import Literal

from pydantic import BaseModel

from core.clock import Clock
from core.errors import ModelError, SettingsError
from core.models import Model, Prompt, failures
from core.models.typed import T
from core.records import ModelCall, Purpose
from team.quality.faults import FAULTS, Category, Facts
from team.quality.nearby import require_nearby
from team.quality.report import Example
from team.settings import TeamSettings
from tools.redaction import without_secrets

Judgement = Literal["fine", Category]

_VERDICT_TOKENS = 40
_EXAMPLE_TOKENS = 500
_QUESTION_CHARS = 1500
_REPLY_CHARS = 4000
_OUR_TAGS = re.compile(r"<(?=/?(?:message|reply)>)", re.IGNORECASE)


class Verdict(BaseModel):
    category: Judgement


class _Unrecorded:
    """Her ledger and her log of calls are hers to write, and a call's record holds the conversation."""

    async def record(self, host: str, purpose: Purpose, sent: str = "") -> None:
        pass

    async def log_call(self, call: ModelCall) -> None:
        pass


class Judge:
    def __init__(self, settings: TeamSettings, model: Model) -> None:
        self._settings = settings
        self._model = model

    async def verdict(self, question: str, reply: str) -> Judgement | None:
        """None if the model cannot judge this pair."""
        verdict = await self._unless_beyond_it(self._judging(question, reply), Verdict, _VERDICT_TOKENS)
        return verdict.category if verdict else None

    async def example(self, category: Category, facts: Facts) -> Example | None:
        task = _prompt("example").format(meaning=FAULTS[category].meaning, facts=facts)
        return await self._unless_beyond_it(Prompt("", (), task), Example, _EXAMPLE_TOKENS)

    def _judging(self, question: str, reply: str) -> Prompt:
        faults = "\n".join(f"- {category}: {fault.meaning}" for category, fault in FAULTS.items())
        task = _prompt("pair").format(
            question=self._shown(question, _QUESTION_CHARS), reply=self._shown(reply, _REPLY_CHARS)
        )
        return Prompt(_prompt("judge").format(faults=faults), (), task)

    def _shown(self, text: str, limit: int) -> str:
        """Both ends are kept, or every long reply would look cut off."""
        text = _OUR_TAGS.sub("< ", without_secrets(self._settings, text))
        return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"

    async def _unless_beyond_it(self, prompt: Prompt, shape: type[T], tokens: int) -> T | None:
        """A greeting tells a server that is down, which raises, from a prompt that is too much for the model."""
        with suppress(ModelError):
            return await self._decide(prompt, shape, tokens)
        await self._decide(self._judging("Good morning!", "Good morning to you too."), Verdict, _VERDICT_TOKENS)
        with suppress(ModelError):  # The server may have come back just now.
            return await self._decide(prompt, shape, tokens)
        return None

    async def _decide(self, prompt: Prompt, shape: type[T], tokens: int) -> T:
        try:
            endpoint = await self._model.measured()
            if endpoint.relayed:
                raise _in_the_cloud(endpoint.model)
            return await self._model.decide(prompt, shape, purpose="quality", reply_tokens=tokens)
        except ModelError as error:
            raise ModelError(failures.unquoted(error).replace("LLM_MODEL", "OLLAMA_BACKGROUND_MODEL")) from None


@asynccontextmanager
async def open_judge(settings: TeamSettings, clock: Clock) -> AsyncIterator[Judge]:
    """Through her door to the model, with none of the settings that choose her chat model."""
    name = (settings.ollama_background_model or "").removeprefix("ollama/")
    if name.lower().endswith((":cloud", "-cloud")):
        raise _in_the_cloud(name)
    await require_nearby(settings.ollama_api_url)
    chat = dict.fromkeys(("llm_api_url", "llm_model_path", "llm_context_tokens"))
    own = settings.model_copy(update=chat | {"llm_model": f"ollama/{name}"})
    model = Model(own, _Unrecorded(), _Unrecorded(), clock)
    try:
        yield Judge(settings, model)
    finally:
        await model.aclose()


def _in_the_cloud(name: str) -> SettingsError:
    return SettingsError(
        f"The quality agent reads your conversation, and Ollama runs {name} in its cloud. "
        "Set OLLAMA_BACKGROUND_MODEL to a local model."
    )


def _prompt(name: str) -> str:
    return (files("team.quality") / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
