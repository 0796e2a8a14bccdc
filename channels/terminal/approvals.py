"""Breaks in on the prompt or the turn to ask for the owner's yes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.application import in_terminal
from prompt_toolkit.input.typeahead import clear_typeahead

from channels.terminal.screen import Screen
from core.conversation import Conversation
from core.errors import PennyError
from core.messages import ENDINGS, Approval, Outcome

_RECONNECT_SECONDS = 1


class Asker:
    def __init__(self, penny: Conversation, screen: Screen) -> None:
        self.keyboard = asyncio.Lock()
        """Held while a request is on the screen."""
        self._penny, self._screen = penny, screen

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._listen())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _listen(self) -> None:
        while True:
            outcomes: dict[str, asyncio.Future[Outcome]] = {}
            async with asyncio.TaskGroup() as asking:
                async for event in self._penny.approvals():
                    if isinstance(event, Approval):
                        outcomes[event.id] = asyncio.Future()
                        asking.create_task(self._ask(event, outcomes[event.id]))
                    else:
                        outcomes.pop(event.id).set_result(event.outcome)
                for outcome in outcomes.values():
                    outcome.set_result("withdrawn")
            await asyncio.sleep(_RECONNECT_SECONDS)

    async def _ask(self, approval: Approval, outcome: asyncio.Future[Outcome]) -> None:
        async with self.keyboard:
            if outcome.done():
                return
            async with in_terminal():
                with self._screen.standing_still():
                    self._screen.show_request(approval.text)
                    answering = asyncio.create_task(self._answer(approval))
                    try:
                        await asyncio.shield(outcome)
                    finally:
                        answering.cancel()
                        await asyncio.wait([answering])
                        if outcome.done():
                            self._screen.note(f"{ENDINGS[outcome.result()]}\n")

    async def _answer(self, approval: Approval) -> None:
        session = PromptSession[str](interrupt_exception=EOFError)
        clear_typeahead(session.input)
        with session.input.raw_mode():
            session.input.read_keys()  # What was typed before the request was shown is no answer to it.
        said = ""
        with suppress(EOFError):
            said = await session.prompt_async("Allow it? [y/N] ", handle_sigint=False)
        with suppress(PennyError):
            await self._penny.decide(approval.id, said.strip().lower() in ("y", "yes"))
