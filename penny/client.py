"""Talks to the holder of the data folder through its API, and becomes the holder if there is none."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

import httpx

from core.clock import Clock
from core.conversation import Introduction
from core.errors import PennyError
from core.messages import EVENT, Accepted, Approval, Done, Event, Failed, Message, Replied, Settled, checked_text
from core.process import loading_for_good
from penny.home import Home

if TYPE_CHECKING:
    from penny.holder import Holder

STARTUP_SECONDS = 120
_ATTEMPTS = 8
_PAUSE_SECONDS = 0.1
_POLL_SECONDS = 60


class Client:
    """A `Conversation`. `holder` is set once this process runs Penny itself."""

    def __init__(self, environment: Mapping[str, str], channel: str) -> None:
        self.holder: Holder | None = None
        self._environment = environment
        self._channel = channel
        self._can_approve = False
        self._home = Home(Path(environment["PENNY_HOME"]))
        self._stack = AsyncExitStack()
        # The address is plain HTTP on this machine: no proxy applies, and no certificates need loading.
        self._http = httpx.AsyncClient(trust_env=False, verify=False, timeout=httpx.Timeout(None, connect=10))

    async def __aenter__(self) -> Self:
        await self._connect()
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        async with self._stack:
            await self._http.aclose()
            if self.holder and not failure:
                await self.holder.penny.turns.drained()

    @property
    def address(self) -> str:
        return str(self._http.base_url).rstrip("/")

    async def introduction(self) -> Introduction:
        return Introduction.model_validate(await self.request("GET", "/api/about"))

    async def said_before(self) -> list[str]:
        page = await self.request("GET", "/api/messages", role="user", channel=self._channel, limit=500)
        return [message["text"] for message in page["messages"]]

    async def send(self, text: str, message_id: str | None = None) -> AsyncIterator[Event]:
        run_id = None
        try:
            said = {"text": checked_text(text), "id": message_id or uuid4().hex, "channel": self._channel}
            async for event in self.events("/api/chat/stream", said | {"approvals": self._can_approve}):
                run_id = event.run_id if isinstance(event, Accepted) else run_id
                yield event
        except asyncio.CancelledError:
            if run_id:
                with suppress(PennyError):
                    await self.request("POST", f"/api/chat/{run_id}/cancel")
            raise

    async def undelivered(self) -> list[Message]:
        # Merely listening never takes the lock, which a daemon that is being restarted will want back.
        if self._aim():
            with suppress(PennyError):
                page = await self.request("GET", "/api/outbox", channel=self._channel, wait=_POLL_SECONDS)
                if page["messages"]:
                    return [Message.model_validate(message) for message in page["messages"]]
        await asyncio.sleep(1)
        return []

    async def confirm(self, run_id: str) -> None:
        await self.request("POST", f"/api/outbox/{run_id}/confirm")

    async def approvals(self) -> AsyncIterator[Approval | Settled]:
        self._can_approve = True
        if self._aim():
            with suppress(httpx.TransportError, PennyError):
                async with self._http.stream("GET", "/api/approvals/stream") as response:
                    async for event in _events_in(response):
                        if isinstance(event, Approval | Settled):
                            yield event

    async def decide(self, approval_id: str, approve: bool) -> None:
        await self.request("POST", f"/api/approvals/{approval_id}", {"approve": approve})

    async def events(self, path: str, body: Mapping[str, object]) -> AsyncIterator[Event]:
        """If the holder goes away, the request is sent again. Messages have ids and jobs resume, so that is safe."""
        for attempt in range(_ATTEMPTS):
            await self._connect()
            event = None
            with suppress(httpx.TransportError):
                async with self._http.stream("POST", path, json=body) as response:
                    async for event in _events_in(response):
                        if not isinstance(event, Failed):
                            yield event
            if isinstance(event, Replied | Done):
                return
            if isinstance(event, Failed) and not event.stopping:
                raise PennyError(event.text)
            await asyncio.sleep(_PAUSE_SECONDS * 2**attempt)
        raise PennyError(f"The Penny that holds {self._home.path} does not answer. Restart her, and look at her log.")

    async def _connect(self) -> None:
        for _ in range(int(STARTUP_SECONDS / _PAUSE_SECONDS)):
            if not self.holder and self._home.take():
                self.holder = await self._hold()
            if self._aim():
                return
            await asyncio.sleep(_PAUSE_SECONDS)
        raise PennyError(f"Another Penny holds {self._home.path}, but has not become ready. Stop her, and try again.")

    async def _hold(self) -> "Holder":
        """Seconds of imports, which a mere client is spared. A bad setting is told before them."""
        from core.settings import Settings

        try:
            Settings.load(self._environment)
        except PennyError:
            self._home.release()
            raise
        with loading_for_good():
            from penny.holder import hold
        return await self._stack.enter_async_context(
            hold(self._home, self._environment, Clock(), any_port=True, channels=self._channel != "api")
        )

    def _aim(self) -> bool:
        if address := self._home.address():
            self._http.base_url = httpx.URL(address)
            self._http.headers["Authorization"] = f"Bearer {self._home.token()}"
        return bool(address)

    async def request(self, method: str, path: str, body: object = None, **query: str | int) -> Any:
        try:
            response = await self._http.request(method, path, params=query, json=body)
        except httpx.TransportError as error:
            raise PennyError("The Penny that was running has stopped. Try again.") from error
        await _raise_if_refused(response)
        return response.json() if response.content else None


async def _events_in(response: httpx.Response) -> AsyncIterator[Event]:
    await _raise_if_refused(response)
    async for line in response.aiter_lines():
        if line.startswith("data:"):
            yield EVENT.validate_json(line.removeprefix("data:"))


async def _raise_if_refused(response: httpx.Response) -> None:
    if response.is_success:
        return
    await response.aread()
    try:
        detail = response.json()["detail"]
    except (ValueError, KeyError, TypeError):
        detail = f"Penny answered {response.status_code}. Her log has the details."
    raise PennyError(detail)
