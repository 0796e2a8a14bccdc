"""Speaks to an OpenAI-compatible server through langchain-openai. Importing this takes seconds."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import httpcore2  # noqa: F401 - httpx2 would import it on first use, on the event loop
import httpx2
import openai
import openai.resources.chat.chat  # And the client would import this.
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from pydantic import SecretStr

from core.models import failures
from core.models.connection import open_client
from core.models.endpoint import Endpoint
from core.models.request import Reply

MAX_RESPONSE_BYTES = 50_000_000
LONGEST_CALL = 10
"""In multiples of the silence that is allowed."""

_HEADERS = ("host", "accept", "content-type", "content-length")
# What the libraries raise when a reply has another shape than the protocol's.
_MISSHAPEN = (ValueError, TypeError, KeyError, AttributeError, IndexError)


class _Watched(httpx2.AsyncByteStream):
    """A response's body, capped. It notes the mark that ends a stream, which the OpenAI client keeps to itself."""

    def __init__(self, body: httpx2.AsyncByteStream) -> None:
        self._body = body
        self.done = False

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size, recent = 0, b""
        async for piece in self._body:
            size, recent = size + len(piece), recent[-20:] + piece
            if size > MAX_RESPONSE_BYTES:
                raise ValueError("The response is too large")
            self.done = self.done or recent.rstrip().endswith(b"[DONE]")
            yield piece

    async def aclose(self) -> None:
        await self._body.aclose()


class _Connection(httpx2.AsyncClient):
    """Serves one call, so that closing it ends the request at once."""

    def __init__(self, endpoint: Endpoint, **options: Any) -> None:
        super().__init__(timeout=None, **options)
        self._endpoint = endpoint
        self.body: _Watched | None = None

    def api(self) -> openai.AsyncOpenAI:
        endpoint = self._endpoint
        return openai.AsyncOpenAI(
            base_url=endpoint.url, api_key=endpoint.key, http_client=self, max_retries=0, timeout=None
        )

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # The client adds headers from the owner's OPENAI_* variables, and others that describe this machine.
        kept = {name: request.headers[name] for name in _HEADERS if name in request.headers}
        request.headers = httpx2.Headers(
            kept | {"Authorization": f"Bearer {self._endpoint.key}", "User-Agent": "Penny"}
        )
        response = await super().send(request, **options)
        if not options.get("stream") or not isinstance(response.stream, httpx2.AsyncByteStream):
            return response
        response.stream = self.body = _Watched(response.stream)
        if not response.is_success or "event-stream" in response.headers.get("Content-Type", ""):
            return response
        events = _as_events(await response.aread())
        return httpx2.Response(200, content=events, headers={"Content-Type": "text/event-stream"}, request=request)


def _as_events(body: bytes) -> bytes:
    """Some servers answer in one piece when they are asked to stream."""
    if body.lstrip().startswith(b"data:"):
        return body
    whole = json.loads(body)
    for choice in () if "error" in whole else whole["choices"]:
        choice["delta"] = choice.pop("message")
        choice["finish_reason"] = choice.get("finish_reason") or "stop"
        for index, call in enumerate(choice["delta"].get("tool_calls") or ()):
            call["index"] = index
    return f"data: {json.dumps(whole)}\n\n".encode()


class _Chat(ChatOpenAI):
    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk | None:
        """Keeps the thinking, which ChatOpenAI drops, and takes the tool calls in whatever form they come."""
        delta: dict[str, Any] = {}
        if choices := chunk.get("choices"):
            delta = choices[0].get("delta") or {}
            choices[0]["delta"] = {"role": "assistant", "content": delta.get("content")}
        converted = super()._convert_chunk_to_generation_chunk(
            chunk | {"choices": choices or []}, AIMessageChunk, base_generation_info
        )
        if converted:
            arguments = [(call.get("function") or {}).get("arguments") or "" for call in delta.get("tool_calls") or ()]
            converted.message.additional_kwargs.update(
                thinking=delta.get("reasoning") or delta.get("reasoning_content") or "",
                arguments="".join(part if isinstance(part, str) else json.dumps(part) for part in arguments),
            )
        return converted


def _wiring(endpoint: Endpoint, resource: object) -> dict[str, Any]:
    """Given clients and settings of ours, LangChain builds none from the environment."""
    return {
        "model": endpoint.model,
        "client": resource,
        "async_client": resource,
        "api_key": SecretStr(endpoint.key),
        "base_url": endpoint.url,
        "openai_proxy": None,
    }


@contextmanager
def _explained(endpoint: Endpoint, silence: float) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise failures.silent(endpoint, silence) from None
    except openai.APIStatusError as error:
        raise failures.refusal(endpoint, error.status_code, error.body) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause: BaseException | None = error
        while isinstance(cause, openai.APIError):
            cause = cause.__cause__
        if isinstance(cause, httpx2.ConnectError | httpx2.ProxyError):
            raise failures.unreachable(endpoint) from None
        raise (failures.foreign if isinstance(cause, _MISSHAPEN) else failures.broke_off)(endpoint) from None
    except openai.APIError as error:
        raise failures.refusal(endpoint, 200, error.body or error.message) from None
    except _MISSHAPEN as error:
        raise failures.foreign(endpoint) from error


async def chat(
    endpoint: Endpoint,
    messages: Sequence[dict[str, Any]],
    parameters: dict[str, Any],
    reply: Reply,
    *,
    silence: float,
    max_chars: int,
    on_content: Callable[[], None],
) -> None:
    """Streams one completion into `reply`."""
    now = asyncio.get_running_loop().time
    deadline = now() + silence * LONGEST_CALL
    with _explained(endpoint, silence):
        async with (
            open_client(_Connection, endpoint.url, endpoint=endpoint) as connection,
            asyncio.timeout(silence) as patience,
        ):
            model = _Chat(
                **_wiring(endpoint, connection.api().chat.completions),
                extra_body=parameters,  # Sent as they are, where ChatOpenAI would rename or drop some.
                use_responses_api=False,
                output_version="v0",
                stream_usage=False,
                stream_chunk_timeout=None,
                http_socket_options=(),
            )
            # No callbacks: a graph's would pass the raw text on to whoever streams that graph.
            async for chunk in model.astream(list(messages), {"callbacks": []}):
                before = reply.length
                _add(reply, chunk)
                if reply.length > max_chars or now() > deadline:
                    raise failures.endless(endpoint)
                if reply.length > before:
                    patience.reschedule(now() + silence)
                if chunk.text:
                    on_content()
    if not reply.finish_reason and not (connection.body and connection.body.done):
        raise failures.broke_off(endpoint)


def _add(reply: Reply, chunk: AIMessageChunk) -> None:
    reply.content += chunk.text
    reply.reasoning += chunk.additional_kwargs.get("thinking", "")
    reply.tool_arguments += chunk.additional_kwargs.get("arguments", "")
    reply.finish_reason = chunk.response_metadata.get("finish_reason") or reply.finish_reason
    if usage := chunk.usage_metadata:
        reply.prompt_tokens, reply.reply_tokens = usage["input_tokens"], usage["output_tokens"]


async def embed(endpoint: Endpoint, texts: list[str], seconds: float) -> list[list[float]]:
    with _explained(endpoint, seconds):
        async with open_client(_Connection, endpoint.url, endpoint=endpoint) as connection, asyncio.timeout(seconds):
            model = OpenAIEmbeddings(
                **_wiring(endpoint, connection.api().embeddings),
                openai_api_type=None,
                check_embedding_ctx_length=False,  # Or it sends OpenAI's token numbers in place of the text.
            )
            return await model.aembed_documents(texts, encoding_format="float")
