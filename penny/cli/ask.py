"""`penny ask`."""

import json
import secrets
import sys
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.encoding import encoding_of
from core.environment import read_environment
from core.errors import TooLargeError
from penny.cli.shortcut import Shortcut, open_shortcut
from penny.home import Home

if TYPE_CHECKING:
    from channels.terminal.screen import Screen
    from penny.client import Client

_PATIENCE_SECONDS = 0.2
"""A terminal shows the progress of a turn that takes longer. What draws it is loaded while she works."""
_SHORT_BYTES = 65_536
"""Up to here, input needs no look at the limit, whose module is slow to load."""


def run(text: str, as_json: bool) -> None:
    text, message_id = _standard_input() if text == "-" else text, secrets.token_hex(16)
    environment = read_environment()
    watched = sys.stdout.isatty() and not as_json
    said = {"text": text, "id": message_id, "approvals": watched and sys.stdin.isatty()}
    with open_shortcut(Home(Path(environment["PENNY_HOME"]))) as shortcut:
        if reply := shortcut.ask(said, _PATIENCE_SECONDS if watched else None):
            _show(reply, as_json, shortcut)
        else:
            import asyncio

            asyncio.run(_ask(environment, text, message_id, as_json))


def _show(reply: dict[str, Any], as_json: bool, shortcut: Shortcut) -> None:
    if as_json:
        _print_json(reply)
    elif drawn := shortcut.drawn(reply):
        print(drawn, end="", flush=True)
    else:
        from channels.terminal.screen import Screen
        from core.messages import Answer

        Screen().show(Answer.model_validate(reply))


def _print_json(reply: dict[str, Any]) -> None:
    print(json.dumps(reply, separators=(",", ":")), flush=True)


async def _ask(environment: dict[str, str], text: str, message_id: str, as_json: bool) -> None:
    from core.messages import Replied, checked_text
    from penny.cli.notices import say_how_she_runs
    from penny.client import Client

    text = checked_text(text)
    async with Client(environment, "api") as client:
        if client.holder:
            await say_how_she_runs(client.holder, briefly=True)
        if as_json:
            async for event in client.send(text, message_id):
                if isinstance(event, Replied):
                    _print_json(event.model_dump(mode="json", exclude={"type"}))
        else:
            from channels.terminal.screen import Screen

            screen = Screen()
            async with _asking(client, screen):
                await screen.follow(client.send(text, message_id))


def _asking(client: "Client", screen: "Screen") -> AbstractAsyncContextManager[None]:
    if not (sys.stdin.isatty() and screen.console.is_terminal):
        return nullcontext()
    from channels.terminal.approvals import Asker

    return Asker(client, screen).listening()


def _standard_input() -> str:
    raw = sys.stdin.buffer.read(_SHORT_BYTES)
    if len(raw) == _SHORT_BYTES:
        raw = _with_the_rest(raw)
    return raw.decode(encoding_of(raw), errors="replace")


def _with_the_rest(raw: bytes) -> bytes:
    from core.messages import MAX_MESSAGE_CHARS

    limit = 4 * MAX_MESSAGE_CHARS + 4
    raw += sys.stdin.buffer.read(limit + 1 - len(raw))
    if len(raw) > limit:
        raise TooLargeError(f"That message is past the limit of {MAX_MESSAGE_CHARS:,} characters. Send a shorter part.")
    return raw
