"""The conversation's loop."""

import asyncio
import signal
import sys
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.application import run_in_terminal

from channels.terminal.approvals import Asker
from channels.terminal.prompt import open_prompt
from channels.terminal.screen import ACCENT, Screen
from core.clock import Clock
from core.conversation import Conversation, Introduction
from core.errors import PennyError
from core.messages import Message

_LEAVE = {"/quit", "/exit"}


class TerminalChat:
    def __init__(self, penny: Conversation, screen: Screen) -> None:
        self._penny = penny
        self._screen = screen
        self._asker = Asker(penny, screen)

    async def run(self) -> None:
        about = await self._penny.introduction()
        self._greet(about)
        if not sys.stdin.isatty():
            await self._from_a_pipe()
            return
        async with self._asker.listening():
            await self._converse(about)

    async def _converse(self, about: Introduction) -> None:
        commands = about.commands | {"quit": "Leave the chat."}
        prompt = open_prompt(commands, await self._penny.said_before())
        if about.offer and await self._wants(about.offer):
            await self._turn("/model download")
        while True:
            try:
                text = await self._next_message(prompt)
            except KeyboardInterrupt:
                if not prompt.default_buffer.text:
                    self._screen.note("Ctrl-D leaves.")
                continue
            except EOFError:
                return
            if text.strip().lower() in _LEAVE:
                return
            if text.strip():
                await self._turn(text)
            if text.lstrip().lower().startswith("/forget"):  # The Up key must not bring back what is gone.
                with suppress(PennyError):
                    prompt = open_prompt(commands, await self._penny.said_before())

    def _greet(self, about: Introduction) -> None:
        self._screen.console.print(f"Penny {about.version}".ljust(20), style=f"bold {ACCENT}")
        self._screen.note(f"Model: {about.model}")
        self._screen.note(about.search)
        self._screen.note("Ask anything. /commands lists the commands, Ctrl-C cancels a turn, Ctrl-D leaves.\n")

    async def _wants(self, offer: str) -> bool:
        try:
            said = await PromptSession[str]().prompt_async(f"Download {offer} from Hugging Face, to run here? [y/N] ")
        except (KeyboardInterrupt, EOFError):
            return False
        return said.strip().lower() in ("y", "yes")

    async def _from_a_pipe(self) -> None:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            text = line.decode(errors="surrogateescape").strip()
            if text.lower() in _LEAVE:
                return
            if text:
                await self._turn(text)

    async def _next_message(self, prompt: PromptSession[str]) -> str:
        async with self._asker.keyboard:
            listening = asyncio.create_task(self._listen())
        try:
            return await prompt.prompt_async()
        finally:
            listening.cancel()

    async def _listen(self) -> None:
        """Thoughts, reminders, and replies that nobody was there for. What is being typed stays as it is."""
        while True:
            for message in await self._penny.undelivered():
                await asyncio.shield(self._deliver(message))

    async def _deliver(self, message: Message) -> None:
        await run_in_terminal(lambda: self._screen.show_unasked(message, Clock().now()))
        await self._confirm(message.run_id)

    async def _turn(self, text: str) -> None:
        turn = asyncio.create_task(self._screen.follow(self._penny.send(text)))
        loop = asyncio.get_running_loop()
        before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(turn.cancel))
        try:
            await asyncio.wait([turn])
            if turn.cancelled():
                self._screen.note("Cancelled.")
            elif reply := turn.result():
                await self._confirm(reply.run_id)
        except PennyError as error:
            self._screen.note(str(error))
        finally:
            signal.signal(signal.SIGINT, before)
            self._screen.console.print()

    async def _confirm(self, run_id: str | None) -> None:
        if run_id:
            with suppress(PennyError):  # At worst, the message is shown once more.
                await self._penny.confirm(run_id)
