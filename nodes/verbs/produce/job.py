"""What each kind of product has in common."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from core.errors import TooLargeError
from core.text import shorten
from tools.plain import one_line

UNCHECKED = "This is my own wording. Nothing was looked up, so none of it is checked."

_SHOWN_CHARS = 700


@dataclass(frozen=True)
class Product:
    content: bytes
    remarks: tuple[str, ...] = ()
    shown: str = ""
    """Markdown for the reply, if the owner named no file."""


@dataclass(frozen=True)
class Job:
    text: str
    """What will be done, up to the saving."""
    about: str
    """The words that name the file."""
    suffixes: tuple[str, ...]
    make: Callable[[Path], Awaitable[Product]]
    """It is told where the result will go, and writes nothing there."""


def quoted(text: str) -> str:
    more = f" ({len(text):,} characters in all)" * (len(text) > _SHOWN_CHARS)
    return f"“{shorten(one_line(text), _SHOWN_CHARS)}”{more}"


def within(limit: int, text: str, what: str) -> str:
    if len(text) > limit:
        raise TooLargeError(f"{what} can have {limit:,} characters, and this has {len(text):,}. Make it shorter.")
    return text
