"""What a slash command is."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from datetime import datetime

from core.messages import Event
from core.settings import Settings
from memory.inbox import Result
from nodes.services import Services
from nodes.verbs.registry import perform
from nodes.verbs.verb import Request
from penny.messaging.line import Line
from penny.runner import Runner, running_in
from tools.verbs import Caller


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

    @property
    def request(self) -> Request:
        run_graph = running_in(self.graphs, self.run_id, self.emit)
        return Request(self.services, Caller(), self.emit, run_graph, self.message_id)

    async def perform(self, verb: str, **arguments: object) -> Result:
        return Result((await perform(self.request, verb, arguments)).answer, "done")


@dataclass(frozen=True)
class Command:
    name: str
    usage: str
    summary: str
    run: Callable[[Call], Awaitable[str | Result]] | None = None
    """Returns Markdown or a whole result, or raises `InputError`.

    Without it, the command steers the chat graph or skips the inbox.
    """
    lacks: Callable[[Settings], str | None] = lambda _: None
    """What has to be set up first, as a sentence. Until then the command is not listed."""

    @property
    def synopsis(self) -> str:
        return f"/{self.name} {self.usage}".strip()

    @property
    def help(self) -> str:
        return f"`{self.synopsis}`: {self.summary}"
