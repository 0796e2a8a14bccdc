"""The owner's own browser, as a tool sees it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol

MAX_HTML_CHARS = 5_000_000

Gate = Callable[[str], Awaitable[None]]
"""Returns if that address may be opened, which may mean asking the owner. Otherwise it raises `RefusedError`."""


@dataclass(frozen=True)
class Rendered:
    """A page once its scripts have settled, without the values of its forms."""

    url: str
    """After any redirect."""
    title: str
    html: str


class Browser(Protocol):
    @property
    def available(self) -> bool:
        """Whether a browser with tool use on is connected."""

    async def visit(self, url: str, gate: Gate) -> Rendered:
        """In a hidden tab. `url` and every redirect pass `gate` before they are requested. Raises `FetchError`."""
