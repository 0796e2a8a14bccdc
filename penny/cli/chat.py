"""`penny`: everything, plus a chat in the terminal."""

import asyncio
from signal import SIGTERM

from channels.terminal.chat import TerminalChat
from channels.terminal.screen import Screen
from core.environment import read_environment
from penny.cli.stopping import run_until_stopped
from penny.client import Client


def run() -> None:
    asyncio.run(run_until_stopped(_chat(), [SIGTERM]))


async def _chat() -> None:
    screen = Screen()
    screen.note("Waking Penny…", passing=True)
    async with Client(read_environment(), "terminal") as client:
        if client.holder and client.holder.notice:
            screen.note(client.holder.notice)
        await TerminalChat(client, screen).run()
