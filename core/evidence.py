"""What comes back from the outside world. All of it is data, never an instruction."""

from datetime import date
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from pydantic import BaseModel

PageKind = Literal[
    "page", "snippet", "forecast", "image", "summary", "message", "document", "photo", "transcript", "library", "mail",
    "note",
]  # fmt: skip

NO_WORDS = "📎"
"""The text of a message that is nothing but attachments. A file's name would put outside text in the owner's mouth."""
NOTE_ADDRESS = "penny:note/"
_ATTACHMENT = "penny:attachment/"
_FROM = "?from="


def attachment_address(message_id: int, number: int, taken_from: str = "") -> str:
    """The web address of a page that the owner sent is wrapped up in it, so that nothing takes it for one to fetch."""
    return f"{_ATTACHMENT}{message_id}/{number}" + (f"{_FROM}{quote(taken_from, safe='')}" if taken_from else "")


def library_address(document_id: int, source: str) -> str:
    """A path is no link, and is nobody's business on a chat service."""
    return source if source.startswith(("http://", "https://")) else f"penny:library/{document_id}"


def shown_address(address: str) -> str:
    """Where a reader finds it."""
    return (address.startswith(_ATTACHMENT) and unquote(address.partition(_FROM)[2])) or address


def carrier_of(address: str) -> int | None:
    """The id of the message that a file came with, if this is a file's address."""
    message_id = address.removeprefix(_ATTACHMENT).partition("/")[0]
    return int(message_id) if address.startswith(_ATTACHMENT) and message_id.isdecimal() else None


class Section(NamedTuple):
    """A part of a document."""

    place: str
    """Where a reader finds it: "page 3", "row 12", "at 1:05", a heading, or nothing."""
    text: str


class Hit(BaseModel, frozen=True):
    """One search result."""

    url: str
    title: str
    snippet: str = ""
    published: date | None = None


class Page(BaseModel, frozen=True):
    """Something that was read."""

    url: str
    title: str
    text: str
    """Plain blocks with a blank line between them: a paragraph, a `# heading`, a whole list (`- item` or `1. item`
    lines) or a whole table (`| a | b |` lines)."""
    structured: str = ""
    """The page's recipes, products and events (JSON-LD), as blocks of the same form."""
    published: date | None = None
    image: str | None = None
    kind: PageKind = "page"

    @property
    def content(self) -> str:
        return f"{self.structured}\n\n{self.text}".strip()
