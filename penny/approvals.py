"""Asks the owner, everywhere at once. The first answer counts, and silence is a no."""

import asyncio
import secrets
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from core.approval import MAX_REQUEST_CHARS
from core.clock import Clock
from core.errors import TooLargeError
from core.messages import Approval, Outcome, Settled
from core.settings import Settings
from core.text import revealed
from memory.parameters import ParameterStore

Listener = Callable[[Approval | Settled], None]


class Approvals:
    """Nothing is stored: after a restart an old button does nothing, and the resumed run asks again."""

    def __init__(self, settings: Settings, parameters: ParameterStore, clock: Clock) -> None:
        self._settings, self._parameters, self._clock = settings, parameters, clock
        self._open: dict[str, tuple[Approval, asyncio.Future[bool]]] = {}
        self._listeners: list[Listener] = []
        self.ended: deque[Settled] = deque(maxlen=100)
        """The latest, for a channel that was down when they did."""

    @property
    def open(self) -> list[Approval]:
        return [approval for approval, answer in self._open.values() if not answer.done()]

    async def ask(self, request: str) -> bool:
        return bool(await self.consult(request))

    async def consult(self, request: str) -> bool | None:
        text = revealed(self._settings.redact(request))
        if len(text) > MAX_REQUEST_CHARS:
            raise TooLargeError(
                f"I can't ask you about an action that takes over {MAX_REQUEST_CHARS:,} characters to show. "
                "Make it smaller."
            )
        if not self._listeners:
            return None
        seconds = self._parameters.current.approval_seconds
        approval = Approval(id=secrets.token_hex(12), text=text, expires=self._clock.now() + timedelta(seconds=seconds))
        answer = asyncio.get_running_loop().create_future()
        self._open[approval.id] = approval, answer
        outcome: Outcome = "withdrawn"
        try:
            self._tell(approval)
            await asyncio.wait([answer], timeout=seconds)
            outcome = "expired" if not answer.done() else "approved" if answer.result() else "denied"
        finally:
            del self._open[approval.id]
            self.ended.append(settled := Settled(id=approval.id, outcome=outcome))
            self._tell(settled)
        return None if outcome == "expired" else outcome == "approved"

    def answer(self, approval_id: str, approve: bool) -> bool:
        """Whether it counted. The caller has made sure that it comes from the owner."""
        approval, answer = self._open.get(approval_id, (None, None))
        # The event loop's time stands still while a laptop sleeps, so the clock is asked too.
        if not approval or not answer or answer.done() or self._clock.now() > approval.expires:
            return False
        answer.set_result(approve)
        return True

    @contextmanager
    def heard_by(self, listener: Listener) -> Iterator[None]:
        """Someone through whom the owner can answer. They are told of the open requests first."""
        self._listeners.append(listener)
        try:
            for approval in self.open:
                listener(approval)
            yield
        finally:
            self._listeners.remove(listener)

    def _tell(self, event: Approval | Settled) -> None:
        for listener in self._listeners:
            listener(event)
