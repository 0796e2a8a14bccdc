"""How a tool asks the owner before it acts."""

from typing import Protocol

MAX_REQUEST_CHARS = 1500
"""A request is shown whole or not at all, and has to fit one message on every channel."""
NO_LONGER_OPEN = "That request is no longer open, so your answer changed nothing."


class Approver(Protocol):
    async def ask(self, request: str) -> bool:
        """`request` is the exact action, in plain text. The answer holds for this one call."""

    async def consult(self, request: str) -> bool | None:
        """Like `ask`, for an answer that is to be remembered: None if nobody answered."""


class Nobody:
    """Where there is no owner to ask, as in Studio or a notebook."""

    async def ask(self, request: str) -> bool:
        return False

    async def consult(self, request: str) -> bool | None:
        return None
