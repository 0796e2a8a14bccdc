"""What every kind of watch makes of one look. A look that fails raises, and so has no sighting."""

from dataclasses import dataclass, field
from hashlib import blake2s
from typing import Any

from core.errors import FetchError
from tools.web import Fetched

State = dict[str, Any]

_USUAL_PAUSE = 3600


@dataclass(frozen=True)
class Item:
    """A line of plain text, and where to read more."""

    text: str
    url: str = ""


@dataclass(frozen=True)
class Sighting:
    title: str
    summary: str
    """How things stand, in plain text."""
    state: State
    """For the next look, as JSON."""
    url: str = ""
    headline: str = ""
    """What has changed. Empty if nothing has, and at the first look."""
    items: list[Item] = field(default_factory=list)
    """The details of the headline, or at the first look of the summary."""
    facts: dict[str, Any] = field(default_factory=dict)
    """The summary, for a program."""
    feed: str = ""
    """Where a feed was read, which may not be the address that was given."""


class SlowDownError(FetchError):
    """The service wants a pause of `wait` seconds."""

    def __init__(self, text: str, wait: float) -> None:
        super().__init__(text)
        self.wait = wait


def reply_of(service: str, setting: str, fetched: Fetched) -> dict[str, Any]:
    """A service's JSON object."""
    if fetched.status == 429:
        wait = fetched.headers.get("retry-after", "")
        seconds = int(wait) if wait.isdecimal() and len(wait) < 9 else _USUAL_PAUSE
        raise SlowDownError(f"{service} has had too many requests. Try again later.", seconds)
    if fetched.status != 200:
        raise FetchError(f"{service} answered {fetched.status}. Try again later, or check {setting}.")
    if (reply := fetched.json_object()) is None:
        raise unreadable(service, setting)
    return reply


def unreadable(service: str, setting: str) -> FetchError:
    return FetchError(f"{service} sent a reply that I can't read. Try again later, or check {setting}.")


def mark(*parts: str) -> str:
    """Enough to know the same text again."""
    return blake2s("\n".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
