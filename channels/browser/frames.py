"""The frames that every socket has. Each is one JSON object, named by its `type`."""

from typing import Literal

from pydantic import BaseModel, StrictBool

from core.devices import Device

PROTOCOL = 1
MAX_FRAME_BYTES = 32_000_000
"""Room for a file of 20 MB in Base64."""

Topic = Literal["messages", "thoughts", "schedules", "memory", "settings", "domains", "devices", "apps", "runs"]


class Welcome(BaseModel):
    type: Literal["welcome"] = "welcome"
    protocol: int = PROTOCOL
    version: str
    device: Device | None
    """None for the data folder's own token."""


class Heartbeat(BaseModel):
    """A suspended page's socket still answers pings, so the page itself has to speak. Penny answers in kind."""

    type: Literal["heartbeat"] = "heartbeat"


class Changed(BaseModel):
    """What a page that shows these should fetch again."""

    type: Literal["changed"] = "changed"
    topics: list[Topic]


class Decision(BaseModel):
    type: Literal["decision"] = "decision"
    id: str
    approve: StrictBool


class Problem(BaseModel):
    """A frame could not be used. The socket stays open."""

    type: Literal["problem"] = "problem"
    text: str
    id: str | None = None
    """That frame's own `id`, if it had one."""
