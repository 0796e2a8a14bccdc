"""How a tool asks the owner before it acts."""

from typing import Protocol

MAX_REQUEST_CHARS = 1500
"""A request is shown whole or not at all, and has to fit one message on every channel."""


class Approver(Protocol):
    async def ask(self, request: str) -> bool:
        """`request` is the exact action, in plain text. The answer holds for this one call."""


class Nobody:
    """Where there is no owner to ask, as in Studio or a notebook."""

    async def ask(self, request: str) -> bool:
        return False
