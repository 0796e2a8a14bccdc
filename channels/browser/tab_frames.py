"""The frames by which Penny has the add-on read a page. All those of one visit carry its `id`."""

from typing import Literal

from pydantic import BaseModel, Field, StrictBool

from core.browsing import MAX_HTML_CHARS

Failure = Literal["status", "file", "not_web", "unreachable", "unreadable", "closed", "off"]


class ToolUse(BaseModel):
    """From the add-on, on connecting and when its switch changes."""

    type: Literal["tool_use"] = "tool_use"
    enabled: StrictBool


class Visit(BaseModel):
    type: Literal["visit"] = "visit"
    id: str
    url: str


class Navigation(BaseModel):
    """From the add-on, which holds this request until it hears `Proceed` or `Leave`."""

    type: Literal["navigation"] = "navigation"
    id: str
    number: int
    url: str


class Proceed(BaseModel):
    type: Literal["proceed"] = "proceed"
    id: str
    number: int


class Leave(BaseModel):
    """Ends every visit, however it went. A tab that is still open is closed."""

    type: Literal["leave"] = "leave"
    id: str


class Visited(BaseModel):
    type: Literal["visited"] = "visited"
    id: str
    url: str
    title: str = Field(max_length=500)
    html: str = Field(max_length=MAX_HTML_CHARS)


class VisitFailed(BaseModel):
    type: Literal["visit_failed"] = "visit_failed"
    id: str
    failure: Failure
    detail: str = Field("", pattern=r"^[\w./+-]{0,80}$")
    """A status, a media type or Firefox's name for an error. A site chooses it, so it cannot be a sentence."""
