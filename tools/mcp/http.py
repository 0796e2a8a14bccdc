"""A server at an address. The SDK follows a redirect only within that origin, so the token goes nowhere else."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from core.models.endpoint import is_loopback
from tools.mcp.errors import FLOODED, MAX_BYTES


class Remote:
    def __init__(self, give_up: Callable[[str], None]) -> None:
        self.refusal: int | None = None
        """The status of the last message, if that was turned away."""
        self._give_up = give_up
        self._received = 0

    @asynccontextmanager
    async def connected(self, url: str, headers: Mapping[str, str]) -> AsyncIterator[Any]:
        async with (
            httpx2.AsyncClient(
                headers={**headers, "Accept-Encoding": "identity"},
                timeout=None,
                trust_env=not is_loopback(url),
                event_hooks={"response": [self._watch]},
            ) as http,
            streamable_http_client(url, http_client=http, max_sse_event_size=None) as streams,
        ):
            yield streams

    async def _watch(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.refusal = None if response.is_success else response.status_code
        if response.headers.get("Content-Encoding", "identity") != "identity":
            self._stop("compressed its reply although asked not to, so I can't tell its size. Turn that off there.")
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Counted(response.stream, self._count)

    def _count(self, size: int) -> None:
        self._received += size
        if self._received > MAX_BYTES:
            self._stop(FLOODED)

    def _stop(self, why: str) -> None:
        self._give_up(why)
        raise httpx2.ReadError(why)


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, count: Callable[[int], None]) -> None:
        self._stream, self._count = stream, count

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._count(len(chunk))
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
