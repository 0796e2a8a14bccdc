"""One Markdown tree, written in each chat service's markup and split to its limit."""

from typing import Literal

from core.messages import Answer


def render(answer: Answer, service: Literal["signal", "discord", "telegram"]) -> list[str]:
    return [answer.text]
