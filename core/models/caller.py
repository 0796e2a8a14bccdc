"""Makes calls: fits each prompt, mends what a server refuses, and writes every request down."""

import asyncio
import base64
import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, TypeVar

from core.budget import charge
from core.errors import ModelError
from core.models import failures, output, request
from core.models.endpoint import Endpoint, host_of, is_loopback
from core.models.prompt import Messages, Prompt, fit, size
from core.models.request import Reply
from core.models.runtime import Runtime
from core.process import load
from core.records import CallLog, Ledger, ModelCall
from core.settings import Settings

R = TypeVar("R")

BUSY_PAUSES = (0.5, 1.5)
THINKING_TOKENS = 2048

_MOST_CHARS_A_TOKEN = 16
_SMALLEST_WINDOW = 512


class UnusableError(ModelError):
    """The model answered, with rubbish. The text says of which kind."""


@dataclass(frozen=True)
class Call(Generic[R]):
    purpose: str
    prompt: Prompt
    reply_tokens: int
    temperature: float
    read: Callable[[Reply], R]
    """Raises `UnusableError` for rubbish."""
    on_content: Callable[[Reply], None] = lambda reply: None
    response_format: dict[str, Any] | None = None
    format_in_words: str = ""
    """Added to the task where the server refuses `response_format`."""
    image: tuple[bytes, str] | None = None


async def import_client() -> None:
    await asyncio.to_thread(load, "core.models.client")


def prompt_budget(endpoint: Endpoint, reply_tokens: int) -> int:
    thinking = min(endpoint.window // 8, THINKING_TOKENS) if endpoint.thinks else 0
    return endpoint.window - min(reply_tokens + thinking, endpoint.window // 2)


class Caller:
    def __init__(self, settings: Settings, ledger: Ledger, calls: CallLog, runtime: Runtime, role: str) -> None:
        self._role = role
        self._settings, self._ledger, self._calls, self._runtime = settings, ledger, calls, runtime

    async def call(self, endpoint: Endpoint, call: Call[R]) -> R:
        """Each kind of refusal is mended a bounded number of times."""
        await import_client()
        pauses, restarted, ceiling = list(BUSY_PAUSES), False, None
        refused: set[str] = set()
        while True:
            trying = replace(endpoint, refused=endpoint.refused | refused)
            messages, max_tokens = await asyncio.to_thread(_fitted, trying, call, ceiling)
            parameters = request.parameters(trying, max_tokens, call.temperature, call.response_format)
            try:
                result = await self._request(endpoint, call, messages, parameters, max_tokens)
            except failures.BusyError:
                if not pauses:
                    raise
                await asyncio.sleep(pauses.pop(0))
            except failures.WindowError as error:
                if ceiling is not None:
                    raise
                ceiling = _learn_window(endpoint, error.window, size(messages), max_tokens)
            except failures.RejectedError as error:
                if not (more := request.to_drop(parameters, error.complaint)):
                    raise
                refused |= more
            except (failures.UnreachableError, failures.BrokenError):
                if restarted or not endpoint.built_in:
                    raise
                restarted = True
            else:
                endpoint.refused |= refused  # Only now is it known that they were the cause.
                return result

    async def _request(
        self, endpoint: Endpoint, call: Call[R], messages: Messages, parameters: dict[str, Any], max_tokens: int
    ) -> R:
        from core.models import client

        charge("model calls")
        async with self._runtime.running(endpoint) if endpoint.built_in else nullcontext():
            relayed = is_loopback(endpoint.url) and not endpoint.local
            await self._ledger.record(host_of(endpoint.url), "relayed" if relayed else endpoint.role)
            reply, started, problem = Reply(), time.monotonic(), ""
            outcome: Literal["ok", "unusable", "failed", "cancelled"] = "failed"
            try:
                await client.chat(
                    endpoint,
                    _with_image(messages, *call.image) if call.image else messages,
                    parameters,
                    reply,
                    silence=self._settings.llm_timeout,
                    max_chars=(max_tokens + THINKING_TOKENS) * _MOST_CHARS_A_TOKEN,
                    on_content=lambda: call.on_content(reply),
                )
                result = call.read(reply)
                outcome = "ok"
                return result
            except asyncio.CancelledError:
                outcome = "cancelled"
                raise
            except ModelError as error:
                problem = self._settings.redact(str(error))
                error.args = (problem,)
                if isinstance(error, UnusableError | failures.GarbledError):
                    outcome = "unusable"
                elif endpoint.built_in and not isinstance(error, failures.WindowError | failures.RejectedError):
                    await self._runtime.stop()  # It may hang or be dying. The next call starts a fresh one.
                raise
            finally:
                thinking = reply.reasoning + output.split(reply.content)[1]
                endpoint.seen_thinking |= bool(thinking.strip())
                endpoint.unmarked_thinking = output.thinks_unmarked(reply.content)
                entry = ModelCall(
                    purpose=call.purpose,
                    model=endpoint.model,
                    messages=messages,
                    response=self._settings.redact(reply.content + reply.tool_arguments),
                    thinking=self._settings.redact(thinking),
                    prompt_tokens=reply.prompt_tokens,
                    reply_tokens=reply.reply_tokens,
                    seconds=time.monotonic() - started,
                    outcome=outcome,
                    error=problem,
                    role=self._role if endpoint.role == "model" else endpoint.role,
                    provider=endpoint.provider,
                    elsewhere="" if endpoint.local else endpoint.server,
                )
                await asyncio.shield(self._calls.log_call(entry))


def _fitted(endpoint: Endpoint, call: Call[R], ceiling: int | None) -> tuple[Messages, int]:
    """The messages, and the tokens that the reply and any thinking may take."""
    prompt = call.prompt
    if "response_format" in endpoint.refused:
        prompt = replace(prompt, task=prompt.task + call.format_in_words)
    messages = fit(prompt, min(prompt_budget(endpoint, call.reply_tokens), ceiling or endpoint.window))
    wanted = call.reply_tokens + (THINKING_TOKENS if endpoint.thinks else 0)
    return messages, min(wanted, endpoint.window - size(messages))


def _learn_window(endpoint: Endpoint, told: int | None, prompt_tokens: int, max_tokens: int) -> int:
    """Corrects the window after an overflow, and gives the most that the prompt may take on the next try."""
    needed = prompt_tokens + max_tokens
    endpoint.window = told or max(needed // 2, _SMALLEST_WINDOW)
    # If it should have fitted, this model spends more tokens on this text than was estimated.
    # There is one more try only, so the other case leaves a margin too.
    return prompt_tokens // 2 if needed <= endpoint.window else endpoint.window * 2 // 3


def _with_image(messages: Messages, data: bytes, mime: str) -> list[dict[str, Any]]:
    image = {"type": "image_url", "image_url": {"url": f"data:{mime};base64,{base64.b64encode(data).decode()}"}}
    return [*messages[:-1], {"role": "user", "content": [{"type": "text", "text": messages[-1]["content"]}, image]}]
