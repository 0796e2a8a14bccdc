"""What a command without a chat says about how Penny is set up. It goes to standard error."""

import sys
from typing import TYPE_CHECKING

from core.markup import printable

if TYPE_CHECKING:
    from penny.holder import Holder
    from penny.messaging.line import Line


async def say_how_she_runs(holder: "Holder", *, briefly: bool) -> None:
    """After the first run, the brief form tells only what she chose by herself."""
    from penny.commands.model import describe

    services = holder.penny.services
    settings = services.settings
    in_full = not briefly or not await services.memory.messages.count()
    status = await services.model.status()
    picked = status.name and not (settings.llm_model or settings.llm_model_path)
    lines = [
        holder.notice,
        (in_full or picked) and f"Model: {describe(status)}",
        in_full and services.search.disclosure,
    ]
    for line in filter(None, lines):
        print(printable(str(line)), file=sys.stderr)


async def report_on(line: "Line") -> None:
    """Each change in a channel's state, since one that is down cannot say so itself."""
    told = None

    async def news() -> str | None:
        return line.state if (line.up.is_set() or line.problem) and line.state != told else None

    while True:
        told = await line.changed.until(news)
        print(printable(f"{line.name.title()}: {told}"), file=sys.stderr)
