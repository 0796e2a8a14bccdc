"""One Markdown tree, written in each chat service's markup and split to its limit."""

from typing import Literal

from channels.markup.discord import DISCORD
from channels.markup.layout import lay_out
from channels.markup.runs import merged
from channels.markup.signal import SIGNAL
from channels.markup.sources import source_list
from channels.markup.split import split
from channels.markup.telegram import TELEGRAM
from core.messages import Answer

_DIALECTS = {"signal": SIGNAL, "discord": DISCORD, "telegram": TELEGRAM}
_NOTHING = "…"
"""The services refuse an empty message, and silence would look like a fault."""


def render(answer: Answer, service: Literal["signal", "discord", "telegram"]) -> list[str]:
    """At least one message. Each stands alone: it is within the limit, and closes every style that it opens."""
    dialect = _DIALECTS[service]
    runs = merged([*lay_out(answer.text), *source_list(answer.sources, dialect)])
    return list(split(runs, dialect)) or [_NOTHING]
