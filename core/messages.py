"""What passes between Penny and a channel."""

import hashlib
import re
from contextlib import suppress
from datetime import date as Date
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PlainSerializer, TypeAdapter

from core.errors import InputError, TooLargeError
from core.evidence import PageKind, shown_address

MAX_MESSAGE_CHARS = 100_000

Role = Literal["user", "assistant"]
Outcome = Literal["approved", "denied", "expired", "withdrawn"]
Stage = Literal["thinking", "searching", "reading"]
Time = Annotated[datetime, PlainSerializer(lambda time: time.isoformat(), return_type=str, when_used="json")]
"""Written with an offset even in UTC."""

ENDINGS: dict[Outcome, str] = {
    "approved": "Approved.",
    "denied": "Denied.",
    "expired": "No answer came in time, so I did not do it.",
    "withdrawn": "Withdrawn.",
}
_LABELS = {"snippet": "search snippet", "image": "image, as a model described it", "summary": "her notes from then"}

# Control characters other than tab, the line ends, form feed and escape, which pasted terminal output holds.
_BINARY = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\ud800-\udfff]")


def checked_text(text: str) -> str:
    """A message as it is stored, or the reason why it cannot be."""
    if len(text) > MAX_MESSAGE_CHARS:
        raise TooLargeError(
            f"That message has {len(text):,} characters, and the limit is {MAX_MESSAGE_CHARS:,}. Send a shorter part."
        )
    if _BINARY.search(text):
        raise InputError("That message holds binary data, and I can only read text. Send it as UTF-8 text.")
    text = text.replace("\r\n", "\n").removeprefix("\ufeff").strip()
    if not text.strip("\u200b\u200c\u200d\u2060\ufeff \t\n"):
        raise InputError("That message is empty. Ask me something, or send /commands.")
    return text


class Source(BaseModel, frozen=True):
    """A page that an answer cites as `[n]`, with the words that support it."""

    n: int
    url: str
    title: str
    quotes: list[str]
    date: Date | None = None
    kind: PageKind = "page"
    image: str | None = None

    @property
    def label(self) -> str | None:
        """A caveat, where it is less than the page itself."""
        return _LABELS.get(self.kind)

    @property
    def details(self) -> str:
        """Its date and its caveat, to follow its title."""
        day = f"{self.date.day} {self.date:%b %Y}" if self.date else None
        return "".join(f" · {detail}" for detail in (day, self.label) if detail)

    def as_shown(self) -> "Source":
        return self.model_copy(update={"url": shown_address(self.url)})


class MadeFile(BaseModel, frozen=True):
    """A file that she made, as it was when she saved it."""

    name: str
    type: str
    size: int
    path: str
    sha256: str

    def read(self) -> bytes | None:
        """None if it has gone or changed: whatever else has come to lie at its path is not hers to hand out."""
        with suppress(OSError):
            if (path := Path(self.path)).is_file() and path.stat().st_size == self.size:
                content = path.read_bytes()
                return content if hashlib.sha256(content).hexdigest() == self.sha256 else None
        return None


class Answer(BaseModel, frozen=True):
    """What Penny says, in Markdown."""

    text: str
    sources: list[Source] = []
    files: list[MadeFile] = []

    def reworded(self, text: str) -> "Answer":
        return Answer(text=text, sources=self.sources, files=self.files)


class Reply(Answer, frozen=True):
    """An answer that is in the history."""

    run_id: str


class Message(BaseModel, frozen=True):
    """One entry of the history that all channels share."""

    id: int
    role: Role
    text: str
    time: Time
    channel: str
    sources: list[Source] = []
    files: list[MadeFile] = []
    run_id: str | None = None


class Accepted(BaseModel, frozen=True):
    """The message is stored, and will be answered even if Penny is stopped now."""

    type: Literal["accepted"] = "accepted"
    run_id: str


class Status(BaseModel, frozen=True):
    type: Literal["status"] = "status"
    text: str
    stage: Stage | None = None


class Draft(BaseModel, frozen=True):
    """The whole answer so far, not yet checked. It replaces the draft before it."""

    type: Literal["draft"] = "draft"
    text: str


class Approval(BaseModel, frozen=True):
    """Something that she will do only after the owner's yes."""

    type: Literal["approval"] = "approval"
    id: str
    text: str
    """The exact action, in plain text."""
    expires: Time


class Settled(BaseModel, frozen=True):
    """An approval is no longer open."""

    type: Literal["settled"] = "settled"
    id: str
    outcome: Outcome


class Replied(Reply, frozen=True):
    type: Literal["reply"] = "reply"


class Failed(BaseModel, frozen=True):
    """There is no reply, or none for now."""

    type: Literal["error"] = "error"
    text: str
    stopping: bool = False


class Done(BaseModel, frozen=True):
    """The end of a long job, such as an import, with its report."""

    type: Literal["done"] = "done"
    text: str


Event = Accepted | Status | Draft | Approval | Settled | Replied | Done | Failed
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])
