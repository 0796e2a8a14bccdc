"""What a slash command is."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from core.messages import Event
from memory.inbox import Result
from nodes.services import Services
from penny.messaging.line import Line
from penny.runner import Runner


@dataclass(frozen=True)
class Call:
    services: Services
    text: str
    """What follows the command's name."""
    message_id: int | None
    """The stored command, to which whatever it saves is tied."""
    emit: Callable[[Event], None]
    started: datetime
    """When Penny started."""
    run_id: str
    graphs: Mapping[str, Runner]
    lines: Mapping[str, Line]


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    summary: str
    run: Callable[[Call], Awaitable[str | Result]] | None = None
    """Returns Markdown or a whole result, or raises `InputError`.

    Without it, the command steers the chat graph or skips the inbox.
    """

    @property
    def synopsis(self) -> str:
        return f"/{self.name} {self.usage}".strip()
