"""`penny log`."""

import asyncio
import re
import sys
from contextlib import suppress
from typing import Any

from core.environment import read_environment
from core.errors import InputError
from core.journal import HOW_TO_ANSWER, QUESTIONS, leaves
from core.messages import Answer
from penny.cli.ask import _standard_input
from penny.client import Client


def log(text: str) -> None:
    if text not in ("", "-"):
        _write(text)
    elif text or not sys.stdin.isatty():
        _write(_piped(_standard_input()))
    elif entry := _asked():
        _write(entry)
    else:
        print("Nothing was written.")


def _asked() -> dict[str, object]:
    """What was answered before a Ctrl-C counts."""
    print(f"{HOW_TO_ANSWER} Enter skips too.")
    entry: dict[str, object] = {}
    waiting = list(QUESTIONS)
    with suppress(EOFError, KeyboardInterrupt):
        while waiting and not leaves(answer := input(f"{waiting[0].text} ")):
            try:
                entry |= waiting[0].read(answer)
                waiting.pop(0)
            except InputError as error:
                print(error)
    print()
    return entry


def _piped(text: str) -> dict[str, object] | str:
    """Lines are answers to the questions if a bare score stands where one is asked for. All else is one text."""
    lines = text.removeprefix("\ufeff").rstrip().splitlines()
    answers = list(zip(QUESTIONS, lines, strict=False))
    if len(lines) > len(QUESTIONS) or not any(
        asked.is_scored and re.fullmatch(r"\d", line.strip()) for asked, line in answers
    ):
        return text
    return {name: value for asked, line in answers if not leaves(line) for name, value in asked.read(line).items()}


def _write(entry: dict[str, object] | str) -> None:
    from channels.terminal.screen import Screen

    async def send() -> Any:
        async with Client(read_environment(), "api") as client:
            return await client.request("POST", "/api/verbs/journal", {"action": "write", "entry": entry})

    Screen().show(Answer(text=asyncio.run(send())["text"]))
