"""The chat's frames. The history itself is fetched, whenever `changed` names the messages."""

from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field

from channels.browser.prose import Node, prose
from core.browsing import MAX_HTML_CHARS
from core.messages import Answer, Approval, MadeFile, Source

CHANNEL = "browser"
MAX_SELECTION_CHARS = 200_000

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,100}$")]


class File(BaseModel):
    name: str
    mime: Annotated[str, Field(max_length=200)] = ""
    data: Base64Bytes


class OpenPage(BaseModel):
    url: str
    title: str
    html: Annotated[str, Field(max_length=MAX_HTML_CHARS)]


class Selection(BaseModel):
    url: str
    title: str
    text: Annotated[str, Field(max_length=MAX_SELECTION_CHARS)]


class Say(BaseModel):
    type: Literal["message"] = "message"
    id: Id
    """The page's own. A message that comes again under it is not answered again."""
    text: str
    reply_to: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    files: Annotated[list[File], Field(max_length=10)] = []
    page: OpenPage | None = None
    selection: Selection | None = None


class Stop(BaseModel):
    type: Literal["stop"] = "stop"
    run_id: Id


class CatchUp(BaseModel):
    """Asks for the replies in test mode that came while the socket was down."""

    type: Literal["catch_up"] = "catch_up"
    run_ids: Annotated[list[Id], Field(max_length=100)]


class Received(BaseModel):
    """The page may let go of its message."""

    type: Literal["received"] = "received"
    id: str
    run_id: str | None = None
    """None if it was dealt with at once, or has been forgotten."""
    testing: bool = False
    """It belongs to test mode, so the history will not show it."""


class Turn(BaseModel):
    run_id: str
    channel: str
    status: str
    draft: list[Node]
    """Not yet checked."""


class Working(BaseModel):
    """It replaces the one before it."""

    type: Literal["working"] = "working"
    turn: Turn | None


class Passing(BaseModel):
    """A reply that enters no history."""

    type: Literal["passing"] = "passing"
    id: str
    """Its run's in test mode, and otherwise that of the message."""
    text: str
    prose: list[Node]
    sources: list[Source]
    files: list[MadeFile]

    @classmethod
    def of(cls, answer: Answer, about: str) -> "Passing":
        sources = [source.as_shown() for source in answer.sources]
        return cls(id=about, text=answer.text, prose=prose(answer.text), sources=sources, files=answer.files)


class Erased(BaseModel):
    """Something was forgotten, so a page drops all that it holds of the conversation."""

    type: Literal["erased"] = "erased"


class Asking(Approval, frozen=True):
    seconds_left: float
    """The device's clock may differ from hers."""
