"""`penny ask`."""

import asyncio
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from core.encoding import encoding_of
from core.environment import read_environment
from core.errors import TooLargeError
from core.messages import MAX_MESSAGE_CHARS, Replied, Reply, checked_text
from penny.cli.notices import say_how_she_runs
from penny.client import Client

if TYPE_CHECKING:
    from channels.terminal.screen import Screen


def run(text: str, as_json: bool) -> None:
    asyncio.run(_ask(checked_text(_standard_input() if text == "-" else text), as_json))


async def _ask(text: str, as_json: bool) -> None:
    async with Client(read_environment(), "api") as client:
        if client.holder:
            await say_how_she_runs(client.holder, briefly=True)
        if as_json:
            async for event in client.send(text):
                if isinstance(event, Replied):
                    print(event.model_dump_json(include=set(Reply.model_fields), ensure_ascii=True))
        else:
            from channels.terminal.screen import Screen

            screen = Screen()
            async with _asking(client, screen):
                await screen.follow(client.send(text))


def _asking(client: Client, screen: "Screen") -> AbstractAsyncContextManager[None]:
    if not (sys.stdin.isatty() and screen.console.is_terminal):
        return nullcontext()
    from channels.terminal.approvals import Asker

    return Asker(client, screen).listening()


def _standard_input() -> str:
    limit = 4 * MAX_MESSAGE_CHARS + 4
    raw = sys.stdin.buffer.read(limit + 1)
    if len(raw) > limit:
        raise TooLargeError(f"That message is past the limit of {MAX_MESSAGE_CHARS:,} characters. Send a shorter part.")
    return raw.decode(encoding_of(raw), errors="replace")
