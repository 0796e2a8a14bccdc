"""What a chat service's transport and Penny are to each other. Who is the owner, and what is stored, is up to her."""

from collections.abc import AsyncIterable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from core.errors import TooLargeError
from core.messages import Answer, Stage

MAX_ATTACHMENT_BYTES = 20_000_000
PROGRESS: Mapping[Stage, str] = {"thinking": "💭", "searching": "🔍", "reading": "📖"}
"""Her reactions to a message that she is working on, where a service allows them."""


@dataclass(frozen=True)
class Ref:
    """A message on a service."""

    address: str
    """Its chat, in the form that `send` takes."""
    id: str
    """Unique on the whole channel. It ends in a number that grows with time: `1790000000123`, or `chat:57`."""

    def is_after(self, other: "Ref") -> bool:
        """Where each chat has numbers of its own, those of two chats say nothing of their order."""
        (chat, _, number), (other_chat, _, other_number) = self.id.rpartition(":"), other.id.rpartition(":")
        return chat == other_chat and int(number) > int(other_number)


@dataclass(frozen=True)
class Attachment:
    kind: Literal["file", "voice"]
    name: str
    mime: str
    size: int | None
    reference: str
    """What `download` needs, even after a restart. It is stored, so it holds no token."""


@dataclass(frozen=True)
class Incoming:
    sender: Sequence[str]
    """All ids by which the service knows them, the most lasting first."""
    ref: Ref
    text: str
    quoted: str | None = None
    """The id of the message that it replies to."""
    attachments: Sequence[Attachment] = ()
    edit: str | None = None
    """Set if this is a new wording of `ref`: anything that tells this edit from the others, such as its time."""


@dataclass(frozen=True)
class Reaction:
    sender: Sequence[str]
    target: str
    """The id of the message."""
    emoji: str
    removed: bool = False


@dataclass(frozen=True)
class Enclosure:
    """A file on its way out."""

    data: bytes = field(repr=False)
    mime: str
    name: str = ""
    """Empty for a page's picture, which only adorns the text."""


@dataclass(frozen=True)
class Outgoing:
    address: str
    text: str
    """One of the strings that `parts` gave."""
    key: str
    """The same on every try, for a service that can drop a repeat. 24 hexadecimal digits."""
    quoting: Ref | None = None
    quoted_text: str = ""
    file: Enclosure | None = None
    """If the service refuses it, the text goes alone."""
    feedback: bool = False
    """It ends a thought, so thumbs are welcome."""
    approval: str | None = None
    """The id of the request that it ends, for the buttons."""


class Desk(Protocol):
    """Penny, as a transport sees her. Each call returns once its effect is stored, so confirm to the service after it.

    They drop what strangers send, and what came before. They raise `StorageError` alone.
    """

    commands: Mapping[str, str]
    """Each slash command's summary."""

    def connected(self) -> None: ...

    async def received(self, message: Incoming) -> None: ...

    async def reacted(self, reaction: Reaction) -> None: ...

    def decided(self, sender: Sequence[str], approval: str, approve: bool) -> bool:
        """A button was pressed. Whether that counted."""

    async def mark(self, name: str) -> str | None:
        """Where the transport had got to, kept across restarts."""

    async def set_mark(self, name: str, value: str) -> None: ...


class Channel(Protocol):
    """Every failure is a `ChannelError` that names the cause and the cure. Penny does the retrying."""

    name: str
    host: str
    """For the privacy ledger."""
    has_buttons: bool
    max_file_bytes: int
    owners_setting: str
    """The name of the setting that lists the owner's ids."""
    reconnect_seconds: float
    """The longest pause between two tries to connect, unless the service asks for more."""

    @property
    def owners(self) -> Collection[str]:
        """Known by the time that anything is received."""

    async def check(self) -> str | None:
        """Tries the credentials, and neither sends nor takes a message. Gives what she would have to do without."""

    async def listen(self, desk: Desk) -> None:
        """Connects, says so, and receives until the connection fails. It is then called again."""

    async def home(self, last: str | None) -> str:
        """The address for a message that answers none. `last` is where the owner last wrote on this channel."""

    def parts(self, answer: Answer) -> list[str]:
        """In the service's markup, each within its limit. The same answer always gives the same parts."""

    async def send(self, message: Outgoing) -> Sequence[str]:
        """The ids of what the service made of it, the text's last. It works only while `listen` is connected."""

    async def typing(self, address: str) -> None:
        """Called every four seconds while she works."""

    async def progress(self, ref: Ref, stage: Stage | None) -> None:
        """Shows on the owner's message what she is doing. None clears it, and ends the typing."""

    async def settle(self, prompt: Ref, text: str) -> None:
        """An approval is over: its prompt now reads `text`, one of `parts`, and has no buttons."""

    async def download(self, attachment: Attachment) -> bytes:
        """Raises `TooLargeError` past `MAX_ATTACHMENT_BYTES`, without reading further."""

    async def aclose(self) -> None: ...


async def within_limit(pieces: AsyncIterable[bytes], refusal: str) -> bytes:
    """The whole of a download. Past `MAX_ATTACHMENT_BYTES`, it reads no further."""
    data = bytearray()
    async for piece in pieces:
        data += piece
        if len(data) > MAX_ATTACHMENT_BYTES:
            raise TooLargeError(refusal)
    return bytes(data)
